/* What the views of all containers share. */
#ifndef ROOST_KERNEL_VIEW_H
#define ROOST_KERNEL_VIEW_H

/* Changes with anything that a view's compiled code depends on. */
#define ROOST_VIEW_LAYOUT 1U

/* A variable as two arguments: its address and its size. */
#define ROOST_BYTES(variable) &(variable), sizeof(variable)

enum roost_view_fault { ROOST_VIEW_MISUSED, ROOST_VIEW_FULL, ROOST_VIEW_FILTER_FULL };

#endif

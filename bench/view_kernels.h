/* A user's kernels that take one key per thread through a view. */
#ifndef BENCH_VIEW_KERNELS_H
#define BENCH_VIEW_KERNELS_H

#include <roost/kernel/map_view.h>
#include <roost/roost.h>

typedef struct view_args {
  roost_map_view view;
  const void *keys;
  void *values;
  uint8_t *found;
} view_args;

ROOST_DECLARE_KERNEL(view_insert_u32);
ROOST_DECLARE_KERNEL(view_insert_u64);
ROOST_DECLARE_KERNEL(view_find_u32);
ROOST_DECLARE_KERNEL(view_find_u64);
ROOST_DECLARE_KERNEL(view_erase_u32);
ROOST_DECLARE_KERNEL(view_erase_u64);

#endif

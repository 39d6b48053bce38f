#ifndef SPMV_KERNELS_H
#define SPMV_KERNELS_H

#include <roost/roost.h>

/* A square matrix in CSR form, a vector `x` and their product `y`. */
typedef struct product {
  int64_t rows;
  int64_t *offsets;
  int32_t *columns;
  double *entries, *x, *y;
} product;

ROOST_DECLARE_KERNEL(multiply);

/* These make the data. The first leaves each row's size where its offset will be. */
ROOST_DECLARE_KERNEL(draw_rows);
ROOST_DECLARE_KERNEL(draw_entries);

/* Counts the rows of `y` that differ from a plain loop's. */
ROOST_DECLARE_KERNEL(count_wrong_rows);

#endif

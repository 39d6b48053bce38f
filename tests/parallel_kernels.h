/* The kernels of test_parallel. */
#ifndef TESTS_PARALLEL_KERNELS_H
#define TESTS_PARALLEL_KERNELS_H

#include "reducers.h"

enum { BOUNDS = 7 };

/* A kernel's cells are numbered from 0 in row order. */
typedef struct cell_args {
  int64_t begin[3], extent[3];
  void *out;
  const void *in;
  uint64_t keep_below; /* a selection keeps the cells whose hash is */
} cell_args;

typedef struct triple {
  uint8_t bytes[3];
} triple;

/* One for each launch bound. */
typedef struct bounded_kernels {
  int32_t threads;
  const roost_kernel *visit, *sum, *in_order, *scan, *select;
} bounded_kernels;

ROOST_EXTERN const bounded_kernels bounded[BOUNDS];

/* These add 1 to each cell's uint32_t, and give the cells as spans. */
ROOST_DECLARE_KERNEL(visit_1d);
ROOST_DECLARE_KERNEL(visit_2d);
ROOST_DECLARE_KERNEL(visit_3d);
ROOST_DECLARE_KERNEL(span_1d);
ROOST_DECLARE_KERNEL(span_2d);
ROOST_DECLARE_KERNEL(span_3d);
/* The sum of each cell's number plus 1, and of 1 for each. */
ROOST_DECLARE_KERNEL(sum_1d);
ROOST_DECLARE_KERNEL(sum_2d);
ROOST_DECLARE_KERNEL(sum_3d);
ROOST_DECLARE_KERNEL(count_indices);

/* Scans that write what comes before each cell, and then what comes through it. */
ROOST_DECLARE_KERNEL(scan_spans);
ROOST_DECLARE_KERNEL(scan_floats);
ROOST_DECLARE_KERNEL(scan_keeping_left);
/* It writes the count of the cell's own bin alone. */
ROOST_DECLARE_KERNEL(scan_histograms);
/* It writes the running count of the last index alone. */
ROOST_DECLARE_KERNEL(scan_ones);

ROOST_DECLARE_KERNEL(reduce_keeping_right);
ROOST_DECLARE_KERNEL(reduce_floats);
ROOST_DECLARE_KERNEL(reduce_histograms);
ROOST_DECLARE_KERNEL(locate_least_float);
ROOST_DECLARE_KERNEL(locate_greatest_byte);

ROOST_DECLARE_KERNEL(select_cells);
ROOST_DECLARE_KERNEL(select_triples);

/* Counts the indices that a thread other than the caller's runs. On a GPU that is all of them. */
ROOST_DECLARE_KERNEL(count_strangers);

#endif

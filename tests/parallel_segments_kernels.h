/* The kernels of test_parallel_segments. */
#ifndef TESTS_PARALLEL_SEGMENTS_KERNELS_H
#define TESTS_PARALLEL_SEGMENTS_KERNELS_H

#include "reducers.h"

enum { SEGMENT_BOUNDS = 4 };

typedef struct item_args {
  roost_segments segments;
  void *out;
  int64_t number;
} item_args;

/* One for each launch bound. A span has a fault for each item whose segment or rank is wrong. */
typedef struct segment_kernels {
  const roost_kernel *visit;  /* adds 1 to each item's uint64_t, or more if its segment or rank is wrong */
  const roost_kernel *reduce; /* gives the items as spans */
  const roost_kernel *scan;   /* writes the span before each item, and the one through it */
} segment_kernels;

ROOST_EXTERN const segment_kernels bounded_segments[SEGMENT_BOUNDS];

/* Each item counts in the bin of its rank. The scan writes that bin's count before the item. */
ROOST_DECLARE_KERNEL(reduce_ranks);
ROOST_DECLARE_KERNEL(scan_ranks);

/* The sum of each item's rank. */
ROOST_DECLARE_KERNEL(sum_ranks);

/* Each item makes `rank % 3 * number`. */
ROOST_DECLARE_KERNEL(spawn_by_rank);

/* Each team writes the int64_t ids of `number` items, and `segments.total` places later their ranks. */
ROOST_DECLARE_KERNEL(search_by_teams);

/* Writes each item's segment. */
ROOST_DECLARE_KERNEL(search_alone);

#endif

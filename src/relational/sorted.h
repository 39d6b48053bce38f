/* The passes of joins and groupings of sorted keys, and their arguments. */
#ifndef ROOST_RELATIONAL_SORTED_H
#define ROOST_RELATIONAL_SORTED_H

#include "sort/order.h"

#include <roost/kernel/record.h>
#include <roost/sorted.h>

typedef struct roost_match_args {
  roost_key_order order;
  roost_sorted left, right;
  void *firsts;        /* each left row's lower bound on the right */
  void *offsets;       /* of its pairs; may be NULL */
  uint32_t index_size; /* of both */
  roost_join_rows rows;
} roost_match_args;

/* A scan over the left rows that gives the offsets, and a walk over those. */
ROOST_INTERNAL const roost_kernel *roost_count_matches_for(const roost_match_args *args);
ROOST_DECLARE_KERNEL(roost_write_matches);

/* If the right keys all differ, `firsts` has each left row's match or -1. A reduction over the right rows
 * counts their repeats, one over the left rows counts the pairs, and a scan writes them. */
typedef struct roost_only_match_kernels {
  const roost_kernel *repeats, *count, *write;
} roost_only_match_kernels;

ROOST_INTERNAL roost_only_match_kernels roost_only_match_kernels_for(const roost_match_args *args);

typedef struct roost_run_args {
  roost_key_order order;
  roost_sorted keys;
  void *offsets; /* of the runs, with the groups' index size */
  roost_groups groups;
  roost_cargo cargo; /* of the groups' keys */
} roost_run_args;

/* The first two have an index for each row, and the last one for each run. */
ROOST_DECLARE_KERNEL(roost_count_key_runs);
ROOST_DECLARE_KERNEL(roost_find_key_runs);
ROOST_DECLARE_KERNEL(roost_describe_key_runs);

#endif

/* The passes of the calls on sorted arrays, and their arguments. */
#ifndef ROOST_SORTED_PASSES_H
#define ROOST_SORTED_PASSES_H

#include "sort/order.h"

#include <roost/kernel/record.h>
#include <roost/sorted.h>

typedef struct roost_search_args {
  roost_key_order order;
  roost_sorted haystack;
  const void *needles;
  uint64_t needle_count;
  roost_bound bound;
  void *indices;
  uint32_t index_size;
} roost_search_args;

/* The first gives the length of the haystack's sorted start. The second has an index for each needle, or on
 * the CPU for each ROOST_CPU_NEEDLES. */
ROOST_DECLARE_KERNEL(roost_find_disorder);
ROOST_DECLARE_KERNEL(roost_search_needles);

enum { ROOST_CPU_NEEDLES = 16 };

/* An array with items put in or left out at some positions. The others stay together in `count + 1`
 * stretches, which are segments of the shorter array. */
typedef struct roost_splice_args {
  roost_positions positions;
  int64_t n;
  bool inserts;
  roost_cargo cargo;
  void *to;
  const void *items;
  int64_t *offsets, *starts; /* of the stretches, in the shorter array and in the longer */
  uint64_t *defect;
} roost_splice_args;

/* Has an index for each stretch, and also puts in the item after it. */
ROOST_DECLARE_KERNEL(roost_mark_stretches);

#endif

/* A GPU adds a small batch without building it first. A table of rows makes one row of each key its leader,
 * which stands for the key in the merge. The others stand for no values. */
#ifndef ROOST_MULTIMAP_FEW_H
#define ROOST_MULTIMAP_FEW_H

#include "multimap/passes.h"

/* The longest probe sets the time. */
enum { ROOST_FEW_SLOTS_PER_ROW = 6 };

typedef struct roost_few {
  roost_pairs pairs;
  uint64_t *added; /* a word for each row, followed by the table's slots */
  uint64_t *turns; /* each row's number among those of its key, and below that its leader */
} roost_few;

static inline size_t roost_few_added_bytes(uint64_t rows) {
  return rows * (sizeof(uint64_t) + ROOST_FEW_SLOTS_PER_ROW * sizeof(uint32_t));
}

/* Fills both arrays. Keys that are floats must be aligned. */
ROOST_INTERNAL roost_status roost_few_count_cuda(roost_context *ctx, const roost_few *few);

/* After the plan: stores the values, and gives each row its leader's new word. */
ROOST_INTERNAL roost_status roost_few_place_cuda(roost_context *ctx, const roost_few *few,
                                                 const roost_merge_args *plan, const roost_runs *runs);

#endif

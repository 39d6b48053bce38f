/* Bin placement, on a GPU: passes move the rows into bins of a fixed size, down to one bin per region. Rows
 * that overflow a bin go to a list with room for the whole batch, which the consumer may add to and must
 * drain. */
#ifndef ROOST_SPLIT_BINS_H
#define ROOST_SPLIT_BINS_H

#include "split/split.h"

enum { ROOST_MAX_PASSES = 3 };

/* Bins that follow each other in the pool. */
typedef struct roost_bins {
  uint32_t start;    /* the first bin's first row */
  uint32_t capacity; /* of each, in rows */
  uint32_t count;
  uint32_t shift; /* a bin is 2^shift regions */
  uint32_t first_region;
  /* 0 unless the rows are codes. They have only their low 4 bytes once their bin makes the rest plain, unless
   * they have ids. `start` then counts such rows. */
  uint32_t code_size;
  uint32_t *lengths; /* the rows offered to each, which may be more than it took */
} roost_bins;

/* On the device. They start as zeros, which the caller can often write without a launch of its own. */
typedef struct roost_bins_counters {
  uint32_t first_lengths[ROOST_MAX_FAN]; /* of the first pass's bins */
  uint32_t listed;                       /* the list's length */
  uint32_t fed;                          /* the rows offered to the feed */
} roost_bins_counters;

typedef struct roost_bins_plan {
  roost_split split;
  roost_rows pool;         /* the list, and then the bins */
  uint32_t list_code_size; /* 0 unless the rows are codes, which are whole there */
  uint32_t threads;
  uint32_t passes;
  roost_bins levels[ROOST_MAX_PASSES]; /* the room for each pass; later ones use theirs several times */
  /* Room for most of a batch, which later passes use again. If a kernel has put rows there, the first pass
   * takes those instead of the batch. */
  roost_bins feed;
  /* The lengths of all the later passes' bins, level after level. The first pass clears them, so a split
   * whose gate is shut writes nothing. */
  uint32_t *later_lengths;
  uint32_t later_bins;
} roost_bins_plan;

/* Over all the times that a pass uses its room. */
static inline uint32_t roost_bins_in_level(const roost_bins_plan *plan, uint32_t pass) {
  return plan->levels[0].count << (plan->levels[0].shift - plan->levels[pass].shift);
}

/* Queues the work on bins of one region each. Their room is reused afterwards. */
typedef roost_status (*roost_bins_consumer)(roost_context *ctx, roost_bins bins, const void *state);

ROOST_INTERNAL uint32_t roost_bins_passes(const roost_context *ctx, const roost_split *split);

/* Chooses the passes, and lays out the arrays. */
ROOST_INTERNAL roost_bins_plan roost_bins_plan_of(const roost_context *ctx, roost_split split,
                                                  roost_arena *arena);

ROOST_INTERNAL roost_status roost_bins_run(roost_context *ctx, const roost_bins_plan *plan, roost_rows from,
                                           roost_bins_counters *counters, roost_bins_consumer consume,
                                           const void *state);

#endif

/* A call over segments as a back end gets it, and the checks of its offsets.
 *
 * The offsets are checked where they are used, so no pass is spent on it. The searches that cut the path into
 * spans start and end at its ends, so every two neighbouring offsets are in some span. Its worker stops at
 * the first sign that they decrease, and then looks for the place. No item is visited with a segment whose
 * two offsets are not around it. */
#ifndef ROOST_KERNEL_SEGMENT_JOB_H
#define ROOST_KERNEL_SEGMENT_JOB_H

#include <roost/kernel/atomic_word.h>
#include <roost/kernel/segments.h>

/* What is wrong. Each comes with a number, which is a position unless it says otherwise. */
typedef enum roost_defect {
  ROOST_NO_DEFECT,
  ROOST_DEFECT_START,
  ROOST_DEFECT_NEGATIVE,
  ROOST_DEFECT_DECREASE,
  ROOST_DEFECT_BEYOND,
  ROOST_DEFECT_TOTAL,
  ROOST_DEFECT_ROOM, /* with the total */
  ROOST_DEFECT_ID_OUTSIDE,
  ROOST_DEFECT_ID_DECREASE,
  ROOST_DEFECT_COUNT,
  ROOST_DEFECT_INTERVAL,
  ROOST_DEFECT_POSITION,
  ROOST_DEFECTS
} roost_defect;

enum {
  ROOST_DEFECT_SHIFT = 60,
  /* Of a warp's span. Shorter ones spread a small job over more of a GPU, and each costs two searches. */
  ROOST_MIN_SPAN_STEPS = 128
};

/* Stores both in one word of the host's memory, so that of several one is left whole. A defect that is
 * waiting there stays, since it may be the cause of this one. */
ROOST_INLINE void roost_defect_raise(uint64_t *word, roost_defect defect, int64_t number) {
  const uint64_t both = (uint64_t)defect << ROOST_DEFECT_SHIFT |
                        roost_min((uint64_t)number, ((uint64_t)1 << ROOST_DEFECT_SHIFT) - 1);
  if (roost_word_load(word, 8)) return;
#ifdef __CUDA_ARCH__
  *(volatile uint64_t *)word = both;
#else
  roost_word_store(word, 8, both);
#endif
}

typedef enum roost_cuts_kind { ROOST_CUTS_EXACT, ROOST_CUTS_AT_MOST, ROOST_CUTS_IDS } roost_cuts_kind;

/* There is at least one segment. */
typedef struct roost_segment_job {
  roost_cuts cuts;
  roost_cuts_kind kind;
  bool windowed;
  bool long_spans;    /* on a GPU, each warp takes one */
  int64_t first, end; /* of the window's items */
  uint64_t *defect;

  void *results;        /* a reduction's, or a spawn's counts */
  uint32_t result_size; /* of a count */
} roost_segment_job;

/* What is wrong at the ends. Gives the true total. */
ROOST_INLINE roost_defect roost_job_check_ends(const roost_segment_job *job, int64_t *total,
                                               int64_t *number) {
  const roost_cuts cuts = job->cuts;
  *total = cuts.total;
  if (job->kind == ROOST_CUTS_IDS) {
    *number = cuts.count - 2;
    const bool fits = cuts.count == 1 || roost_index_get(cuts.at, *number, cuts.size) < cuts.total;
    return fits ? ROOST_NO_DEFECT : ROOST_DEFECT_ID_OUTSIDE;
  }
  const int64_t start = roost_index_get(cuts.at, -1, cuts.size),
                last = roost_index_get(cuts.at, cuts.count - 1, cuts.size);
  *number = start ? 0 : cuts.count;
  if (start) return ROOST_DEFECT_START;
  if (last < 0) return ROOST_DEFECT_NEGATIVE;
  if (job->kind == ROOST_CUTS_EXACT) return last == cuts.total ? ROOST_NO_DEFECT : ROOST_DEFECT_TOTAL;
  *number = *total = last;
  return last <= cuts.total ? ROOST_NO_DEFECT : ROOST_DEFECT_ROOM;
}

/* Gives the span of all the work, which is empty after a defect. `scale` is the job's, and may be a literal.
 */
ROOST_INLINE roost_span roost_job_open(const roost_segment_job *job, uint32_t scale, uint32_t ways,
                                       roost_cuts *cuts) {
  roost_span span = {{0, 0}, {0, 0}};
  int64_t number;
  *cuts = job->cuts;
  cuts->scale = scale;
  const roost_defect defect = roost_job_check_ends(job, &cuts->total, &number);
  if (defect) {
    roost_defect_raise(job->defect, defect, number);
  } else if (!job->windowed) {
    span.to.segment = cuts->count, span.to.item = cuts->total * scale;
  } else if (job->first < cuts->total) {
    span = roost_span_of_items(*cuts, ways, job->first * scale,
                               (job->end < cuts->total ? job->end : cuts->total) * scale);
  }
  return span;
}

/* Whether a worker can set out along a span. `begin` is that of its first segment. */
ROOST_INLINE bool roost_span_is_sound(roost_span span, int64_t begin) {
  return span.from.segment <= span.to.segment && span.from.item <= span.to.item && begin >= 0 &&
         begin <= span.from.item;
}

/* The items of the segment that is open at the span's end. A reversed span stays so. */
ROOST_INLINE roost_span roost_span_tail(roost_cuts cuts, roost_span span) {
  if (span.to.segment < span.from.segment) return span;
  const int64_t begin = roost_cuts_begin(cuts, span.to.segment);
  span.from.segment = span.to.segment;
  span.from.item = begin > span.from.item ? begin : span.from.item;
  return span;
}

/* Raises a defect of the span's offsets, if they have one. */
ROOST_INLINE void roost_job_blame(const roost_segment_job *job, roost_cuts cuts, uint32_t ways,
                                  roost_span span) {
  const bool ids = job->kind == ROOST_CUTS_IDS;
  const int64_t most = cuts.total - ids;
  cuts.scale = 1;
  for (int64_t i = span.from.segment + roost_way(ways); i <= span.to.segment; i += ways) {
    const int64_t offset = roost_cuts_begin(cuts, i), before = i ? roost_cuts_begin(cuts, i - 1) : 0;
    if (offset < 0 || (offset > most && i > 0 && i < cuts.count))
      roost_defect_raise(job->defect,
                         ids          ? ROOST_DEFECT_ID_OUTSIDE
                         : offset < 0 ? ROOST_DEFECT_NEGATIVE
                                      : ROOST_DEFECT_BEYOND,
                         i - ids);
    else if (offset < before && before <= most)
      roost_defect_raise(job->defect, ids ? ROOST_DEFECT_ID_DECREASE : ROOST_DEFECT_DECREASE, i - ids);
    else
      continue;
    return;
  }
}

/* A count that the array cannot hold is stored as a negative one, which the offsets' scan reports. */
ROOST_INLINE void roost_job_count(void *counts, uint32_t size, int64_t item, int64_t count) {
  roost_index_set(counts, item, size, size == 4 && count != (int32_t)count ? -1 : count);
}

/* A part of the path as a CPU's loop gets it, with its offsets checked. */
typedef struct roost_stretch {
  int64_t segment, item, rank; /* of its first item */
  /* From that item on: segment s has those from bounds[s] to bounds[s + 1] - 1. All but the last end here. */
  const int32_t *bounds;
  int32_t ended;
  const roost_segment_job *job;
  int64_t all_items; /* of the call */
} roost_stretch;

#endif

/* Offsets from counts. */
#include "segments/builtin.h"

#include <roost/kernel.h>

/* A sum that reaches this stays there. */
#define TOO_MANY (ROOST_MAX_INDICES + 1)

ROOST_REDUCER_OF(capped_sum, uint64_t, 0, roost_min(a_ + b_, TOO_MANY), ROOST_COMMUTATIVE);

ROOST_INLINE uint64_t count_of(int64_t i, const roost_counts_args *args) {
  return i < args->count ? roost_min((uint64_t)roost_index_get(args->counts, i, args->count_size), TOO_MANY)
                         : 0;
}

/* After a bad count the offsets are negative, so that a call that is queued with them does nothing. */
ROOST_INLINE void write_offset(int64_t i, uint64_t before, uint64_t through, const roost_counts_args *args) {
  roost_index_set(args->offsets, i, args->offset_size, before <= args->limit ? (int64_t)before : -1);
  if (ROOST_UNLIKELY(through > args->limit && before <= args->limit))
    roost_defect_raise(args->defect, ROOST_DEFECT_COUNT, i);
}

ROOST_SCAN_KERNEL(roost_sum_counts, count_of, write_offset, roost_counts_args, capped_sum);

/* A stretch's bounds on the CPU: reading them from the offsets, and finding the segments that have items. */
#ifndef ROOST_SEGMENTS_BOUNDS_H
#define ROOST_SEGMENTS_BOUNDS_H

#include "core/isa.h"

#include <roost/kernel/segment_job.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum {
  /* Short stretches let reading offsets and writing items overlap, and long ones cost fewer calls. */
  ROOST_STRETCH_ENDS = 1024,
  /* Loops take this many segments at a time. Those after the stretch's last are empty. */
  ROOST_BOUNDS_GROUP = 64,
  ROOST_BOUNDS_ROOM = ROOST_STRETCH_ENDS + 2 + ROOST_BOUNDS_GROUP
};

/* For a stretch from `at`, in a span that ends at `to`. Returns false if the offsets are not in order between
 * them. */
typedef bool roost_bounds_reader(roost_cuts cuts, roost_point at, int32_t ended, roost_point to,
                                 int32_t *bounds);

ROOST_ISA_DECLARE(roost_bounds_reader, roost_read_bounds);

/* A bit for each segment of a group that has items. */
ROOST_INLINE uint64_t roost_filled_segments(const int32_t *bounds) {
  uint64_t filled = 0;
#if defined(__AVX512F__)
  for (int i = 0; i < ROOST_BOUNDS_GROUP; i += 16)
    filled |=
        (uint64_t)_mm512_cmpgt_epi32_mask(_mm512_loadu_si512(bounds + i + 1), _mm512_loadu_si512(bounds + i))
        << i;
#elif defined(__AVX2__)
  for (int i = 0; i < ROOST_BOUNDS_GROUP; i += 8)
    filled |= (uint64_t)_mm256_movemask_ps(_mm256_castsi256_ps(
                  _mm256_cmpgt_epi32(_mm256_loadu_si256((const __m256i *)(bounds + i + 1)),
                                     _mm256_loadu_si256((const __m256i *)(bounds + i)))))
              << i;
#else
  for (int i = 0; i < ROOST_BOUNDS_GROUP; i++)
    filled |= (uint64_t)(bounds[i + 1] > bounds[i]) << i;
#endif
  return filled;
}

/* A loop over the stretch's segments `s` that have items. */
#define ROOST_FOR_FILLED(stretch, s)                                                                         \
  for (int32_t group_ = 0, s; group_ <= (stretch).ended; group_ += ROOST_BOUNDS_GROUP)                       \
    for (uint64_t left_ = roost_filled_segments((stretch).bounds + group_);                                  \
         left_ && (s = group_ + __builtin_ctzll(left_), true); left_ &= left_ - 1)

#endif

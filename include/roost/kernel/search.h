/* Binary search, and the merge path that shares out work evenly. The caller's loop makes the comparisons:
 *
 *   roost_search path = roost_merge_path(steps, a_count, b_count);
 *   while (path.low < path.high)
 *     roost_search_narrow(&path, a[path.probe] <= b[steps - 1 - path.probe]);
 *
 * Whatever the answers, a search ends, probes only within its range, and leaves `low` after a yes and at a no
 * or at those ends of the range. */
#ifndef ROOST_KERNEL_SEARCH_H
#define ROOST_KERNEL_SEARCH_H

#include <roost/kernel/base.h>

/* For the first index whose answer is no. That is from `low` to `high`. */
typedef struct roost_search {
  int64_t low, high;
  int64_t probe; /* the index to answer for next */
  uint32_t ways; /* 1, or the neighbouring lanes of a warp that probe at once: a power of two */
} roost_search;

/* This thread's place among the ways. */
ROOST_INLINE uint32_t roost_way(uint32_t ways) {
#ifdef __CUDA_ARCH__
  return threadIdx.x % ways;
#else
  (void)ways;
  return 0;
#endif
}

/* The ways before the first that says no. */
ROOST_INLINE uint32_t roost_ways_passed(uint32_t ways, bool yes) {
#ifdef __CUDA_ARCH__
  const uint32_t first = threadIdx.x % 32 - roost_way(ways), lanes = 0xffffffffU >> (32 - ways) << first;
  if (ways > 1) {
    const uint32_t noes = __ballot_sync(lanes, !yes) & lanes;
    return noes ? (uint32_t)__ffs((int)noes) - 1 - first : ways;
  }
#endif
  (void)ways;
  return yes;
}

ROOST_INLINE int64_t roost_search_probe_of(roost_search search, uint32_t way) {
  const uint64_t length = (uint64_t)(search.high - search.low);
  return search.low +
         (int64_t)roost_min((way + 1) * (length / (search.ways + (search.ways < 8)) + 1), length) - 1;
}

ROOST_INLINE roost_search roost_search_by(uint32_t ways, int64_t low, int64_t high) {
  roost_search search = {low, high, 0, ways};
  search.probe = roost_search_probe_of(search, roost_way(ways));
  return search;
}

/* Among the indices `low` to `high - 1`. */
ROOST_INLINE roost_search roost_search_between(int64_t low, int64_t high) {
  return roost_search_by(1, low, high);
}

/* Takes the answer for the probe. */
ROOST_INLINE void roost_search_narrow(roost_search *search, bool yes) {
  const uint32_t passed = roost_ways_passed(search->ways, yes);
  *search =
      roost_search_by(search->ways, passed ? roost_search_probe_of(*search, passed - 1) + 1 : search->low,
                      passed < search->ways ? roost_search_probe_of(*search, passed) : search->high);
}

ROOST_INLINE roost_search roost_merge_path_by(uint32_t ways, int64_t steps, int64_t a_count,
                                              int64_t b_count) {
  return roost_search_by(ways, steps > b_count ? steps - b_count : 0, steps < a_count ? steps : a_count);
}

/* For how many of a's items are among the first `steps` of its merge with b. The question is whether a's item
 * `probe` comes before b's item `steps - 1 - probe`. */
ROOST_INLINE roost_search roost_merge_path(int64_t steps, int64_t a_count, int64_t b_count) {
  return roost_merge_path_by(1, steps, a_count, b_count);
}

#endif

/* Finding the segment of a row in a leaf, from a bit for each row that starts one. */
#ifndef ROOST_SORT_HEADS_CUH
#define ROOST_SORT_HEADS_CUH

#include "sort/rows.cuh"

/* Of 32 rows. The row after the leaf's last counts as a head too. */
struct __align__(8) roost_heads {
  uint32_t bits;
  uint16_t before, after; /* the nearest heads outside them */
};

struct roost_stretch_in_leaf {
  uint32_t begin, end;
};

ROOST_DEVICE void roost_heads_clear(roost_heads *heads, uint32_t count) {
  for (uint32_t word = threadIdx.x; word <= count / 32; word += blockDim.x)
    heads[word].bits = (word == 0) | (word == count / 32 ? 1U << count % 32 : 0);
}

/* Where most segments are empty, each row searches for its own. Passes barriers, and needs one before. */
ROOST_DEVICE void roost_heads_mark(roost_heads *heads, const roost_sort_job &job, roost_leaf leaf) {
  const bool searches = leaf.cuts == ROOST_MANY_CUTS;
  const roost_cuts cuts = job.segments.cuts;
#pragma unroll 4
  for (uint32_t i = threadIdx.x; i < (searches ? 0 : leaf.cuts); i += blockDim.x) {
    const uint32_t row =
        (uint32_t)roost_index_get(cuts.at, (int64_t)leaf.segment + i, cuts.size) - leaf.begin;
    atomicOr(&heads[row / 32].bits, 1U << row % 32);
  }
#pragma unroll 1
  for (uint32_t row = threadIdx.x; searches && row < leaf.count; row += blockDim.x)
    if (roost_cuts_begin(cuts, roost_cuts_find(cuts, 1, (int64_t)leaf.segment, leaf.begin + row)) ==
        leaf.begin + row)
      atomicOr(&heads[row / 32].bits, 1U << row % 32);
  __syncthreads();
  for (uint32_t word = threadIdx.x, last = leaf.count / 32; word <= last; word += blockDim.x) {
    uint32_t below = word - (word > 0), above = word + (word < last);
    while (!heads[below].bits)
      below--;
    while (!heads[above].bits)
      above++;
    heads[word].before = (uint16_t)(32 * below + 31 - __clz((int)heads[below].bits));
    heads[word].after = (uint16_t)(32 * above + __ffs((int)heads[above].bits) - 1);
  }
  __syncthreads();
}

/* Of row `32 * word + bit`. */
ROOST_DEVICE roost_stretch_in_leaf roost_segment_around(const roost_heads *heads, uint32_t word,
                                                        uint32_t bit) {
  const roost_heads near = heads[word];
  const uint32_t through = near.bits & ((2U << bit) - 1), later = near.bits ^ through;
  /* Without the pins these would be branches. */
  const uint32_t begin = roost_pin(32 * word + 31 - __clz((int)through)),
                 end = roost_pin(32 * word + __ffs((int)later) - 1);
  return {through ? begin : near.before, later ? end : near.after};
}

#endif

/* Listing pieces for a later round, or as leaves. */
#ifndef ROOST_SORT_LIST_CUH
#define ROOST_SORT_LIST_CUH

#include "sort/rows.cuh"

ROOST_DEVICE uint32_t roost_pieces_of(uint32_t count, uint32_t size) {
  return (count - 1) / size + 1;
}

ROOST_DEVICE void roost_list_leaf(const roost_sort_plan &plan, roost_leaf leaf) {
  plan.leaves[atomicAdd(&plan.counters->leaves, 1)] = leaf;
}

/* Rows that are equal need only be copied, which leaves do. */
ROOST_DEVICE void roost_list_piece(const roost_sort_plan &plan, uint32_t round, uint32_t begin,
                                   uint32_t count, uint32_t shelf, roost_range range) {
  if (range.least == range.most && shelf == ROOST_SHELF_TO) return;
  if (range.least == range.most || count <= plan.leaf_rows) {
    const uint32_t leaves = roost_pieces_of(count, plan.leaf_rows),
                   first = atomicAdd(&plan.counters->leaves, leaves);
    for (uint32_t i = 0, at = 0; i < leaves; i++, at += plan.leaf_rows)
      plan.leaves[first + i] = {begin + at, min(count - at, plan.leaf_rows), shelf, 0, 0};
    return;
  }
  roost_round &counts = plan.counters->rounds[round];
  const uint32_t tiles = roost_pieces_of(count, plan.tile_rows),
                 groups = roost_pieces_of(tiles, plan.group_tiles);
  const uint64_t listed = atomicAdd(&counts.pieces_and_groups, 1ULL << 32 | groups),
                 rows = groups > 1
                            ? atomicAdd(&counts.group_and_tile_rows, (unsigned long long)groups << 32 | tiles)
                            : 0;
  plan.pieces[round % 2][listed >> 32] = {roost_digit_for(range, plan.bits),
                                          ~0ULL,
                                          0,
                                          begin,
                                          count,
                                          (uint32_t)listed,
                                          (uint32_t)(rows >> 32),
                                          (uint32_t)rows,
                                          0,
                                          shelf,
                                          0};
}

/* Lists the pieces that start in one window, from the leaf's first row to `end`. All but the last, which
 * starts at `last` and has this range, are sure to fit. */
ROOST_DEVICE void roost_list_window(const roost_sort_plan &plan, uint32_t round, roost_leaf leaf,
                                    uint32_t last, uint32_t end, roost_range range) {
  const bool fits = end - leaf.begin <= plan.leaf_rows;
  leaf.count = (fits ? end : last) - leaf.begin;
  if (leaf.count) roost_list_leaf(plan, leaf);
  if (!fits) roost_list_piece(plan, round, last, end - last, leaf.shelf, range);
}

#endif

/* The tile partitioner: a thread block sorts a tile of rows by bin in shared memory. A warp takes consecutive
 * rows, and each of its threads every 32nd of them.
 *
 * Rows are counted, and then take their places from the same counters. Hashing them twice is cheaper than the
 * registers that would remember the first time. */
#ifndef ROOST_SPLIT_TILE_CUH
#define ROOST_SPLIT_TILE_CUH

#include "split/rows.cuh"

enum { ROOST_MAX_TILE_ITEMS = 32, ROOST_MAX_TILE_THREADS = 1024 };

/* What a pass takes. Codes of 4 bytes are indices, or have lost the bits that earlier passes have used. */
enum roost_source { ROOST_FROM_KEYS, ROOST_FROM_KEYS_TO_CODES, ROOST_FROM_CODES };

struct roost_tile {
  roost_source source;
  roost_shape shape;
  uint32_t rows;
  bool whole; /* every thread has all its items; as a literal it saves a test per item and step */
  uint32_t bins;
  uint32_t shift, mask; /* from a region to its bin */
  uint32_t *counters;   /* one per bin, rounded up to even, in shared memory */
};

/* The two bins that a thread looks after. */
struct roost_tile_bins {
  uint32_t start[2], length[2];
};

#define ROOST_FOR_TILE_ITEMS(tile, item)                                                                     \
  _Pragma("unroll") for (uint32_t item = 0; item < roost_tile_items((tile).shape);                           \
                         item++) if (roost_tile_has(tile, item))

ROOST_DEVICE uint32_t roost_tile_row(const roost_tile &tile, uint32_t item) {
  return (roost_warp() * roost_tile_items(tile.shape) + item) * ROOST_WARP + roost_lane();
}

ROOST_DEVICE bool roost_tile_has(const roost_tile &tile, uint32_t item) {
  return tile.whole || (int)(item * ROOST_WARP) < (int)(tile.rows - roost_tile_row(tile, 0));
}

ROOST_DEVICE bool roost_tile_minds_bins(const roost_tile &tile) {
  return 2 * threadIdx.x < tile.bins;
}

ROOST_DEVICE void roost_tile_load(const roost_tile &tile, const roost_split &split, roost_rows from,
                                  bool paired, uint32_t first_row, roost_row *rows) {
  if (tile.source == ROOST_FROM_KEYS_TO_CODES && tile.shape.key_size == 4)
    roost_codes_load(roost_coder_of_words(split.coder, 4, false, true), from.keys,
                     first_row + roost_tile_row(tile, 0), first_row + tile.rows, tile.whole,
                     roost_tile_items(tile.shape), rows);
  else if (tile.source == ROOST_FROM_KEYS_TO_CODES)
    ROOST_WITH_CODER(roost_codes_load, split.coder, from.keys, first_row + roost_tile_row(tile, 0),
                     first_row + tile.rows, tile.whole, roost_tile_items(tile.shape), rows);
  else
    roost_rows_load(tile.shape, from, paired, first_row + roost_tile_row(tile, 0), first_row + tile.rows,
                    tile.whole, roost_tile_items(tile.shape), rows);
}

ROOST_DEVICE uint32_t roost_tile_bin(const roost_tile &tile, const roost_split &split, roost_row row) {
  if (tile.source != ROOST_FROM_KEYS)
    return (uint32_t)(roost_held_word(row.key, tile.shape.key_size) >> (split.code_bits + tile.shift)) &
           tile.mask;
  return roost_split_region(&split, roost_digest_size(tile.shape),
                            roost_row_digest(tile.shape, split.seed, row)) >>
             tile.shift &
         tile.mask;
}

/* Gives the lengths of the thread's bins. Passes barriers. */
ROOST_DEVICE roost_tile_bins roost_tile_count(const roost_tile &tile, const roost_split &split,
                                              const roost_row *rows) {
  uint2 *mine = (uint2 *)tile.counters + threadIdx.x;
  if (roost_tile_minds_bins(tile)) *mine = make_uint2(0, 0);
  __syncthreads();
  ROOST_FOR_TILE_ITEMS (tile, item)
    atomicAdd(&tile.counters[roost_tile_bin(tile, split, rows[item])], 1);
  __syncthreads();
  uint2 lengths = roost_tile_minds_bins(tile) ? *mine : make_uint2(0, 0);
  return {{0, 0}, {lengths.x, lengths.y}};
}

/* Finds where the thread's bins start. Passes barriers. */
ROOST_DEVICE void roost_tile_arrange(const roost_tile &tile, roost_tile_bins *mine) {
  uint32_t total;
  mine->start[0] = roost_block_scan(mine->length[0] + mine->length[1], &total);
  mine->start[1] = mine->start[0] + mine->length[0];
  if (roost_tile_minds_bins(tile))
    ((uint2 *)tile.counters)[threadIdx.x] = make_uint2(mine->start[0], mine->start[1]);
  __syncthreads();
}

/* Moves a row to the sorted tile, and returns its place there. */
ROOST_DEVICE uint32_t roost_tile_place(const roost_tile &tile, const roost_split &split, roost_row row,
                                       roost_rows sorted) {
  row.key = {roost_pin(row.key.low), tile.shape.key_size >= 8 ? roost_pin(row.key.high) : 0};
  if (tile.shape.key_size > 8)
    row.more = {roost_pin(row.more.low), tile.shape.key_size == 16 ? roost_pin(row.more.high) : 0};
  uint32_t place = atomicAdd(&tile.counters[roost_tile_bin(tile, split, row)], 1);
  roost_row_set(tile.shape, sorted, roost_shape_pairs(tile.shape), place, row);
  return place;
}

#endif

/* The tile partitioner: a thread block sorts a tile of rows by bin in shared memory. A warp takes consecutive
 * rows, and each of its threads every 32nd of them. */
#ifndef ROOST_SPLIT_TILE_CUH
#define ROOST_SPLIT_TILE_CUH

#include "core/block.cuh"
#include "split/split.h"

enum { ROOST_MAX_TILE_ITEMS = 32, ROOST_MAX_TILE_THREADS = 1024 };
#ifndef TILE_BOUNDS
#define TILE_BOUNDS ROOST_MAX_TILE_THREADS
#endif

struct roost_tile {
  uint32_t items; /* per thread */
  uint32_t rows;
  bool whole; /* every thread has all its items; as a literal it saves a test per item and step */
  uint32_t bins;     /* rounded up to even */
  uint32_t *counters; /* one per bin, in shared memory */
};

/* A thread's words of one column, and where in the sorted tile they go. */
typedef roost_held roost_tile_words[ROOST_MAX_TILE_ITEMS];
typedef uint32_t roost_tile_places[ROOST_MAX_TILE_ITEMS];

/* The two bins that a thread looks after. */
struct roost_tile_bins {
  uint32_t start[2], length[2];
};

#define ROOST_FOR_TILE_ITEMS(tile, item) \
  _Pragma("unroll") for (uint32_t item = 0; item < (tile).items; item++) if (roost_tile_has(tile, item))

ROOST_DEVICE uint32_t roost_tile_first_row(const roost_tile &tile) {
  return roost_warp() * tile.items * ROOST_WARP + roost_lane();
}

ROOST_DEVICE uint32_t roost_tile_row(const roost_tile &tile, uint32_t item) {
  return roost_tile_first_row(tile) + item * ROOST_WARP;
}

ROOST_DEVICE bool roost_tile_has(const roost_tile &tile, uint32_t item) {
  return tile.whole || (int)(item * ROOST_WARP) < (int)(tile.rows - roost_tile_first_row(tile));
}

ROOST_DEVICE bool roost_tile_minds_bins(const roost_tile &tile) {
  return 2 * threadIdx.x < tile.bins;
}

/* `column` starts with the tile's first row. */
ROOST_DEVICE void roost_tile_load(const roost_tile &tile, const void *column, uint32_t size, roost_tile_words words) {
  const char *mine = (const char *)column + roost_tile_first_row(tile) * size;
  ROOST_FOR_TILE_ITEMS(tile, item) words[item] = roost_hold(roost_word_get(mine, item * ROOST_WARP, size));
}

/* Passes a barrier. */
ROOST_DEVICE void roost_tile_begin(const roost_tile &tile) {
  if (roost_tile_minds_bins(tile)) ((uint2 *)tile.counters)[threadIdx.x] = make_uint2(0, 0);
  __syncthreads();
}

/* Counts a row into its bin, and returns a ticket for roost_tile_place. */
ROOST_DEVICE uint32_t roost_tile_count(const roost_tile &tile, uint32_t bin) {
  return bin << 16 | atomicAdd(&tile.counters[bin], 1);
}

/* Passes a barrier. */
ROOST_DEVICE roost_tile_bins roost_tile_lengths(const roost_tile &tile) {
  __syncthreads();
  uint2 lengths = roost_tile_minds_bins(tile) ? ((uint2 *)tile.counters)[threadIdx.x] : make_uint2(0, 0);
  return {{0, 0}, {lengths.x, lengths.y}};
}

/* Finds where each bin starts, and turns tickets into places. Passes barriers. */
ROOST_DEVICE void roost_tile_place(const roost_tile &tile, roost_tile_bins *mine, roost_tile_places places) {
  uint32_t total;
  mine->start[0] = roost_block_scan(mine->length[0] + mine->length[1], &total);
  mine->start[1] = mine->start[0] + mine->length[0];
  if (roost_tile_minds_bins(tile)) ((uint2 *)tile.counters)[threadIdx.x] = make_uint2(mine->start[0], mine->start[1]);
  __syncthreads();
  ROOST_FOR_TILE_ITEMS(tile, item) places[item] = tile.counters[places[item] >> 16] + (places[item] & 0xffff);
}

ROOST_DEVICE void roost_tile_scatter(const roost_tile &tile, const roost_tile_places places,
                                     const roost_tile_words words, uint32_t size, void *sorted) {
  ROOST_FOR_TILE_ITEMS(tile, item) roost_word_set(sorted, places[item], size, roost_held_word(words[item], size));
}

#endif

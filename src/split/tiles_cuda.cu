#include "split/tile.cuh"
#include "split/tiles.h"

struct split_job {
  roost_tiles tiles;
  const void *keys;
};

struct unsplit_job {
  roost_tiles tiles;
  roost_results from, to;
};

ROOST_DEVICE roost_tile tile_of(const roost_tiles &tiles, uint32_t items, uint32_t first_row, bool whole, void *counters) {
  return {items, min(tiles.tile_rows, tiles.split.rows - first_row), whole, (tiles.bins + 1) & ~1U, (uint32_t *)counters};
}

/* A thread's ranks are kept eight to a vector. */
ROOST_DEVICE uint4 *rank_vector(const roost_tiles &tiles, uint32_t first_row, uint32_t item) {
  return (uint4 *)(tiles.ranks + first_row) + item / 8 * blockDim.x + threadIdx.x;
}

/* Arrays in scratch memory are padded, so a copy may round up to whole vectors. */
ROOST_DEVICE uint32_t whole_vectors(uint32_t bytes) {
  return (bytes + 15) & ~15U;
}

ROOST_DEVICE void split_tile(uint32_t key_size, const split_job &job, uint32_t number, bool whole) {
  const roost_tiles &tiles = job.tiles;
  char *sorted = roost_shared();
  uint32_t first_row = number * tiles.tile_rows;
  roost_tile tile = tile_of(tiles, roost_tile_items({key_size, 0}), first_row, whole, sorted + tiles.tile_rows * key_size);
  roost_tile_words keys;
  roost_tile_places places = {};
  roost_tile_load(tile, (const char *)job.keys + (size_t)first_row * key_size, key_size, keys);
  roost_tile_begin(tile);
  ROOST_FOR_TILE_ITEMS(tile, item) {
    uint32_t region = roost_split_region(&tiles.split, key_size, roost_held_word(keys[item], key_size));
    places[item] = roost_tile_count(tile, region >> tiles.shift);
  }
  roost_tile_bins mine = roost_tile_lengths(tile);
  roost_tile_place(tile, &mine, places);
  roost_tile_scatter(tile, places, keys, key_size, sorted);
#pragma unroll
  for (uint32_t item = 0; item < tile.items; item += 8) {
    const uint32_t *eight = places + item;
    *rank_vector(tiles, first_row, item) = make_uint4(eight[0] | eight[1] << 16, eight[2] | eight[3] << 16,
                                                      eight[4] | eight[5] << 16, eight[6] | eight[7] << 16);
  }
  uint32_t *starts = (uint32_t *)roost_tiles_run(&tiles, number, 0);
  for (uint32_t bin = threadIdx.x; bin <= tiles.bins; bin += blockDim.x)
    starts[bin] = first_row + (bin < tiles.bins ? tile.counters[bin] : tile.rows);
  __syncthreads();
  roost_block_copy((char *)tiles.rows.keys + (size_t)first_row * key_size, sorted, whole_vectors(tile.rows * key_size));
}

template <uint32_t KEY>
static __global__ void __launch_bounds__(TILE_BOUNDS) split_kernel(const __grid_constant__ split_job job) {
  if (roost_gate_is_shut(job.tiles.split.gate)) return;
  if (blockIdx.x + 1 < gridDim.x)
    split_tile(KEY, job, blockIdx.x, true);
  else
    split_tile(KEY, job, blockIdx.x, false);
}

/* `KEY` gives the items per thread that the split had. */
template <uint32_t KEY, uint32_t WORD>
static __global__ void __launch_bounds__(TILE_BOUNDS) unsplit_kernel(const __grid_constant__ unsplit_job job) {
  const roost_tiles &tiles = job.tiles;
  if (roost_gate_is_shut(tiles.split.gate)) return;
  char *words = roost_shared();
  uint8_t *flags = (uint8_t *)words + tiles.tile_rows * WORD;
    uint32_t first_row = blockIdx.x * tiles.tile_rows;
    roost_tile tile = tile_of(tiles, roost_tile_items({KEY, 0}), first_row, false, NULL);
    if (WORD) roost_block_load_start(words, (char *)job.from.words + (size_t)first_row * WORD, whole_vectors(tile.rows * WORD));
    if (job.to.flags) roost_block_load_start(flags, job.from.flags + first_row, whole_vectors(tile.rows));
    uint32_t pairs[ROOST_MAX_TILE_ITEMS / 2];
#pragma unroll
    for (uint32_t item = 0; item < tile.items; item += 8) {
      uint4 eight = *rank_vector(tiles, first_row, item);
      memcpy(pairs + item / 2, &eight, sizeof eight);
    }
    roost_block_load_finish();
    size_t mine = (size_t)first_row + roost_tile_first_row(tile);
    ROOST_FOR_TILE_ITEMS(tile, item) {
      uint32_t place = pairs[item / 2] >> item % 2 * 16 & 0xffff, row = item * ROOST_WARP;
      if (WORD) roost_word_set((char *)job.to.words + mine * WORD, row, WORD, roost_word_get(words, place, WORD));
      if (job.to.flags) job.to.flags[mine + row] = flags[place];
    }
}

static roost_grid grid_of(const roost_tiles *tiles, uint32_t shared_bytes) {
  return {tiles->count, tiles->tile_rows / roost_tile_items(tiles->split.shape), shared_bytes};
}

roost_status roost_tiles_split_cuda(roost_context *ctx, const roost_tiles *tiles, const void *keys) {
  split_job job = {*tiles, keys};
  uint32_t key_size = tiles->split.shape.key_size;
  const void *kernel = key_size == 4 ? (const void *)split_kernel<4> : (const void *)split_kernel<8>;
  return roost_launch(ctx, kernel, grid_of(tiles, tiles->tile_rows * key_size + (tiles->bins + 1) * 4), &job);
}

roost_status roost_tiles_unsplit_cuda(roost_context *ctx, const roost_tiles *tiles, roost_results from, roost_results to) {
  unsplit_job job = {*tiles, from, to};
  roost_shape shape = {tiles->split.shape.key_size, to.words ? to.word_size : 0};
  roost_grid grid = grid_of(tiles, tiles->tile_rows * (shape.value_size + (to.flags ? 1 : 0)));
  return roost_launch(ctx, ROOST_KERNEL_FOR(unsplit_kernel, shape), grid, &job);
}

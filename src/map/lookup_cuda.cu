/* Lookups: a warp at a time, on a stretch of the batch or on one window's run of a tile. */
#include "map/lanes_cuda.cuh"
#include "split/windows.cuh"

enum {
  THREADS = ROOST_WINDOW_THREADS,
  /* Windows wait for memory and need every warp that fits. A table in the cache is searched faster with more
     registers. */
  WINDOW_REGISTERS = 32,
  DIRECT_REGISTERS = 48,
  TAGGED_REGISTERS = 40
};

struct window_job {
  roost_lookup batch, sorted;
  roost_tiles tiles;
};

/* Rows past the end repeat the last one's search. Keys and results stream, so that the table keeps the cache.
 */
ROOST_DEVICE roost_held load_key(roost_shape shape, const roost_lookup &job, uint32_t row) {
  return roost_hold(roost_stream_get(job.keys, min(row, job.count - 1), shape.key_size));
}

/* `sorted` says that the rows are a window's. */
ROOST_DEVICE void look_up(roost_shape shape, bool sorted, const roost_lookup &job, uint32_t row) {
  const roost_held key = load_key(shape, job, row);
  const roost_results &results = job.results;
  roost_sighting sighting = roost_find_at_home(shape, job.table, roost_held_word(key, shape.key_size),
                                               sorted ? ROOST_QUIET_DENSE : ROOST_QUIET);
  if (!sighting.final)
    sighting = roost_table_find(shape, job.table, roost_held_word(load_key(shape, job, row), shape.key_size));
  uint32_t found = __ballot_sync(ROOST_WHOLE_WARP, sighting.found);
  if (row >= job.count) return;
  if (shape.value_size == 8 && job.singles && sighting.value >> 32 == 1)
    sighting.value = (uint64_t)1 << 32 | __ldg(job.singles + (uint32_t)sighting.value);
  if (shape.value_size == 8 && results.word_size == 4)
    roost_stream_set(results.words, row, 4, sighting.value >> 32);
  else if (results.words)
    roost_stream_set(results.words, row, shape.value_size, sighting.value);
  if (results.flags && !sorted) roost_stream_set(results.flags, row, 1, sighting.found);
  if (results.flags && sorted && roost_lane() == 0) ((uint32_t *)results.flags)[row / ROOST_WARP] = found;
}

/* Rows `first` to `first + 31`, and so on at a stride, while they start before `end`. */
ROOST_DEVICE void look_up_rows(roost_shape shape, bool sorted, const roost_lookup &job, uint32_t first,
                               uint32_t end, uint32_t stride) {
#pragma unroll 1
  for (; first < end; first += stride)
    look_up(shape, sorted, job, first + roost_lane());
}

template <uint32_t KEY, uint32_t VALUE>
static __global__ void __maxnreg__(KEY > 8 ? TAGGED_REGISTERS : DIRECT_REGISTERS)
    lookup_kernel(const __grid_constant__ roost_lookup job) {
  roost_take_turn();
  const roost_shape shape = roost_shape_or(KEY, VALUE, job.shape);
  const uint32_t row = blockIdx.x * THREADS + threadIdx.x;
  if (!roost_is_tagged(shape)) {
    look_up(shape, false, job, row);
    return;
  }
  roost_row_words words;
  const roost_quest quest =
      roost_quest_of_row<KEY>(shape, job.table, {(void *)job.keys}, min(row, job.count - 1), &words);
  const roost_seat seat = roost_warp_seek(shape, job.table, quest);
  if (row < job.count) roost_lookup_answer(shape, &job, seat, row);
}

/* If the survey has called the split off, the same warps share out the batch itself. */
template <uint32_t KEY, uint32_t VALUE>
static __global__ void __maxnreg__(WINDOW_REGISTERS) window_kernel(const __grid_constant__ window_job job) {
  roost_take_turn();
  const roost_tiles &tiles = job.tiles;
  uint32_t tile = roost_window_tile(), turn = blockIdx.y, bin = blockIdx.z;
  if (tile >= tiles.count) return;
  uint32_t begin = roost_run_start(tiles, bin, tile), end = roost_run_start(tiles, bin + 1, tile);
  if (roost_gate_is_shut(tiles.split.gate)) {
    uint32_t first = ((bin * gridDim.y + turn) * tiles.count + tile) * ROOST_WARP;
    look_up_rows({KEY, VALUE}, false, job.batch, first, job.batch.count,
                 gridDim.z * gridDim.y * tiles.count * ROOST_WARP);
  } else {
    look_up_rows({KEY, VALUE}, true, job.sorted, begin + turn * ROOST_WARP, end, gridDim.y * ROOST_WARP);
  }
}

roost_status roost_map_lookup_direct_cuda(roost_context *ctx, const roost_lookup *job) {
  roost_grid grid = {roost_ceil_div(job->count, THREADS), THREADS, 0};
  return roost_launch_early(ctx, ROOST_KERNEL_FOR_ALL(lookup_kernel, job->shape), grid, job);
}

roost_status roost_map_lookup_split_cuda(roost_context *ctx, const roost_lookup *batch,
                                         const roost_tiles *tiles, roost_results sorted) {
  window_job job = {*batch, *batch, *tiles};
  job.sorted.keys = tiles->rows.keys;
  job.sorted.results = sorted;
  ROOST_TRY(roost_tiles_split_cuda(ctx, tiles, batch->keys));
  ROOST_TRY(
      roost_launch_early(ctx, ROOST_KERNEL_FOR(window_kernel, batch->shape), roost_window_grid(tiles), &job));
  return roost_tiles_unsplit_cuda(ctx, tiles, sorted, batch->results);
}

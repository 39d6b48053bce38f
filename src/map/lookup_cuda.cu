/* Lookups: a warp at a time, on a stretch of the batch or on one window's run of a tile. */
#include "core/block.cuh"
#include "map/cuda.h"

#ifndef LOOKUP_KEYS
#define LOOKUP_KEYS 2
#endif
#ifndef LOOKUP_THREADS
#define LOOKUP_THREADS 128
#endif
#ifndef LOOKUP_BLOCKS
#define LOOKUP_BLOCKS 1
#endif
enum {
  THREADS = LOOKUP_THREADS,
  WARPS = THREADS / ROOST_WARP,
  /* The keys that a thread has in flight. More hide latency, and take registers. */
  KEYS = LOOKUP_KEYS,
  WARP_ROWS = KEYS * ROOST_WARP
};

struct window_job {
  roost_lookup batch, sorted;
  roost_tiles tiles;
  uint32_t run_warps; /* that share a run */
  uint32_t prefetch;
};

/* Looks up rows `row`, `row + 32` and so on that are before `end`. Their first buckets are loaded together. */
ROOST_DEVICE void look_up(roost_shape shape, const roost_lookup &job, uint32_t row, uint32_t end) {
  roost_held keys[KEYS];
  roost_probe probes[KEYS];
  roost_bucket buckets[KEYS];
#pragma unroll
  for (uint32_t i = 0; i < KEYS; i++)
    if (row + i * ROOST_WARP < end) keys[i] = roost_hold(roost_word_get(job.keys, row + i * ROOST_WARP, shape.key_size));
#pragma unroll
  for (uint32_t i = 0; i < KEYS; i++) {
    probes[i] = roost_probe_start(shape, job.table, roost_held_word(keys[i], shape.key_size));
    if (row + i * ROOST_WARP < end) buckets[i] = roost_bucket_load(shape, job.table, roost_probe_position(job.table, probes[i]), ROOST_QUIET);
  }
#pragma unroll
  for (uint32_t i = 0; i < KEYS; i++) {
    if (row + i * ROOST_WARP >= end) break;
    roost_sighting sighting = roost_table_find_from(shape, job.table, probes[i], buckets[i]);
    if (job.results.words) roost_word_set(job.results.words, row + i * ROOST_WARP, shape.value_size, sighting.value);
    if (job.results.flags) job.results.flags[row + i * ROOST_WARP] = sighting.found;
  }
}

template <uint32_t KEY, uint32_t VALUE>
static __global__ void __launch_bounds__(THREADS, LOOKUP_BLOCKS) lookup_kernel(const __grid_constant__ roost_lookup job) {
  look_up({KEY, VALUE}, job, (blockIdx.x * WARPS + roost_warp()) * WARP_ROWS + roost_lane(), job.count);
}

/* Blocks start in order, and so work through the windows one after another. If the survey has called the split
 * off, the same warps share out the batch itself. */
template <uint32_t KEY, uint32_t VALUE>
static __global__ void __launch_bounds__(THREADS, LOOKUP_BLOCKS) window_kernel(const __grid_constant__ window_job job) {
  const roost_tiles &tiles = job.tiles;
  uint32_t bin = blockIdx.y, warp = blockIdx.x * WARPS + roost_warp();
  uint32_t tile = warp / job.run_warps, turn = warp % job.run_warps, turns = job.run_warps;
  const uint32_t *run = roost_tiles_run(&tiles, min(tile, tiles.count - 1), bin);
  uint32_t begin = run[0], end = tile < tiles.count ? run[1] : 0;
  bool direct = roost_gate_is_shut(tiles.split.gate);
  if (direct) {
    begin = 0, end = job.batch.count;
    turn = bin * gridDim.x * WARPS + warp, turns = gridDim.y * gridDim.x * WARPS;
  }
#if __CUDA_ARCH__ >= 900
  else if (job.prefetch && threadIdx.x == 0) {
    uint64_t window = (uint64_t)ROOST_REGION_BYTES << tiles.shift;
    uint32_t share = ((uint32_t)window / gridDim.x + 127) & ~127U;
    uint64_t at = (bin + job.prefetch) * window + (uint64_t)blockIdx.x * share;
    if (at + share <= roost_table_bytes(job.batch.table))
      asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(job.batch.table.slots + at), "r"(share));
  }
#endif
  roost_lookup mine = job.batch;
  if (!direct) mine.keys = job.sorted.keys, mine.results = job.sorted.results;
  for (uint32_t first = begin + turn * WARP_ROWS; first < end; first += turns * WARP_ROWS)
    look_up({KEY, VALUE}, mine, first + roost_lane(), end);
}

roost_status roost_map_lookup_cuda(roost_context *ctx, const roost_lookup *job) {
  roost_grid grid = {roost_ceil_div(job->count, (uint64_t)WARPS * WARP_ROWS), THREADS, 0};
  return roost_launch(ctx, ROOST_KERNEL_FOR(lookup_kernel, job->shape), grid, job);
}

roost_status roost_map_lookup_split_cuda(roost_context *ctx, const roost_lookup *batch, const roost_tiles *tiles,
                                         roost_results sorted) {
  window_job job = {*batch, *batch, *tiles, (uint32_t)roost_ceil_div(tiles->tile_rows / tiles->bins, KNOB(RW, WARP_ROWS)), KNOB(PF, 0)};
  job.sorted.keys = tiles->rows.keys;
  job.sorted.results = sorted;
  roost_grid grid = {roost_ceil_div((uint64_t)tiles->count * job.run_warps, WARPS), THREADS, 0, tiles->bins};
  ROOST_TRY(roost_tiles_split_cuda(ctx, tiles, batch->keys));
  ROOST_TRY(roost_launch(ctx, ROOST_KERNEL_FOR(window_kernel, batch->shape), grid, &job));
  return roost_tiles_unsplit_cuda(ctx, tiles, sorted, batch->results);
}

/* Lookups: a warp at a time, on a stretch of the batch or on one window's run of a tile.
 *
 * A multiprocessor sends the L2 cache one request every two cycles, whether for 16 bytes of a line or for all
 * of it. So two lanes search a whole line at once, a bucket each, for both of their keys. */
#include "map/shared_cuda.cuh"

enum {
  /* Small blocks, since a block keeps its place until its slowest warp is done. */
  THREADS = 128,
  WARPS = THREADS / ROOST_WARP,
  PAIR = 2,
  /* Windows wait for memory and need every warp that fits. A table in the cache is searched faster with more
     registers. */
  WINDOW_REGISTERS = 32,
  DIRECT_REGISTERS = 48,
  /* Of a run, for each warp. Fewer would have more warps start only to find nothing to do. */
  RUN_ROWS = 128
};

struct window_job {
  roost_lookup batch, sorted;
  roost_tiles tiles;
};

/* This lane's part in the search for one of its pair's keys. */
struct half_probe {
  uint64_t position;
  uint32_t stride; /* in bytes */
  roost_held key;
  roost_bucket bucket;
};

ROOST_DEVICE uint64_t from_pair(uint64_t word, uint32_t size, int lane) {
  return size == 4 ? __shfl_sync(ROOST_WHOLE_WARP, (uint32_t)word, lane, PAIR)
                   : __shfl_sync(ROOST_WHOLE_WARP, word, lane, PAIR);
}

ROOST_DEVICE bool either(bool mine) {
  return __ballot_sync(ROOST_WHOLE_WARP, mine) & 3U << (roost_lane() & ~1U);
}

ROOST_DEVICE half_probe share_probe(roost_shape shape, roost_table table, roost_probe own, int lane,
                                    roost_traffic traffic) {
  half_probe half;
  half.position =
      from_pair(roost_probe_position(table, own), 8, lane) ^ (roost_lane() % PAIR * roost_bucket_size(shape));
  half.bucket = roost_bucket_load(shape, table, half.position, traffic);
  half.stride = (uint32_t)from_pair(own.stride * ROOST_LINE_BYTES, 4, lane);
  half.key = roost_hold(from_pair(own.key, shape.key_size, lane));
  return half;
}

ROOST_DEVICE void next_line(roost_shape shape, roost_table table, half_probe *half) {
  uint32_t low = (uint32_t)half->position;
  half->position ^= (low ^ (low + half->stride)) & (table.region_bytes - 1);
  half->bucket = roost_bucket_load(shape, table, half->position, ROOST_QUIET);
}

/* Comparing again is cheaper than the registers in which the compiler would carry results from round to
 * round. */
ROOST_DEVICE roost_sighting search(roost_shape shape, half_probe *half) {
#pragma unroll
  for (uint32_t &word : half->bucket.words)
    word = roost_pin(word);
  return roost_bucket_search(shape, &half->bucket, roost_held_word(half->key, shape.key_size));
}

/* Leaves each half with its bucket of the line that settles the key. Returns false if some region is full. */
ROOST_DEVICE bool search_lines(roost_shape shape, roost_table table, half_probe *even, half_probe *odd) {
#pragma unroll 1
  for (uint32_t step = ROOST_LINE_BYTES;; step += ROOST_LINE_BYTES) {
    bool even_settled = either(search(shape, even).final), odd_settled = either(search(shape, odd).final);
    if (__all_sync(ROOST_WHOLE_WARP, even_settled && odd_settled)) return true;
    if (step == table.region_bytes) return false;
    if (!even_settled) next_line(shape, table, even);
    if (!odd_settled) next_line(shape, table, odd);
  }
}

/* The whole warp calls it. The sighting is not final if a probe of the warp has to leave its region. */
ROOST_DEVICE roost_sighting find_at_home(roost_shape shape, roost_table table, uint64_t key,
                                         roost_traffic traffic) {
  roost_probe own = roost_probe_start(shape, table, key);
  half_probe halves[PAIR] = {share_probe(shape, table, own, 0, traffic),
                             share_probe(shape, table, own, 1, traffic)};
  if (ROOST_UNLIKELY(!search_lines(shape, table, &halves[0], &halves[1]))) return {};
  roost_sighting even = search(shape, &halves[0]), odd = search(shape, &halves[1]);
  bool is_odd = roost_lane() % PAIR, even_found = either(even.found), odd_found = either(odd.found);
  uint64_t value = is_odd ? odd.value : even.value;
  if (shape.value_size) value |= from_pair(is_odd ? even.value : odd.value, shape.value_size, !is_odd);
  return {is_odd ? odd_found : even_found, true, 0, value};
}

/* Rows past the end repeat the last one's search. Keys and results stream, so that the table keeps the cache.
 */
ROOST_DEVICE roost_held load_key(roost_shape shape, const roost_lookup &job, uint32_t row) {
  return roost_hold(roost_stream_get(job.keys, min(row, job.count - 1), shape.key_size));
}

/* `sorted` says that the rows are a window's. */
ROOST_DEVICE void look_up(roost_shape shape, bool sorted, const roost_lookup &job, uint32_t row) {
  const roost_held key = load_key(shape, job, row);
  const roost_results &results = job.results;
  roost_sighting sighting = find_at_home(shape, job.table, roost_held_word(key, shape.key_size),
                                         sorted ? ROOST_QUIET_DENSE : ROOST_QUIET);
  if (!sighting.final)
    sighting = roost_table_find(shape, job.table, roost_held_word(load_key(shape, job, row), shape.key_size));
  uint32_t found = __ballot_sync(ROOST_WHOLE_WARP, sighting.found);
  if (row >= job.count) return;
  if (results.words) roost_stream_set(results.words, row, shape.value_size, sighting.value);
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

/* A warp's number, in a form that the compiler knows to be the same in all its lanes. */
ROOST_DEVICE uint32_t warp_of_row(void) {
  return __shfl_sync(ROOST_WHOLE_WARP, blockIdx.x * WARPS + roost_warp(), 0);
}

template <uint32_t KEY, uint32_t VALUE>
static __global__ void __maxnreg__(DIRECT_REGISTERS) lookup_kernel(const __grid_constant__ roost_lookup job) {
  roost_take_turn();
  const roost_shape shape = roost_shape_or(KEY, VALUE, job.shape);
  const uint32_t row = blockIdx.x * THREADS + threadIdx.x;
  if (!roost_is_tagged(shape)) {
    look_up(shape, false, job, row);
  } else if (row < job.count) {
    roost_row_words words;
    const roost_quest quest = roost_quest_of_row<KEY>(shape, job.table, job.keys, row, &words);
    roost_lookup_entry(shape, &job, &quest, row);
  }
}

/* A warp takes a run, with its ends rounded so that no lane is idle and every access is aligned. */
ROOST_DEVICE uint32_t run_start(const roost_tiles &tiles, uint32_t bin, uint32_t tile) {
  return (roost_tiles_starts(&tiles, bin)[tile] + ROOST_WARP - 1) & -ROOST_WARP;
}

/* Blocks start in order, and so work through the windows (z) one after another. If the survey has called the
 * split off, the same warps share out the batch itself. */
template <uint32_t KEY, uint32_t VALUE>
static __global__ void __maxnreg__(WINDOW_REGISTERS) window_kernel(const __grid_constant__ window_job job) {
  roost_take_turn();
  const roost_tiles &tiles = job.tiles;
  uint32_t tile = warp_of_row(), turn = blockIdx.y, bin = blockIdx.z;
  if (tile >= tiles.count) return;
  uint32_t begin = run_start(tiles, bin, tile), end = run_start(tiles, bin + 1, tile);
  if (roost_gate_is_shut(tiles.split.gate)) {
    uint32_t first = ((bin * gridDim.y + turn) * tiles.count + tile) * ROOST_WARP;
    look_up_rows({KEY, VALUE}, false, job.batch, first, job.batch.count,
                 gridDim.z * gridDim.y * tiles.count * ROOST_WARP);
  } else {
    look_up_rows({KEY, VALUE}, true, job.sorted, begin + turn * ROOST_WARP, end, gridDim.y * ROOST_WARP);
  }
}

roost_status roost_map_lookup_cuda(roost_context *ctx, const roost_lookup *job) {
  roost_grid grid = {roost_ceil_div(job->count, THREADS), THREADS, 0};
  return roost_launch_early(ctx, ROOST_KERNEL_FOR_ALL(lookup_kernel, job->shape), grid, job);
}

roost_status roost_map_lookup_split_cuda(roost_context *ctx, const roost_lookup *batch,
                                         const roost_tiles *tiles, roost_results sorted) {
  window_job job = {*batch, *batch, *tiles};
  job.sorted.keys = tiles->rows.keys;
  job.sorted.results = sorted;
  uint32_t run_warps = (uint32_t)roost_ceil_div(tiles->tile_rows / tiles->bins, RUN_ROWS);
  roost_grid grid = {roost_ceil_div(tiles->count, WARPS), THREADS, 0, {run_warps, tiles->bins}};
  ROOST_TRY(roost_tiles_split_cuda(ctx, tiles, batch->keys));
  ROOST_TRY(roost_launch_early(ctx, ROOST_KERNEL_FOR(window_kernel, batch->shape), grid, &job));
  return roost_tiles_unsplit_cuda(ctx, tiles, sorted, batch->results);
}

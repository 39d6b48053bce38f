#include "split/bins.h"
#include "split/tile.cuh"

/* One pass: the rows of each source go to `fan` bins of its own. The first pass has the batch or the feed as
 * its source.
 */
struct pass_job {
  roost_split split;
  roost_rows from, pool;
  roost_bins sources, feed, bins;
  uint32_t fan, bin_mask;
  uint32_t *listed;
  uint32_t list_code_size;
  uint32_t *to_clear, cleared; /* the later passes' lengths */
};

/* A sorted tile in shared memory. Its row `i` of bin `b` goes to row `i + to_bin[b]` of the pool, or from
 * `bin_ends[b]` on to row `i + to_list[b]`. */
struct sorted_tile {
  roost_rows rows;
  uint32_t *counters, *to_bin, *to_list, *bin_ends;
};

ROOST_INLINE uint32_t even_fan(const pass_job &job) {
  return roost_round_up(job.fan, 2);
}

ROOST_DEVICE sorted_tile lay_out(roost_shape shape, const pass_job &job, uint32_t tile_rows) {
  sorted_tile sorted;
  sorted.rows.keys = roost_shared();
  sorted.rows.values = roost_shared() + tile_rows * shape.key_size;
  sorted.rows.ids = (uint32_t *)(roost_shared() + tile_rows * (shape.key_size + shape.value_size));
  sorted.counters = sorted.rows.ids + (job.split.with_ids ? tile_rows : 0);
  sorted.to_bin = sorted.counters + even_fan(job);
  sorted.to_list = sorted.to_bin + even_fan(job);
  sorted.bin_ends = sorted.to_list + even_fan(job);
  return sorted;
}

/* One atomic add reserves room in both of a thread's bins. Returns their lengths before. */
ROOST_DEVICE uint64_t reserve(const pass_job &job, uint32_t first_bin, const roost_tile_bins &mine) {
  uint64_t both = (uint64_t)mine.length[1] << 32 | mine.length[0];
  return both ? roost_word_add(job.bins.lengths + first_bin + 2 * threadIdx.x, 8, both) : 0;
}

/* Returns whether either of the thread's bins overflows. */
ROOST_DEVICE bool route(const pass_job &job, uint32_t first_bin, const roost_tile_bins &mine,
                        uint64_t reserved, const sorted_tile &sorted) {
  bool overflows = false;
#pragma unroll
  for (uint32_t half = 0; half < 2; half++) {
    uint32_t bin = 2 * threadIdx.x + half, before = min((uint32_t)(reserved >> 32 * half), job.bins.capacity);
    uint32_t fits = min(mine.length[half], job.bins.capacity - before), end = mine.start[half] + fits;
    sorted.to_bin[bin] = job.bins.start + (first_bin + bin) * job.bins.capacity + before - mine.start[half];
    sorted.bin_ends[bin] = end;
    if (fits == mine.length[half]) continue;
    sorted.to_list[bin] = atomicAdd(job.listed, mine.length[half] - fits) - end;
    overflows = true;
  }
  return overflows;
}

/* A code that has lost its high bits gets them back from its source's regions. */
ROOST_DEVICE void store_code(const roost_tile &tile, const pass_job &job, uint32_t to, roost_row row,
                             bool fits) {
  uint64_t code = roost_held_word(row.key, tile.shape.key_size);
  if (fits ? tile.shape.key_size == 4 || job.bins.code_size == 4 : job.list_code_size == 4) {
    roost_word_set(job.pool.keys, to, 4, code);
    return;
  }
  if (tile.shape.key_size == 4)
    code |= (uint64_t)(job.bins.first_region + (blockIdx.y << job.sources.shift)) << job.split.code_bits;
  roost_word_set(job.pool.keys, to, 8, code);
}

/* `plain` says that nothing overflows and that there are no ids. */
ROOST_DEVICE void store_row(const roost_tile &tile, const pass_job &job, const sorted_tile &sorted,
                            uint32_t place, bool plain) {
  roost_row row = roost_row_get(tile.shape, sorted.rows, roost_shape_pairs(tile.shape), place);
  uint32_t bin = roost_tile_bin(tile, job.split, row);
  const bool fits = plain || place < sorted.bin_ends[bin];
  uint32_t to = place + (fits ? sorted.to_bin : sorted.to_list)[bin];
  if (tile.source == ROOST_FROM_KEYS)
    roost_row_set(tile.shape, job.pool, roost_shape_pairs(tile.shape), to, row);
  else
    store_code(tile, job, to, row, fits);
  if (!plain && job.split.with_ids) job.pool.ids[to] = sorted.rows.ids[place];
}

/* For a warp's 32 consecutive places, when nothing overflows. Each lane storing its own key would write a
 * third of every sector three times. */
ROOST_DEVICE void store_triples(const roost_tile &tile, const pass_job &job, const sorted_tile &sorted,
                                uint32_t place) {
  const roost_row row = roost_row_get(tile.shape, sorted.rows, false, place);
  const uint32_t to = place + sorted.to_bin[roost_tile_bin(tile, job.split, row)];
  const uint32_t *words = (const uint32_t *)sorted.rows.keys + 3 * (place - roost_lane());
#pragma unroll
  for (uint32_t word = roost_lane(), turn = 0; turn < 3; turn++, word += ROOST_WARP)
    ((uint32_t *)job.pool.keys)[3 * (size_t)__shfl_sync(ROOST_WHOLE_WARP, to, (int)word / 3) + word % 3] =
        words[word];
  roost_word_set(job.pool.values, to, tile.shape.value_size,
                 roost_held_word(row.value, tile.shape.value_size));
}

ROOST_DEVICE void move_tile(roost_source source, roost_shape shape, const pass_job &job,
                            const roost_rows &from, const sorted_tile &sorted, uint32_t first_row,
                            uint32_t count, bool whole, uint32_t first_bin) {
  const roost_tile tile = {source,  shape,          count,        whole,
                           job.fan, job.bins.shift, job.bin_mask, sorted.counters};
  roost_row rows[ROOST_MAX_TILE_ITEMS];
  if (roost_shape_pairs(shape) && from.paired)
    roost_tile_load(tile, job.split, from, true, first_row, rows);
  else
    roost_tile_load(tile, job.split, from, false, first_row, rows);
  roost_tile_bins mine = roost_tile_count(tile, job.split, rows);
  uint64_t reserved = reserve(job, first_bin, mine);
  roost_tile_arrange(tile, &mine);
  if (job.split.with_ids) {
    ROOST_FOR_TILE_ITEMS (tile, item) {
      uint32_t id = roost_row_id(from, first_row + roost_tile_row(tile, item));
      sorted.rows.ids[roost_tile_place(tile, job.split, rows[item], sorted.rows)] = id;
    }
  } else {
    ROOST_FOR_TILE_ITEMS (tile, item)
      roost_tile_place(tile, job.split, rows[item], sorted.rows);
  }
  bool overflows = roost_tile_minds_bins(tile) && route(job, first_bin, mine, reserved, sorted);
  if (__syncthreads_or(overflows) || job.split.with_ids) {
    for (uint32_t place = threadIdx.x; place < count; place += blockDim.x)
      store_row(tile, job, sorted, place, false);
  } else if (shape.key_size == 12 && !roost_shape_pairs(shape) && whole) {
    ROOST_FOR_TILE_ITEMS (tile, item)
      store_triples(tile, job, sorted, roost_tile_row(tile, item));
  } else {
    ROOST_FOR_TILE_ITEMS (tile, item)
      store_row(tile, job, sorted, roost_tile_row(tile, item), true);
  }
}

template <uint32_t KEY, uint32_t VALUE, roost_source SOURCE = ROOST_FROM_KEYS>
static __global__ void __launch_bounds__(ROOST_MAX_TILE_THREADS)
    pass_kernel(const __grid_constant__ pass_job job) {
  roost_take_turn();
  if (roost_gate_is_shut(job.split.gate)) return;
  for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < job.cleared; i += gridDim.x * blockDim.x)
    job.to_clear[i] = 0;
  const roost_shape shape = {KEY, VALUE};
  uint32_t tile_rows = blockDim.x * roost_tile_items(shape);
  sorted_tile sorted = lay_out(shape, job, tile_rows);
  const bool fed = SOURCE == ROOST_FROM_KEYS && job.feed.count && *job.feed.lengths;
  const roost_bins &sources = fed ? job.feed : job.sources;
  const roost_rows &from = fed ? job.pool : job.from;
  uint32_t source = blockIdx.y, offset = blockIdx.x * tile_rows, length = sources.capacity;
  if (sources.lengths) length = min(length, sources.lengths[source]);
  if (offset >= length) return;
  uint32_t first_row = sources.start + source * sources.capacity + offset;
  if (length - offset >= tile_rows)
    move_tile(SOURCE, shape, job, from, sorted, first_row, tile_rows, true, source * job.fan);
  else
    move_tile(SOURCE, shape, job, from, sorted, first_row, length - offset, false, source * job.fan);
}

static const void *kernel_for(const roost_split &split, bool first) {
  if (!split.code_bits) return ROOST_KERNEL_FOR_FAST(pass_kernel, split.shape);
  if (first)
    return split.shape.key_size == 4 ? (const void *)pass_kernel<4, 0, ROOST_FROM_KEYS_TO_CODES>
                                     : (const void *)pass_kernel<8, 0, ROOST_FROM_KEYS_TO_CODES>;
  return split.shape.key_size == 4 ? (const void *)pass_kernel<4, 0, ROOST_FROM_CODES>
                                   : (const void *)pass_kernel<8, 0, ROOST_FROM_CODES>;
}

static roost_status launch_pass(roost_context *ctx, const roost_bins_plan *plan, pass_job job, bool first) {
  const bool takes_indices = job.split.coder.by_index && job.split.coder.key_size == 4;
  if (job.split.code_bits && (!first || takes_indices))
    job.split.shape.key_size = (first ? job.bins : job.sources).code_size;
  uint32_t tile_rows = plan->threads * roost_tile_items(job.split.shape);
  uint32_t shared_bytes = tile_rows * roost_split_row_bytes(&job.split) + 4 * even_fan(job) * 4;
  roost_grid grid = {
      roost_ceil_div(job.sources.capacity, tile_rows), plan->threads, shared_bytes, {job.sources.count}};
  return roost_launch_early(ctx, kernel_for(job.split, first), grid, &job);
}

/* Splits `job.sources` in pass number `pass` and all later ones, as many of them at a time as there is room
 * for. */
static roost_status run_passes(roost_context *ctx, const roost_bins_plan *plan, uint32_t pass, pass_job job,
                               roost_bins_consumer consume, const void *state) {
  if (pass == plan->passes || pass == ROOST_MAX_PASSES) return consume(ctx, job.sources, state);
  const roost_bins all = job.sources, room = plan->levels[pass];
  job.fan = pass == 0 ? room.count : 1U << (all.shift - room.shift);
  job.bin_mask = pass == 0 ? ~0U : job.fan - 1;
  for (uint32_t done = 0; done < all.count; done += room.count / job.fan) {
    job.sources.count = (uint32_t)roost_min(room.count / job.fan, all.count - done);
    job.sources.start = all.start + done * all.capacity;
    job.sources.lengths = all.lengths ? all.lengths + done : NULL;
    job.bins = room;
    job.bins.first_region = all.first_region + (done << all.shift);
    job.bins.count = job.sources.count * job.fan;
    job.bins.lengths += job.bins.first_region >> room.shift;

    ROOST_TRY(launch_pass(ctx, plan, job, pass == 0));
    pass_job next = job;
    next.from = plan->pool;
    next.sources = job.bins;
    next.cleared = next.feed.count = 0;
    ROOST_TRY(run_passes(ctx, plan, pass + 1, next, consume, state));
  }
  return ROOST_OK;
}

roost_status roost_bins_run(roost_context *ctx, const roost_bins_plan *plan, roost_rows from,
                            roost_bins_counters *counters, roost_bins_consumer consume, const void *state) {
  pass_job job = {};
  job.split = plan->split;
  job.from = from;
  job.pool = plan->pool;
  job.sources.capacity = plan->split.rows;
  job.sources.count = 1;
  job.sources.lengths = (uint32_t *)plan->split.live;
  job.feed = plan->feed;
  job.feed.lengths = &counters->fed;
  job.listed = &counters->listed;
  job.list_code_size = plan->list_code_size;
  job.to_clear = plan->later_lengths;
  job.cleared = plan->later_bins;
  roost_bins_plan counted = *plan;
  counted.levels[0].lengths = counters->first_lengths;
  for (uint32_t pass = 1, before = 0; pass < plan->passes; before += roost_bins_in_level(plan, pass++))
    counted.levels[pass].lengths = plan->later_lengths + before;

  return run_passes(ctx, &counted, 0, job, consume, state);
}

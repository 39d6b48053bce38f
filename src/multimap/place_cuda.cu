/* Placing a first build's values through the split engine. A block owns a region in shared memory. It deals
 * out the region's runs, which lie together in the pool, and puts its bin's values there, by way of shared
 * memory as far as they fit. Rows whose key is elsewhere go to the list, as do those that a hot key pushes
 * out of the bin, and the direct pass ends with them. */
#include "map/region_cuda.cuh"
#include "multimap/passes.h"

enum { SLOT_BYTES = 16, SLOTS = ROOST_REGION_BYTES / SLOT_BYTES, HAND = 4, SCRATCH_FACTOR = 3, WAVES = 8 };

/* Small blocks hide each other's barriers. A block whose stage leaves room for no other is a large one. */
enum { SMALL_BLOCK = 512, LARGE_BLOCK = 1024 };

/* On the device, and zeros at first. */
struct progress {
  roost_bins_counters counters;
  uint64_t used;
};

struct place_job {
  roost_build_args build; /* whose rows are the split's pool */
  roost_bins bins;
  progress *state;
  uint32_t stage; /* the values that gather in shared memory, after the region */
};

ROOST_DEVICE uint32_t *halves_of(uint32_t offset) {
  return (uint32_t *)(roost_shared() + offset + 8);
}

/* Gives the first place of the region's runs, and their values. Passes barriers. */
template <uint32_t Threads>
ROOST_DEVICE uint32_t deal_runs(roost_shape shape, uint64_t *used, uint32_t *total) {
  uint32_t counts[SLOTS / Threads], sum = 0;
#pragma unroll
  for (uint32_t i = 0; i < SLOTS / Threads; i++) {
    const uint4 slot = ((const uint4 *)roost_shared())[i * Threads + threadIdx.x];
    sum += counts[i] =
        roost_is_mark(shape, shape.key_size == 4 ? slot.x : (uint64_t)slot.y << 32 | slot.x) ? 0 : slot.w;
  }
  uint32_t end = roost_block_scan(sum, total);
  const uint32_t first =
      (uint32_t)roost_block_broadcast(threadIdx.x == 0 ? roost_word_add(used, 8, *total) : 0);
#pragma unroll
  for (uint32_t i = 0; i < SLOTS / Threads; i++)
    if (counts[i]) *halves_of((i * Threads + threadIdx.x) * SLOT_BYTES) = first + (end += counts[i]);
  __syncthreads();
  return first;
}

/* The offset of the key's slot in the region, or all ones. */
ROOST_DEVICE uint32_t seek(roost_shape shape, roost_table table, uint64_t key) {
  roost_probe probe = roost_probe_start_plain(shape, table, key);
  for (; !roost_is_mark(shape, key) && probe.step < ROOST_REGION_BYTES; probe.step += SLOT_BYTES) {
    const uint32_t offset = roost_probe_offset(table, probe);
    if (roost_word_equal(roost_word_get(roost_shared() + offset, 0, shape.key_size), key, shape.key_size))
      return offset;
  }
  return ~0U;
}

ROOST_DEVICE void place_row(roost_shape moved, const place_job &job, roost_table table, uint32_t first,
                            roost_row row) {
  const uint32_t offset = seek({moved.key_size, 8}, table, roost_held_word(row.key, moved.key_size));
  if (offset == ~0U) {
    roost_row_set(moved, job.build.rows, roost_shape_pairs(moved), atomicAdd(&job.state->counters.listed, 1),
                  row);
    return;
  }
  const uint32_t place = atomicSub(halves_of(offset), 1) - 1;
  const uint64_t value = roost_held_word(row.value, moved.value_size);
  if (place - first < job.stage)
    roost_word_set(roost_shared() + ROOST_REGION_BYTES, place - first, moved.value_size, value);
  else
    roost_word_set(job.build.pool, place, moved.value_size, value);
}

/* Places that no row of the bin takes get junk from the stage, which the listed rows then replace. */
template <uint32_t KEY, uint32_t VALUE, uint32_t Threads>
static __global__ void __launch_bounds__(Threads, Threads == SMALL_BLOCK ? 2 : 1)
    place_kernel(const __grid_constant__ place_job job) {
  roost_take_turn();
  const roost_shape moved = {KEY, VALUE};
  const roost_rows &rows = job.build.rows;
  roost_table table = job.build.table;
  table.region_bytes = ROOST_REGION_BYTES;
  for (uint32_t bin = blockIdx.x; bin < job.bins.count && job.bins.first_region + bin < table.regions;
       bin += gridDim.x) {
    const uint32_t begin = job.bins.start + bin * job.bins.capacity,
                   end = begin + min(job.bins.lengths[bin], job.bins.capacity);
    char *region = table.slots + (size_t)(job.bins.first_region + bin) * ROOST_REGION_BYTES;
    uint32_t start = roost_hand_start(HAND, begin), total;
    roost_hand next;
    roost_block_load_start(roost_shared(), region, ROOST_REGION_BYTES);
    roost_rows_load(moved, rows, roost_shape_pairs(moved), start, end, false, HAND, next.rows);
    roost_block_load_finish();
    const uint32_t first = deal_runs<Threads>({KEY, 8}, &job.state->used, &total);
    for (; start < end; start += Threads * HAND) {
      const roost_hand hand = next;
      roost_rows_load(moved, rows, roost_shape_pairs(moved), start + Threads * HAND, end, false, HAND,
                      next.rows);
#pragma unroll
      for (uint32_t i = 0; i < HAND; i++)
        if (start + i * ROOST_WARP < end) place_row(moved, job, table, first, hand.rows[i]);
    }
    __syncthreads();
    roost_block_copy(region, roost_shared(), ROOST_REGION_BYTES);
    for (uint32_t i = threadIdx.x; i < min(total, job.stage); i += Threads)
      roost_word_set(job.build.pool, first + i, VALUE,
                     roost_word_get(roost_shared() + ROOST_REGION_BYTES, i, VALUE));
    __syncthreads();
  }
}

template <uint32_t Threads> static const void *kernel_for(const roost_build_args &args) {
  const void *const kernels[2][2] = {
      {(const void *)place_kernel<4, 4, Threads>, (const void *)place_kernel<4, 8, Threads>},
      {(const void *)place_kernel<8, 4, Threads>, (const void *)place_kernel<8, 8, Threads>}};
  return kernels[args.shape.key_size / 8][args.value_size / 8];
}

static roost_status place_bins(roost_context *ctx, roost_bins bins, const void *state) {
  place_job job = *(const place_job *)state;
  const uint32_t room = ctx->hardware.shared_bytes - ROOST_REGION_BYTES - 2048;
  job.bins = bins;
  job.stage = (uint32_t)roost_min(bins.capacity, room / job.build.value_size);
  const uint32_t bytes = ROOST_REGION_BYTES + job.stage * job.build.value_size;
  const bool large = bytes > ctx->hardware.shared_bytes / 2;
  return roost_launch_early(
      ctx, large ? kernel_for<LARGE_BLOCK>(job.build) : kernel_for<SMALL_BLOCK>(job.build),
      roost_grid_of(ctx, bins.count, large ? LARGE_BLOCK : SMALL_BLOCK, bytes, WAVES), &job);
}

/* Below this many rows, or with fewer regions than multiprocessors, the direct pass is as fast. */
static bool suits(const roost_context *ctx, const roost_build_args &args) {
  const uint32_t min_rows = 1 << 21;
  const bool can = args.shape.key_size <= 8 && (args.value_size == 4 || args.value_size == 8) &&
                   !args.valid.bits && (uintptr_t)args.rows.values % args.value_size == 0 &&
                   (uintptr_t)args.rows.keys % args.shape.key_size == 0 &&
                   args.table.key_type == ROOST_KEY_BYTES && args.count <= ROOST_MAX_CHUNK_ROWS &&
                   args.table.region_bytes == ROOST_REGION_BYTES;
  const bool pays = args.count >= min_rows && args.table.regions >= ctx->hardware.units;
  return can && (ctx->path == ROOST_PATH_AUTO ? pays : ctx->path == ROOST_PATH_SPLIT);
}

static roost_bins_plan lay_out(const roost_context *ctx, place_job *job, roost_arena *arena) {
  roost_split split = {};
  split.shape = roost_shape_of(job->build.shape.key_size, job->build.value_size);
  split.rows = job->build.count, split.regions = job->build.table.regions, split.seed = job->build.table.seed;
  job->state = (progress *)roost_arena_take(arena, sizeof *job->state);
  return roost_bins_plan_of(ctx, split, arena);
}

roost_status roost_place_split_cuda(roost_context *ctx, roost_build_args args, bool *done) {
  place_job job = {args, {}, NULL, 0};
  roost_arena arena = {NULL, 0};
  *done = false;
  if (!suits(ctx, args)) return ROOST_OK;
  const roost_split split = lay_out(ctx, &job, &arena).split;
  if (arena.used > roost_min(ctx->scratch_limit, ROOST_BASE_SCRATCH + SCRATCH_FACTOR * (size_t)args.count *
                                                                          roost_split_row_bytes(&split)) ||
      !roost_scratch_get(ctx, &arena))
    return ROOST_OK;
  *done = true;
  const roost_bins_plan plan = lay_out(ctx, &job, &arena);
  job.build.rows = plan.pool;
  ROOST_TRY(roost_set_bytes(ctx, job.state, sizeof *job.state, 0));
  ROOST_TRY(roost_bins_run(ctx, &plan, args.rows, &job.state->counters, place_bins, &job));
  /* The side lines are one tile, which needs no scratch memory. */
  job.build.first_slot = roost_table_bytes(args.table) / SLOT_BYTES;
  job.build.used = &job.state->used;
  ROOST_TRY(roost_place_deal(ctx, &job.build));
  job.build.live = &job.state->counters.listed;
  return roost_place_direct(ctx, job.build);
}

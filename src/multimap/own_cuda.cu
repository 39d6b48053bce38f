/* A block owns a region in shared memory. The values go by way of shared memory too, as far as they fit. Rows
 * whose key is not in the region go to the list, as do those that a hot key pushes out of a bin. */
#include "map/region_cuda.cuh"
#include "multimap/own.h"

#include <roost/kernel.h>

enum { SLOTS = ROOST_REGION_BYTES / ROOST_OWNED_SLOT_BYTES, HAND = 4, WAVES = 8 };

/* Small blocks hide each other's barriers. A block whose stage leaves room for no other is a large one. */
enum { SMALL_BLOCK = 512, SMALL_BLOCKS = 3, LARGE_BLOCK = 1024 };

constexpr uint32_t NOWHERE = ~0U;

/* On the device, and zeros at first. */
struct progress {
  roost_bins_counters counters;
  uint64_t used;
};

struct own_job {
  roost_build_args build; /* whose rows are the split's pool */
  roost_bins bins, first_bins;
  progress *state;
  uint32_t stage; /* the values that gather in shared memory, after the region */
  bool counts;    /* the table is empty */
};

/* The place, and then the count. */
ROOST_DEVICE uint32_t *halves_of(uint32_t offset) {
  return (uint32_t *)(roost_shared() + offset + 8);
}

/* The offset of the key's slot in the region. With `counts` it adds the key, and one to its count. */
ROOST_DEVICE uint32_t locate(roost_shape shape, roost_table table, roost_row row, bool counts) {
  const uint64_t key = roost_held_word(row.key, shape.key_size);
  if (roost_is_mark(shape, key)) return NOWHERE;
  roost_probe probe = roost_probe_start_plain(shape, table, key);
  for (; probe.step < ROOST_OWNED_REACH; probe.step += ROOST_LINE_BYTES) {
    const uint32_t line = roost_probe_offset(table, probe);
    uint32_t offset;
    bool settled;
#pragma unroll
    for (uint32_t turn = 0; turn < ROOST_LINE_BYTES; turn += ROOST_OWNED_SLOT_BYTES) {
      char *slot = roost_shared() + (offset = line ^ turn);
      const uint64_t held = counts ? roost_word_swap_if(slot, shape.key_size, ~(uint64_t)0, key)
                                   : roost_word_get(slot, 0, shape.key_size);
      settled = roost_word_equal(held, key, shape.key_size) || (counts && roost_is_empty(shape, held));
      if (settled) break;
    }
    if (settled && counts) atomicAdd(halves_of(offset) + 1, 1);
    if (settled) return offset;
  }
  return NOWHERE;
}

/* Gives the first place of the region's runs, and their values. Counts that this block has made started at
 * -1. Passes barriers. */
template <uint32_t Threads>
ROOST_DEVICE uint32_t deal_runs(roost_shape shape, const own_job &job, uint32_t *total) {
  uint32_t counts[SLOTS / Threads], sum = 0, keys = 0;
#pragma unroll
  for (uint32_t i = 0; i < SLOTS / Threads; i++) {
    const uint4 slot = ((const uint4 *)roost_shared())[i * Threads + threadIdx.x];
    const bool held = !roost_is_mark(shape, (uint64_t)slot.y << 32 | slot.x);
    counts[i] = job.counts ? slot.w + 1 : held && slot.z == 0 ? slot.w : 0;
    sum += counts[i], keys += held;
  }
  uint32_t end = roost_block_scan(sum, total);
  const uint32_t before =
      (uint32_t)roost_block_broadcast(threadIdx.x == 0 ? roost_word_add(&job.state->used, 8, *total) : 0);
  const uint32_t first = job.counts ? job.build.count - *total - before : before;
#pragma unroll
  for (uint32_t i = 0; i < SLOTS / Threads; i++)
    if (counts[i])
      *(uint2 *)halves_of((i * Threads + threadIdx.x) * ROOST_OWNED_SLOT_BYTES) =
          make_uint2(first + (end += counts[i]), counts[i]);
  keys = roost_block_sum(keys);
  if (job.counts && threadIdx.x == 0) roost_tally_settle(&job.build.table.state->tally, 0, keys);
  return first;
}

ROOST_DEVICE void place_row(roost_shape moved, const own_job &job, uint32_t first, uint32_t offset,
                            roost_row row) {
  if (offset == NOWHERE) {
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

/* Calls `visit(row, item)` for the hand that is held, from row `start` on. */
template <class Visit>
ROOST_DEVICE void for_hand(const roost_hand &hand, uint32_t start, uint32_t end, Visit visit) {
#pragma unroll
  for (uint32_t i = 0; i < HAND; i++)
    if (start + i * ROOST_WARP < end) visit(hand.rows[i], i);
}

/* The same for the hands after that one. */
template <class Visit>
ROOST_DEVICE void for_later_hands(roost_shape moved, roost_rows rows, uint32_t start, uint32_t end,
                                  Visit visit) {
  while ((start += blockDim.x * HAND) < end) {
    roost_hand hand;
    roost_rows_load(moved, rows, roost_shape_pairs(moved), start, end, false, HAND, hand.rows);
    for_hand(hand, start, end, visit);
  }
}

/* Whether a bin has all the rows of its region. */
ROOST_DEVICE bool is_whole(const own_job &job, uint32_t bin) {
  const uint32_t first_bin = (job.bins.first_region + bin) >> job.first_bins.shift;
  return job.bins.lengths[bin] <= job.bins.capacity &&
         job.state->counters.first_lengths[first_bin] <= job.first_bins.capacity;
}

/* Most bins are one hand for each thread, which remembers its slots. Places that no row of the bin takes get
 * junk from the stage, which the listed rows then replace. */
template <uint32_t Threads> ROOST_DEVICE void own_bin(roost_shape moved, const own_job &job, uint32_t bin) {
  const roost_shape shape = {moved.key_size, 8};
  const roost_rows &rows = job.build.rows;
  roost_table table = job.build.table;
  table.region_bytes = ROOST_REGION_BYTES;
  char *region = table.slots + (size_t)(job.bins.first_region + bin) * ROOST_REGION_BYTES;
  const uint32_t begin = job.bins.start + bin * job.bins.capacity, start = roost_hand_start(HAND, begin),
                 end = begin + min(job.bins.lengths[bin], job.bins.capacity);
  const bool takes = !job.counts || is_whole(job, bin);
  uint32_t offsets[HAND], total;
  roost_hand hand;
  roost_rows_load(moved, rows, roost_shape_pairs(moved), start, end, false, HAND, hand.rows);
  if (job.counts)
    roost_block_set(roost_shared(), ROOST_REGION_BYTES, ~0U);
  else
    roost_block_load_start(roost_shared(), region, ROOST_REGION_BYTES);
  roost_block_load_finish();
  for_hand(hand, start, end, [&](roost_row row, uint32_t i) {
    offsets[i] = !takes       ? NOWHERE
                 : job.counts ? locate(shape, table, row, true)
                              : locate(shape, table, row, false);
  });
  if (job.counts && takes)
    for_later_hands(moved, rows, start, end,
                    [&](roost_row row, uint32_t) { locate(shape, table, row, true); });
  __syncthreads();
  const uint32_t first = deal_runs<Threads>(shape, job, &total);
  for_hand(hand, start, end,
           [&](roost_row row, uint32_t i) { place_row(moved, job, first, offsets[i], row); });
  for_later_hands(moved, rows, start, end, [&](roost_row row, uint32_t) {
    place_row(moved, job, first, takes ? locate(shape, table, row, false) : NOWHERE, row);
  });
  __syncthreads();
  roost_block_copy(region, roost_shared(), ROOST_REGION_BYTES);
  for (uint32_t i = threadIdx.x; i < min(total, job.stage); i += Threads)
    roost_word_set(job.build.pool, first + i, moved.value_size,
                   roost_word_get(roost_shared() + ROOST_REGION_BYTES, i, moved.value_size));
  __syncthreads();
}

template <uint32_t KEY, uint32_t VALUE, uint32_t Threads>
static __global__ void __launch_bounds__(Threads, Threads == SMALL_BLOCK
                                                      ? roost_gpu_blocks_within(Threads, SMALL_BLOCKS)
                                                      : 1) build_kernel(const __grid_constant__ own_job job) {
  roost_take_turn();
  for (uint32_t bin = blockIdx.x;
       bin < job.bins.count && job.bins.first_region + bin < job.build.table.regions; bin += gridDim.x)
    own_bin<Threads>({KEY, VALUE}, job, bin);
}

template <uint32_t Threads> static const void *kernel_for(const roost_build_args &args) {
  const void *const kernels[2][2] = {
      {(const void *)build_kernel<4, 4, Threads>, (const void *)build_kernel<4, 8, Threads>},
      {(const void *)build_kernel<8, 4, Threads>, (const void *)build_kernel<8, 8, Threads>}};
  return kernels[args.shape.key_size / 8][args.value_size / 8];
}

static roost_status own_bins(roost_context *ctx, roost_bins bins, const void *state) {
  own_job job = *(const own_job *)state;
  const uint32_t room = ctx->hardware.shared_bytes - ROOST_REGION_BYTES - 2048;
  job.bins = bins;
  job.stage = (uint32_t)roost_min(bins.capacity, room / job.build.value_size);
  const uint32_t bytes = ROOST_REGION_BYTES + job.stage * job.build.value_size;
  const bool large = bytes > ctx->hardware.shared_bytes / 2;
  return roost_launch_early(
      ctx, large ? kernel_for<LARGE_BLOCK>(job.build) : kernel_for<SMALL_BLOCK>(job.build),
      roost_grid_of(ctx, bins.count, large ? LARGE_BLOCK : SMALL_BLOCK, bytes, WAVES), &job);
}

static roost_bins_plan lay_out(const roost_context *ctx, own_job *job, roost_arena *arena) {
  job->state = (progress *)roost_arena_take(arena, sizeof *job->state);
  return roost_bins_plan_of(ctx, roost_own_split(&job->build), arena);
}

/* Only the first and the last pass tell an owner that its bin is not whole. */
static roost_status run(roost_context *ctx, own_job *job, bool *done) {
  const roost_rows rows = job->build.rows;
  roost_arena arena = {NULL, 0};
  roost_bins_plan plan = lay_out(ctx, job, &arena);
  *done = (!job->counts || plan.passes <= 2) && roost_own_scratch(ctx, &plan.split, &arena);
  if (!*done) return ROOST_OK;
  plan = lay_out(ctx, job, &arena);
  job->build.rows = plan.pool, job->first_bins = plan.levels[0];
  ROOST_TRY(roost_set_bytes(ctx, job->state, sizeof *job->state, 0));
  return roost_bins_run(ctx, &plan, rows, &job->state->counters, own_bins, job);
}

roost_status roost_own_build_cuda(roost_context *ctx, roost_build_args args, roost_leftovers *left,
                                  bool *done) {
  own_job job = {args, {}, {}, NULL, 0, true};
  ROOST_TRY(run(ctx, &job, done));
  left->rows = job.build.rows;
  return *done ? roost_fetch(ctx, &left->count, &job.state->counters.listed, sizeof left->count) : ROOST_OK;
}

roost_status roost_own_place_cuda(roost_context *ctx, roost_build_args args, bool *done) {
  own_job job = {args, {}, {}, NULL, 0, false};
  ROOST_TRY(run(ctx, &job, done));
  if (!*done) return ROOST_OK;
  /* The side lines are one tile, which needs no scratch memory. */
  job.build.first_slot = roost_table_bytes(args.table) / ROOST_OWNED_SLOT_BYTES;
  job.build.used = &job.state->used;
  ROOST_TRY(roost_place_deal(ctx, &job.build));
  job.build.live = &job.state->counters.listed;
  return roost_place_direct(ctx, job.build);
}

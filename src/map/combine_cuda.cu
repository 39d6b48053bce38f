/* The combine route: each block merges rows in a table of its own in shared memory. Hot keys come early and get
 * a slot. Other rows, and at the end the table's entries, go to the list. */
#include "map/shared_cuda.cuh"

#ifndef COMBINE_THREADS
#define COMBINE_THREADS 512
#endif
enum {
  THREADS = COMBINE_THREADS,
  SHARED_BYTES = ROOST_REGION_BYTES + ROOST_SIDE_BYTES,
  /* Once the table is full, every cold row pays for this many slots. */
  REACH_SLOTS = 4,
  /* A block with fewer rows would spend more on its table than on them. */
  MIN_BLOCK_ROWS = 8192
};

/* Lists the rows of the hand that `cold` has a bit for. */
ROOST_DEVICE void list_cold(roost_shape shape, const roost_write &job, const roost_hand &hand, uint32_t cold) {
  uint32_t at = roost_list_reserve(job, roost_warp_sum(__popc(cold)));
#pragma unroll
  for (uint32_t i = 0; i < roost_hand_rows(shape); i++) {
    uint32_t ballot = __ballot_sync(ROOST_WHOLE_WARP, cold >> i & 1);
    if (cold >> i & 1)
      roost_list_set(shape, job.rows[ROOST_ROUTE_COMBINE], at + roost_lanes_before(ballot), roost_held_word(hand.keys[i], shape.key_size), roost_held_word(hand.values[i], shape.value_size));
    at += __popc(ballot);
  }
}

ROOST_DEVICE void list_entries(roost_shape shape, const roost_write &job, roost_table table) {
  uint32_t slots = (uint32_t)roost_table_slot_count(shape, table);
  for (uint32_t start = roost_hand_start(shape, 0); start - roost_lane() < slots; start += THREADS * roost_hand_rows(shape)) {
    roost_hand hand = {};
    uint32_t held = 0;
#pragma unroll
    for (uint32_t i = 0; i < roost_hand_rows(shape); i++) {
      uint32_t slot = start + i * ROOST_WARP;
      uint64_t key, value;
      if (slot >= slots || !roost_table_entry(shape, table, slot, &key, &value)) continue;
      hand.keys[i] = roost_hold(key);
      hand.values[i] = roost_hold(value);
      held |= 1U << i;
    }
    list_cold(shape, job, hand, held);
  }
}

template <uint32_t KEY, uint32_t VALUE>
static __global__ void __launch_bounds__(THREADS, 1536 / THREADS) combine_kernel(const __grid_constant__ roost_write job) {
  if (job.progress->route != ROOST_ROUTE_COMBINE) return;
  const roost_shape shape = {KEY, VALUE};
  const roost_rows &rows = job.rows[ROOST_ROUTE_DIRECT];
  /* With a seed for each block, a hot key that is unlucky in one is not in the others. */
  const roost_table table = {roost_shared(), roost_mix(job.table.seed + blockIdx.x), 1, ROOST_REGION_BYTES};
  const uint32_t block_rows = THREADS * roost_hand_rows(shape), stride = gridDim.x * block_rows;
  uint32_t start = roost_hand_start(shape, blockIdx.x * block_rows);
  roost_hand next = roost_hand_load(shape, job, rows, start, job.count);
  roost_block_set(table.slots, SHARED_BYTES, ~0U);
  __syncthreads();
  for (; start - roost_lane() < job.count; start += stride) {
    roost_hand hand = next;
    next = roost_hand_load(shape, job, rows, start + stride, job.count);
    uint32_t cold = 0;
#pragma unroll
    for (uint32_t i = 0; i < roost_hand_rows(shape); i++) {
      if (start + i * ROOST_WARP >= job.count) continue;
      roost_probe probe = roost_probe_start(shape, table, roost_held_word(hand.keys[i], KEY));
      uint64_t value = roost_held_word(hand.values[i], VALUE);
      char *slot;
      roost_put put = roost_shared_try(shape, table, table.slots + probe.region * ROOST_REGION_BYTES, probe, value,
                                       REACH_SLOTS * roost_slot_size(shape), &slot);
      if (put == ROOST_PUT_UPDATED) roost_shared_update(job.update, VALUE, roost_slot_value(shape, slot), value);
      cold |= (uint32_t)(put == ROOST_PUT_ABSENT) << i;
    }
    if (__any_sync(ROOST_WHOLE_WARP, cold)) list_cold(shape, job, hand, cold);
  }
  __syncthreads();
  list_entries(shape, job, table);
}

roost_status roost_map_combine_cuda(roost_context *ctx, const roost_write *job) {
  roost_grid grid = {roost_min(roost_ceil_div(job->count, MIN_BLOCK_ROWS), (uint64_t)ctx->hardware.units * KNOB(CB, 1536 / THREADS)), THREADS, SHARED_BYTES};
  return roost_launch(ctx, ROOST_KERNEL_FOR(combine_kernel, job->shape), grid, job);
}

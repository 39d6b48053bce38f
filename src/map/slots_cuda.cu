/* Passes over a table's slots: rehash and export. */
#include "core/block.cuh"
#include "map/cuda.h"

enum { THREADS = 256, EXPORT_ITEMS = 8, EXPORT_TILE = THREADS * EXPORT_ITEMS, WAVES = 8 };

struct rehash_job {
  roost_table from, to;
};

/* The tables share a seed and so an order: the blocks that run at a time write to a stretch that stays in
 * cache. */
template <uint32_t KEY, uint32_t VALUE>
static __global__ void __launch_bounds__(THREADS) rehash_kernel(const __grid_constant__ rehash_job job) {
  const roost_shape shape = {KEY, VALUE};
  uint64_t slot = roost_grid_thread(), key, value;
  if (slot >= roost_table_slot_count(shape, job.from) ||
      !roost_table_entry(shape, job.from, slot, &key, &value))
    return;
  const roost_quest quest = roost_quest_for(shape, job.to, &key);
  char *stored;
  roost_entry_add(shape, job.to, &quest, &value, true, ROOST_UNCOUNTED, &stored);
}

roost_status roost_map_rehash_cuda(roost_context *ctx, roost_shape shape, roost_table from, roost_table to) {
  rehash_job job = {from, to};
  roost_grid grid = {roost_ceil_div(roost_table_slot_count(shape, from), THREADS), THREADS, 0};
  return roost_launch(ctx, ROOST_KERNEL_FOR(rehash_kernel, shape), grid, &job);
}

template <uint32_t KEY, uint32_t VALUE>
static __global__ void __launch_bounds__(THREADS) export_kernel(const __grid_constant__ roost_export job) {
  if (*job.size > job.room) {
    if (roost_grid_thread() == 0) roost_fault_raise(job.fault);
    return;
  }
  for (uint64_t first = (uint64_t)blockIdx.x * EXPORT_TILE; first < job.slots;
       first += (uint64_t)gridDim.x * EXPORT_TILE) {
    uint64_t keys[EXPORT_ITEMS], values[EXPORT_ITEMS];
    uint32_t held = 0;
#pragma unroll
    for (uint32_t i = 0; i < EXPORT_ITEMS; i++) {
      uint64_t slot = first + (uint64_t)i * THREADS + threadIdx.x;
      bool there = roost_table_entry({KEY, VALUE}, job.table, job.first_slot + roost_min(slot, job.slots - 1),
                                     &keys[i], &values[i]);
      held |= (uint32_t)(there && slot < job.slots) << i;
    }
    uint64_t at = roost_block_reserve(job.cursor, 8, roost_warp_sum(roost_ones(held)));
#pragma unroll
    for (uint32_t i = 0; i < EXPORT_ITEMS; i++) {
      uint32_t ballot = __ballot_sync(ROOST_WHOLE_WARP, (held >> i & 1) != 0);
      if (held >> i & 1 && job.keys) roost_word_set(job.keys, at + roost_lanes_before(ballot), KEY, keys[i]);
      if (held >> i & 1 && job.values)
        roost_word_set(job.values, at + roost_lanes_before(ballot), VALUE, values[i]);
      at += roost_ones(ballot);
    }
  }
}

roost_status roost_map_export_cuda(roost_context *ctx, const roost_export *job) {
  roost_grid grid = roost_grid_of(ctx, roost_ceil_div(job->slots, EXPORT_TILE), THREADS, 0, WAVES);
  return roost_launch(ctx, ROOST_KERNEL_FOR(export_kernel, job->shape), grid, job);
}

/* The routes that merge rows before the table sees them, in one kernel, which saves launches.
 *
 * To combine, each block merges rows in a cache in shared memory. Rows that get no slot there, and at the end
 * the cache's entries, go to the outlet. For runs, a warp leaves one row for each stretch of equal keys. */
#include "map/cache.h"
#include "map/merge_cuda.cuh"
#include "map/outlet_cuda.cuh"

enum {
  THREADS = 1024,
  /* Enough to keep memory busy, and few enough for two hands to fit in registers. */
  HELD_BYTES = 32,
  /* More would hold more of a skewed batch's keys, and take longer to empty. */
  CACHE_BYTES = 128 << 10,
  /* For the outlets: from a row of any shape for each thread, to what saves most of the atomic adds. */
  MIN_STAGE_BYTES = THREADS * 24,
  MAX_STAGE_BYTES = 96 << 10,
  /* A block with fewer rows would spend more on its cache than on them. */
  MIN_BLOCK_ROWS = 16384
};

struct combine_job {
  roost_write write;
  uint32_t slot_bits, stage_bytes; /* the cache follows the stages */
  roost_bins feed;
};

ROOST_DEVICE uint32_t hand_rows(roost_shape shape) {
  return HELD_BYTES / roost_slot_size(roost_head_shape(shape));
}

ROOST_DEVICE void update_hand(roost_shape shape, roost_update update, const roost_cache &cache,
                              const roost_hand &hand, const uint32_t *slots, uint32_t rows) {
  __syncwarp();
#pragma unroll
  for (uint32_t i = 0; i < hand_rows(shape); i++)
    if (rows >> i & 1)
      roost_shared_update(update, shape.value_size, cache.values + slots[i] * shape.value_size,
                          roost_held_word(hand.rows[i].value, shape.value_size));
}

/* Merges the rows that `due` has a bit for, and returns those that found no slot. All the rows look at home
 * first, and lanes meet again before the updates, so that the usual steps overlap and run once per warp. */
ROOST_DEVICE uint32_t merge_hand(roost_shape shape, roost_update update, const roost_cache &cache,
                                 const roost_hand &hand, uint32_t due) {
  const uint32_t items = hand_rows(shape);
  uint32_t slots[ROOST_MAX_HAND], cold = 0;
  bool at_home[ROOST_MAX_HAND];
#pragma unroll
  for (uint32_t i = 0; i < items; i++) {
    uint64_t key = roost_held_word(hand.rows[i].key, shape.key_size);
    slots[i] = roost_cache_home(shape, cache, key);
    at_home[i] = roost_cache_holds(shape, cache, slots[i], key);
  }
#pragma unroll
  for (uint32_t i = 0; i < items; i++) {
    if (at_home[i] || !(due >> i & 1)) continue;
    uint64_t key = roost_held_word(hand.rows[i].key, shape.key_size);
    slots[i] ^= 1;
    if (roost_cache_holds(shape, cache, slots[i], key)) continue;
    slots[i] ^= 1;
    if (!roost_cache_claim(shape, update, cache, &slots[i], key,
                           roost_held_word(hand.rows[i].value, shape.value_size)))
      cold |= 1U << i;
  }
  update_hand(shape, update, cache, hand, slots, due & ~cold);
  return cold;
}

/* The same for tagged keys. The hand starts at row `start` of `keys`. */
ROOST_DEVICE uint32_t merge_tagged_hand(roost_shape shape, roost_update update, const roost_cache &cache,
                                        const roost_hand &hand, uint32_t due, const void *keys,
                                        uint32_t start) {
  uint32_t slots[ROOST_MAX_HAND], cold = 0;
#pragma unroll
  for (uint32_t i = 0; i < hand_rows(shape); i++)
    if (due >> i & 1 && !roost_cache_claim_row(shape, update, cache, &slots[i], keys, start + i * ROOST_WARP,
                                               roost_words_of(hand.rows[i]).key,
                                               roost_held_word(hand.rows[i].value, shape.value_size)))
      cold |= 1U << i;
  update_hand(shape, update, cache, hand, slots, due & ~cold);
  return cold;
}

ROOST_DEVICE void merge_in_cache(roost_shape shape, roost_update update, const roost_cache &cache,
                                 roost_outlet *outlet) {
  const roost_write &job = outlet->job;
  roost_for_hands(shape, job, hand_rows(shape), [&](const roost_hand &hand, uint32_t due, uint32_t start) {
    const uint32_t cold = roost_is_tagged(shape) ? merge_tagged_hand(shape, update, cache, hand, due,
                                                                     job.rows[ROOST_ROUTE_DIRECT].keys, start)
                                                 : merge_hand(shape, update, cache, hand, due);
    if (!__any_sync(ROOST_WHOLE_WARP, cold != 0)) return;
#pragma unroll
    for (uint32_t i = 0; i < hand_rows(shape); i++)
      roost_outlet_take(shape, outlet, cold >> i & 1, hand.rows[i]);
  });
}

ROOST_DEVICE roost_row entry_of(roost_shape shape, const roost_write &job, const roost_cache &cache,
                                uint32_t slot) {
  const roost_row cached = roost_row_get(roost_cache_shape(shape), {cache.keys, cache.values}, false, slot);
  if (!roost_is_tagged(shape)) return cached;
  roost_row entry =
      roost_row_get({shape.key_size, 0}, job.rows[ROOST_ROUTE_DIRECT], false, cached.key.low - 1);
  entry.value = cached.value;
  return entry;
}

ROOST_DEVICE void empty_cache(roost_shape shape, const roost_cache &cache, uint32_t slots,
                              roost_outlet *outlet) {
  uint32_t count = 0;
  for (uint32_t slot = threadIdx.x; slot < slots; slot += THREADS)
    count += roost_cache_is_taken(roost_cache_shape(shape), cache, slot);
  uint32_t at = roost_outlet_close(shape, outlet, roost_warp_sum(count));
  for (uint32_t slot = threadIdx.x; slot < slots; slot += THREADS) {
    const bool taken = roost_cache_is_taken(roost_cache_shape(shape), cache, slot);
    const uint32_t ballot = __ballot_sync(ROOST_WHOLE_WARP, taken);
    if (taken)
      roost_outlet_store(shape, *outlet, at + roost_lanes_before(ballot),
                         entry_of(shape, outlet->job, cache, slot));
    at += roost_ones(ballot);
  }
}

ROOST_DEVICE void combine_in_cache(roost_shape shape, roost_update update, const combine_job &combine,
                                   roost_outlet *outlet) {
  const uint32_t slots = 1U << combine.slot_bits;
  roost_cache cache = roost_cache_at(roost_cache_shape(shape), roost_shared() + combine.stage_bytes,
                                     combine.slot_bits, combine.write.table.seed + blockIdx.x);
  cache = {roost_pin_shared(cache.keys), roost_pin_shared(cache.values),
           roost_block_broadcast(cache.multiplier), roost_pin(cache.shift)};
  for (uint32_t slot = threadIdx.x; slot < slots; slot += THREADS)
    roost_cache_reset(roost_cache_shape(shape), update, cache, slot);
  __syncthreads();
  merge_in_cache(shape, update, cache, outlet);
  __syncthreads();
  empty_cache(shape, cache, slots, outlet);
}

ROOST_DEVICE void merge_runs(roost_shape shape, roost_update update, roost_outlet *outlet) {
  roost_for_hands(shape, outlet->job, hand_rows(shape), [&](roost_hand &hand, uint32_t dues, uint32_t) {
#pragma unroll
    for (uint32_t i = 0; i < hand_rows(shape); i++) {
      const bool due = dues >> i & 1,
                 leads = roost_merge_runs(shape, update, due, &hand.rows[i]) == roost_lane();
      roost_outlet_take(shape, outlet, due && leads, hand.rows[i]);
    }
  });
  roost_outlet_close(shape, outlet, 0);
}

ROOST_DEVICE void take_route(roost_shape shape, roost_update update, const combine_job &combine) {
  const uint32_t route = combine.write.progress->route;
  if (route == ROOST_ROUTE_DIRECT || route == ROOST_ROUTE_SPLIT) return;
  roost_outlet outlet = roost_outlet_open(shape, combine.write, combine.feed, route == ROOST_ROUTE_BOTH,
                                          roost_shared(), combine.stage_bytes);
  if (route == ROOST_ROUTE_RUNS)
    merge_runs(shape, update, &outlet);
  else
    combine_in_cache(shape, update, combine, &outlet);
}

/* An integer sum is so short that choosing the update for each row would show. */
template <uint32_t KEY, uint32_t VALUE>
static __global__ void __launch_bounds__(THREADS, 1)
    combine_kernel(const __grid_constant__ combine_job combine) {
  roost_take_turn();
  ROOST_ASSUME(blockDim.x == THREADS);
  if (VALUE && combine.write.update == ROOST_UPDATE_ADD)
    take_route({KEY, VALUE}, ROOST_UPDATE_ADD, combine);
  else
    take_route({KEY, VALUE}, combine.write.update, combine);
}

roost_status roost_map_combine_cuda(roost_context *ctx, const roost_write *write,
                                    const roost_write_split *plan) {
  const roost_shape cached = roost_cache_shape(write->shape);
  const uint32_t room = ctx->hardware.shared_bytes - ROOST_MAX_STATIC_SHARED_BYTES,
                 slot_bits = roost_cache_bits(cached, roost_min(CACHE_BYTES, room - MIN_STAGE_BYTES)),
                 cache_bytes = (cached.key_size + cached.value_size) << slot_bits;
  const combine_job job = {*write, slot_bits, (uint32_t)roost_min(MAX_STAGE_BYTES, room - cache_bytes),
                           plan->bins.feed};
  const roost_grid grid = {roost_min(roost_ceil_div(write->count, MIN_BLOCK_ROWS), ctx->hardware.units),
                           THREADS, job.stage_bytes + cache_bytes};
  return roost_launch_early(ctx, ROOST_KERNEL_FOR_FAST(combine_kernel, write->shape), grid, &job);
}

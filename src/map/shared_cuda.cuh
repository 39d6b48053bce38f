/* Applying rows to a region in a block's shared memory. */
#ifndef ROOST_MAP_SHARED_CUDA_CUH
#define ROOST_MAP_SHARED_CUDA_CUH

#include "core/block.cuh"
#include "map/cuda.h"

#ifndef HAND_BYTES
#define HAND_BYTES 32
#endif
enum { ROOST_MAX_HAND = 16 };

/* The rows that a thread holds at a time: every 32nd of its warp's. */
struct roost_hand {
  roost_held keys[ROOST_MAX_HAND], values[ROOST_MAX_HAND];
};

/* Enough to keep memory busy, and few enough for two hands to fit in registers. */
ROOST_INLINE uint32_t roost_hand_rows(roost_shape shape) {
  return HAND_BYTES / roost_slot_size(shape);
}

/* This thread's first row, when the block takes a hand each from row `first` on. */
ROOST_DEVICE uint32_t roost_hand_start(roost_shape shape, uint32_t first) {
  return first + roost_warp() * roost_hand_rows(shape) * ROOST_WARP + roost_lane();
}

ROOST_DEVICE roost_hand roost_hand_load(roost_shape shape, const roost_write &job, roost_rows rows, uint32_t start, uint32_t end) {
  roost_hand hand;
  const char *keys = (const char *)rows.keys + (size_t)start * shape.key_size;
  const char *values = (const char *)rows.values + (size_t)start * shape.value_size;
#pragma unroll
  for (uint32_t i = 0; i < roost_hand_rows(shape); i++) {
    hand.values[i] = roost_hold(job.constant);
    if (start + i * ROOST_WARP < end) hand.keys[i] = roost_hold(roost_word_get(keys, i * ROOST_WARP, shape.key_size));
  }
  if (!shape.value_size || !rows.values) return hand;
#pragma unroll
  for (uint32_t i = 0; i < roost_hand_rows(shape); i++)
    if (start + i * ROOST_WARP < end) hand.values[i] = roost_hold(roost_word_get(values, i * ROOST_WARP, shape.value_size));
  return hand;
}

/* Shared memory has no 64-bit add, but nobody reads a sum before the next barrier, so it can go in halves. */
ROOST_DEVICE void roost_shared_update(roost_update update, uint32_t size, void *word, uint64_t value) {
  if (size != 8 || update != ROOST_UPDATE_ADD) {
    roost_update_atomic(update, size, word, value);
    return;
  }
  uint32_t *halves = (uint32_t *)word;
  uint32_t carried = (uint32_t)((atomicAdd(halves, (uint32_t)value) + value) >> 32);
  if (carried) atomicAdd(halves + 1, carried);
}

/* Tries the first `reach` bytes of the probe's line, in `region`. Swapping slot by slot costs shared memory less
 * than reading whole buckets does. `table` only gives the region's size. */
ROOST_DEVICE roost_put roost_shared_try(roost_shape shape, roost_table table, char *region, roost_probe probe,
                                        uint64_t value, uint32_t reach, char **slot) {
  uint32_t start = (uint32_t)__cvta_generic_to_shared(region) + roost_probe_offset(table, probe), at;
  uint64_t held;
#pragma unroll
  for (uint32_t turn = 0; turn < reach; turn += roost_slot_size(shape)) {
    at = start ^ turn;
#ifdef LOOK_FIRST
    held = roost_word_load(__cvta_shared_to_generic(at), shape.key_size);
    if (roost_is_open(shape, held))
#endif
    held = roost_slot_claim(shape, __cvta_shared_to_generic(at), probe.key, value);
    if (roost_is_empty(shape, held) || roost_word_equal(held, probe.key, shape.key_size)) break;
  }
  *slot = (char *)__cvta_shared_to_generic(at);
  if (roost_is_empty(shape, held)) return ROOST_PUT_ADDED;
  return roost_word_equal(held, probe.key, shape.key_size) ? ROOST_PUT_UPDATED : ROOST_PUT_ABSENT;
}

/* Reserves a place in the route's list for each lane of the warp that wants one. */
ROOST_DEVICE uint32_t roost_list_reserve(const roost_write &job, uint32_t wanted_by_warp) {
  uint32_t first = roost_lane() == 0 && wanted_by_warp ? atomicAdd(&job.progress->listed, wanted_by_warp) : 0;
  return __shfl_sync(ROOST_WHOLE_WARP, first, 0);
}

ROOST_DEVICE void roost_list_set(roost_shape shape, roost_rows list, uint32_t at, uint64_t key, uint64_t value) {
  roost_word_set(list.keys, at, shape.key_size, key);
  if (list.values) roost_word_set(list.values, at, shape.value_size, value);
}

#endif

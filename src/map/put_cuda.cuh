/* A bulk writer's way into a plain table that nothing has been erased from. It takes fewer steps and
 * registers than a view's. */
#ifndef ROOST_MAP_PUT_CUDA_CUH
#define ROOST_MAP_PUT_CUDA_CUH

#include "core/block.cuh"

#include <roost/kernel/entry.h>

ROOST_DEVICE void roost_probe_advance_to_add(roost_table table, roost_probe *probe, uint32_t bytes) {
  if (ROOST_UNLIKELY(probe->step + bytes == table.region_bytes)) roost_table_spill(table, probe->region);
  roost_probe_advance(table, probe, bytes);
}

/* Updates the key's value, or else adds the pair if `may_add`. Writes may race with each other. The caller
 * keeps count of the keys. After ROOST_PUT_ABSENT the probe can be used for another try. */
ROOST_DEVICE roost_put roost_table_put(roost_shape shape, roost_table table, roost_probe *probe,
                                       uint64_t value, roost_update update, bool may_add) {
  const uint32_t slot_size = roost_slot_size(shape),
                 in_bucket = roost_bucket_size(shape, ROOST_RACING_WIDE) - 1;
  ROOST_ASSUME(slot_size > 0);
  for (;; roost_probe_advance_to_add(table, probe, in_bucket + 1)) {
    uint64_t position = roost_probe_position(table, *probe);
    roost_bucket bucket = roost_bucket_load(shape, table, position, ROOST_RACING_WIDE);
    roost_sighting sighting = roost_bucket_search(shape, ROOST_RACING_WIDE, &bucket, probe->key);
    uint32_t open = roost_bucket_marked(shape, ROOST_RACING_WIDE, &bucket, ROOST_MARK_EMPTY) |
                    roost_bucket_marked(shape, ROOST_RACING_WIDE, &bucket, ROOST_MARK_BUSY);
    if (!sighting.found && sighting.final && !may_add) return ROOST_PUT_ABSENT;

    /* Every writer of one key tries the open slots in the same order, so they all meet in one. */
    while (open && !sighting.found) {
      sighting.offset = roost_bucket_first(shape, ROOST_RACING_WIDE, position, open);
      open ^= 1U << (sighting.offset / slot_size);
      char *slot = table.slots + (position & ~(uint64_t)in_bucket) + sighting.offset;
      uint64_t held = roost_slot_claim(shape, slot, probe->key, value);
      if (roost_is_empty(shape, held)) return ROOST_PUT_ADDED;
      sighting.found = roost_word_equal(held, probe->key, shape.key_size);
    }
    if (!sighting.found) continue;
    char *slot = table.slots + (position & ~(uint64_t)in_bucket) + sighting.offset;
#if __CUDA_ARCH__ < 900
    if (slot_size == 16) __threadfence(); /* acquires the value that was written before the key */
#endif
    roost_update_atomic(update, shape.value_size, roost_slot_value(shape, slot), value);
    return ROOST_PUT_UPDATED;
  }
}

#endif

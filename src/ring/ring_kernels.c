#include "ring/ring.h"

#include <roost/kernel.h>

/* The index after the changed slots sets the counters. */
ROOST_INLINE void mark_slot(int64_t i, const roost_mark_args *args) {
  const roost_ring ring = args->ring;
  if ((uint64_t)i < args->changed.count) {
    ring.states[roost_ring_after(ring, args->changed.first, (uint64_t)i)] = args->state;
    return;
  }
  *roost_ring_word(ring, ROOST_RING_SIZE) = args->held.count;
  if (!ring.states) return;
  *roost_ring_word(ring, ROOST_RING_TAKEN) = args->held.count;
  *roost_ring_word(ring, ROOST_RING_FRONT) = args->held.first;
  *roost_ring_word(ring, ROOST_RING_BACK) = args->held.first + args->held.count;
}

ROOST_FOR_KERNEL(roost_mark_slots, mark_slot, roost_mark_args);

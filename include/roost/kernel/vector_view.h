/* A vector inside a kernel, wherever a map's view works. Pushes may race with pushes, and pops with pops. An
 * element that is pushed is there for other threads after the kernel. Meanwhile they may use the older ones.
 *
 * `size` is the element's, and should be a literal. With another, an operation gives false and does nothing,
 * with the fault ROOST_ERROR_INVALID. */
#ifndef ROOST_KERNEL_VECTOR_VIEW_H
#define ROOST_KERNEL_VECTOR_VIEW_H

#include <roost/kernel/ring.h>

/* From roost_vector_view_of. Pass it by value, and leave its fields alone. */
typedef struct roost_vector_view {
  roost_ring ring;
} roost_vector_view;

ROOST_INLINE bool roost_vector_claim(roost_ring ring, bool pushes, uint64_t *place) {
  uint64_t *const counter = roost_ring_word(ring, ROOST_RING_SIZE);
  const roost_party party = roost_party_at(counter);
  const uint64_t before =
      roost_party_share(party, party.rank ? 0 : roost_ring_take(ring, counter, pushes, party.size));
  *place = pushes ? before + party.rank : before - 1 - party.rank;
  return *place < ring.capacity;
}

/* Returns false if the vector is full. */
ROOST_INLINE bool roost_vector_view_try_push(roost_vector_view view, const void *item, size_t size) {
  uint64_t place;
  if (!roost_ring_takes(view.ring, size) || !roost_vector_claim(view.ring, true, &place)) return false;
  roost_item_put(view.ring.items, place, item, size);
  return true;
}

/* Likewise, and then raises the fault ROOST_ERROR_FULL. */
ROOST_INLINE bool roost_vector_view_push(roost_vector_view view, const void *item, size_t size) {
  return roost_ring_takes(view.ring, size) &&
         roost_view_check(view.ring.faults, ROOST_VIEW_FULL, roost_vector_view_try_push(view, item, size));
}

/* Takes the last element. Returns false if there is none. */
ROOST_INLINE bool roost_vector_view_pop(roost_vector_view view, void *item, size_t size) {
  uint64_t place;
  if (!roost_ring_takes(view.ring, size) || !roost_vector_claim(view.ring, false, &place)) return false;
  roost_item_get(view.ring.items, place, item, size);
  return true;
}

ROOST_INLINE uint64_t roost_vector_view_size(roost_vector_view view) {
  return roost_ring_size(view.ring);
}

/* In these two, an index that is not below the vector's size gives false, with the fault ROOST_ERROR_RANGE.
 */
ROOST_INLINE bool roost_vector_view_get(roost_vector_view view, uint64_t index, void *item, size_t size) {
  if (!roost_ring_takes(view.ring, size) || !roost_ring_has(view.ring, index)) return false;
  roost_item_get(view.ring.items, index, item, size);
  return true;
}

ROOST_INLINE bool roost_vector_view_set(roost_vector_view view, uint64_t index, const void *item,
                                        size_t size) {
  if (!roost_ring_takes(view.ring, size) || !roost_ring_has(view.ring, index)) return false;
  roost_item_put(view.ring.items, index, item, size);
  return true;
}

#endif

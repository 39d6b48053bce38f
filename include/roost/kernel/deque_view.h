/* A deque inside a kernel, wherever a map's view works. Pushes and pops may all race, at either end, and a
 * pop sees what its element's thread wrote before the push. While pushes race with pops, the order of
 * elements is unspecified, and "full" or "empty" may come early. `size` is as for a vector's view.
 *
 * A thread takes a credit, moves its end, and waits for its slot to be empty or full. The credits keep the
 * ends from 0 to `capacity` apart once all who hold one have moved. Each slot has then been given as many
 * pushes as pops, or one more, so the thread that another waits for is always under way. */
#ifndef ROOST_KERNEL_DEQUE_VIEW_H
#define ROOST_KERNEL_DEQUE_VIEW_H

#include <roost/kernel/ring.h>

/* From roost_deque_view_of. Pass it by value, and leave its fields alone. */
typedef struct roost_deque_view {
  roost_ring ring;
} roost_deque_view;

/* A party's claim has its number of slots in its low bits, and the first of them above. */
enum { ROOST_CLAIM_BITS = 6 };

/* Without the first look, threads that are bound to fail could keep a counter past its limit for ever. */
ROOST_INLINE uint64_t roost_deque_move(roost_ring ring, uint64_t *end, bool forwards, bool pushes,
                                       uint64_t wanted) {
  uint64_t *const counter = roost_ring_word(ring, pushes ? ROOST_RING_TAKEN : ROOST_RING_SIZE);
  if (!roost_ring_credits(ring, roost_word_load(counter, 8), pushes, 1)) return 0;
  const uint64_t got =
      roost_ring_credits(ring, roost_ring_take(ring, counter, pushes, wanted), pushes, wanted);
  if (!got) return 0;
  const uint64_t before = roost_word_add(end, 8, forwards ? got : 0 - got);
  roost_word_add(roost_ring_word(ring, pushes ? ROOST_RING_SIZE : ROOST_RING_TAKEN), 8,
                 pushes ? got : 0 - got);
  return roost_ring_place(ring, forwards ? before : before - got) << ROOST_CLAIM_BITS | got;
}

/* Leaves the slot busy. Lanes with other ends or operations may come here together, and are other parties. */
ROOST_INLINE bool roost_deque_claim(roost_ring ring, roost_end end, bool pushes, uint64_t *place) {
  uint64_t *const position = roost_ring_word(ring, end == ROOST_FRONT ? ROOST_RING_FRONT : ROOST_RING_BACK);
  const roost_party party = roost_party_at(position + pushes);
  const uint64_t claim = roost_party_share(
      party,
      party.rank ? 0 : roost_deque_move(ring, position, (end != ROOST_FRONT) == pushes, pushes, party.size));
  if (party.rank >= claim % (1 << ROOST_CLAIM_BITS)) return false;
  *place = roost_ring_after(ring, claim >> ROOST_CLAIM_BITS, party.rank);
  const uint32_t due = pushes ? ROOST_RING_EMPTY : ROOST_RING_FULL;
  while (roost_word_swap_if_in(ring.states + *place, 4, due, ROOST_RING_BUSY, ROOST_ACQUIRE) != due)
    roost_pause();
  return true;
}

/* Returns false if the deque is full. */
ROOST_INLINE bool roost_deque_view_try_push(roost_deque_view view, roost_end end, const void *item,
                                            size_t size) {
  uint64_t place;
  if (!roost_ring_takes(view.ring, size) || !roost_deque_claim(view.ring, end, true, &place)) return false;
  roost_item_put(view.ring.items, place, item, size);
  roost_word_store_in(view.ring.states + place, 4, ROOST_RING_FULL, ROOST_RELEASE);
  return true;
}

/* Likewise, and then raises the fault ROOST_ERROR_FULL. */
ROOST_INLINE bool roost_deque_view_push(roost_deque_view view, roost_end end, const void *item, size_t size) {
  return roost_ring_takes(view.ring, size) &&
         roost_view_check(view.ring.faults, ROOST_VIEW_FULL,
                          roost_deque_view_try_push(view, end, item, size));
}

/* Returns false if the deque is empty. */
ROOST_INLINE bool roost_deque_view_pop(roost_deque_view view, roost_end end, void *item, size_t size) {
  uint64_t place;
  if (!roost_ring_takes(view.ring, size) || !roost_deque_claim(view.ring, end, false, &place)) return false;
  roost_item_get(view.ring.items, place, item, size);
  roost_word_store_in(view.ring.states + place, 4, ROOST_RING_EMPTY, ROOST_RELEASE);
  return true;
}

ROOST_INLINE uint64_t roost_deque_view_size(roost_deque_view view) {
  return roost_ring_size(view.ring);
}

ROOST_INLINE uint64_t roost_deque_place_of(roost_ring ring, uint64_t index) {
  return roost_ring_place(ring, roost_word_peek(roost_ring_word(ring, ROOST_RING_FRONT), 8) + index);
}

/* These two count from the front, as a vector's do, in a kernel that neither pushes nor pops. */
ROOST_INLINE bool roost_deque_view_get(roost_deque_view view, uint64_t index, void *item, size_t size) {
  if (!roost_ring_takes(view.ring, size) || !roost_ring_has(view.ring, index)) return false;
  roost_item_get(view.ring.items, roost_deque_place_of(view.ring, index), item, size);
  return true;
}

ROOST_INLINE bool roost_deque_view_set(roost_deque_view view, uint64_t index, const void *item, size_t size) {
  if (!roost_ring_takes(view.ring, size) || !roost_ring_has(view.ring, index)) return false;
  roost_item_put(view.ring.items, roost_deque_place_of(view.ring, index), item, size);
  return true;
}

#endif

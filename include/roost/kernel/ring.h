/* What vectors and deques share: an array of elements, and counters that hold racing threads to its capacity.
 *
 * A party takes credits with one add, and gives back what it took past the limit. That never takes a counter
 * back within the limit, so no credit is given twice, and while it moves one way none is refused wrongly. */
#ifndef ROOST_KERNEL_RING_H
#define ROOST_KERNEL_RING_H

#include <roost/kernel/party.h>
#include <roost/kernel/view.h>

/* They are ROOST_APART_BYTES apart. A vector has only the first. */
enum roost_ring_counters {
  ROOST_RING_SIZE,  /* credits for pops */
  ROOST_RING_FRONT, /* the two ends, which wrap only as places */
  ROOST_RING_BACK,
  ROOST_RING_TAKEN, /* the size again, as a deque's pushes count it */
  ROOST_RING_COUNTERS
};

/* Of a deque's slot. */
enum roost_ring_states { ROOST_RING_EMPTY, ROOST_RING_FULL, ROOST_RING_BUSY };

typedef struct roost_ring {
  char *counters;
  uint32_t *states; /* NULL for a vector */
  char *items;
  uint64_t capacity, item_size;
  uint32_t *faults;
} roost_ring;

ROOST_INLINE uint64_t *roost_ring_word(roost_ring ring, enum roost_ring_counters counter) {
  return (uint64_t *)(ring.counters + (size_t)counter * ROOST_APART_BYTES);
}

ROOST_INLINE bool roost_ring_takes(roost_ring ring, size_t item_size) {
  return roost_view_check(ring.faults, ROOST_VIEW_MISUSED, item_size == ring.item_size);
}

/* A counter's value as a size, while it may be past a limit. */
ROOST_INLINE uint64_t roost_ring_clamp(roost_ring ring, uint64_t count) {
  return (int64_t)count < 0 ? 0 : roost_min(count, ring.capacity);
}

ROOST_INLINE uint64_t roost_ring_size(roost_ring ring) {
  return roost_ring_clamp(ring, roost_word_load(roost_ring_word(ring, ROOST_RING_SIZE), 8));
}

/* A size that is near at hand mostly settles it, and only the true one refuses. */
ROOST_INLINE bool roost_ring_has(roost_ring ring, uint64_t index) {
  return index < roost_ring_clamp(ring, roost_word_peek(roost_ring_word(ring, ROOST_RING_SIZE), 8)) ||
         roost_view_check(ring.faults, ROOST_VIEW_RANGE, index < roost_ring_size(ring));
}

/* How many of `wanted` steps a counter can take from `count`, up to the capacity or down to 0. */
ROOST_INLINE uint64_t roost_ring_credits(roost_ring ring, uint64_t count, bool up, uint64_t wanted) {
  return roost_min(wanted,
                   up ? ring.capacity - roost_ring_clamp(ring, count) : roost_ring_clamp(ring, count));
}

/* Returns what the counter was, from which roost_ring_credits says how many steps it has taken. */
ROOST_INLINE uint64_t roost_ring_take(roost_ring ring, uint64_t *counter, bool up, uint64_t wanted) {
  const uint64_t before = roost_word_add(counter, 8, up ? wanted : 0 - wanted),
                 excess = wanted - roost_ring_credits(ring, before, up, wanted);
  if (ROOST_UNLIKELY(excess)) roost_word_add(counter, 8, up ? 0 - excess : excess);
  return before;
}

/* The slot of a deque's position. The capacity is not 0. */
ROOST_INLINE uint64_t roost_ring_place(roost_ring ring, uint64_t position) {
  return (int64_t)position < 0 ? ring.capacity - 1 - ~position % ring.capacity : position % ring.capacity;
}

/* The slot so many after another, at most once around. */
ROOST_INLINE uint64_t roost_ring_after(roost_ring ring, uint64_t place, uint64_t steps) {
  return place + steps - (place + steps >= ring.capacity ? ring.capacity : 0);
}

#endif

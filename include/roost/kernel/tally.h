/* Counts a table's keys, and holds them to exactly its capacity while threads race to add more.
 *
 * A thread takes tickets, adds at most that many keys, and settles. Tickets that are out may yet come back
 * unused, so a thread that gets none tries again. It gives up on a key only if it has seen the table full and
 * the key is absent after that. */
#ifndef ROOST_KERNEL_TALLY_H
#define ROOST_KERNEL_TALLY_H

#include <roost/kernel/atomic_word.h>

typedef struct roost_tally {
  uint64_t size;
  uint64_t taken; /* size plus the tickets that are out */
} roost_tally;

/* Returns how many of the wanted tickets it got. */
ROOST_INLINE uint64_t roost_tally_take(roost_tally *tally, uint64_t capacity, uint64_t wanted) {
  /* Without this look, threads that are bound to fail could keep `taken` above the capacity for ever. */
  if (roost_word_load(&tally->taken, 8) >= capacity) return 0;
  uint64_t before = roost_word_add(&tally->taken, 8, wanted);
  uint64_t got = before < capacity ? roost_min(wanted, capacity - before) : 0;
  if (got < wanted) roost_word_add(&tally->taken, 8, got - wanted);
  return got;
}

/* A writer that knows its whole batch fits needs no tickets, and settles with `tickets` 0. */
ROOST_INLINE void roost_tally_settle(roost_tally *tally, uint64_t tickets, uint64_t added) {
  if (added && tickets) roost_word_add_in(&tally->size, 8, added, ROOST_RELEASE);
  if (added && !tickets) roost_word_add(&tally->size, 8, added);
  if (added != tickets) roost_word_add(&tally->taken, 8, added - tickets);
}

ROOST_INLINE bool roost_tally_is_full(const roost_tally *tally, uint64_t capacity) {
  return roost_word_load_in(&tally->size, 8, ROOST_ACQUIRE) >= capacity;
}

#endif

/* Adding, changing, reading and erasing one entry of a table of any shape. Keys and values have their stored
 * sizes here, and are aligned as roost_alignment_of says.
 *
 * Erasing may race with erasing and reading. Everything else may race with everything else. */
#ifndef ROOST_KERNEL_ENTRY_H
#define ROOST_KERNEL_ENTRY_H

#include <roost/kernel/seek.h>
#include <roost/kernel/shards.h>
#include <roost/kernel/update.h>

typedef enum roost_put {
  ROOST_PUT_UPDATED = ROOST_PRESENT,
  ROOST_PUT_ADDED = ROOST_INSERTED,
  ROOST_PUT_ABSENT = ROOST_REFUSED
} roost_put;

/* As a capacity: the caller has seen to the room, and counts the keys. */
#define ROOST_UNCOUNTED (~(uint64_t)0)

/* A writer that has failed this often may be waiting for another, and makes way for
 * it. */
enum { ROOST_EAGER_TRIES = 4 };

/* The widest word that a value is made of. */
ROOST_INLINE uint32_t roost_value_word_size(roost_shape shape) {
  return shape.value_size % 8 ? 4 : 8;
}

/* The 4 bytes of a tagged slot at `offset`. */
ROOST_INLINE uint64_t roost_entry_word(roost_shape shape, const roost_quest *quest, const void *value,
                                       uint32_t offset) {
  if (offset == 0) return quest->probe.key;
  if (offset - 4 < shape.key_size) return roost_word_get(quest->key, offset / 4 - 1, 4);
  offset -= roost_value_offset(shape);
  return offset < shape.value_size ? roost_word_get(value, offset / 4, 4) : 0;
}

#ifdef __CUDA_ARCH__
static __device__ __forceinline__ void roost_entry_store(roost_shape shape, char *slot,
                                                         const roost_quest *quest, const void *value,
                                                         uint32_t offset) {
  roost_pair_store(slot + offset,
                   roost_entry_word(shape, quest, value, offset) |
                       roost_entry_word(shape, quest, value, offset + 4) << 32,
                   roost_entry_word(shape, quest, value, offset + 8) |
                       roost_entry_word(shape, quest, value, offset + 12) << 32);
}
#endif

/* Fills a busy slot, the head last. */
ROOST_INLINE void roost_entry_publish(roost_shape shape, char *slot, const roost_quest *quest,
                                      const void *value) {
  const uint64_t head = quest->probe.key;
#ifdef __CUDA_ARCH__
  if (roost_is_tagged(shape)) {
    for (uint32_t offset = 16; offset < roost_slot_size(shape); offset += 16)
      roost_entry_store(shape, slot, quest, value, offset);
    if (roost_slot_size(shape) > 16 || quest->same) asm volatile("fence.acq_rel.gpu;" ::: "memory");
    roost_entry_store(shape, slot, quest, value, 0);
    return;
  }
  const uint64_t word = shape.value_size ? roost_word_get(value, 0, shape.value_size) : 0;
  if (roost_slot_size(shape) == 16)
    roost_pair_store(slot, head, word);
  else if (roost_slot_size(shape) == 8)
    *(volatile roost_word64 *)slot = head | word << 32;
  else
    *(volatile roost_word32 *)slot = (uint32_t)head;
#else
  if (roost_is_tagged(shape)) {
    memcpy(slot + roost_key_offset(shape), quest->key, shape.key_size);
    if (shape.value_size) memcpy(roost_slot_value(shape, slot), value, shape.value_size);
  } else if (shape.value_size) {
    roost_word_store(roost_slot_value(shape, slot), shape.value_size,
                     roost_word_get(value, 0, shape.value_size));
  }
  roost_word_store_in(slot, roost_head_shape(shape).key_size, head, ROOST_RELEASE);
#endif
}

/* Stores the entry in a slot that was free. Returns false if another writer has taken it. */
ROOST_INLINE bool roost_entry_claim(roost_shape shape, roost_seat seat, const roost_quest *quest,
                                    const void *value) {
  const roost_shape head = roost_head_shape(shape);
  const uint64_t mark = roost_mark(head, seat.mark);
  if (!roost_is_tagged(shape) && seat.mark == ROOST_MARK_EMPTY)
    return roost_is_empty(
        shape, roost_slot_claim(shape, seat.slot, quest->probe.key,
                                shape.value_size ? roost_word_get(value, 0, shape.value_size) : 0));
  if (!roost_word_equal(roost_word_swap_if(seat.slot, head.key_size, mark, roost_mark(head, ROOST_MARK_BUSY)),
                        mark, head.key_size))
    return false;
  roost_entry_publish(shape, seat.slot, quest, value);
  return true;
}

/* Takes a free seat, and ends with no ticket and no busy slot held. Returns whether the entry is stored.
 * Clears
 * `*may_add` if the shards are full. */
ROOST_INLINE bool roost_entry_try(roost_shape shape, roost_table table, const roost_quest *quest,
                                  const void *value, roost_seat seat, uint64_t capacity, bool again,
                                  bool *may_add) {
  if (capacity == ROOST_UNCOUNTED) return roost_entry_claim(shape, seat, quest, value);
  roost_tally *ticket = roost_shards_take(table, capacity, quest->probe, again);
  if (ROOST_UNLIKELY(!ticket)) {
    *may_add = !roost_shards_are_full(table);
    return false;
  }
  const bool added = roost_entry_claim(shape, seat, quest, value);
  roost_shards_settle(ticket, added);
  return added;
}

/* Gives the key's slot, and adds the entry first if the key is absent, `may_add` says so, and the shards have
 * room within `capacity`. Writers of one key wait at busy slots and then pick the first free one, so they all
 * meet there.
 *
 * A warp's lanes make their tries in step. They then share their counts' atomic adds, and none can wait for
 * ever for a ticket or a busy slot of a lane that the compiler holds back. */
ROOST_INLINE roost_put roost_entry_add(roost_shape shape, roost_table table, const roost_quest *quest,
                                       const void *value, bool may_add, uint64_t capacity, char **slot) {
  const uint32_t lanes = roost_lanes_here();
  roost_seat seat = {NULL, false, false, 0, 0, 0, 0};
  roost_quest rest = *quest;
  bool done = false, added = false;
  for (uint32_t tries = 0; !roost_lanes_agree(lanes, done); tries += tries < ROOST_EAGER_TRIES) {
    if (tries == ROOST_EAGER_TRIES) roost_pause();
    if (!done) seat = roost_table_walk(shape, table, &rest, ROOST_RACING, true);
    (void)roost_lanes_agree(lanes, true);
    done = done || (!seat.unsure && (seat.found || !may_add || !seat.slot));
    if (!done && !seat.unsure)
      done = added = roost_entry_try(shape, table, &rest, value, seat, capacity, tries > 0, &may_add);
    rest.probe.region = seat.region, rest.probe.step = seat.step;
  }
  *slot = seat.slot;
  return seat.found ? ROOST_PUT_UPDATED : added ? ROOST_PUT_ADDED : ROOST_PUT_ABSENT;
}

/* Before an atomic update of a value that another thread has added. */
ROOST_INLINE void roost_entry_acquire(roost_shape shape, const char *slot) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
  /* Without a 16-byte swap, the value was written before the key. */
  if (!roost_is_tagged(shape) && roost_slot_size(shape) == 16) (void)roost_word_acquire(slot, 4);
#else
  (void)shape, (void)slot;
#endif
}

/* Updates each element of a stored value. A value of several words is replaced by one writer at a time. Any
 * other that comes meanwhile has nothing to do, as if it had come just before. */
ROOST_INLINE void roost_entry_update(roost_shape shape, char *slot, const void *value, roost_update update,
                                     uint32_t element_size) {
  if (update == ROOST_UPDATE_KEEP) return;
  roost_entry_acquire(shape, slot);
  if (update == ROOST_UPDATE_ASSIGN) element_size = roost_value_word_size(shape);
  const bool locks = update == ROOST_UPDATE_ASSIGN && shape.value_size > 8;
  if (locks && roost_word_or_in(slot, 4, ROOST_TAG_LOCK, ROOST_ACQUIRE) & ROOST_TAG_LOCK) return;
  char *stored = (char *)roost_slot_value(shape, slot);
  for (uint32_t at = 0; at < shape.value_size; at += 4) {
    if (element_size == 4)
      roost_update_atomic(update, 4, stored + at, roost_word_get(value, at / 4, 4));
    else if (at % 8 == 0)
      roost_update_atomic(update, 8, stored + at, roost_key_piece(value, shape.value_size, at));
  }
  if (locks) roost_word_and_in(slot, 4, ~(uint32_t)ROOST_TAG_LOCK, ROOST_RELEASE);
}

/* Gives the value of the key that was sought, or zeros. */
ROOST_INLINE void roost_entry_read(roost_shape shape, roost_seat seat, roost_traffic traffic, void *value) {
  const uint32_t size = roost_value_word_size(shape);
  if (!roost_is_tagged(shape)) {
    roost_word_set(value, 0, shape.value_size, seat.value);
    return;
  }
  for (uint32_t at = 0; at < shape.value_size; at += size) {
    uint64_t word = 0;
    if (seat.found) {
      const char *stored = (char *)roost_slot_value(shape, seat.slot) + at;
      word = traffic == ROOST_RACING ? roost_word_load(stored, size) : roost_word_get(stored, 0, size);
    }
    roost_word_set((char *)value + at, 0, size, word);
  }
}

/* Returns whether this thread erased the key. The caller keeps count. */
ROOST_INLINE bool roost_entry_erase(roost_shape shape, roost_table table, const roost_quest *quest) {
  const roost_seat seat = roost_table_seek(shape, table, quest, ROOST_ERASING);
  return seat.found && roost_slot_erase(roost_head_shape(shape), seat.slot, quest->probe.key);
}

ROOST_INLINE bool roost_table_holds(roost_shape shape, roost_table table, uint64_t index) {
  const roost_shape head = roost_head_shape(shape);
  return !roost_is_mark(head, roost_word_get(table.slots + index * roost_slot_size(shape), 0, head.key_size));
}

/* Where the key is of slot number `index`, which holds one. A plain key goes to `*word`. */
ROOST_INLINE const void *roost_table_key(roost_shape shape, roost_table table, uint64_t index,
                                         uint64_t *word) {
  uint64_t value;
  if (roost_is_tagged(shape)) return table.slots + index * roost_slot_size(shape) + roost_key_offset(shape);
  roost_table_entry(shape, table, index, word, &value);
  return word;
}

#endif

/* One slot of a hash table, and the protocol by which threads race for it.
 *
 * A slot is a key and then a value, each padded to the wider of the two. Three key patterns mark a slot
 * instead of naming a key. An empty slot is all ones, value and padding included.
 *
 * A slot that fits one compare-and-swap is claimed by one. Otherwise the writer swaps the key to busy, writes
 * the value and release-stores the key. Other writers wait on a busy slot and readers skip it, so nobody sees
 * a key without its value. Erasing leaves the erased mark, which probes pass over as over any other key. */
#ifndef ROOST_KERNEL_SLOT_H
#define ROOST_KERNEL_SLOT_H

#include <roost/kernel/atomic_word.h>

typedef struct roost_shape {
  uint32_t key_size, value_size;
} roost_shape;

/* A mark's pattern is all ones minus its number. */
enum roost_mark { ROOST_MARK_EMPTY, ROOST_MARK_BUSY, ROOST_MARK_ERASED, ROOST_MARKS };

ROOST_INLINE roost_shape roost_shape_of(uint32_t key_size, uint32_t value_size) {
  roost_shape shape = {key_size, value_size};
  return shape;
}

ROOST_INLINE uint32_t roost_value_offset(roost_shape shape) {
  return shape.key_size > shape.value_size ? shape.key_size : shape.value_size;
}

ROOST_INLINE uint32_t roost_slot_size(roost_shape shape) {
  return shape.value_size ? 2 * roost_value_offset(shape) : shape.key_size;
}

ROOST_INLINE uint64_t roost_mark(roost_shape shape, uint32_t mark) {
  return roost_word_ones(shape.key_size) - mark;
}

ROOST_INLINE bool roost_is_mark(roost_shape shape, uint64_t key) {
  if (shape.key_size == 4) return (uint32_t)key > 0xffffffffU - ROOST_MARKS;
  return key > roost_mark(shape, ROOST_MARKS);
}

ROOST_INLINE bool roost_is_empty(roost_shape shape, uint64_t key) {
  return roost_word_equal(key, roost_mark(shape, ROOST_MARK_EMPTY), shape.key_size);
}

/* Whether a slot with this key may yet turn out to hold any key: it is empty or busy. */
ROOST_INLINE bool roost_is_open(roost_shape shape, uint64_t key) {
  return roost_is_empty(shape, key | ROOST_MARK_BUSY);
}

ROOST_INLINE void *roost_slot_value(roost_shape shape, void *slot) {
  return (char *)slot + roost_value_offset(shape);
}

/* Swaps an empty 16-byte slot to the pair, and returns the key that it held. */
ROOST_INLINE uint64_t roost_slot_claim_wide(roost_shape shape, void *slot, uint64_t key, uint64_t value) {
  uint64_t empty = roost_mark(shape, ROOST_MARK_EMPTY);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  ulonglong2 ones = {~0ULL, ~0ULL};
  ulonglong2 pair = {key | ~empty, value | ~roost_word_ones(shape.value_size)};
  return atomicCAS((ulonglong2 *)slot, ones, pair).x & empty;
#else
  uint64_t held = roost_word_swap_if(slot, shape.key_size, empty, roost_mark(shape, ROOST_MARK_BUSY));
  if (held != empty) return roost_word_load_in(slot, shape.key_size, ROOST_ACQUIRE);
  roost_word_store(roost_slot_value(shape, slot), shape.value_size, value);
  roost_word_store_in(slot, shape.key_size, key, ROOST_RELEASE);
  return empty;
#endif
}

/* Stores the pair if the slot is empty. Returns the key that the slot held, which is never the busy mark. */
ROOST_INLINE uint64_t roost_slot_claim(roost_shape shape, void *slot, uint64_t key, uint64_t value) {
  if (shape.value_size == 0)
    return roost_word_swap_if(slot, shape.key_size, roost_mark(shape, ROOST_MARK_EMPTY), key);
  if (roost_slot_size(shape) == 8)
    return (uint32_t)roost_word_swap_if(slot, 8, ~(uint64_t)0, value << 32 | key);
  uint64_t held = roost_slot_claim_wide(shape, slot, key, value);
  while (ROOST_UNLIKELY(roost_word_equal(held, roost_mark(shape, ROOST_MARK_BUSY), shape.key_size)))
    held = roost_word_load_in(slot, shape.key_size, ROOST_ACQUIRE);
  return held;
}

#endif

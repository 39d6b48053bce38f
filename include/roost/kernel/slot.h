/* One slot of a hash table, and the protocol by which threads race for it.
 *
 * A slot starts with its head, a word in which three patterns mark the slot as empty, busy or erased.
 *
 * If key and value each have at most 8 bytes, the slot is plain: the key is the head, the value follows, and
 * each is padded to the wider of the two. An empty plain slot is all ones, value and padding included. Any
 * other slot is tagged: its head is 4 bytes of the key's hash, the key and the value follow, and it is padded
 * to a multiple of 16 bytes.
 *
 * A slot that fits one compare-and-swap can be claimed by one. Otherwise the writer swaps the head to busy,
 * writes the rest and release-stores the head. Other writers wait on a busy slot and readers skip it, so
 * nobody sees a key without its value. */
#ifndef ROOST_KERNEL_SLOT_H
#define ROOST_KERNEL_SLOT_H

#include <roost/kernel/atomic_word.h>

/* Sizes as they are stored, which are multiples of 4. */
typedef struct roost_shape {
  uint32_t key_size, value_size;
} roost_shape;

/* A mark's pattern is all ones minus its number. */
enum roost_mark { ROOST_MARK_EMPTY, ROOST_MARK_BUSY, ROOST_MARK_ERASED, ROOST_MARKS };

ROOST_INLINE roost_shape roost_shape_of(uint32_t key_size, uint32_t value_size) {
  roost_shape shape = {key_size, value_size};
  return shape;
}

ROOST_INLINE bool roost_is_tagged(roost_shape shape) {
  return shape.key_size > 8 || shape.value_size > 8;
}

/* Probes take a tagged table for a plain one of this shape, whose keys are the heads. */
ROOST_INLINE roost_shape roost_head_shape(roost_shape shape) {
  return roost_is_tagged(shape) ? roost_shape_of(4, 8) : shape;
}

/* Values in slots, and keys and values in arrays, are aligned to this. */
ROOST_INLINE uint32_t roost_alignment_of(uint32_t size) {
  return (size | 16) & (0 - (size | 16));
}

ROOST_INLINE uint32_t roost_key_offset(roost_shape shape) {
  return roost_is_tagged(shape) ? 4 : 0;
}

ROOST_INLINE uint32_t roost_value_offset(roost_shape shape) {
  if (roost_is_tagged(shape)) return roost_round_up(4 + shape.key_size, roost_alignment_of(shape.value_size));
  return shape.key_size > shape.value_size ? shape.key_size : shape.value_size;
}

ROOST_INLINE uint32_t roost_slot_size(roost_shape shape) {
  if (roost_is_tagged(shape)) return roost_round_up(roost_value_offset(shape) + shape.value_size, 16);
  return shape.value_size ? 2 * roost_value_offset(shape) : shape.key_size;
}

/* From here on `shape` is plain, except in roost_slot_value. */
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

/* Returns false if the slot no longer has this head. */
ROOST_INLINE bool roost_slot_erase(roost_shape shape, void *slot, uint64_t head) {
  return roost_word_equal(
      roost_word_swap_if(slot, shape.key_size, head, roost_mark(shape, ROOST_MARK_ERASED)), head,
      shape.key_size);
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

/* A small private cache in which the combine route merges the rows of hot keys. They come early, and get a
 * slot.
 *
 * A key may use the four slots `home ^ turn`. Values start as the update's identity, so a slot is claimed by
 * its key alone. A free slot holds a key that cannot hash there, so no key is reserved.
 *
 * A tagged key is too wide to claim a slot with, so the number of its first row, plus 1, stands for it. */
#ifndef ROOST_MAP_CACHE_H
#define ROOST_MAP_CACHE_H

#include <roost/kernel/seek.h>
#include <roost/kernel/update.h>

enum { ROOST_CACHE_WAYS = 4 };

typedef struct roost_cache {
  char *keys, *values;
  uint64_t multiplier; /* odd */
  uint32_t shift;      /* 32 less the bits of a slot's number */
} roost_cache;

/* The other functions take this shape, unless they say otherwise. */
ROOST_INLINE roost_shape roost_cache_shape(roost_shape shape) {
  return roost_shape_of(roost_is_tagged(shape) ? 4 : shape.key_size, shape.value_size);
}

/* The bits of a slot's number, in the largest cache that fits. */
ROOST_INLINE uint32_t roost_cache_bits(roost_shape shape, uint64_t bytes) {
  return 63 - roost_leading_zeros(bytes / (shape.key_size + shape.value_size));
}

/* With a seed for each cache, a hot key that is unlucky in one is not in the others. */
ROOST_INLINE roost_cache roost_cache_at(roost_shape shape, char *memory, uint32_t bits, uint64_t seed) {
  roost_cache cache = {memory, memory + (shape.key_size << bits), roost_mix(seed) | 1, 32 - bits};
  return cache;
}

ROOST_INLINE uint32_t roost_cache_home(roost_shape shape, roost_cache cache, uint64_t key) {
  if (shape.key_size == 4) return (uint32_t)key * (uint32_t)cache.multiplier >> cache.shift;
  return (uint32_t)(key * cache.multiplier >> 32) >> cache.shift;
}

/* Zero's home is slot 0, and that of the highest bit is in the middle. */
ROOST_INLINE uint64_t roost_cache_free_key(roost_shape shape, uint32_t slot) {
  ROOST_ASSUME(shape.key_size == 4 || shape.key_size == 8);
  return slot < ROOST_CACHE_WAYS ? roost_word_sign(shape.key_size) : 0;
}

ROOST_INLINE void roost_cache_reset(roost_shape shape, roost_update update, roost_cache cache,
                                    uint32_t slot) {
  roost_word_set(cache.keys, slot, shape.key_size, roost_cache_free_key(shape, slot));
  if (shape.value_size)
    roost_word_set(cache.values, slot, shape.value_size, roost_update_identity(update, shape.value_size));
}

ROOST_INLINE bool roost_cache_holds(roost_shape shape, roost_cache cache, uint32_t slot, uint64_t key) {
  return roost_word_equal(roost_word_load(cache.keys + (size_t)slot * shape.key_size, shape.key_size), key,
                          shape.key_size);
}

ROOST_INLINE bool roost_cache_is_taken(roost_shape shape, roost_cache cache, uint32_t slot) {
  return !roost_cache_holds(shape, cache, slot, roost_cache_free_key(shape, slot));
}

/* Moves `*slot` from the key's home to its slot. Returns false if there is none to be had. */
ROOST_INLINE bool roost_cache_claim(roost_shape shape, roost_update update, roost_cache cache, uint32_t *slot,
                                    uint64_t key, uint64_t value) {
  const uint64_t vacant = roost_cache_free_key(shape, *slot);
  for (uint32_t home = *slot, turn = 0; turn < ROOST_CACHE_WAYS; turn++) {
    *slot = home ^ turn;
    char *word = cache.keys + (size_t)*slot * shape.key_size;
    uint64_t seen = roost_word_load(word, shape.key_size);
    if (roost_word_equal(seen, vacant, shape.key_size))
      seen = roost_word_swap_if(word, shape.key_size, vacant, key);
    bool claimed = roost_word_equal(seen, vacant, shape.key_size);
    if (claimed && update == ROOST_UPDATE_KEEP) roost_word_set(cache.values, *slot, shape.value_size, value);
    if (claimed || roost_word_equal(seen, key, shape.key_size)) return true;
  }
  return false;
}

/* The same for a row of a batch of `keys`, whose shape is tagged. `key` is a copy of the row's. */
ROOST_INLINE bool roost_cache_claim_row(roost_shape shape, roost_update update, roost_cache cache,
                                        uint32_t *slot, const void *keys, uint32_t row, const void *key,
                                        uint64_t value) {
  ROOST_ASSUME(shape.key_size <= 16);
  const uint32_t home = roost_cache_home(roost_shape_of(8, 0), cache,
                                         roost_key_digest(shape, ROOST_KEY_BYTES, cache.multiplier, key));
  const uint32_t vacant = (uint32_t)roost_cache_free_key(roost_cache_shape(shape), home);
  for (uint32_t turn = 0; turn < ROOST_CACHE_WAYS; turn++) {
    *slot = home ^ turn;
    uint32_t seen = (uint32_t)roost_word_load(cache.keys + (size_t)*slot * 4, 4);
    if (seen == vacant)
      seen = (uint32_t)roost_word_swap_if(cache.keys + (size_t)*slot * 4, 4, vacant, row + 1);
    if (seen == vacant && update == ROOST_UPDATE_KEEP)
      roost_word_set(cache.values, *slot, shape.value_size, value);
    if (seen == vacant ||
        roost_keys_equal(shape, (const char *)keys + (size_t)(seen - 1) * shape.key_size, key))
      return true;
  }
  return false;
}

#endif

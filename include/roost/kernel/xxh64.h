/* XXH64, as its specification gives it, on a little-endian machine. */
#ifndef ROOST_KERNEL_XXH64_H
#define ROOST_KERNEL_XXH64_H

#include <roost/kernel/base.h>

#define ROOST_XXH_1 0x9e3779b185ebca87U
#define ROOST_XXH_2 0xc2b2ae3d27d4eb4fU
#define ROOST_XXH_3 0x165667b19e3779f9U
#define ROOST_XXH_4 0x85ebca77c2b2ae63U
#define ROOST_XXH_5 0x27d4eb2f165667c5U

enum { ROOST_STRIPE_BYTES = 32 };

/* Four names stay in scalar registers, whose multiplications are the faster ones. */
typedef struct roost_xxh_lanes {
  uint64_t a, b, c, d;
} roost_xxh_lanes;

ROOST_INLINE uint64_t roost_rotate(uint64_t word, uint32_t bits) {
  return word << bits | word >> (64 - bits);
}

/* Up to 8 bytes at any address. */
ROOST_INLINE uint64_t roost_bytes_at(const void *bytes, size_t size) {
  uint64_t word = 0;
  memcpy(&word, bytes, size);
  return word;
}

ROOST_INLINE uint64_t roost_xxh_stir(uint64_t lane, uint64_t word) {
  return roost_rotate(lane + word * ROOST_XXH_2, 31) * ROOST_XXH_1;
}

ROOST_INLINE roost_xxh_lanes roost_xxh_start(uint64_t seed) {
  const roost_xxh_lanes lanes = {seed + ROOST_XXH_1 + ROOST_XXH_2, seed + ROOST_XXH_2, seed,
                                 seed - ROOST_XXH_1};
  return lanes;
}

ROOST_INLINE roost_xxh_lanes roost_xxh_add(roost_xxh_lanes lanes, const uint8_t *bytes, size_t stripes) {
  for (; stripes; stripes--, bytes += ROOST_STRIPE_BYTES) {
    lanes.a = roost_xxh_stir(lanes.a, roost_bytes_at(bytes, 8));
    lanes.b = roost_xxh_stir(lanes.b, roost_bytes_at(bytes + 8, 8));
    lanes.c = roost_xxh_stir(lanes.c, roost_bytes_at(bytes + 16, 8));
    lanes.d = roost_xxh_stir(lanes.d, roost_bytes_at(bytes + 24, 8));
  }
  return lanes;
}

ROOST_INLINE uint64_t roost_xxh_join(uint64_t hash, uint64_t lane) {
  return (hash ^ roost_xxh_stir(0, lane)) * ROOST_XXH_1 + ROOST_XXH_4;
}

/* The hash of `size` bytes before the rest that makes no whole stripe. */
ROOST_INLINE uint64_t roost_xxh_fold(roost_xxh_lanes lanes, uint64_t seed, uint64_t size) {
  if (size < ROOST_STRIPE_BYTES) return seed + ROOST_XXH_5 + size;
  const uint64_t hash = roost_rotate(lanes.a, 1) + roost_rotate(lanes.b, 7) + roost_rotate(lanes.c, 12) +
                        roost_rotate(lanes.d, 18);
  return roost_xxh_join(roost_xxh_join(roost_xxh_join(roost_xxh_join(hash, lanes.a), lanes.b), lanes.c),
                        lanes.d) +
         size;
}

/* Takes a word of the rest. */
ROOST_INLINE uint64_t roost_xxh_step(uint64_t hash, uint64_t word, uint32_t size) {
  return size == 8 ? roost_rotate(hash ^ roost_xxh_stir(0, word), 27) * ROOST_XXH_1 + ROOST_XXH_4
                   : roost_rotate(hash ^ word * ROOST_XXH_1, 23) * ROOST_XXH_2 + ROOST_XXH_3;
}

ROOST_INLINE uint64_t roost_xxh_finish(uint64_t hash, const uint8_t *rest, size_t size) {
  for (; size >= 8; size -= 8, rest += 8)
    hash = roost_xxh_step(hash, roost_bytes_at(rest, 8), 8);
  for (; size >= 4; size -= 4, rest += 4)
    hash = roost_xxh_step(hash, roost_bytes_at(rest, 4), 4);
  for (; size; size--, rest++)
    hash = roost_rotate(hash ^ *rest * ROOST_XXH_5, 11) * ROOST_XXH_1;
  hash = (hash ^ hash >> 33) * ROOST_XXH_2;
  hash = (hash ^ hash >> 29) * ROOST_XXH_3;
  return hash ^ hash >> 32;
}

/* Of bytes at any address. */
ROOST_INLINE uint64_t roost_xxh64(const void *data, size_t size, uint64_t seed) {
  const uint8_t *bytes = (const uint8_t *)data;
  const roost_xxh_lanes lanes = roost_xxh_add(roost_xxh_start(seed), bytes, size / ROOST_STRIPE_BYTES);
  return roost_xxh_finish(roost_xxh_fold(lanes, seed, size),
                          bytes + size / ROOST_STRIPE_BYTES * ROOST_STRIPE_BYTES, size % ROOST_STRIPE_BYTES);
}

/* The same for the 4 or 8 bytes of a word. */
ROOST_INLINE uint64_t roost_xxh64_word(uint64_t word, uint32_t size, uint64_t seed) {
  return roost_xxh_finish(roost_xxh_step(seed + ROOST_XXH_5 + size, word, size), NULL, 0);
}

#endif

/* Seeded hashes of keys. They are the same on every back end, and are not cryptographic. */
#ifndef ROOST_KERNEL_HASH_H
#define ROOST_KERNEL_HASH_H

#include <roost/kernel/base.h>

/* A bijection in which every input bit affects every output bit: the finaliser of SplitMix64. */
ROOST_INLINE uint64_t roost_mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31);
}

/* `coarse` picks a table's region and `fine` a place inside it. The high bits of each are the good ones.
 * Split passes need only `coarse`, so it takes just two multiplications. */
typedef struct roost_hash {
  uint32_t coarse, fine;
} roost_hash;

ROOST_INLINE roost_hash roost_hash_word(uint64_t key, uint32_t size, uint64_t seed) {
  roost_hash hash;
  uint32_t rest = (uint32_t)(seed >> 32);
  if (size == 4) {
    uint32_t x = ((uint32_t)key ^ (uint32_t)seed) * 0x9e3779b1U;
    hash.coarse = (x ^ (x >> 16) ^ rest) * 0x85ebca6bU;
  } else {
    /* A product carries bits upwards only, so high ones, such as a double's, are folded down first. */
    uint64_t x = (key ^ key >> 32 ^ seed) * 0x9e3779b97f4a7c15U;
    x = (x ^ (x >> 32)) * 0xbf58476d1ce4e5b9U;
    hash.coarse = (uint32_t)(x >> 32);
    rest = (uint32_t)x;
  }
  hash.fine = (hash.coarse ^ (hash.coarse >> 15) ^ rest) * 0xc2b2ae35U;
  return hash;
}

/* Maps a hash evenly onto 0..count-1, keeping its order. */
ROOST_INLINE uint32_t roost_hash_scale(uint32_t hash, uint32_t count) {
  return (uint32_t)(((uint64_t)hash * count) >> 32);
}

#endif

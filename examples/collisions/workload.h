/* A workload that is all arithmetic and holds ten hashes in registers, so that launch bounds bear on it. */
#ifndef COLLISIONS_WORKLOAD_H
#define COLLISIONS_WORKLOAD_H

#include <roost/kernel/base.h>

enum { HASHES = 10 };

/* Arithmetic wraps, each byte is signed, and the right shift keeps the sign. */
ROOST_INLINE int32_t hash_of(uint32_t number) {
  int32_t hash = 1315423911;
  ROOST_UNROLL
  for (int shift = 24; shift >= 0; shift -= 8)
    hash ^= (int32_t)(((uint32_t)hash << 5) + (uint32_t)((int32_t)(number << shift) >> 24) +
                      (uint32_t)(hash >> 2));
  return hash;
}

/* The equal pairs among the buckets of ten multiples of `i`. */
ROOST_INLINE int32_t collisions_of(int64_t i) {
  const uint32_t multipliers[HASHES] = {1, 3, 5, 7, 11, 17, 23, 29, 31, 37};
  int32_t buckets[HASHES], pairs = 0;
  ROOST_UNROLL
  for (int a = 0; a < HASHES; a++)
    buckets[a] = hash_of((uint32_t)i * multipliers[a]) % 64;
  ROOST_UNROLL
  for (int a = 0; a < HASHES; a++) {
    ROOST_UNROLL
    for (int b = a + 1; b < HASHES; b++)
      pairs += buckets[a] == buckets[b];
  }
  return pairs;
}

#endif

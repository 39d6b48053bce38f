/* Counter-based random numbers: Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011). A seed has 2^64
 * streams of 2^66 words each, which are the same on every back end. They are not for cryptography. */
#ifndef ROOST_KERNEL_RANDOM_H
#define ROOST_KERNEL_RANDOM_H

#include <roost/kernel/base.h>

typedef struct roost_random {
  uint64_t seed, stream;
  uint64_t block; /* the next of the stream's blocks of four words; set it at the start to skip ahead */
  uint32_t words[4];
  uint32_t left;
} roost_random;

/* Starting a stream costs nothing, so a kernel can take one for each index. */
ROOST_INLINE roost_random roost_random_start(uint64_t seed, uint64_t stream) {
  roost_random random = {seed, stream, 0, {0, 0, 0, 0}, 0};
  return random;
}

ROOST_INLINE void roost_random_refill(roost_random *random) {
  uint32_t a = (uint32_t)random->block, b = (uint32_t)(random->block >> 32);
  uint32_t c = (uint32_t)random->stream, d = (uint32_t)(random->stream >> 32);
  ROOST_UNROLL
  for (uint32_t round = 0; round < 10; round++) {
    const uint64_t first = (uint64_t)a * 0xd2511f53U, second = (uint64_t)c * 0xcd9e8d57U;
    a = (uint32_t)(second >> 32) ^ b ^ ((uint32_t)random->seed + round * 0x9e3779b9U);
    c = (uint32_t)(first >> 32) ^ d ^ ((uint32_t)(random->seed >> 32) + round * 0xbb67ae85U);
    b = (uint32_t)second;
    d = (uint32_t)first;
  }
  random->words[0] = a, random->words[1] = b, random->words[2] = c, random->words[3] = d;
  random->left = 4;
  random->block++;
}

ROOST_INLINE uint32_t roost_random_u32(roost_random *random) {
  if (random->left == 0) roost_random_refill(random);
  /* The words move down, since a GPU cannot index its registers. */
  const uint32_t word = random->words[0];
  random->words[0] = random->words[1], random->words[1] = random->words[2],
  random->words[2] = random->words[3];
  random->left--;
  return word;
}

ROOST_INLINE uint64_t roost_random_u64(roost_random *random) {
  const uint64_t low = roost_random_u32(random);
  return (uint64_t)roost_random_u32(random) << 32 | low;
}

/* Exactly uniform from 0 to `limit - 1`, or 0 if `limit` is 0. */
ROOST_INLINE uint64_t roost_random_below(roost_random *random, uint64_t limit) {
  if (limit <= 1) return 0;
  for (;;) {
    const uint64_t draw = roost_random_u64(random) >> roost_leading_zeros(limit - 1);
    if (draw < limit) return draw;
  }
}

/* Uniform from 0 up to, but never, 1. */
ROOST_INLINE float roost_random_f32(roost_random *random) {
  return (float)(roost_random_u32(random) >> 8) * 0x1p-24F;
}

ROOST_INLINE double roost_random_f64(roost_random *random) {
  return (double)(roost_random_u64(random) >> 11) * 0x1p-53;
}

#endif

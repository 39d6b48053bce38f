/* Bit helpers. roost_ceil_div, roost_ceil_log2 and roost_leading_zeros come with them.
 *
 * A word's lanes are its aligned groups of `lane_bits` bits, which is a power of two up to 32. */
#ifndef ROOST_KERNEL_BITS_H
#define ROOST_KERNEL_BITS_H

#include <roost/kernel/base.h>

ROOST_INLINE uint32_t roost_popcount(uint64_t word) {
#ifdef __CUDA_ARCH__
  return (uint32_t)__popcll(word);
#else
  return (uint32_t)__builtin_popcountll(word);
#endif
}

/* `word` is not 0. */
ROOST_INLINE uint32_t roost_trailing_zeros(uint64_t word) {
#ifdef __CUDA_ARCH__
  return (uint32_t)__ffsll((long long)word) - 1;
#else
  return (uint32_t)__builtin_ctzll(word);
#endif
}

/* The least power of two that is at least `word`, or 0 if that is past 2^63. */
ROOST_INLINE uint64_t roost_next_pow2(uint64_t word) {
  return word <= 1 ? 1 : (uint64_t)2 << (roost_ceil_log2(word) - 1);
}

/* The low `lane_bits` bits of `tag` in every lane. */
ROOST_INLINE uint64_t roost_replicate(uint64_t tag, uint32_t lane_bits) {
  /* A division would do, but is slow unless `lane_bits` is a literal. */
  const uint32_t ones = lane_bits == 32   ? 1
                        : lane_bits == 16 ? 0x10001
                        : lane_bits == 8  ? 0x1010101
                        : lane_bits == 4  ? 0x11111111
                        : lane_bits == 2  ? 0x55555555
                                          : 0xffffffffU;
  const uint32_t half = ((uint32_t)tag & 0xffffffffU >> (32 - lane_bits)) * ones;
  return (uint64_t)half << 32 | half;
}

/* The highest bit of each lane that equals the tag, and no other bit. */
ROOST_INLINE uint64_t roost_match_lanes(uint64_t word, uint64_t tag, uint32_t lane_bits) {
  const uint64_t low_bits = ~roost_replicate((uint64_t)1 << (lane_bits - 1), lane_bits);
  const uint64_t differs = word ^ roost_replicate(tag, lane_bits);
  /* The sum stays inside each lane, so a match cannot flag its neighbour as a subtraction's borrow would. */
  return ~(((differs & low_bits) + low_bits) | differs | low_bits);
}

/* Not 0 just if some lane of two 32-bit words is the same in both. It takes fewer steps, but its borrow may
 * also flag the lanes above one that matches. */
ROOST_INLINE uint32_t roost_match_any_lane(uint32_t a, uint32_t b, uint32_t lane_bits) {
  const uint32_t ones = (uint32_t)roost_replicate(1, lane_bits);
  return ((a ^ b) - ones) & ~(a ^ b) & ones << (lane_bits - 1);
}

#endif

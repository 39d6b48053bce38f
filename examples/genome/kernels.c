#include "kernels.h"

#include <roost/kernel.h>

/* Packs the low two bits of each of eight bytes, with the first byte's lowest. */
ROOST_INLINE uint64_t pack_bases(uint64_t bytes) {
  bytes &= roost_replicate(3, 8);
  bytes = (bytes | bytes >> 6) & roost_replicate(0xf, 16);
  bytes = (bytes | bytes >> 12) & roost_replicate(0xff, 32);
  return (bytes | bytes >> 24) & 0xffff;
}

ROOST_INLINE uint64_t reverse_bases(uint64_t word) {
  ROOST_UNROLL
  for (uint32_t width = 2; width < 32; width *= 2) {
    uint64_t low = roost_replicate((1U << width) - 1, 2 * width);
    word = (word >> width & low) | (word & low) << width;
  }
  return word >> 32 | word << 32;
}

/* It reads the MAX_K bases that end here eight at a time, and drops those before the k-mer. */
ROOST_INLINE bool canonical_kmer(int64_t end, uint64_t *kmer, const extract_args *args) {
  uint64_t bases = 0, breaks = 0;
  ROOST_UNROLL
  for (int at = 0; at < MAX_K; at += 8) {
    uint64_t bytes;
    memcpy(&bytes, args->bases + end + 1 - MAX_K + at, sizeof bytes);
    bases |= pack_bases(bytes) << 2 * at;
    breaks |= pack_bases(bytes / BASE_BREAK) << 2 * at;
  }
  const unsigned dropped = 2 * (MAX_K - args->k);
  *kmer = roost_min(reverse_bases(bases >> dropped) >> dropped, ~bases >> dropped);
  return breaks >> dropped == 0;
}

ROOST_SELECT_KERNEL(extract_kmers, canonical_kmer, extract_args, uint64_t);

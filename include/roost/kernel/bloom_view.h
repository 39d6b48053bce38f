/* A Bloom filter inside a kernel: one key per thread, wherever a map's view works. Inserts may race with
 * inserts, and lookups with lookups. The size is the filter's own, and should be a literal. With another, an
 * operation does nothing, with the fault ROOST_ERROR_INVALID.
 *
 * As in Parquet, a block is eight 32-bit words, and a key has one bit in each. */
#ifndef ROOST_KERNEL_BLOOM_VIEW_H
#define ROOST_KERNEL_BLOOM_VIEW_H

#include <roost/kernel/filter.h>

/* From roost_bloom_view_of. Pass it by value, and leave its fields alone. */
typedef struct roost_bloom_view {
  roost_filter filter;
} roost_bloom_view;

enum { ROOST_BLOOM_WORDS = 8, ROOST_BLOOM_CELL_SHIFT = 5, ROOST_BLOOM_LOW_BITS = 32 };

/* The same filter, with literals for what every Bloom filter has. */
ROOST_INLINE roost_filter roost_bloom_literal(roost_filter filter) {
  filter.cell_shift = ROOST_BLOOM_CELL_SHIFT, filter.coder.low_bits = ROOST_BLOOM_LOW_BITS;
  filter.coder.as_parquet = true, filter.coder.by_index = false;
  return filter;
}

ROOST_INLINE uint32_t roost_bloom_salt(uint32_t word) {
  const uint32_t salts[ROOST_BLOOM_WORDS] = {0x47b6137bU, 0x44974d91U, 0x8824ad5bU, 0xa2b7289dU,
                                             0x705495c7U, 0x2df1424bU, 0x9efc4947U, 0x5c6bfb31U};
  return salts[word];
}

/* A key's bit in the word with that salt. */
ROOST_INLINE uint32_t roost_bloom_bit(uint32_t low, uint32_t salt) {
  return 1U << (low * salt >> 27);
}

/* Its bits in two words that follow each other. */
ROOST_INLINE uint64_t roost_bloom_bits(uint32_t low, uint32_t pair) {
  return (uint64_t)roost_bloom_bit(low, roost_bloom_salt(2 * pair + 1)) << 32 |
         roost_bloom_bit(low, roost_bloom_salt(2 * pair));
}

ROOST_INLINE char *roost_bloom_block(roost_filter filter, uint64_t code) {
  return filter.memory + (code >> 32) * ROOST_SECTOR_BYTES;
}

ROOST_INLINE bool roost_bloom_has(roost_filter filter, uint64_t code) {
  const roost_sector block = roost_sector_load(roost_bloom_block(filter, code), false);
  uint64_t lacking = 0;
  ROOST_UNROLL
  for (uint32_t pair = 0; pair < ROOST_SECTOR_WORDS; pair++)
    lacking |= roost_bloom_bits((uint32_t)code, pair) & ~block.words[pair];
  return !lacking;
}

/* Bits that are set already cost no atomic operation, for which a hot key's threads would queue. */
ROOST_INLINE void roost_bloom_add(roost_filter filter, uint64_t code) {
  char *words = roost_bloom_block(filter, code);
  const roost_sector block = roost_sector_load(words, true);
  ROOST_UNROLL
  for (uint32_t pair = 0; pair < ROOST_SECTOR_WORDS; pair++) {
    const uint64_t bits = roost_bloom_bits((uint32_t)code, pair);
    if (bits & ~block.words[pair]) roost_word_or_in((uint64_t *)words + pair, 8, bits, ROOST_RELAXED);
  }
}

ROOST_INLINE void roost_bloom_view_insert(roost_bloom_view view, const void *key, size_t key_size) {
  view.filter = roost_bloom_literal(view.filter);
  if (roost_filter_takes(view.filter, key_size))
    roost_bloom_add(view.filter, roost_filter_code(view.filter, key, key_size));
}

ROOST_INLINE bool roost_bloom_view_contains(roost_bloom_view view, const void *key, size_t key_size) {
  view.filter = roost_bloom_literal(view.filter);
  return roost_filter_takes(view.filter, key_size) &&
         roost_bloom_has(view.filter, roost_filter_code(view.filter, key, key_size));
}

#endif

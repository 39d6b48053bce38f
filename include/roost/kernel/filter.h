/* What cuckoo filters, Bloom filters and HyperLogLogs share. Each is a row of equal cells: buckets, blocks or
 * registers. A key counts only by its hash, whose high bits pick its cell. Its code is the number of that
 * cell, followed by the low bits of the hash. */
#ifndef ROOST_KERNEL_FILTER_H
#define ROOST_KERNEL_FILTER_H

#include <roost/kernel/hash.h>
#include <roost/kernel/update.h>
#include <roost/kernel/view.h>
#include <roost/kernel/xxh64.h>

typedef struct roost_coder {
  uint64_t seed;
  uint32_t key_size, key_type;
  uint32_t cells, low_bits;
  bool as_parquet; /* words too are hashed with XXH64 */
  bool by_index;   /* for a bitset: a key is its own code, and those past `seed` count as that */
} roost_coder;

typedef struct roost_filter {
  char *memory;
  roost_coder coder;
  uint32_t cell_shift;   /* a cell has 2^cell_shift bytes */
  uint32_t region_shift; /* and a region 2^region_shift cells */
  bool is_set;           /* for a cuckoo filter */
  uint32_t *faults;
} roost_filter;

/* For a key of 4 or 8 bytes that needs nothing done to it, or a hash. A mix takes half the instructions of
 * XXH64. */
ROOST_INLINE uint64_t roost_hash_of_word(roost_coder coder, uint64_t word) {
  if (coder.key_type == ROOST_KEY_HASH) return word;
  return coder.as_parquet ? roost_xxh64_word(word, coder.key_size == 8 ? 8 : 4, coder.seed)
                          : roost_mix(word ^ (coder.seed + 1) * ROOST_XXH_1);
}

/* Parquet hashes an integer of 1 or 2 bytes as one of 4. */
ROOST_INLINE uint64_t roost_key_hash(roost_coder coder, const void *key, size_t size) {
  if (size != 1 && size != 2 && size != 4 && size != 8) return roost_xxh64(key, size, coder.seed);
  uint64_t word = size == 1   ? roost_bytes_at(key, 1)
                  : size == 2 ? roost_bytes_at(key, 2)
                  : size == 4 ? roost_bytes_at(key, 4)
                              : roost_bytes_at(key, 8);
  coder.key_size = (uint32_t)size;
  if (size >= 4 && coder.key_type == ROOST_KEY_FLOAT) word = roost_float_key(word, (uint32_t)size);
  if (size < 4 && coder.key_type == ROOST_KEY_SIGNED && word >> (8 * size - 1))
    word |= (uint32_t)(0xffffffffU << 8 * size);
  return roost_hash_of_word(coder, word);
}

ROOST_INLINE uint32_t roost_code_low(roost_coder coder, uint64_t code) {
  return (uint32_t)code & 0xffffffffU >> (32 - coder.low_bits);
}

ROOST_INLINE uint32_t roost_code_cell(roost_coder coder, uint64_t code) {
  return (uint32_t)(code >> coder.low_bits);
}

/* The cell is the high product of the number of cells and the hash without its low bits. */
ROOST_INLINE uint64_t roost_code_of(roost_coder coder, uint64_t hash) {
  const uint32_t low = roost_code_low(coder, hash);
  const uint64_t carry = (uint64_t)((uint32_t)hash ^ low) * coder.cells >> 32;
  return ((hash >> 32) * coder.cells + carry) >> 32 << coder.low_bits | low;
}

ROOST_INLINE uint64_t roost_code_of_word(roost_coder coder, uint64_t word) {
  return coder.by_index ? roost_min(word, coder.seed) : roost_code_of(coder, roost_hash_of_word(coder, word));
}

ROOST_INLINE char *roost_filter_cell(roost_filter filter, uint32_t cell) {
  return filter.memory + ((size_t)cell << filter.cell_shift);
}

/* A key of another size is a fault. */
ROOST_INLINE bool roost_filter_takes(roost_filter filter, size_t key_size) {
  return roost_view_check(filter.faults, ROOST_VIEW_MISUSED, key_size == filter.coder.key_size);
}

ROOST_INLINE uint64_t roost_filter_code(roost_filter filter, const void *key, size_t key_size) {
  return roost_code_of(filter.coder, roost_key_hash(filter.coder, key, key_size));
}

enum { ROOST_SECTOR_BYTES = 32, ROOST_SECTOR_WORDS = 4 };

typedef struct roost_sector {
  uint64_t words[ROOST_SECTOR_WORDS];
} roost_sector;

/* 32 aligned bytes. If other threads may be writing, each word is one that has been there. */
ROOST_INLINE roost_sector roost_sector_load(const void *from, bool racing) {
  roost_sector sector;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 1000
  if (!racing) {
    asm volatile("ld.global.v4.u64 {%0, %1, %2, %3}, [%4];"
                 : "=l"(sector.words[0]), "=l"(sector.words[1]), "=l"(sector.words[2]), "=l"(sector.words[3])
                 : "l"(__cvta_generic_to_global(from))
                 : "memory");
    return sector;
  }
#endif
#ifdef __CUDA_ARCH__
  ROOST_UNROLL
  for (uint32_t half = 0; half < 2; half++) {
    const ulonglong2 *pair = (const ulonglong2 *)from + half, words = racing ? roost_pair_load(pair) : *pair;
    sector.words[2 * half] = words.x, sector.words[2 * half + 1] = words.y;
  }
#else
  ROOST_UNROLL
  for (uint32_t i = 0; i < ROOST_SECTOR_WORDS; i++)
    sector.words[i] = racing ? roost_word_load((const uint64_t *)from + i, 8) : roost_word_get(from, i, 8);
#endif
  return sector;
}

#endif

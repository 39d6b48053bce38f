/* A sieve's inner loops. Vector code hashes a group of keys, and scalar code then visits their words. */
#include "map/line_isa.h"
#include "map/sieve.h"

enum {
  /* Small enough for one group's prefetches to last while the one before is hashed. */
  GROUP_SLOTS = 128,
  AHEAD_BYTES = 4096,
  VECTOR_KEYS = 16
};

/* A key's word among those of its region, and its bits there. */
typedef struct mesh {
  uint32_t region, word, bits;
} mesh;

ROOST_INLINE mesh mesh_of(roost_shape shape, roost_table table, uint64_t key) {
  const roost_hash hash = roost_hash_word(key, shape.key_size, table.seed);
  return (mesh){roost_hash_scale(hash.coarse, table.regions),
                (hash.fine >> 22) % roost_sieve_region_words(shape),
                1U << (hash.fine >> 17) % 32 | 1U << (hash.fine >> 12) % 32 | 1U << (hash.fine >> 7) % 32};
}

/* Packs the keys of a group of slots, and returns how many there are. */
ROOST_INLINE size_t gather_keys(roost_shape shape, const char *slots, const char *ahead, uint64_t *keys) {
  const size_t slot_size = roost_slot_size(shape);
  size_t count = 0;
  for (size_t line = 0; line < GROUP_SLOTS * slot_size; line += ROOST_LINE_BYTES) {
    roost_prefetch_range(ahead + line, ROOST_LINE_BYTES);
#pragma GCC unroll 16
    for (size_t at = 0; at < ROOST_LINE_BYTES; at += slot_size) {
      const uint64_t key = roost_word_get(slots + line + at, 0, shape.key_size);
      roost_word_set(keys, count, shape.key_size, key);
      count += !roost_is_mark(shape, key);
    }
  }
  return count;
}

ROOST_INLINE void weave_region(roost_shape shape, roost_table table, uint32_t region, uint32_t *words) {
  const char *const slots = table.slots + (size_t)region * ROOST_REGION_BYTES;
  const size_t ahead = region + 1 < table.regions ? AHEAD_BYTES : 0;
  _Alignas(64) uint64_t keys[GROUP_SLOTS] = {0};
  _Alignas(64) uint32_t places[GROUP_SLOTS], bits[GROUP_SLOTS];
  memset(words, *roost_table_spilled(table, region) ? 0xff : 0,
         roost_sieve_region_words(shape) * sizeof *words);
  for (size_t at = 0; at < ROOST_REGION_BYTES; at += (size_t)GROUP_SLOTS * roost_slot_size(shape)) {
    const size_t count = gather_keys(shape, slots + at, slots + at + ahead, keys);
    for (size_t first = 0; first < count; first += VECTOR_KEYS) {
#pragma omp simd
      for (size_t i = first; i < first + VECTOR_KEYS; i++) {
        const mesh its = mesh_of(shape, table, roost_word_get(keys, i, shape.key_size));
        places[i] = its.word, bits[i] = its.bits;
      }
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
      words[places[i]] |= bits[i];
  }
}

ROOST_INLINE void weave(roost_shape shape, const roost_sifting *sifting, uint64_t begin, uint64_t end) {
  for (uint64_t region = begin; region < end; region++)
    weave_region(shape, sifting->job.table, (uint32_t)region,
                 sifting->sieve + region * roost_sieve_region_words(shape));
}

void ROOST_ISA_NAME(roost_sieve_weave)(void *sifting, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  const roost_sifting *own = sifting;
  ROOST_WITH_SHAPE(weave, own->job.shape, own, begin, end);
}

/* Sets a byte for each key that passes, as all do that look like marks. */
ROOST_INLINE void sift_block(roost_shape shape, roost_table table, const uint32_t *sieve, const void *keys,
                             size_t count, uint8_t *passes) {
  _Alignas(64) uint32_t words[ROOST_BLOCK_ROWS], bits[ROOST_BLOCK_ROWS];
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    const uint64_t key = roost_word_get(keys, i, shape.key_size);
    const mesh its = mesh_of(shape, table, key);
    words[i] = its.region * roost_sieve_region_words(shape) + its.word;
    bits[i] = roost_is_mark(shape, key) ? 0 : its.bits;
  }
#pragma GCC unroll 8
  for (size_t i = 0; i < count; i++)
    words[i] = sieve[words[i]];
#pragma omp simd
  for (size_t i = 0; i < count; i++)
    passes[i] = !(bits[i] & ~words[i]);
}

ROOST_INLINE uint32_t sift(roost_shape shape, const roost_sifting *sifting, uint32_t first, uint32_t end,
                           roost_passers *passers) {
  const roost_lookup job = sifting->job;
  uint32_t at = 0;
  for (uint32_t count; first < end && at <= ROOST_MAX_PASSERS - ROOST_BLOCK_ROWS; first += count) {
    const void *keys = (const char *)job.keys + (size_t)first * shape.key_size;
    _Alignas(64) uint8_t passes[ROOST_BLOCK_ROWS] = {0};
    count = (uint32_t)roost_min(ROOST_BLOCK_ROWS, end - first);
    roost_keys_prefetch(job.keys, shape.key_size, first, end);
    sift_block(shape, job.table, sifting->sieve, keys, count, passes);
    for (uint32_t start = 0; start < count; start += 64) {
      for (uint64_t bits = roost_bits_of_bytes(passes + start); bits; bits &= bits - 1, at++) {
        const uint32_t i = start + (uint32_t)__builtin_ctzll(bits);
        passers->rows[at] = first + i;
        roost_word_set(passers->keys, at, shape.key_size, roost_word_get(keys, i, shape.key_size));
      }
    }
    if (job.results.words)
      memset((char *)job.results.words + (size_t)first * job.results.word_size, 0,
             (size_t)count * job.results.word_size);
    if (job.results.flags) memset(job.results.flags + first, 0, count);
  }
  passers->count = at;
  return first;
}

uint32_t ROOST_ISA_NAME(roost_sieve_sift)(const roost_sifting *sifting, uint32_t begin, uint32_t end,
                                          roost_passers *passers) {
  return ROOST_WITH_SHAPE(sift, sifting->job.shape, sifting, begin, end, passers);
}

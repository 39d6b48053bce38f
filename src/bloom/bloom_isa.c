/* The CPU's loops, which take a block as one vector. */
#include "bloom/bloom.h"
#include "filter/cpu.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

typedef uint32_t block __attribute__((vector_size(ROOST_SECTOR_BYTES), may_alias));

ROOST_INLINE void make_bits(uint64_t code, block *bits) {
  const block salts = {roost_bloom_salt(0), roost_bloom_salt(1), roost_bloom_salt(2), roost_bloom_salt(3),
                       roost_bloom_salt(4), roost_bloom_salt(5), roost_bloom_salt(6), roost_bloom_salt(7)};
  *bits = 1U << ((uint32_t)code * salts >> 27);
}

void ROOST_ISA_NAME(roost_bloom_insert_codes)(const roost_filter_job *job, const uint64_t *codes,
                                              uint32_t first, uint32_t count) {
  const roost_filter filter = roost_bloom_literal(job->filter);
  const bool shared = job->shared;
  (void)first;
  ROOST_FOR_CODES (filter, codes, count, i) {
    block bits;
    make_bits(codes[i], &bits);
    if (shared)
      roost_bloom_add(filter, codes[i]);
    else
      *(block *)roost_bloom_block(filter, codes[i]) |= bits;
  }
}

void ROOST_ISA_NAME(roost_bloom_find_codes)(const roost_filter_job *job, const uint64_t *codes,
                                            uint32_t first, uint32_t count) {
  const roost_filter filter = roost_bloom_literal(job->filter);
  uint8_t *const found = job->flags + first;
  ROOST_FOR_CODES (filter, codes, count, i) {
#ifdef __AVX2__
    block bits;
    make_bits(codes[i], &bits);
    found[i] =
        (uint8_t)_mm256_testc_si256(*(const __m256i *)roost_bloom_block(filter, codes[i]), (__m256i)bits);
#else
    found[i] = roost_bloom_has(filter, codes[i]);
#endif
  }
}

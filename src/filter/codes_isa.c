#include "filter/cpu.h"

ROOST_INLINE void make_codes(roost_coder coder, const void *keys, size_t count, uint64_t *restrict codes) {
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    const uint64_t word = roost_word_get(keys, i, coder.key_size);
    codes[i] = coder.by_index ? roost_code_of_word(coder, word) : roost_hash_of_word(coder, word);
  }
  if (!coder.low_bits || coder.by_index) return;
#pragma omp simd
  for (size_t i = 0; i < count; i++)
    codes[i] = roost_code_of(coder, codes[i]);
}

void ROOST_ISA_NAME(roost_codes_make)(const roost_filter_job *job, uint32_t first, uint32_t count,
                                      uint64_t *codes) {
  const roost_coder coder = job->filter.coder;
  ROOST_WITH_CODER(make_codes, coder, (const char *)job->keys + (size_t)first * coder.key_size, count, codes);
}

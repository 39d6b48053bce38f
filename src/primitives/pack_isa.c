#include "primitives/pack.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
enum { VECTOR_BYTES = 64 };

/* Stores a whole vector that starts with the flagged items, and returns how many those are. */
ROOST_INLINE size_t pack_vector(char *to, const char *items, const bool *flags, size_t size) {
  __m128i bytes =
      size == 4 ? _mm_loadu_si128((const __m128i *)flags) : _mm_loadl_epi64((const __m128i *)flags);
  __mmask16 mask = _mm_test_epi8_mask(bytes, bytes);
  __m512i all = _mm512_loadu_si512(items);
  _mm512_storeu_si512(to, size == 4 ? _mm512_mask_compress_epi32(all, mask, all)
                                    : _mm512_mask_compress_epi64(all, (__mmask8)mask, all));
  return (size_t)__builtin_popcount(mask);
}
#elif defined(__AVX2__)
enum { VECTOR_BYTES = 32 };

ROOST_INLINE size_t pack_vector(char *to, const char *items, const bool *flags, size_t size) {
  uint64_t bytes = 0;
  memcpy(&bytes, flags, VECTOR_BYTES / size);
  /* A byte of ones for each 4-byte lane to keep, which picks that lane's number. */
  uint64_t mask = size == 4 ? bytes * 0xff : _pdep_u64(bytes, 0x00ff00ff00ff00ff) * 0xffff;
  __m256i lanes = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)_pext_u64(0x0706050403020100, mask)));
  _mm256_storeu_si256((__m256i *)to,
                      _mm256_permutevar8x32_epi32(_mm256_loadu_si256((const __m256i *)items), lanes));
  return (size_t)__builtin_popcountll(bytes);
}
#endif

/* Every item is written, and the next replaces it unless it is kept, so there is no branch to mispredict. */
ROOST_INLINE void pack(char *to, const char *items, const bool *flags, size_t kept, size_t size) {
  size_t i = 0, made = 0;
#ifdef __AVX2__
  for (; (size == 4 || size == 8) && (kept - made) * size >= VECTOR_BYTES; i += VECTOR_BYTES / size)
    made += pack_vector(to + made * size, items + i * size, flags + i, size);
#endif
#pragma GCC unroll 4
  for (; made < kept; i++) {
    memcpy(to + made * size, items + i * size, size);
    made += flags[i];
  }
}

static void pack_any(char *to, const char *items, const bool *flags, size_t kept, size_t size) {
  switch (size) {
  case 1: pack(to, items, flags, kept, 1); break;
  case 2: pack(to, items, flags, kept, 2); break;
  case 4: pack(to, items, flags, kept, 4); break;
  case 8: pack(to, items, flags, kept, 8); break;
  case 16: pack(to, items, flags, kept, 16); break;
  default: pack(to, items, flags, kept, size);
  }
}

static size_t count_flags(const bool *flags, size_t count) {
  uint16_t sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < count; i++)
    sum += ((const uint8_t *)flags)[i];
  return sum;
}

const roost_packer ROOST_ISA_NAME(roost_packer) = {count_flags, pack_any};

/* The CPU's loops. Every row tries its first bucket, with no branch that depends on it. The rest go on
 * together. */
#include "cuckoo/cuckoo.h"
#include "filter/cpu.h"

#ifdef __AVX2__
#include <immintrin.h>

/* A bit for each byte of a sector's tags that are `sought`. */
ROOST_INLINE uint32_t sector_bytes(roost_filter filter, const char *sector, uint32_t sought) {
  const __m256i tags = _mm256_load_si256((const __m256i *)sector);
  return (uint32_t)_mm256_movemask_epi8(
      filter.coder.low_bits == 8    ? _mm256_cmpeq_epi8(tags, _mm256_set1_epi8((char)sought))
      : filter.coder.low_bits == 16 ? _mm256_cmpeq_epi16(tags, _mm256_set1_epi16((short)sought))
                                    : _mm256_cmpeq_epi32(tags, _mm256_set1_epi32((int)sought)));
}

/* The first slot of a cell that has `sought`, as an offset in the cell, or at least the cell's size. */
ROOST_INLINE uint32_t find_in(roost_filter filter, const char *cell, uint32_t sought) {
  const uint32_t bytes = 1U << filter.cell_shift, skipped = (uintptr_t)cell % ROOST_SECTOR_BYTES;
  if (bytes <= ROOST_SECTOR_BYTES)
    return _tzcnt_u32(bytes == ROOST_SECTOR_BYTES ? sector_bytes(filter, cell, sought)
                                                  : sector_bytes(filter, cell - skipped, sought) >> skipped);
  uint32_t first = bytes;
  for (uint32_t at = bytes; at > 0;) {
    at -= ROOST_SECTOR_BYTES;
    const uint32_t here = sector_bytes(filter, cell + at, sought);
    first = here ? at + _tzcnt_u32(here) : first;
  }
  return first;
}
#else
ROOST_INLINE uint32_t find_in(roost_filter filter, const char *cell, uint32_t sought) {
  const uint32_t skipped = (uintptr_t)cell % 8;
  const roost_lanes at =
      roost_nest_find(filter, (roost_nest){(char *)cell - skipped, skipped != 0, 0}, sought, false);
  return at.lanes ? (uint32_t)(at.word - cell) +
                        ((uint32_t)__builtin_ctzll(at.lanes) + 1 - filter.coder.low_bits) / 8
                  : 1U << filter.cell_shift;
}
#endif

ROOST_INLINE uint32_t tag_of(roost_filter filter, uint64_t code) {
  return roost_nest_in(filter, NULL, code).tag;
}

ROOST_INLINE char *cell_of(roost_filter filter, uint64_t code) {
  return roost_filter_cell(filter, roost_code_cell(filter.coder, code));
}

/* The rows that their first bucket has not settled, with the codes of their second. */
typedef struct rest {
  _Alignas(64) uint64_t codes[ROOST_VISIT_ROWS];
  uint32_t rows[ROOST_VISIT_ROWS];
} rest;

ROOST_INLINE void turn_to_others(roost_filter filter, uint64_t *codes, size_t count) {
#pragma omp simd
  for (size_t i = 0; i < count; i++)
    codes[i] ^= (uint64_t)roost_nest_other(
                    filter, roost_nest_in(filter, NULL, roost_code_low(filter.coder, codes[i])))
                    .bucket
                << filter.coder.low_bits;
}

ROOST_INLINE bool has(roost_filter filter, uint64_t code) {
  return find_in(filter, cell_of(filter, code), tag_of(filter, code)) < 1U << filter.cell_shift;
}

ROOST_INLINE void find(roost_filter filter, const roost_filter_job *job, const uint64_t *codes,
                       uint32_t first, uint32_t count) {
  uint8_t *const found = job->flags + first;
  rest left;
  size_t kept = 0;
  ROOST_FOR_CODES (filter, codes, count, i) {
    left.codes[kept] = codes[i], left.rows[kept] = (uint32_t)i;
    kept += !has(filter, codes[i]);
  }

  memset(found, 1, count);
  ROOST_ASSUME(kept <= count);
  turn_to_others(filter, left.codes, kept);
  ROOST_FOR_CODES (filter, left.codes, kept, i)
    found[left.rows[i]] = has(filter, left.codes[i]);
}

static uint8_t write_slowly(const roost_filter_job *job, uint64_t code) {
  return roost_cuckoo_is_usual(job->filter)
             ? roost_cuckoo_write_code(roost_cuckoo_usual(job->filter), code, job->erases, job->shared)
             : roost_cuckoo_write_code(job->filter, code, job->erases, job->shared);
}

ROOST_INLINE void report(const roost_filter_job *job, uint32_t row, uint8_t flag) {
  if (job->flags) job->flags[job->ids ? job->ids[row] : row] = flag;
}

/* An insert or an erase in one bucket, which no other thread writes to. */
ROOST_INLINE bool flip(roost_filter filter, uint64_t code, bool erases) {
  const uint32_t tag = tag_of(filter, code), put = erases ? 0 : tag,
                 offset = find_in(filter, cell_of(filter, code), tag ^ put);
  const bool fits = offset < 1U << filter.cell_shift;
  uint32_t spare;
  memcpy(fits ? cell_of(filter, code) + offset : (char *)&spare, &put, filter.coder.low_bits / 8);
  return fits;
}

/* A set's key may be in its second bucket, so at first only finding it settles a row. An erase goes the slow
 * way in a crowded region, to end that. */
ROOST_INLINE void write(roost_filter filter, const roost_filter_job *job, const uint64_t *codes,
                        uint32_t first, uint32_t count) {
  const bool erases = job->erases;
  rest left;
  size_t kept = 0;
  ROOST_FOR_CODES (filter, codes, count, i) {
    const uint64_t code = codes[i];
    const bool crowded = erases && *roost_region_crowded(filter, roost_code_region(filter, code));
    left.codes[kept] = code, left.rows[kept] = (uint32_t)i;
    kept += !(filter.is_set ? has(filter, code) : !crowded && flip(filter, code, erases));
  }

  for (uint32_t i = 0; job->flags && i < count; i++)
    report(job, first + i, !filter.is_set);
  ROOST_ASSUME(kept <= count);
  turn_to_others(filter, left.codes, kept);
  ROOST_FOR_CODES (filter, left.codes, kept, i) {
    const uint64_t code = codes[left.rows[i]], other = left.codes[i];
    if (filter.is_set && ((int)has(filter, code) | has(filter, other))) continue;
    const bool placed =
        !erases && ((filter.is_set && flip(filter, code, false)) || flip(filter, other, false));
    report(job, first + left.rows[i], placed ? ROOST_INSERTED : write_slowly(job, code));
  }
}

/* Calls the inline `function` with a literal for the filter's tags, or for its whole shape if that is the
 * usual one. */
#define WITH_SHAPE(function, filter, ...)                                                                    \
  (roost_cuckoo_is_usual(filter)   ? function(roost_cuckoo_usual(filter), __VA_ARGS__)                       \
   : (filter).coder.low_bits == 8  ? function(roost_cuckoo_literal(filter, 8, 0), __VA_ARGS__)               \
   : (filter).coder.low_bits == 16 ? function(roost_cuckoo_literal(filter, 16, 0), __VA_ARGS__)              \
                                   : function(roost_cuckoo_literal(filter, 32, 0), __VA_ARGS__))

void ROOST_ISA_NAME(roost_cuckoo_find_codes)(const roost_filter_job *job, const uint64_t *codes,
                                             uint32_t first, uint32_t count) {
  WITH_SHAPE(find, job->filter, job, codes, first, count);
}

void ROOST_ISA_NAME(roost_cuckoo_write_codes)(const roost_filter_job *job, const uint64_t *codes,
                                              uint32_t first, uint32_t count) {
  if (!job->shared) {
    WITH_SHAPE(write, job->filter, job, codes, first, count);
    return;
  }
  ROOST_FOR_CODES (job->filter, codes, count, i)
    report(job, first + (uint32_t)i, write_slowly(job, codes[i]));
}

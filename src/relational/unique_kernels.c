#include "relational/unique.h"

#include <roost/kernel.h>

ROOST_INLINE void start_tally(int64_t row, const roost_unique_args *args) {
  args->tallies[row] = (uint64_t)row << 32 | 1;
}

ROOST_FOR_KERNEL(roost_start_tallies, start_tally, roost_unique_args);

/* A null row's tally is 0. */
ROOST_INLINE uint32_t is_first(int64_t row, const roost_unique_args *args) {
  return args->tallies[row] && args->tallies[row] >> 32 == (uint64_t)row;
}

ROOST_INLINE void number_first(int64_t row, uint32_t before, uint32_t through,
                               const roost_unique_args *args) {
  if (args->groups.inverse) roost_index_set(args->groups.inverse, row, args->groups.index_size, before);
  if (through != before) roost_group_write(args, before, (uint32_t)row, (uint32_t)args->tallies[row]);
}

ROOST_SCAN_KERNEL(roost_number_first_rows, is_first, number_first, roost_unique_args, roost_sum_u32);

/* A CPU fetches the numbers of first rows this far ahead. */
enum { ROWS_AHEAD = 64 };

ROOST_INLINE void number_later(int64_t row, const roost_unique_args *args) {
  const uint64_t tally = args->tallies[row];
  const size_t size = args->groups.index_size;
#ifndef __CUDA_ARCH__
  const uint64_t ahead = roost_min((uint64_t)row + ROWS_AHEAD, args->rows - 1);
  __builtin_prefetch((const char *)args->groups.inverse + (args->tallies[ahead] >> 32) * size);
#endif
  if (tally && tally >> 32 == (uint64_t)row) return;
  roost_index_set(args->groups.inverse, row, size,
                  tally ? roost_index_get(args->groups.inverse, (int64_t)(tally >> 32), size) : -1);
}

ROOST_FOR_KERNEL(roost_number_later_rows, number_later, roost_unique_args);

ROOST_INLINE void number_null(int64_t row, const roost_unique_args *args) {
  if (!roost_mask_has(args->valid, (uint64_t)row))
    roost_index_set(args->groups.inverse, row, args->groups.index_size, -1);
}

ROOST_FOR_KERNEL(roost_number_null_rows, number_null, roost_unique_args);

ROOST_INLINE void mark_first(int64_t entry, const roost_unique_args *args) {
  const uint64_t row = args->tallies[entry] >> 32;
  roost_word_or_in(args->firsts + row / 32, 8, (uint64_t)1 << row % 32, ROOST_RELAXED);
}

ROOST_FOR_KERNEL(roost_mark_first_rows, mark_first, roost_unique_args);

ROOST_INLINE uint32_t firsts_in(int64_t word, const roost_unique_args *args) {
  return roost_popcount(args->firsts[word]);
}

ROOST_INLINE void note_firsts(int64_t word, uint32_t before, uint32_t through,
                              const roost_unique_args *args) {
  if (through != before) args->firsts[word] |= (uint64_t)before << 32;
}

ROOST_SCAN_KERNEL(roost_count_first_rows, firsts_in, note_firsts, roost_unique_args, roost_sum_u32);

ROOST_INLINE void number_entry(int64_t entry, const roost_unique_args *args) {
  const uint64_t tally = args->tallies[entry], row = tally >> 32, word = args->firsts[row / 32];
  const uint32_t number = (uint32_t)(word >> 32) + roost_popcount(word & (((uint64_t)1 << row % 32) - 1));
  roost_group_write(args, number, (uint32_t)row, (uint32_t)tally);
  roost_index_set(args->numbers, entry, args->groups.index_size, number);
}

ROOST_FOR_KERNEL(roost_number_entries, number_entry, roost_unique_args);

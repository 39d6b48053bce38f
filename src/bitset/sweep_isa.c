#include "bitset/sweep.h"
#include "primitives/own_kernels.h"

/* A listing writes this many indices between branches, which a CPU would mispredict. */
#ifdef __CUDACC__
enum { WORDS = 2, LISTED_BYTES = 4, GROUP = 1 };
#else
enum { WORDS = 1, LISTED_BYTES = 8, GROUP = 8 };
#endif

/* What a GPU's thread loads at once. A CPU's compiler makes vectors of single words. */
typedef struct __attribute__((aligned(8 * WORDS))) unit {
  uint64_t words[WORDS];
} unit;

ROOST_INLINE uint64_t in_range(const roost_sweep_args *args, uint64_t word) {
  const uint64_t outside = (word == args->first ? args->head : 0) | (word == args->last ? args->tail : 0);
  return WORDS > 1 && (word < args->first || word > args->last) ? 0 : ~outside;
}

/* The change without a branch, so that one loop of vectors serves all three. */
ROOST_INLINE uint64_t changed(const roost_sweep_args *args, uint64_t word, uint64_t bits) {
  const uint64_t zeros = roost_bits_changed(args->change, 0, ~(uint64_t)0),
                 ones = ~roost_bits_changed(args->change, ~(uint64_t)0, ~(uint64_t)0);
  return word ^ (bits & ((word & ones) | (~word & zeros)));
}

ROOST_INLINE void change_unit(int64_t i, const roost_sweep_args *args) {
  unit mine = ((unit *)args->words)[i];
  ROOST_UNROLL
  for (uint32_t k = 0; k < WORDS; k++)
    mine.words[k] = changed(args, mine.words[k], in_range(args, (uint64_t)i * WORDS + k));
  ((unit *)args->words)[i] = mine;
}

ROOST_FOR_KERNEL(change_range, change_unit, roost_sweep_args);

ROOST_INLINE uint64_t count_unit(int64_t i, const roost_sweep_args *args) {
  const unit mine = ((const unit *)args->words)[i];
  uint32_t count = 0;
  if (WORDS == 1 && !ROOST_UNLIKELY((uint64_t)i <= args->first || (uint64_t)i >= args->last))
    return roost_popcount(mine.words[0]);
  ROOST_UNROLL
  for (uint32_t k = 0; k < WORDS; k++)
    count += roost_popcount(mine.words[k] & in_range(args, (uint64_t)i * WORDS + k));
  return count;
}

ROOST_REDUCE_KERNEL(count_range, count_unit, roost_sweep_args, roost_sum_u64);

ROOST_INLINE void combine_unit(int64_t i, const roost_sweep_args *args) {
  const unit other = ((const unit *)args->others)[i];
  unit mine = ((unit *)args->words)[i];
  ROOST_UNROLL
  for (uint32_t k = 0; k < WORDS; k++)
    mine.words[k] = changed(args, mine.words[k], other.words[k] ^ args->invert);
  ((unit *)args->words)[i] = mine;
}

ROOST_FOR_KERNEL(combine, combine_unit, roost_sweep_args);

ROOST_INLINE uint64_t count_word(int64_t i, const roost_sweep_args *args) {
  return roost_popcount(roost_word_get(args->words, (uint64_t)i, LISTED_BYTES));
}

/* A group that has run out of bits writes the last one again. */
ROOST_INLINE void list_bits(uint64_t word, uint64_t first, uint64_t before, uint64_t through, void *indices,
                            uint32_t index_size) {
  const uint64_t highest = (uint64_t)1 << (63 - roost_leading_zeros(word | 1));
  while (before < through) {
    ROOST_UNROLL
    for (uint32_t k = 0; k < GROUP; k++, before++, word = (word & (word - 1)) | highest)
      roost_word_set(indices, roost_min(before, through - 1), index_size, first + roost_trailing_zeros(word));
  }
}

ROOST_INLINE void list_word(int64_t i, uint64_t before, uint64_t through, const roost_sweep_args *args) {
  const uint64_t word = roost_word_get(args->words, (uint64_t)i, LISTED_BYTES),
                 first = (uint64_t)i * 8 * LISTED_BYTES;
  if (args->index_size == 4)
    list_bits(word, first, before, through, args->indices, 4);
  else
    list_bits(word, first, before, through, args->indices, 8);
}

ROOST_SCAN_KERNEL(list, count_word, list_word, roost_sweep_args, roost_sum_u64);

const roost_sweeps ROOST_ISA_NAME(roost_sweeps) = {&change_range, &count_range, &combine,
                                                   &list,         WORDS,        8 * LISTED_BYTES};

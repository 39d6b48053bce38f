/* The CPU's loops over indices. */
#include "bitset/bitset.h"
#include "filter/cpu.h"

ROOST_INLINE bool change_alone(roost_bitset_view view, uint64_t index, roost_bit_change change) {
  if (!roost_view_check(view.faults, ROOST_VIEW_RANGE, index < view.size)) return false;
  const uint32_t word = view.words[index / 32], bit = roost_bit_in_word(index);
  view.words[index / 32] = (uint32_t)roost_bits_changed(change, word, bit);
  return word & bit;
}

ROOST_INLINE void change_codes(roost_bit_change change, const roost_filter_job *job, const uint64_t *codes,
                               uint32_t first, uint32_t count) {
  const roost_filter filter = roost_bitset_literal(job->filter);
  const roost_bitset_view view = roost_bitset_of_filter(filter);
  const bool shared = job->shared;
  uint8_t *const flags = job->flags;
  const uint32_t *const ids = job->ids;
  ROOST_FOR_CODES (filter, codes, count, i) {
    const bool old =
        shared ? roost_bitset_view_change(view, codes[i], change) : change_alone(view, codes[i], change);
    if (flags) flags[ids ? ids[first + i] : first + i] = old;
  }
}

void ROOST_ISA_NAME(roost_bitset_change_codes)(const roost_filter_job *job, const uint64_t *codes,
                                               uint32_t first, uint32_t count) {
  ROOST_WITH_CHANGE(change_codes, job->change, job, codes, first, count);
}

void ROOST_ISA_NAME(roost_bitset_test_codes)(const roost_filter_job *job, const uint64_t *codes,
                                             uint32_t first, uint32_t count) {
  const roost_filter filter = roost_bitset_literal(job->filter);
  uint8_t *const found = job->flags + first;
  ROOST_FOR_CODES (filter, codes, count, i)
    found[i] = roost_bitset_view_test(roost_bitset_of_filter(filter), codes[i]);
}

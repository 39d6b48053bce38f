/* A bitset inside a kernel, wherever a map's view works. Any operations may race, and each is a relaxed
 * atomic one. An index that is out of range gives false and changes nothing, with the fault
 * ROOST_ERROR_RANGE. */
#ifndef ROOST_KERNEL_BITSET_VIEW_H
#define ROOST_KERNEL_BITSET_VIEW_H

#include <roost/kernel/view.h>
#include <roost/types.h>

/* From roost_bitset_view_of. Pass it by value, and leave its fields alone. */
typedef struct roost_bitset_view {
  uint32_t *words;
  uint64_t size;
  uint32_t *faults;
} roost_bitset_view;

ROOST_INLINE uint32_t roost_bit_in_word(uint64_t index) {
  return 1U << (uint32_t)index % 32;
}

/* One atomic operation. Returns the old bit. */
ROOST_INLINE bool roost_bit_write(uint32_t *word, uint32_t bit, roost_bit_change change) {
  if (change == ROOST_BIT_SET) return (uint32_t)roost_word_or_in(word, 4, bit, ROOST_RELAXED) & bit;
  if (change == ROOST_BIT_RESET) return (uint32_t)roost_word_and_in(word, 4, ~bit, ROOST_RELAXED) & bit;
  return (uint32_t)roost_word_xor_in(word, 4, bit, ROOST_RELAXED) & bit;
}

ROOST_INLINE uint64_t roost_bitset_view_size(roost_bitset_view view) {
  return view.size;
}

ROOST_INLINE bool roost_bitset_view_test(roost_bitset_view view, uint64_t index) {
  return roost_view_check(view.faults, ROOST_VIEW_RANGE, index < view.size) &&
         roost_word_load(view.words + index / 32, 4) & roost_bit_in_word(index);
}

/* A bit that is right already costs only a load. */
ROOST_INLINE bool roost_bitset_view_change(roost_bitset_view view, uint64_t index, roost_bit_change change) {
  if (!roost_view_check(view.faults, ROOST_VIEW_RANGE, index < view.size)) return false;
  if (change != ROOST_BIT_FLIP && roost_bitset_view_test(view, index) == (change == ROOST_BIT_SET))
    return change == ROOST_BIT_SET;
  return roost_bit_write(view.words + index / 32, roost_bit_in_word(index), change);
}

/* These three return the old bit. Of the threads that set a clear bit, just one gets false. */
ROOST_INLINE bool roost_bitset_view_set(roost_bitset_view view, uint64_t index) {
  return roost_bitset_view_change(view, index, ROOST_BIT_SET);
}

ROOST_INLINE bool roost_bitset_view_reset(roost_bitset_view view, uint64_t index) {
  return roost_bitset_view_change(view, index, ROOST_BIT_RESET);
}

ROOST_INLINE bool roost_bitset_view_flip(roost_bitset_view view, uint64_t index) {
  return roost_bitset_view_change(view, index, ROOST_BIT_FLIP);
}

#endif

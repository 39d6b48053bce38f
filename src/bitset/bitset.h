/* A bitset inside. Its memory is whole sectors, with at least one spare bit, for which the indices that are
 * out of range stand. Spare bits are 0. */
#ifndef ROOST_BITSET_INTERNAL_H
#define ROOST_BITSET_INTERNAL_H

#include "core/isa.h"
#include "filter/filter.h"

#include <roost/kernel/bitset_view.h>

enum { ROOST_BITSET_CELL_SHIFT = 5, ROOST_BITSET_LOW_BITS = 8 };

ROOST_INTERNAL const roost_flat_kind roost_bitset_kind;

/* The same filter, with literals for what every bitset has. */
ROOST_INLINE roost_filter roost_bitset_literal(roost_filter filter) {
  filter.cell_shift = ROOST_BITSET_CELL_SHIFT, filter.coder.low_bits = ROOST_BITSET_LOW_BITS,
  filter.coder.by_index = true;
  return filter;
}

ROOST_INLINE roost_bitset_view roost_bitset_of_filter(roost_filter filter) {
  const roost_bitset_view view = {(uint32_t *)filter.memory, filter.coder.seed, filter.faults};
  return view;
}

/* Calls the inline `function` with the change as a literal, followed by the other arguments. */
#define ROOST_WITH_CHANGE(function, change, ...)                                                             \
  ((change) == ROOST_BIT_SET     ? function(ROOST_BIT_SET, __VA_ARGS__)                                      \
   : (change) == ROOST_BIT_RESET ? function(ROOST_BIT_RESET, __VA_ARGS__)                                    \
                                 : function(ROOST_BIT_FLIP, __VA_ARGS__))

ROOST_INLINE uint64_t roost_bits_changed(roost_bit_change change, uint64_t word, uint64_t bits) {
  return change == ROOST_BIT_SET ? word | bits : change == ROOST_BIT_RESET ? word & ~bits : word ^ bits;
}

ROOST_ISA_DECLARE(roost_code_visit, roost_bitset_change_codes);
ROOST_ISA_DECLARE(roost_code_visit, roost_bitset_test_codes);

/* Their costs suppose random indices, so that the rows for each bit say how many repeat one. */
ROOST_INTERNAL roost_filter_kernels roost_bitset_change_kernels(uint64_t rows, uint64_t bits, bool gives_old);
ROOST_INTERNAL roost_filter_kernels roost_bitset_test_kernels(void);

#endif

#include "kernels.h"

#include <roost/kernel.h>

ROOST_INLINE bool is_odd(int64_t i, uint32_t *number, const bitset_args *args) {
  *number = args->numbers[i];
  return *number % 2;
}

ROOST_SELECT_KERNEL(keep_odd, is_odd, bitset_args, uint32_t);

ROOST_INLINE void set_bit(int64_t i, const bitset_args *args) {
  if (!roost_bitset_view_set(args->bits, args->numbers[i])) roost_atomic_view_add_u64(args->new_bits, 1);
}

ROOST_FOR_KERNEL(set_bits, set_bit, bitset_args);

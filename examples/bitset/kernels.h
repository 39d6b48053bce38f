#ifndef BITSET_KERNELS_H
#define BITSET_KERNELS_H

#include <roost/kernel/atomic_view.h>
#include <roost/kernel/bitset_view.h>
#include <roost/roost.h>

typedef struct bitset_args {
  const uint32_t *numbers;
  roost_bitset_view bits;
  roost_atomic_view new_bits;
} bitset_args;

ROOST_DECLARE_KERNEL(keep_odd);
ROOST_DECLARE_KERNEL(set_bits);

#endif

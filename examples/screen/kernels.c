#include "kernels.h"

#include <roost/kernel.h>

ROOST_INLINE uint64_t flag_of(int64_t i, const flag_args *args) {
  return args->flags[i];
}

ROOST_REDUCE_KERNEL(count_flags, flag_of, flag_args, roost_sum_u64);

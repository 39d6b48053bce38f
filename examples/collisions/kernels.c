#include "workload.h"

#include <roost/kernel.h>

ROOST_INLINE int64_t collisions(int64_t i, const roost_no_args *args) {
  (void)args;
  return collisions_of(i);
}

ROOST_REDUCE_KERNEL(count_freely, collisions, roost_no_args, roost_sum_i64);
ROOST_REDUCE_KERNEL(count_within_bounds, collisions, roost_no_args, roost_sum_i64, ROOST_BOUNDS(512, 4));

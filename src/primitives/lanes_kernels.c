#include "primitives/lanes.h"

#include <roost/kernel.h>
#include <roost/kernel/bits.h>

ROOST_INLINE uint64_t lanes_of_word(int64_t i, const roost_lanes_args *args) {
  const uint64_t highest = roost_replicate((uint64_t)1 << (args->lane_bits - 1), args->lane_bits);
  return roost_popcount(highest ^ roost_match_lanes(args->words[i], 0, args->lane_bits));
}

ROOST_REDUCE_KERNEL(roost_count_lanes, lanes_of_word, roost_lanes_args, roost_sum_u64);

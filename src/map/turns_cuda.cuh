/* The order in which the GPU's direct pass takes its rows. A pending bit stands for a turn in that order.
 *
 * Whole bins in a list are in the order of their regions. If the map then filled up, the first regions would
 * have taken all the room, and would be too full to search. So such a list is walked at a stride that
 * scatters it. */
#ifndef ROOST_MAP_TURNS_CUDA_CUH
#define ROOST_MAP_TURNS_CUDA_CUH

#include "core/block.cuh"
#include "map/cuda.h"

/* The first number from `count` over the golden ratio on that has no factor in common with it, or 1. */
ROOST_DEVICE uint32_t roost_turn_stride(const roost_write &job, uint32_t count) {
  if (count < 2 || !job.progress || !job.progress->lists_bins) return 1;
  for (uint32_t stride = roost_hash_scale(0x9e3779b9U, count);; stride++) {
    uint32_t a = count, b = stride;
    while (b) {
      uint32_t rest = a % b;
      a = b, b = rest;
    }
    if (a == 1) return stride;
  }
}

ROOST_DEVICE uint32_t roost_row_of_turn(uint32_t turn, uint32_t stride, uint32_t count) {
  return stride == 1 ? turn : (uint32_t)((uint64_t)turn * stride % count);
}

#endif

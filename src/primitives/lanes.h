/* Counting the lanes of some words that are not 0. */
#ifndef ROOST_PRIMITIVES_LANES_H
#define ROOST_PRIMITIVES_LANES_H

#include "core/memory.h"

#include <roost/parallel.h>

typedef struct roost_lanes_args {
  const uint64_t *words; /* on the device */
  uint32_t lane_bits;
} roost_lanes_args;

ROOST_DECLARE_KERNEL(roost_count_lanes);

/* In the first `bytes`. `count` is a caller's, on either side. */
roost_status roost_lanes_count(roost_context *ctx, roost_lanes_args lanes, uint64_t bytes, const char *name,
                               uint64_t *count);

#endif

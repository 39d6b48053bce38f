/* Offsets from counts, for the calls that have either on the device. */
#ifndef ROOST_SEGMENTS_COUNTS_H
#define ROOST_SEGMENTS_COUNTS_H

#include "primitives/run.h"
#include "segments/builtin.h"

typedef struct roost_counting {
  roost_run run;
  roost_counts_args args;
} roost_counting;

/* Checks what it is given. The caller fills in the arrays. */
roost_status roost_counting_prepare(roost_context *ctx, roost_counting *counting, size_t offset_size,
                                    uint64_t count, size_t count_size, uint64_t *total);

roost_status roost_counting_run(roost_context *ctx, roost_counting *counting);

#endif

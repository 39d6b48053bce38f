/* Moves of intervals and reductions of segments, for other parts of the library. */
#ifndef ROOST_SEGMENTS_MOVE_H
#define ROOST_SEGMENTS_MOVE_H

#include "core/context.h"

#include <roost/kernel/segment_job.h>
#include <roost/segments.h>

/* roost_segment_move, in which either side may have no intervals. With neither it expands. */
roost_status roost_intervals_move(roost_context *ctx, roost_segments segments, void *to,
                                  const roost_intervals *target, const void *from,
                                  const roost_intervals *source, size_t item_size);

/* Gathers the job's window to the start of `to`. All the arrays are on the device. */
roost_status roost_intervals_gather(roost_context *ctx, roost_segment_job job, void *to, const void *from,
                                    roost_intervals source, uint32_t item_size);

/* roost_segment_reduce. */
roost_status roost_segments_fold(roost_context *ctx, roost_segments segments, void *results, const void *from,
                                 roost_op op, roost_type type);

#endif

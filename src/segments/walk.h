/* Running a kernel over segments. */
#ifndef ROOST_SEGMENTS_WALK_H
#define ROOST_SEGMENTS_WALK_H

#include "core/whole.h"

#include <roost/kernel/record.h>

/* Of a call's arrays, the first is its offsets. */
enum { ROOST_OFFSETS };

/* The greatest index of that size. */
static inline uint64_t roost_index_limit(size_t size) {
  return size == 4 ? INT32_MAX : ROOST_MAX_INDICES;
}

/* Checks what the host can, and gives the job for all the items, which still lacks its offsets. */
roost_status roost_walk_prepare(const roost_context *ctx, roost_segments segments, roost_segment_job *job,
                                roost_whole *offsets);

static inline void roost_walk_point_at(roost_segment_job *job, const void *offsets) {
  job->cuts.at = !offsets ? NULL : (const char *)offsets + job->cuts.size;
}

roost_status roost_walk_run(roost_context *ctx, const roost_kernel *kernel, const roost_segment_job *job,
                            const void *args);

/* Runs one of the library's own kernels over offsets on the device. */
roost_status roost_walk_own(roost_context *ctx, const roost_kernel *kernel, roost_segments segments,
                            const void *args);

void roost_walk_cpu(roost_context *ctx, const roost_kernel *kernel, const roost_segment_job *job,
                    const void *args);
roost_status roost_walk_cuda(roost_context *ctx, const roost_kernel *kernel, const roost_segment_job *job,
                             const void *args);

#endif

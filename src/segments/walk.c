#include "segments/walk.h"

#include "core/memory.h"

#include <inttypes.h>

roost_status roost_walk_prepare(const roost_context *ctx, roost_segments segments, roost_segment_job *job,
                                roost_whole *offsets) {
  const size_t size = segments.offset_size;
  ROOST_TRY(roost_index_size_check("segments.offset_size", size));
  if (segments.count >= ROOST_MAX_BYTES / size)
    return ROOST_FAIL(ROOST_ERROR_LIMIT,
                      "the offsets of %" PRIu64 " segments are past the limit of 2^56 bytes", segments.count);
  if (!segments.at_most && segments.total > roost_index_limit(size))
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "a total of %" PRIu64 " is past the limit of %s", segments.total,
                      size == 4 ? "4-byte offsets, 2^31 - 1" : "2^62");
  ROOST_REQUIRE(segments.count || segments.at_most || !segments.total,
                "there are no segments for a total of %" PRIu64, segments.total);
  const int64_t total = (int64_t)roost_min(segments.total, roost_index_limit(size));
  *job = (roost_segment_job){.cuts = {NULL, (int64_t)segments.count, total, (uint32_t)size, 1},
                             .kind = segments.at_most ? ROOST_CUTS_AT_MOST : ROOST_CUTS_EXACT,
                             .end = total,
                             .defect = &ctx->mailbox->defect};
  *offsets =
      (roost_whole){.array = {"segments.offsets", (void *)segments.offsets, (uint32_t)size, ROOST_INPUT},
                    .count = segments.count ? segments.count + 1 : 0};
  return ROOST_OK;
}

roost_status roost_walk_run(roost_context *ctx, const roost_kernel *kernel, const roost_segment_job *job,
                            const void *args) {
#ifdef ROOST_WITH_CUDA
  if (ctx->backend == ROOST_BACKEND_CUDA) return roost_walk_cuda(ctx, kernel, job, args);
#endif
  roost_walk_cpu(ctx, kernel, job, args);
  return ROOST_OK;
}

roost_status roost_walk_own(roost_context *ctx, const roost_kernel *kernel, roost_segments segments,
                            const void *args) {
  roost_segment_job job;
  roost_whole unused;
  if (segments.total == 0) return ROOST_OK;
  ROOST_TRY(roost_walk_prepare(ctx, segments, &job, &unused));
  roost_walk_point_at(&job, segments.offsets);
  return roost_walk_run(ctx, kernel, &job, args);
}

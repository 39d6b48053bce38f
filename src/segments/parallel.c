/* The calls that run users' kernels over segments, and their checks. */
#include "segments/counts.h"
#include "segments/walk.h"

enum { RESULTS = ROOST_OFFSETS + 1, ARRAYS };

typedef struct user_call {
  roost_run run;
  const void *args;
  roost_segment_job job;
  roost_whole arrays[ARRAYS];
  roost_counting *counting; /* of a spawn */
} user_call;

static roost_status prepare(roost_context *ctx, const roost_kernel *kernel, roost_pattern pattern,
                            roost_segments segments, const void *args, user_call *call) {
  *call = (user_call){.run.kernel = kernel, .args = args};
  ROOST_TRY(roost_run_check(ctx, &call->run, pattern, &call->args));
  return roost_walk_prepare(ctx, segments, &call->job, &call->arrays[ROOST_OFFSETS]);
}

static roost_status walk(roost_context *ctx, void *const *arrays, void *state) {
  user_call *call = state;
  if (!call->job.cuts.count) return ROOST_OK;
  roost_walk_point_at(&call->job, arrays[ROOST_OFFSETS]);
  call->job.results = arrays[RESULTS];
  return roost_walk_run(ctx, call->run.kernel, &call->job, call->args);
}

static roost_status run(roost_context *ctx, const roost_kernel *kernel, roost_pattern pattern,
                        roost_segments segments, const void *args, void *results) {
  user_call call;
  ROOST_TRY(prepare(ctx, kernel, pattern, segments, args, &call));
  if (pattern == ROOST_PATTERN_SEGMENT_REDUCE)
    call.arrays[RESULTS] = (roost_whole){{"results", results, kernel->value_size, ROOST_OUTPUT},
                                         segments.count,
                                         kernel->value_alignment,
                                         segments.at_most};
  return roost_whole_run(ctx, call.arrays, ARRAYS, walk, &call);
}

roost_status roost_parallel_for_segments(roost_context *ctx, const roost_kernel *kernel,
                                         roost_segments segments, const void *args) {
  ROOST_CALL(ctx, run(ctx, kernel, ROOST_PATTERN_SEGMENT_FOR, segments, args, NULL));
}

roost_status roost_parallel_reduce_segments(roost_context *ctx, const roost_kernel *kernel,
                                            roost_segments segments, const void *args, void *results) {
  ROOST_CALL(ctx, run(ctx, kernel, ROOST_PATTERN_SEGMENT_REDUCE, segments, args, results));
}

roost_status roost_parallel_scan_segments(roost_context *ctx, const roost_kernel *kernel,
                                          roost_segments segments, const void *args) {
  ROOST_CALL(ctx, run(ctx, kernel, ROOST_PATTERN_SEGMENT_SCAN, segments, args, NULL));
}

/* The counts go where the offsets will be. They start as zeros, which is what items after the true total
 * make, and those that a defect leaves out. */
static roost_status walk_and_count(roost_context *ctx, void *const *arrays, void *state) {
  user_call *call = state;
  roost_counts_args *counts = &call->counting->args;
  counts->counts = counts->offsets = arrays[RESULTS];
  if (counts->count)
    ROOST_TRY(ctx->ops->fill(ctx, counts->offsets, (uint64_t)counts->count, 0, counts->offset_size));
  ROOST_TRY(walk(ctx, arrays, call));
  return roost_counting_run(ctx, call->counting);
}

static roost_status spawn(roost_context *ctx, const roost_kernel *kernel, roost_segments segments,
                          const void *args, void *offsets, size_t offset_size, uint64_t *total) {
  user_call call;
  roost_counting counting;
  ROOST_TRY(prepare(ctx, kernel, ROOST_PATTERN_SPAWN, segments, args, &call));
  ROOST_TRY(roost_counting_prepare(ctx, &counting, offset_size, segments.total, offset_size, total));
  ROOST_REQUIRE(!offsets || offsets != segments.offsets, "offsets is segments.offsets");
  call.counting = &counting;
  call.job.result_size = (uint32_t)offset_size;
  call.arrays[RESULTS] = (roost_whole){.array = {"offsets", offsets, (uint32_t)offset_size, ROOST_OUTPUT},
                                       .count = offsets || segments.total ? segments.total + 1 : 0};
  return roost_whole_run(ctx, call.arrays, ARRAYS, walk_and_count, &call);
}

roost_status roost_parallel_spawn(roost_context *ctx, const roost_kernel *kernel, roost_segments segments,
                                  const void *args, void *offsets, size_t offset_size, uint64_t *total) {
  ROOST_CALL(ctx, spawn(ctx, kernel, segments, args, offsets, offset_size, total));
}

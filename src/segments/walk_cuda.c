/* The grid of a kernel over segments. Its warps find their own spans, so the host needs only a bound on the
 * work. */
#include "core/cuda.h"
#include "primitives/run.h"
#include "segments/walk.h"

enum {
  /* A large grid has up to this many times the blocks that run at once, if its spans stay long enough to be
     worth their searches. That evens out uneven work, and memory is a few percent faster when the warps at
     work are close together. */
  MAX_WAVES = 16,
  WAVE_SPAN_STEPS = 3500,
  WARP = 32
};

roost_status roost_walk_cuda(roost_context *ctx, const roost_kernel *kernel, const roost_segment_job *job,
                             const void *args) {
  roost_loaded loaded;
  ROOST_TRY(roost_cuda_load(ctx, kernel, &loaded));
  const bool chained =
      kernel->pattern == ROOST_PATTERN_SEGMENT_REDUCE || kernel->pattern == ROOST_PATTERN_SEGMENT_SCAN;
  const uint64_t steps = (uint64_t)(job->cuts.count + (job->end - job->first) * job->cuts.scale);
  const uint64_t warps = roost_ceil_div(loaded.threads, WARP),
                 resident = (uint64_t)ctx->hardware.units * loaded.blocks;
  /* Blocks that form a chain would end in order, and wait for the slowest before them. */
  const uint64_t waves =
      chained || job->long_spans
          ? 1
          : roost_max(1, roost_min(steps / (resident * warps * WAVE_SPAN_STEPS), MAX_WAVES));
  uint64_t blocks = roost_min(roost_ceil_div(steps, warps * ROOST_MIN_SPAN_STEPS), resident * waves);
  roost_gpu_job launch = {.segments = *job};
  if (chained && blocks > 1) {
    /* A block's news is a value and a flag. */
    const uint64_t news_bytes =
        8 * roost_ceil_div(kernel->value_size + roost_max(kernel->value_alignment, 4), 4);
    blocks = roost_min(blocks, ROOST_MAX_BOARD_BYTES / news_bytes);
    roost_arena arena = {NULL, blocks * news_bytes};
    if (!roost_scratch_get(ctx, &arena)) return ROOST_ERROR_NO_MEMORY;
    ROOST_TRY(roost_set_bytes(ctx, launch.board = arena.base, blocks * news_bytes, 0));
  }
  void *arguments[] = {&launch, (void *)args};
  return roost_launch_with(ctx, loaded.handle, (roost_grid){blocks, loaded.threads, 0, {0}}, arguments,
                           false);
}

/* The grid of a kernel over segments. Its warps find their own spans, so the host needs only a bound on the
 * work. */
#include "core/cuda.h"
#include "primitives/run.h"
#include "segments/walk.h"

#include <stdlib.h>

enum {
  /* Grids, in multiples of the blocks that run at once. More even out uneven work, and each costs its
     searches. */
  WAVES = 4,
  /* Blocks that form a chain would end in order, and wait for the slowest before them. */
  CHAIN_WAVES = 1,
  WARP = 32
};

roost_status roost_walk_cuda(roost_context *ctx, const roost_kernel *kernel, const roost_segment_job *job,
                             const void *args) {
  roost_loaded loaded;
  ROOST_TRY(roost_cuda_load(ctx, kernel, &loaded));
  const bool chained =
      kernel->pattern == ROOST_PATTERN_SEGMENT_REDUCE || kernel->pattern == ROOST_PATTERN_SEGMENT_SCAN;
  const uint64_t steps = (uint64_t)(job->cuts.count + (job->end - job->first) * job->cuts.scale);
  uint64_t waves = chained ? CHAIN_WAVES : WAVES;
  if (getenv("WAVES")) waves = strtoull(getenv("WAVES"), NULL, 10);
  uint64_t blocks =
      roost_min(roost_ceil_div(steps, roost_ceil_div(loaded.threads, WARP) * ROOST_MIN_SPAN_STEPS),
                (uint64_t)ctx->hardware.units * loaded.blocks * waves);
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

#include "core/threads.h"
#include "map/cpu.h"
#include "multimap/own.h"

/* Owners need a few bins each to even out. */
enum { BINS_PER_THREAD = 4 };

/* A bin's regions and its values take half of a core's cache. */
static void lay_out(roost_own_job *job, roost_arena *arena) {
  const roost_hardware *hardware = &job->ctx->hardware;
  const roost_split split = roost_own_split(&job->build);
  const uint64_t region_bytes =
      ROOST_REGION_BYTES + (uint64_t)split.rows / split.regions * split.shape.value_size;
  const uint64_t bin_regions =
      roost_min(hardware->cache_bytes / 2 / region_bytes, split.regions / BINS_PER_THREAD / hardware->units);
  job->tiles = roost_tiles_plan(job->ctx, split, (uint32_t)bin_regions, NULL, arena);
  job->left.rows = roost_rows_take(arena, split.shape, false, split.rows);
}

static void own_bins(void *state, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  roost_own_job *job = state;
  roost_bin_builder *build = ROOST_ISA_PICK(job->ctx, roost_own_bin);
  for (uint64_t bin = begin; bin < end; bin++)
    build(job, (uint32_t)bin);
}

roost_status roost_own_build_cpu(roost_context *ctx, roost_build_args args, roost_leftovers *left,
                                 bool *done) {
  roost_own_job job = {.build = args, .ctx = ctx};
  roost_arena arena = {NULL, 0};
  lay_out(&job, &arena);
  *done = roost_own_scratch(ctx, &job.tiles.split, &arena);
  if (!*done) return ROOST_OK;
  lay_out(&job, &arena);
  roost_tiles_split_cpu(ctx, &job.tiles, args.rows);
  roost_threads_run(ctx, roost_threads_for(ctx, args.count, ROOST_ROWS_PER_THREAD), job.tiles.bins, 1,
                    own_bins, &job);
  *left = job.left;
  return ROOST_OK;
}

/* The GPU's paths, and its choice between them. */
#include "filter/cuda.cuh"

enum {
  OWNER_WAVES = 8,
  OWNER_THREADS = 512,
  /* If there are no more than two owners to a multiprocessor. */
  FEW_OWNER_THREADS = 768
};

/* Those searches are long chains of accesses, which a direct kernel waits for at its end. */
#define CROWDED_TAIL 150e6

static roost_status direct(roost_context *ctx, const roost_filter_op *op, const roost_filter_job *job) {
  const roost_filter_kernels &kernels = op->kernels;
  const roost_grid grid = roost_grid_of(ctx, roost_ceil_div(job->count, kernels.block_rows), kernels.threads,
                                        kernels.shared_bytes, job->listed ? 1 : kernels.waves);
  return roost_launch_early(ctx, kernels.direct, grid, job);
}

static roost_status look_up(roost_context *ctx, const roost_filter_op *op, roost_filter_job job,
                            roost_arena *arena) {
  const roost_results found = {NULL, job.flags, 0};
  const void *keys = job.keys;
  job.tiles = roost_tiles_plan(ctx, roost_filter_split(&job, false),
                               (uint32_t)roost_ceil_div(roost_window_bytes_cuda(ctx), ROOST_REGION_BYTES),
                               &found, arena);
  const roost_results sorted = roost_tiles_results(&job.tiles, found, arena);
  if (!arena->base) return ROOST_OK;
  job.keys = job.tiles.rows.keys, job.flags = sorted.flags;
  ROOST_TRY(roost_tiles_split_cuda(ctx, &job.tiles, keys));
  ROOST_TRY(roost_launch_early(ctx, op->kernels.split, roost_window_grid(&job.tiles), &job));
  return roost_tiles_unsplit_cuda(ctx, &job.tiles, sorted, found);
}

struct owning {
  const roost_filter_op *op;
  roost_filter_job job;
};

static roost_status own_bins(roost_context *ctx, roost_bins bins, const void *state) {
  owning work = *(const owning *)state;
  const roost_filter_kernels &kernels = work.op->kernels;
  work.job.bins = bins;
  return roost_launch_early(
      ctx, kernels.split,
      roost_grid_of(ctx, bins.count,
                    bins.count <= 2 * ctx->hardware.units ? FEW_OWNER_THREADS : OWNER_THREADS,
                    ROOST_REGION_BYTES + kernels.owner_bytes, OWNER_WAVES),
      &work.job);
}

/* Owners write only the flags that are not the usual one, since each is a random access. The direct pass ends
 * with the list. */
static roost_status write(roost_context *ctx, const roost_filter_op *op, roost_filter_job job,
                          roost_arena *arena) {
  roost_bins_counters *counters = (roost_bins_counters *)roost_arena_take(arena, sizeof *counters);
  const roost_bins_plan plan = roost_bins_plan_of(ctx, roost_filter_split(&job, job.flags != NULL), arena);
  const roost_rows rows = {(void *)job.keys};
  if (!arena->base) return ROOST_OK;
  job.keys = plan.pool.keys, job.ids = plan.pool.ids, job.listed = &counters->listed;
  job.list_code_size = plan.list_code_size;
  const owning work = {op, job};
  ROOST_TRY(roost_set_bytes(ctx, counters, sizeof *counters, 0));
  if (job.flags) ROOST_TRY(roost_set_bytes(ctx, job.flags, job.count, job.usual_flag));
  ROOST_TRY(roost_bins_run(ctx, &plan, rows, counters, own_bins, &work));
  return direct(ctx, op, &job);
}

static roost_status split(roost_context *ctx, const roost_filter_op *op, const roost_filter_job *job,
                          roost_arena *arena) {
  return op->reads ? look_up(ctx, op, *job, arena) : write(ctx, op, *job, arena);
}

/* Each half of the L2 cache keeps its own copy of what its multiprocessors read. */
static bool wants_split(const roost_context *ctx, const roost_filter_op *op, const roost_filter_job *job) {
  const roost_filter_kernels &kernels = op->kernels;
  if (!kernels.split ||
      ROOST_REGION_BYTES + kernels.owner_bytes >= ctx->hardware.shared_bytes - ROOST_MAX_STATIC_SHARED_BYTES)
    return false;
  if (ctx->path == ROOST_PATH_SPLIT) return true;
  const roost_split codes = roost_filter_split(job, !op->reads && job->flags);
  const double rows = job->count, bytes = (double)roost_filter_bytes(job->filter),
               passes = roost_bins_passes(ctx, &codes),
               row_bytes = !op->reads && codes.coder.by_index && roost_split_has_short_codes(&codes)
                               ? 4
                               : roost_split_row_bytes(&codes);
  const double split_cost =
      op->reads ? 3 * ROOST_PASS_START + rows * (2 * row_bytes + 5 + kernels.cached) + bytes
                : (passes + 1) * ROOST_PASS_START + rows * passes * (2 * row_bytes + ROOST_PASS_WORK) +
                      rows * 2 * row_bytes * (1 - kernels.owner_ease) * roost_idleness(ctx, codes.regions) +
                      2.2 * bytes;
  const double tail = kernels.crowded_rows && job->count >= kernels.crowded_rows ? CROWDED_TAIL : 0;
  return split_cost < tail + rows * roost_direct_cost(ctx->hardware.cache_bytes >> op->reads,
                                                      roost_filter_bytes(job->filter), kernels.cached,
                                                      kernels.uncached);
}

const roost_filter_backend roost_filter_cuda = {wants_split, direct, split};

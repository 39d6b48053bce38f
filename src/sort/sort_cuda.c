/* The sizes, the memory and the launches of a GPU's sort. */
#include "sort/cuda.h"

enum {
  /* Longer groups would leave fewer rows to add up, and make the blocks' shares less even. */
  MAX_GROUP_TILES = 16,
  /* That the registers of a multiprocessor allow. */
  SPLIT_BLOCKS = 2,
  LEAF_WAVES = 4
};

static roost_sort_mode mode_of(const roost_sort_job *job) {
  if (job->order.is_float && !job->cargo.size) return ROOST_SORT_FLOATS;
  return job->order.is_float || job->order.size < 4 ? ROOST_SORT_ANY
         : job->cargo.size                          ? ROOST_SORT_STABLE
                                                    : ROOST_SORT_LOOSE;
}

/* Wider digits make shorter runs, so they are taken only where they save a round. A bin of even keys should
 * fit a leaf with an eighth to spare. */
static uint32_t bits_for(const roost_sort_plan *plan) {
  const uint32_t wanted = roost_ceil_log2(roost_ceil_div(plan->job.count, plan->leaf_rows / 8 * 7));
  const bool saves =
      roost_ceil_div(wanted, ROOST_MAX_DIGIT_BITS) < roost_ceil_div(wanted, ROOST_MIN_DIGIT_BITS);
  return saves && plan->job.order.size > 1 ? ROOST_MAX_DIGIT_BITS : ROOST_MIN_DIGIT_BITS;
}

/* A row is in at most one long piece for each byte of its key, and in one segment. Between two long pieces,
 * the short ones make at most two leaves and four for each window. */
static void lay_out(roost_sort_plan *plan, roost_arena *arena) {
  const uint64_t count = plan->job.count, pieces = count / plan->leaf_rows + 1,
                 groups = count / ((uint64_t)plan->tile_rows * plan->group_tiles) + 1,
                 tiles = count / plan->tile_rows + groups, row_bytes = sizeof(uint32_t) << plan->bits;
  plan->counters = roost_arena_take(arena, sizeof *plan->counters);
  for (int i = 0; i < 2; i++)
    plan->pieces[i] = roost_arena_take(arena, pieces * sizeof(roost_long_piece));
  plan->leaves =
      roost_arena_take(arena, (4 * (plan->job.order.size + 1) + 10) * pieces * sizeof *plan->leaves);
  plan->group_counts = roost_arena_take(arena, 2 * groups * row_bytes);
  plan->tile_counts = roost_arena_take(arena, tiles * row_bytes);
  plan->tile_pieces = roost_arena_take(arena, tiles * sizeof *plan->tile_pieces);
}

static bool fits(const roost_context *ctx, uint32_t shared_bytes) {
  return shared_bytes + ROOST_MAX_STATIC_SHARED_BYTES <= ctx->hardware.shared_bytes;
}

static roost_status split(roost_context *ctx, roost_sort_plan *plan, roost_arena *arena) {
  const roost_sort_job *job = &plan->job;
  const roost_sort_mode mode = mode_of(job);
  const uint64_t blocks = (uint64_t)ctx->hardware.units * SPLIT_BLOCKS;
  uint32_t threads = ROOST_SPLIT_THREADS;
  plan->bits = bits_for(plan);
  plan->group_tiles = MAX_GROUP_TILES;
  if (!fits(ctx, roost_split_shared_bytes(plan, mode, threads))) threads /= 2;
  plan->tile_rows = threads * ROOST_SPLIT_ITEMS(mode, job->order.size);
  plan->group_tiles =
      (uint32_t)roost_max(1, roost_min(job->count / (2 * blocks * plan->tile_rows), MAX_GROUP_TILES));
  plan->ahead = ctx->hardware.units;
  const roost_grid grid = {roost_min(blocks, roost_ceil_div(job->count, plan->tile_rows)),
                           threads,
                           roost_split_shared_bytes(plan, mode, threads),
                           {0}};
  const uint64_t windows = job->segments.cuts.count ? roost_ceil_div(job->count, roost_window_rows(plan)) : 1;
  lay_out(plan, arena);
  if (!arena->base) return ROOST_OK;
  ROOST_TRY(roost_set_bytes(ctx, plan->counters, sizeof *plan->counters, 0));
  ROOST_TRY(roost_launch_early(
      ctx, roost_seed_kernel(),
      (roost_grid){roost_ceil_div(windows * ROOST_SEED_WAYS, ROOST_SEED_THREADS), ROOST_SEED_THREADS, 0, {0}},
      plan));
  return job->count > plan->leaf_rows
             ? roost_launch_early(ctx, roost_split_kernel(mode, job->order.size), grid, plan)
             : ROOST_OK;
}

roost_status roost_sort_cuda(roost_context *ctx, const roost_sort_job *job, roost_arena *arena) {
  roost_sort_plan plan = {.job = *job,
                          .leaf_rows = ROOST_LEAF_THREADS * ROOST_LEAF_ITEMS,
                          .only_leaf.count = job->count & 0x3fff};
  if (!fits(ctx, roost_leaf_shared_bytes(&plan))) plan.leaf_rows = ROOST_LEAF_THREADS * ROOST_FEW_LEAF_ITEMS;
  if (job->count > plan.leaf_rows || job->segments.cuts.count) ROOST_TRY(split(ctx, &plan, arena));
  if (!arena->base) return ROOST_OK;
  const uint32_t shared_bytes = roost_leaf_shared_bytes(&plan);
  const uint64_t leaves = plan.counters ? roost_ceil_div(2 * job->count, plan.leaf_rows) : 1;
  if (job->segments.cuts.count && !job->cargo.size)
    ROOST_TRY(roost_launch_early(ctx, roost_short_kernel(mode_of(job), job->order.size),
                                 roost_grid_of(ctx, leaves, ROOST_LEAF_THREADS,
                                               plan.leaf_rows * (uint32_t)roost_max(job->order.size, 4),
                                               LEAF_WAVES),
                                 &plan));
  return roost_launch_early(ctx, roost_leaf_kernel(mode_of(job), job->order.size),
                            roost_grid_of(ctx, leaves, ROOST_LEAF_THREADS, shared_bytes, LEAF_WAVES), &plan);
}

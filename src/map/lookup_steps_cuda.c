/* The steps of a lookup on a GPU. */
#include "map/cuda.h"
#include "split/cost.h"

typedef struct lookup_plan {
  roost_tiles tiles;
  roost_results sorted;
  roost_progress *progress; /* NULL without a survey */
} lookup_plan;

static lookup_plan lay_out(const roost_context *ctx, const roost_lookup *job, roost_routing routing,
                           roost_arena *arena) {
  lookup_plan plan;
  plan.progress = roost_arena_take(arena, roost_routing_is_settled(routing) ? 0 : sizeof *plan.progress);
  roost_split split = {.shape = {job->shape.key_size, 0},
                       .rows = job->count,
                       .regions = job->table.regions,
                       .seed = job->table.seed,
                       .gate = {plan.progress ? &plan.progress->route : NULL, ROOST_ROUTE_SPLIT}};
  uint32_t bin_regions = (uint32_t)roost_ceil_div(roost_window_bytes_cuda(ctx), ROOST_REGION_BYTES);
  plan.tiles = roost_tiles_plan(ctx, split, bin_regions, &job->results, arena);
  plan.sorted = roost_tiles_results(&plan.tiles, job->results, arena);
  return plan;
}

roost_status roost_map_lookup_cuda(roost_context *ctx, const roost_lookup *job, size_t scratch_budget) {
  if (roost_is_tagged(job->shape)) return roost_map_lookup_direct_cuda(ctx, job);
  const roost_routing routing = roost_routing_force(ctx, roost_map_route_lookup_cuda(ctx, job));
  if (!roost_routing_has(routing, ROOST_ROUTE_SPLIT)) return roost_map_lookup_direct_cuda(ctx, job);

  roost_arena arena = {NULL, 0};
  lay_out(ctx, job, routing, &arena);
  if (arena.used > scratch_budget || !roost_scratch_get(ctx, &arena))
    return roost_map_lookup_direct_cuda(ctx, job);
  lookup_plan plan = lay_out(ctx, job, routing, &arena);
  if (plan.progress) {
    roost_survey survey = {.table = job->table,
                           .shape = job->shape,
                           .keys = job->keys,
                           .count = job->count,
                           .routing = routing,
                           .progress = plan.progress};
    ROOST_TRY(roost_map_survey_cuda(ctx, &survey));
  }
  return roost_map_lookup_split_cuda(ctx, job, &plan.tiles, plan.sorted);
}

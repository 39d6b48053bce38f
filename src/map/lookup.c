/* The steps of a lookup, on any back end. */
#include "map/batch.h"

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
  uint32_t bin_regions =
      (uint32_t)roost_ceil_div(roost_map_ops_of(ctx)->window_bytes(ctx), ROOST_REGION_BYTES);
  plan.tiles = roost_tiles_plan(ctx, split, bin_regions, &job->results, arena);
  plan.sorted = roost_tiles_results(&plan.tiles, job->results, arena);
  return plan;
}

roost_status roost_batch_look_up_words(roost_context *ctx, const roost_map *map, const roost_batch *batch,
                                       roost_results results, const uint32_t *singles) {
  const roost_map_ops *ops = roost_map_ops_of(ctx);
  const roost_lookup job = {map->table, map->shape, batch->rows.keys, batch->count, results, singles};
  if (roost_is_tagged(job.shape)) return ops->lookup_direct(ctx, &job);
  roost_routing routing = roost_routing_force(ctx, ops->route_lookup(ctx, &job));
  if (!roost_routing_has(routing, ROOST_ROUTE_SPLIT)) return ops->lookup_direct(ctx, &job);

  roost_arena arena = {NULL, 0};
  lay_out(ctx, &job, routing, &arena);
  if (arena.used > batch->scratch_budget || !roost_scratch_get(ctx, &arena))
    return ops->lookup_direct(ctx, &job);
  lookup_plan plan = lay_out(ctx, &job, routing, &arena);
  if (plan.progress) {
    roost_survey survey = {.table = job.table,
                           .shape = job.shape,
                           .keys = job.keys,
                           .count = job.count,
                           .routing = routing,
                           .progress = plan.progress};
    ROOST_TRY(ops->survey(ctx, &survey));
  }
  return ops->lookup_split(ctx, &job, &plan.tiles, plan.sorted);
}

roost_status roost_batch_look_up(roost_context *ctx, const roost_batch *batch, void *state) {
  const roost_map *map = state;
  return roost_batch_look_up_words(
      ctx, map, batch, (roost_results){batch->rows.values, batch->flags, map->shape.value_size}, NULL);
}

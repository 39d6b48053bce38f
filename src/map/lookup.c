/* Find and contains: their checks, and the steps of a lookup on any back end. */
#include "core/arrays.h"
#include "map/map.h"

enum { SCRATCH_FACTOR = 3 };

enum { KEYS, VALUES, FOUND };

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

static roost_status lookup_chunk(roost_context *ctx, roost_chunk *chunk, void *state) {
  const roost_map *map = state;
  const roost_map_ops *ops = roost_map_ops_of(ctx);
  roost_lookup job = {map->table,
                      map->shape,
                      chunk->arrays[KEYS],
                      chunk->rows,
                      {chunk->arrays[VALUES], chunk->arrays[FOUND], map->shape.value_size}};
  roost_routing routing = roost_routing_force(ctx, ops->route_lookup(ctx, &job));
  if (!roost_routing_has(routing, ROOST_ROUTE_SPLIT)) return ops->lookup_direct(ctx, &job);

  roost_arena arena = {NULL, 0};
  lay_out(ctx, &job, routing, &arena);
  if (arena.used > chunk->scratch_budget || !roost_scratch_get(ctx, &arena))
    return ops->lookup_direct(ctx, &job);
  lookup_plan plan = lay_out(ctx, &job, routing, &arena);
  if (plan.progress) {
    roost_survey survey = {.table = job.table,
                           .shape = job.shape,
                           .size = &roost_map_state_of(job.table)->tally.size,
                           .keys = job.keys,
                           .count = job.count,
                           .routing = routing,
                           .progress = plan.progress};
    ROOST_TRY(ops->survey(ctx, &survey));
  }
  return ops->lookup_split(ctx, &job, &plan.tiles, plan.sorted);
}

static roost_status lookup(roost_context *ctx, const roost_map *map, const void *keys, uint64_t n,
                           void *values, uint8_t *found) {
  ROOST_TRY(roost_map_check(ctx, map));
  ROOST_REQUIRE(map->shape.value_size || !values, "values is not NULL, but the map is a set");
  roost_bulk_call bulk = {
      .arrays = {[KEYS] = {"keys", (void *)keys, map->shape.key_size, ROOST_INPUT},
                 [VALUES] = {"values", values, values ? map->shape.value_size : 0, ROOST_OUTPUT},
                 [FOUND] = {"found", found, found || !values ? 1 : 0, ROOST_OUTPUT}},
      .rows = n,
      .scratch_factor = SCRATCH_FACTOR,
      .work = lookup_chunk,
      .state = (void *)map,
  };
  return roost_bulk_run(ctx, &bulk);
}

roost_status roost_map_find(roost_context *ctx, const roost_map *map, const void *keys, uint64_t n,
                            void *values, uint8_t *found) {
  ROOST_CALL(ctx, lookup(ctx, map, keys, n, values, found));
}

roost_status roost_map_contains(roost_context *ctx, const roost_map *map, const void *keys, uint64_t n,
                                uint8_t *found) {
  ROOST_CALL(ctx, lookup(ctx, map, keys, n, NULL, found));
}

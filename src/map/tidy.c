/* Keeping a table in order after erases and views. */
#include "map/passes.h"
#include "primitives/run.h"

/* Enough to even out. Most often no tidy is due, and then each team is only a delay. */
enum { TEAMS_PER_UNIT = 8 };

static roost_status settle(roost_context *ctx, roost_map *map, roost_table_args args) {
  if (map->viewed && !map->fixed) map->size_bound = map->capacity;
  ROOST_TRY(roost_run_teams(ctx, &roost_settle_table, (roost_league){.teams = 1}, &args));
  if (args.tidy == ROOST_TIDY_NEVER || (ctx->backend == ROOST_BACKEND_CPU && !map->table.state->tidy_due))
    return ROOST_OK;
  const int64_t teams =
      (int64_t)roost_min(map->table.regions, (uint64_t)ctx->hardware.units * TEAMS_PER_UNIT);
  return roost_run_teams(ctx, &roost_tidy_table,
                         (roost_league){teams, 0, ctx->backend == ROOST_BACKEND_CPU ? 0 : ROOST_TIDY_SCRATCH},
                         &args);
}

/* A graph may be replayed after anything. */
roost_status roost_map_settle(roost_context *ctx, roost_map *map) {
  return map->viewed || ctx->capturing ? settle(ctx, map, roost_table_args_of(map)) : ROOST_OK;
}

roost_status roost_map_settle_for(roost_context *ctx, roost_map *map, uint64_t rows) {
  roost_table_args args = roost_table_args_of(map);
  args.tidy = ROOST_TIDY_IF_CROWDED;
  args.rows = rows;
  return map->viewed || map->erased_from || ctx->capturing ? settle(ctx, map, args) : ROOST_OK;
}

roost_status roost_map_tidy_now(roost_context *ctx, roost_map *map) {
  roost_table_args args = roost_table_args_of(map);
  args.tidy = ROOST_TIDY_ALWAYS;
  ROOST_TRY(roost_map_check_change(ctx, map));
  ROOST_TRY(settle(ctx, map, args));
  map->erased_from &= ctx->capturing;
  return ROOST_OK;
}

roost_status roost_map_tidy(roost_context *ctx, roost_map *map) {
  ROOST_CALL(ctx, roost_map_tidy_now(ctx, map));
}

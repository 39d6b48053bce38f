/* Insert, assign and accumulate: their checks, and the steps of a write on any back end. */
#include "core/arrays.h"
#include "map/growth.h"

enum {
  /* A smaller batch is cheaper to apply twice in part than to survey. */
  MIN_FORESEEN_ROWS = 1 << 16,
  /* Scratch memory per byte of the batch. A count's lists have values that its batch has not. */
  SCRATCH_FACTOR = 3,
  COUNT_SCRATCH_FACTOR = 4,
  OUTCOME_SCRATCH_FACTOR = 5
};

enum { KEYS, VALUES, OUTCOMES };

typedef struct write_call {
  roost_map *map;
  roost_update update;
  uint64_t constant;
  bool starved; /* the map could not grow, and acts as a fixed one for the rest of the call */
} write_call;

typedef struct write_plan {
  roost_routing routing;
  roost_write_split split;
  roost_growth growth;
} write_plan;

/* Points the job at the map's present table, and says what happens to rows that find no room there. */
static void aim(roost_context *ctx, const write_call *call, roost_write *job) {
  const roost_map *map = call->map;
  job->table = map->table;
  job->state = roost_map_state_of(map->table);
  job->capacity = map->capacity;
  job->known_empty = map->size_bound == 0;
  job->may_fill = map->fixed || map->size_bound + job->count > map->capacity;
  job->fault = NULL;
  if (map->fixed || call->starved)
    job->fault = &ctx->mailbox->faults[map->fixed ? ROOST_FAULT_FULL : ROOST_FAULT_NO_GROWTH];
}

static bool may_grow(const roost_write *job) {
  return job->may_fill && !job->fault;
}

static roost_split split_of(const roost_write *job) {
  roost_shape moved = {job->shape.key_size, job->rows[ROOST_ROUTE_DIRECT].values ? job->shape.value_size : 0};
  return (roost_split){.shape = moved,
                       .with_ids = job->outcomes != NULL,
                       .rows = job->count,
                       .regions = job->table.regions,
                       .seed = job->table.seed};
}

static roost_routing choose_routes(const roost_context *ctx, const roost_write *job) {
  roost_split split = split_of(job);
  return roost_routing_force(ctx, roost_map_ops_of(ctx)->route_write(ctx, job, &split));
}

static roost_growth take_growth_scratch(roost_arena *arena) {
  roost_growth growth;
  growth.progress = roost_arena_take(arena, sizeof *growth.progress);
  growth.registers = roost_arena_take(arena, ROOST_SKETCH_REGISTERS * sizeof *growth.registers);
  return growth;
}

static void lay_out(const roost_context *ctx, roost_write *job, write_plan *plan, roost_arena *arena) {
  bool combines = roost_routing_has(plan->routing, ROOST_ROUTE_COMBINE);
  bool splits = roost_routing_has(plan->routing, ROOST_ROUTE_SPLIT);
  job->progress = NULL;
  job->pending = NULL;
  job->lists_only = !roost_routing_has(plan->routing, ROOST_ROUTE_DIRECT);
  if (!combines && !splits && !may_grow(job)) return;
  plan->growth = take_growth_scratch(arena);
  job->pending = roost_arena_take(arena, roost_ceil_div(job->count, 32) * sizeof *job->pending);
  if (combines || splits) job->progress = plan->growth.progress;

  /* Only one route is taken, so they share their room. */
  roost_arena combined = *arena;
  if (combines) job->rows[ROOST_ROUTE_COMBINE] = roost_rows_take(&combined, job->shape, false, job->count);
  if (splits) {
    roost_split split = split_of(job);
    if (!roost_routing_is_settled(plan->routing) && job->progress)
      split.gate = (roost_gate){&job->progress->route, ROOST_ROUTE_SPLIT};
    job->rows[ROOST_ROUTE_SPLIT] = roost_map_ops_of(ctx)->plan_split(ctx, split, &plan->split, arena);
  }
  arena->used = roost_max(arena->used, combined.used);
}

static bool get_scratch(roost_context *ctx, roost_write *job, write_plan *plan, size_t budget) {
  roost_arena arena = {NULL, 0};
  lay_out(ctx, job, plan, &arena);
  if (arena.used > budget || !roost_scratch_get(ctx, &arena)) return false;
  lay_out(ctx, job, plan, &arena);
  return true;
}

/* Grows the map ahead of the write if it should, and settles the route, since the host has seen the sample.
 */
static roost_status look_ahead(roost_context *ctx, write_call *call, roost_write *job,
                               roost_routing *routing) {
  roost_arena arena = {NULL, 0};
  take_growth_scratch(&arena);
  if (!roost_scratch_get(ctx, &arena)) return ROOST_OK;
  roost_findings findings;
  ROOST_TRY(
      roost_growth_foresee(ctx, call->map, job, take_growth_scratch(&arena), routing->samples, &findings));
  aim(ctx, call, job);
  *routing = roost_routing_only(roost_routing_pick(choose_routes(ctx, job), findings));
  return ROOST_OK;
}

static roost_status apply(roost_context *ctx, const roost_write *job, const write_plan *plan) {
  const roost_map_ops *ops = roost_map_ops_of(ctx);
  if (job->progress) {
    roost_survey survey = {.table = job->table,
                           .shape = job->shape,
                           .size = &job->state->tally.size,
                           .keys = job->rows[ROOST_ROUTE_DIRECT].keys,
                           .count = job->count,
                           .routing = plan->routing,
                           .progress = job->progress};
    if (roost_routing_is_settled(plan->routing)) survey.routing.samples = 0;
    ROOST_TRY(ops->survey(ctx, &survey));
  }
  if (roost_routing_has(plan->routing, ROOST_ROUTE_COMBINE)) ROOST_TRY(ops->combine(ctx, job));
  if (roost_routing_has(plan->routing, ROOST_ROUTE_SPLIT))
    ROOST_TRY(ops->split_and_own(ctx, job, &plan->split));
  return ops->write_direct(ctx, job);
}

/* Grows the map and applies the rows that found no room, until there are none. */
static roost_status finish(roost_context *ctx, write_call *call, roost_write *job, roost_growth scratch) {
  while (may_grow(job)) {
    bool pending, grown;
    ROOST_TRY(roost_growth_catch_up(ctx, call->map, job, scratch, &pending, &grown));
    if (!pending) return ROOST_OK;
    call->starved = !grown;
    aim(ctx, call, job);
    job->retry = job->may_fill = true;
    ROOST_TRY(roost_map_ops_of(ctx)->write_direct(ctx, job));
  }
  call->map->size_bound = roost_min(call->map->size_bound + job->count, call->map->capacity);
  return call->starved ? roost_wait(ctx) : ROOST_OK;
}

static roost_status write_chunk(roost_context *ctx, roost_chunk *chunk, void *state) {
  write_call *call = state;
  roost_write job = {.shape = call->map->shape,
                     .update = call->update,
                     .constant = call->constant,
                     .count = chunk->rows,
                     .rows = {{chunk->arrays[KEYS], chunk->arrays[VALUES], NULL, false}},
                     .outcomes = chunk->arrays[OUTCOMES]};
  aim(ctx, call, &job);
  write_plan plan = {.routing = choose_routes(ctx, &job)};
  if (may_grow(&job) && job.count >= MIN_FORESEEN_ROWS) ROOST_TRY(look_ahead(ctx, call, &job, &plan.routing));
  /* With no scratch memory for its routes a write goes direct, and with none at all the map cannot grow. */
  for (int tries = 0; !get_scratch(ctx, &job, &plan, chunk->scratch_budget); tries++) {
    plan.routing = roost_routing_only(ROOST_ROUTE_DIRECT);
    call->starved |= tries > 0;
    aim(ctx, call, &job);
  }
  ROOST_TRY(apply(ctx, &job, &plan));
  return finish(ctx, call, &job, plan.growth);
}

/* A `constant` other than 0 is the value of every row. */
static roost_status write(roost_context *ctx, write_call call, const void *keys, const void *values,
                          uint64_t n, uint8_t *outcomes) {
  roost_shape shape = call.map->shape;
  ROOST_REQUIRE(shape.value_size || !values, "values is not NULL, but the map is a set");
  if (!call.map->fixed) ROOST_TRY(roost_refuse_capture(ctx, "changes a map that is not fixed"));
  roost_bulk_call bulk = {
      .arrays = {[KEYS] = {"keys", (void *)keys, shape.key_size, ROOST_INPUT},
                 [VALUES] = {"values", (void *)values, call.constant ? 0 : shape.value_size, ROOST_INPUT},
                 [OUTCOMES] = {"outcomes", outcomes, outcomes ? 1 : 0, ROOST_OUTPUT}},
      .rows = n,
      .scratch_factor = outcomes        ? OUTCOME_SCRATCH_FACTOR
                        : call.constant ? COUNT_SCRATCH_FACTOR
                                        : SCRATCH_FACTOR,
      .work = write_chunk,
      .state = &call,
  };
  return roost_bulk_run(ctx, &bulk);
}

static roost_status put(roost_context *ctx, roost_map *map, const void *keys, const void *values, uint64_t n,
                        roost_update update, uint8_t *outcomes) {
  ROOST_TRY(roost_map_check(ctx, map));
  write_call call = {.map = map, .update = map->shape.value_size ? update : ROOST_UPDATE_KEEP};
  return write(ctx, call, keys, values, n, outcomes);
}

roost_status roost_map_insert(roost_context *ctx, roost_map *map, const void *keys, const void *values,
                              uint64_t n, uint8_t *outcomes) {
  ROOST_CALL(ctx, put(ctx, map, keys, values, n, ROOST_UPDATE_KEEP, outcomes));
}

roost_status roost_map_assign(roost_context *ctx, roost_map *map, const void *keys, const void *values,
                              uint64_t n) {
  ROOST_CALL(ctx, put(ctx, map, keys, values, n, ROOST_UPDATE_ASSIGN, NULL));
}

static roost_status accumulate(roost_context *ctx, roost_map *map, const void *keys, const void *values,
                               uint64_t n, roost_op op, roost_type type) {
  static const struct {
    uint32_t size;
    roost_update sum, min, max;
  } types[] = {
      [ROOST_I32] = {4, ROOST_UPDATE_ADD, ROOST_UPDATE_MIN_SIGNED, ROOST_UPDATE_MAX_SIGNED},
      [ROOST_U32] = {4, ROOST_UPDATE_ADD, ROOST_UPDATE_MIN_UNSIGNED, ROOST_UPDATE_MAX_UNSIGNED},
      [ROOST_I64] = {8, ROOST_UPDATE_ADD, ROOST_UPDATE_MIN_SIGNED, ROOST_UPDATE_MAX_SIGNED},
      [ROOST_U64] = {8, ROOST_UPDATE_ADD, ROOST_UPDATE_MIN_UNSIGNED, ROOST_UPDATE_MAX_UNSIGNED},
      [ROOST_F32] = {4, ROOST_UPDATE_ADD_FLOAT, ROOST_UPDATE_MIN_FLOAT, ROOST_UPDATE_MAX_FLOAT},
      [ROOST_F64] = {8, ROOST_UPDATE_ADD_FLOAT, ROOST_UPDATE_MIN_FLOAT, ROOST_UPDATE_MAX_FLOAT},
  };

  ROOST_TRY(roost_map_check(ctx, map));
  ROOST_REQUIRE(op >= ROOST_SUM && op <= ROOST_COUNT, "unknown op %d", (int)op);
  ROOST_REQUIRE(type >= ROOST_I32 && type <= ROOST_F64, "unknown type %d", (int)type);
  uint32_t size = types[type].size;
  ROOST_REQUIRE(size == map->shape.value_size, "the type has %u bytes, and the map's values have %u", size,
                map->shape.value_size);
  ROOST_REQUIRE(op != ROOST_COUNT || !values, "values is not NULL, but ROOST_COUNT takes none");
  write_call call = {.map = map,
                     .update = op == ROOST_MIN   ? types[type].min
                               : op == ROOST_MAX ? types[type].max
                                                 : types[type].sum};
  if (op == ROOST_COUNT) call.constant = call.update == ROOST_UPDATE_ADD ? 1 : roost_word_from_real(1, size);
  return write(ctx, call, keys, values, n, NULL);
}

roost_status roost_map_accumulate(roost_context *ctx, roost_map *map, const void *keys, const void *values,
                                  uint64_t n, roost_op op, roost_type type) {
  ROOST_CALL(ctx, accumulate(ctx, map, keys, values, n, op, type));
}

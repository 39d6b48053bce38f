/* The steps of a write or an erase, on any back end. */
#include "map/batch.h"
#include "map/growth.h"

/* A smaller batch is cheaper to apply twice in part than to survey. */
enum { MIN_FORESEEN_ROWS = 1 << 16 };

typedef struct write_plan {
  roost_routing routing;
  roost_write_split split;
  roost_growth growth;
} write_plan;

/* Points the job at the map's present table, and says what happens to rows that find no room there. */
static void aim(roost_context *ctx, const roost_write_call *call, roost_write *job) {
  const roost_map *map = call->map;
  job->table = map->table;

  job->capacity = map->capacity;
  job->may_have_marks = map->erased_from || map->viewed || ctx->capturing;
  job->known_empty = map->size_bound == 0;
  job->may_fill = job->update != ROOST_UPDATE_ERASE && !call->has_room &&
                  (map->fixed || map->size_bound + job->count > map->capacity);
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
                       .live = job->live,
                       .regions = job->table.regions,
                       .seed = job->table.seed};
}

static roost_routing choose_routes(const roost_context *ctx, const roost_write *job) {
  roost_split split = split_of(job);
  const roost_map_ops *ops = roost_map_ops_of(ctx);
  roost_routing routing = roost_routing_force(ctx, ops->route_write(ctx, job, &split));
  return ops->can_split(ctx, job) ? routing : roost_routing_without_split(routing);
}

static void lay_out(const roost_context *ctx, roost_write *job, write_plan *plan, roost_arena *arena) {
  bool combines = roost_routing_combines(plan->routing);
  bool splits = roost_routing_splits(plan->routing);
  job->progress = NULL;
  job->pending = NULL;
  job->lists_only = !roost_routing_has(plan->routing, ROOST_ROUTE_DIRECT);
  if (!combines && !splits && !may_grow(job)) return;
  plan->growth = roost_growth_take(arena);
  job->pending = roost_arena_take(arena, roost_ceil_div(job->count, 32) * sizeof *job->pending);
  if (combines || splits) job->progress = plan->growth.progress;

  /* Only one route is taken, so they share their room. */
  roost_arena combined = *arena;
  if (combines)
    job->rows[ROOST_ROUTE_RUNS] = job->rows[ROOST_ROUTE_COMBINE] =
        roost_rows_take(&combined, job->shape, false, job->count);
  if (splits) {
    roost_split split = split_of(job);
    if (!roost_routing_is_settled(plan->routing) && job->progress)
      split.gate = (roost_gate){&job->progress->route, ROOST_ROUTE_SPLIT};
    split.has_feed = roost_routing_has(plan->routing, ROOST_ROUTE_BOTH);
    job->rows[ROOST_ROUTE_BOTH] = job->rows[ROOST_ROUTE_SPLIT] =
        roost_map_ops_of(ctx)->plan_split(ctx, split, &plan->split, arena);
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

/* With too little scratch memory a write does without a split, and then goes direct. With none at all the map
 * cannot grow. */
static void secure_scratch(roost_context *ctx, roost_write_call *call, roost_write *job, write_plan *plan,
                           size_t budget) {
  if (roost_routing_splits(plan->routing)) {
    if (get_scratch(ctx, job, plan, budget)) return;
    plan->routing = roost_routing_without_split(plan->routing);
  }
  for (int tries = 0; !get_scratch(ctx, job, plan, budget); tries++) {
    plan->routing = roost_routing_only(ROOST_ROUTE_DIRECT);
    call->starved |= tries > 0;
    aim(ctx, call, job);
  }
}

/* Grows the map ahead of the write if it should, and settles the route, since the host has seen the sample.
 */
static roost_status look_ahead(roost_context *ctx, roost_write_call *call, roost_write *job,
                               roost_routing *routing) {
  roost_findings findings = {0};
  ROOST_TRY(roost_growth_foresee(ctx, call->map, job, routing->samples, &findings));
  aim(ctx, call, job);
  *routing = roost_routing_only(roost_routing_pick(choose_routes(ctx, job), findings));
  return ROOST_OK;
}

static roost_status apply(roost_context *ctx, const roost_write *job, const write_plan *plan) {
  const roost_map_ops *ops = roost_map_ops_of(ctx);
  if (job->progress) {
    roost_survey survey = {.table = job->table,
                           .shape = job->shape,
                           .keys = job->rows[ROOST_ROUTE_DIRECT].keys,
                           .count = job->count,
                           .live = job->live,
                           .routing = plan->routing,
                           .progress = job->progress};
    if (roost_routing_is_settled(plan->routing)) survey.routing.samples = 0;
    ROOST_TRY(ops->survey(ctx, &survey));
  }

  if (roost_routing_combines(plan->routing)) ROOST_TRY(ops->combine(ctx, job, &plan->split));
  if (roost_routing_splits(plan->routing)) ROOST_TRY(ops->split_and_own(ctx, job, &plan->split));
  return ops->write_direct(ctx, job);
}

/* Grows the map and applies the rows that found no room, until there are none. */
static roost_status finish(roost_context *ctx, roost_write_call *call, roost_write *job,
                           roost_growth scratch) {
  while (may_grow(job)) {
    bool pending, grown;
    ROOST_TRY(roost_growth_catch_up(ctx, call->map, job, scratch, &pending, &grown));
    if (!pending) return ROOST_OK;
    call->starved = !grown;
    aim(ctx, call, job);
    job->retry = job->may_fill = true;
    ROOST_TRY(roost_map_ops_of(ctx)->write_direct(ctx, job));
  }
  if (job->update != ROOST_UPDATE_ERASE)
    call->map->size_bound = roost_min(call->map->size_bound + job->count, call->map->capacity);
  return call->starved ? roost_wait(ctx) : ROOST_OK;
}

static roost_status settle(roost_context *ctx, const roost_write_call *call, uint32_t rows) {
  roost_map *map = call->map;
  if (call->update != ROOST_UPDATE_ERASE) return roost_map_settle_for(ctx, map, rows);
  /* If views are what adds the keys, this is the only chance to tidy. */
  map->viewed |= ctx->capturing;
  if (map->viewed) ROOST_TRY(roost_map_settle_for(ctx, map, 0));
  map->erased_from = true;
  return ROOST_OK;
}

roost_status roost_batch_write(roost_context *ctx, const roost_batch *batch, void *state) {
  roost_write_call *call = state;
  roost_write job = {.shape = call->map->shape,
                     .update = call->update,
                     .element_size = call->element_size,
                     .constant = call->constant,
                     .count = batch->count,
                     .live = batch->live,
                     .rows = {batch->rows},
                     .outcomes = batch->flags};
  ROOST_TRY(settle(ctx, call, job.count));
  aim(ctx, call, &job);
  write_plan plan = {.routing = choose_routes(ctx, &job)};
  if (may_grow(&job) && job.count >= MIN_FORESEEN_ROWS) ROOST_TRY(look_ahead(ctx, call, &job, &plan.routing));
  secure_scratch(ctx, call, &job, &plan, batch->scratch_budget);
  ROOST_TRY(apply(ctx, &job, &plan));
  return finish(ctx, call, &job, plan.growth);
}

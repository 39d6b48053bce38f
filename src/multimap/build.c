/* A first build: the table counts the keys, each key gets a run of just that length, and each row takes a
 * place in it. */
#include "map/keys.h"
#include "multimap/passes.h"
#include "primitives/run.h"

enum {
  /* A team with fewer rows is not worth starting. */
  MIN_TEAM_ROWS = 256,
  MIN_THREAD_ROWS = 1 << 13,
  TEAMS_PER_UNIT = 32
};

roost_status roost_place_direct(roost_context *ctx, roost_build_args args) {
  const bool on_cpu = ctx->backend == ROOST_BACKEND_CPU;
  const uint64_t teams = roost_min(roost_ceil_div(args.count, on_cpu ? MIN_THREAD_ROWS : MIN_TEAM_ROWS),
                                   (uint64_t)ctx->hardware.units * (on_cpu ? 1 : TEAMS_PER_UNIT));
  args.shared = !on_cpu || teams > 1;
  return roost_run_teams(ctx, &roost_place_rows, (roost_league){.teams = (int64_t)teams}, &args);
}

roost_status roost_place_deal(roost_context *ctx, const roost_build_args *args) {
  return roost_run_own(ctx, &roost_deal_runs,
                       roost_table_slot_count(args->shape, args->table) - args->first_slot, args,
                       ctx->mailbox->reply);
}

/* Its state is the arguments of the rows that are left. */
static roost_status place_batch(roost_context *ctx, const roost_batch *batch, void *state) {
  roost_build_args *args = state;
  args->rows.keys = batch->rows.keys;
  args->count = batch->count;
  ROOST_TRY(roost_place_direct(ctx, *args));
  args->rows.values = (char *)args->rows.values + (size_t)batch->count * args->value_size;
  args->valid.offset += batch->count;
  return ROOST_OK;
}

static roost_status place(roost_context *ctx, const roost_runs *runs, roost_pairs pairs) {
  const roost_map *table = runs->table;
  const roost_keys keys = pairs.keys;
  roost_build_args args = {.table = table->table,
                           .shape = table->shape,
                           .rows = {(void *)keys.data, (void *)pairs.values},
                           .count = (uint32_t)keys.count,
                           .valid = keys.valid,
                           .pool = runs->pool,
                           .value_size = runs->value_size};
  const roost_batch_call batches = {.map = table,
                                    .kind = ROOST_BATCH_LOOKUP,
                                    .keys = keys.data,
                                    .rows = keys.count,
                                    .work = place_batch,
                                    .state = &args};
#ifdef ROOST_WITH_CUDA
  bool done = false;
  if (ctx->backend == ROOST_BACKEND_CUDA && keys.size == table->shape.key_size)
    ROOST_TRY(roost_place_split_cuda(ctx, args, &done));
  if (done) return ROOST_OK;
#endif
  ROOST_TRY(roost_place_deal(ctx, &args));
  return roost_batches_run(ctx, &batches);
}

static roost_status fill(roost_context *ctx, roost_runs *runs, roost_pairs pairs) {
  roost_map *table = runs->table;
  const roost_keys keys = pairs.keys;
  if (runs->value_size)
    ROOST_TRY(roost_allocate(ctx, &table->allocator, keys.count * runs->value_size, "a multimap's values",
                             (void **)&runs->pool));
  runs->room = runs->pool ? keys.count : 0;
  ROOST_TRY(roost_keys_write(
      ctx, keys, (roost_write_call){.map = table, .update = ROOST_UPDATE_ADD, .constant = ROOST_ONE_VALUE},
      NULL));
  if (runs->pool) ROOST_TRY(place(ctx, runs, pairs));
  if (keys.valid.bits) ROOST_TRY(roost_wait(ctx));
  runs->pairs = keys.valid.bits ? ctx->mailbox->reply[0] : keys.count;
  runs->used = runs->pool ? runs->pairs : 0;
  ROOST_TRY(roost_map_count(ctx, table, &runs->keys));
  table->size_bound = runs->keys;
  return ROOST_OK;
}

static void drop_values(roost_context *ctx, roost_runs *runs) {
  roost_release(ctx, &runs->table->allocator, runs->pool);
  *runs = (roost_runs){.table = runs->table, .value_size = runs->value_size};
}

roost_status roost_runs_clear(roost_context *ctx, roost_runs *runs) {
  drop_values(ctx, runs);
  return roost_map_empty(ctx, runs->table);
}

roost_status roost_runs_build(roost_context *ctx, roost_runs *runs, roost_pairs pairs) {
  if (pairs.keys.count == 0) return ROOST_OK;
  if (runs->table->erased_from) ROOST_TRY(roost_runs_clear(ctx, runs));
  drop_values(ctx, runs);
  const roost_status status = fill(ctx, runs, pairs);
  if (status != ROOST_OK) (void)roost_runs_clear(ctx, runs);
  return status;
}

roost_keys roost_runs_keys(const roost_runs *runs, const void *data, uint64_t count) {
  return (roost_keys){
      data, runs->table->key_size, count, (roost_key_type)runs->table->table.key_type, {NULL, 0}};
}

void roost_runs_free(roost_context *ctx, roost_runs *runs) {
  if (!runs->table) return;
  drop_values(ctx, runs);
  roost_map_free(ctx, runs->table);
}

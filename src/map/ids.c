/* Dense ids, in order of first appearance. The rows with new keys are numbered, and each new key first gets
 * the least number of its rows as its value. A scan over the rows that turn out to be first then gives the
 * ids. */
#include "map/batch.h"
#include "map/passes.h"
#include "primitives/run.h"

/* A write of fewer rows gains less from knowing how many are first than a wait costs. */
enum { MIN_RECOUNTED_ROWS = 1 << 19 };

uint32_t roost_ids_row_bytes(roost_shape shape) {
  return 2 * shape.key_size + 2 * shape.value_size + (uint32_t)sizeof(uint32_t) + 1;
}

static roost_id_args lay_out(const roost_context *ctx, const roost_map *map, const roost_batch *batch) {
  const size_t rows = batch->count;
  roost_arena arena = batch->extra;
  roost_id_args args = {.state = map->table.state,
                        .key_size = map->shape.key_size,
                        .id_size = map->shape.value_size,
                        .rows = batch->count,
                        .mask = batch->mask,
                        .keys = batch->rows.keys,
                        .ids = batch->rows.values,
                        .fault = &ctx->mailbox->faults[ROOST_FAULT_NO_IDS]};
  args.found = roost_arena_take(&arena, rows);
  args.new_keys = roost_arena_take(&arena, rows * args.key_size);
  args.first_keys = roost_arena_take(&arena, rows * args.key_size);
  args.numbers = roost_arena_take(&arena, rows * args.id_size);
  args.firsts = roost_arena_take(&arena, rows * args.id_size);
  args.origins = roost_arena_take(&arena, rows * sizeof *args.origins);
  args.new_count = roost_arena_take(&arena, sizeof *args.new_count);
  args.first_count = roost_arena_take(&arena, sizeof *args.first_count);
  args.first_id = roost_arena_take(&arena, sizeof *args.first_id);
  return args;
}

static bool must_not_wait(const roost_context *ctx, const roost_map *map) {
  return map->fixed && ctx->backend != ROOST_BACKEND_CPU;
}

/* Cuts the batch down to the rows that `live` counts, or leaves that to the kernels. */
static roost_status cut(roost_context *ctx, bool waits, roost_batch *batch, const uint32_t *live) {
  batch->live = waits ? NULL : live;
  return batch->live ? ROOST_OK : roost_fetch(ctx, &batch->count, live, sizeof *live);
}

static roost_status write_ids(roost_context *ctx, roost_write_call *call, roost_batch batch,
                              roost_update update, void *keys, void *values) {
  batch.rows = (roost_rows){.keys = keys, .values = values};
  batch.flags = NULL;
  call->update = update;
  return batch.count ? roost_batch_write(ctx, &batch, call) : ROOST_OK;
}

roost_status roost_batch_give_ids(roost_context *ctx, const roost_batch *batch, void *state) {
  roost_write_call *call = state;
  roost_id_args args = lay_out(ctx, call->map, batch);
  roost_batch step = *batch;
  step.flags = args.found;
  ROOST_TRY(roost_map_settle(ctx, call->map));
  ROOST_TRY(roost_batch_look_up(ctx, &step, call->map));
  /* A lookup takes the rows past the live ones too, and is quickest if they are all alike. */
  if (must_not_wait(ctx, call->map))
    ROOST_TRY(roost_set_bytes(ctx, args.new_keys, (size_t)step.count * args.key_size, 0));
  ROOST_TRY(roost_run_own(ctx, &roost_gather_new_rows, step.count, &args, args.new_count));
  ROOST_TRY(cut(ctx, !must_not_wait(ctx, call->map), &step, args.new_count));
  if (step.count == 0) return ROOST_OK;

  ROOST_TRY(write_ids(ctx, call, step, ROOST_UPDATE_MIN_UNSIGNED, args.new_keys, args.numbers));
  args.state = call->map->table.state;
  step.rows = (roost_rows){.keys = args.new_keys, .values = args.firsts};
  ROOST_TRY(roost_batch_look_up(ctx, &step, call->map));
  ROOST_TRY(roost_run_own(ctx, &roost_rank_first_rows, step.count, &args, args.first_count));
  ROOST_TRY(roost_run_own(ctx, &roost_spread_ids, step.count, &args, NULL));
  ROOST_TRY(roost_run_own(ctx, &roost_list_ids, step.count, &args, NULL));
  const bool few = ctx->backend != ROOST_BACKEND_CPU && step.count < MIN_RECOUNTED_ROWS;
  ROOST_TRY(cut(ctx, !few && !must_not_wait(ctx, call->map), &step, args.first_count));
  /* These keys are all in the map, so they need no room and add none. */
  roost_write_call present = *call;
  const uint64_t size_bound = call->map->size_bound;
  present.has_room = true;
  const roost_status status =
      write_ids(ctx, &present, step, ROOST_UPDATE_ASSIGN, args.first_keys, args.firsts);
  call->map->size_bound = size_bound;
  return status;
}

/* A map's size and contents. */
#include "core/arrays.h"
#include "map/map.h"

enum { KEYS, VALUES };

static roost_status give_size(roost_context *ctx, const roost_map *map, uint64_t *size) {
  ROOST_TRY(roost_map_check(ctx, map));
  roost_array target = {"size", size, sizeof *size, ROOST_OUTPUT};
  bool on_host;
  ROOST_TRY(roost_array_check(&target, 1));
  ROOST_TRY(roost_array_locate(ctx, &target, &on_host));
  const uint64_t *source = &roost_map_state_of(map->table)->tally.size;
  return on_host ? roost_fetch(ctx, size, source, sizeof *size)
                 : ctx->ops->copy(ctx, size, source, sizeof *size);
}

roost_status roost_map_size(roost_context *ctx, const roost_map *map, uint64_t *size) {
  ROOST_CALL(ctx, give_size(ctx, map, size));
}

static roost_status export_slots(roost_context *ctx, roost_export *job) {
  roost_arena arena = {NULL, sizeof *job->cursor};
  if (!roost_scratch_get(ctx, &arena)) return ROOST_ERROR_NO_MEMORY;
  job->cursor = roost_arena_take(&arena, sizeof *job->cursor);
  ROOST_TRY(roost_set_bytes(ctx, job->cursor, sizeof *job->cursor, 0));
  return roost_map_ops_of(ctx)->export_slots(ctx, job);
}

/* The rows of a staged export are the table's slots, each of which makes at most one entry. */
static roost_status export_chunk(roost_context *ctx, roost_chunk *chunk, void *state) {
  roost_export job = *(const roost_export *)state;
  job.first_slot = chunk->first;
  job.slots = chunk->rows;
  job.keys = chunk->arrays[KEYS];
  job.values = chunk->arrays[VALUES];
  uint64_t made;
  ROOST_TRY(export_slots(ctx, &job));
  ROOST_TRY(roost_fetch(ctx, &made, job.cursor, sizeof made));
  chunk->output_rows = (uint32_t)made;
  return ROOST_OK;
}

static roost_status export_entries(roost_context *ctx, const roost_map *map, void *keys, void *values,
                                   uint64_t room, uint64_t *size) {
  ROOST_TRY(roost_map_check(ctx, map));
  ROOST_REQUIRE(map->shape.value_size || !values, "values is not NULL, but the map is a set");
  roost_export job = {.table = map->table,
                      .shape = map->shape,
                      .state = roost_map_state_of(map->table),
                      .slots = roost_table_slot_count(map->shape, map->table),
                      .keys = keys,
                      .values = values,
                      .room = room,
                      .fault = &ctx->mailbox->faults[ROOST_FAULT_SHORT]};
  roost_bulk_call bulk = {
      .arrays = {[KEYS] = {"keys", keys, keys ? map->shape.key_size : 0, ROOST_OUTPUT},
                 [VALUES] = {"values", values, values ? map->shape.value_size : 0, ROOST_OUTPUT}},
      .rows = job.slots,
      .work = export_chunk,
      .state = &job,
  };
  bool staged = false;
  for (int i = KEYS; i <= VALUES; i++) {
    bool on_host;
    ROOST_TRY(roost_array_check(&bulk.arrays[i], 1));
    ROOST_TRY(roost_array_locate(ctx, &bulk.arrays[i], &on_host));
    staged |= on_host;
  }
  if (staged) ROOST_TRY(roost_refuse_capture(ctx, "takes a host array"));
  if (size) ROOST_TRY(give_size(ctx, map, size));
  if (keys || values) ROOST_TRY(staged ? roost_bulk_run(ctx, &bulk) : export_slots(ctx, &job));
  return ctx->waited ? roost_wait(ctx) : ROOST_OK;
}

roost_status roost_map_export(roost_context *ctx, const roost_map *map, void *keys, void *values,
                              uint64_t room, uint64_t *size) {
  ROOST_CALL(ctx, export_entries(ctx, map, keys, values, room, size));
}

/* The bulk calls on keys, and their checks. */
#include "map/batch.h"

/* Scratch memory per byte of the batch. A count's lists have values that its batch has not. */
enum { SCRATCH_FACTOR = 3, COUNT_SCRATCH_FACTOR = 4, OUTCOME_SCRATCH_FACTOR = 5 };

static const roost_mask every_row = {NULL, 0};

static roost_status check_keyed(const roost_context *ctx, const roost_map *map, const void *values) {
  ROOST_TRY(roost_map_check(ctx, map));
  ROOST_REQUIRE(map->table.key_type != ROOST_KEY_ROW,
                "the map's keys are row ids, which only a view can hash");
  ROOST_REQUIRE(map->value_size || !values, "values is not NULL, but the map is a set");
  return ROOST_OK;
}

roost_status roost_map_write_rows(roost_context *ctx, roost_write_call call, const void *keys,
                                  const void *values, uint64_t n, roost_mask mask, uint8_t *outcomes) {
  const bool erases = call.update == ROOST_UPDATE_ERASE;
  ROOST_TRY(roost_map_check_change(ctx, call.map));
  if (!call.element_size) call.element_size = call.map->shape.value_size;
  const roost_batch_call batches = {
      .map = call.map,
      .kind = ROOST_BATCH_WRITE,
      .keys = keys,
      .values = {"values", (void *)values, call.constant || erases ? 0 : call.map->value_size, ROOST_INPUT},
      .flags = {erases ? "erased" : "outcomes", outcomes, outcomes ? 1 : 0, ROOST_OUTPUT},
      .rows = n,
      .mask = mask,
      .scratch_factor = outcomes        ? OUTCOME_SCRATCH_FACTOR
                        : call.constant ? COUNT_SCRATCH_FACTOR
                                        : SCRATCH_FACTOR,
      .skipped_flag = erases ? 0 : ROOST_SKIPPED,
      .work = roost_batch_write,
      .state = &call,
  };
  return roost_batches_run(ctx, &batches);
}

static roost_status put(roost_context *ctx, roost_map *map, roost_update update, const void *keys,
                        const void *values, uint64_t n, roost_mask mask, uint8_t *outcomes) {
  ROOST_TRY(check_keyed(ctx, map, values));
  if (update == ROOST_UPDATE_ASSIGN && !map->value_size) update = ROOST_UPDATE_KEEP;
  return roost_map_write_rows(ctx, (roost_write_call){.map = map, .update = update}, keys, values, n, mask,
                              outcomes);
}

static roost_status accumulate(roost_context *ctx, roost_map *map, const void *keys, const void *values,
                               uint64_t n, roost_mask mask, roost_op op, roost_type type) {
  ROOST_TRY(check_keyed(ctx, map, NULL));
  ROOST_REQUIRE(op >= ROOST_SUM && op <= ROOST_COUNT, "op %d is not a sum, minimum, maximum or count",
                (int)op);
  ROOST_REQUIRE(type >= ROOST_I32 && type <= ROOST_F64, "type %d is not one of 32 or 64 bits", (int)type);
  const uint32_t size = roost_type_size(type);
  ROOST_REQUIRE(op == ROOST_COUNT ? map->value_size == size : map->value_size && map->value_size % size == 0,
                "the type has %u bytes, and the map's values have %u", size, map->value_size);
  ROOST_REQUIRE(op != ROOST_COUNT || !values, "values is not NULL, but ROOST_COUNT takes none");
  roost_write_call call = {.map = map, .update = roost_update_of(op, type), .element_size = size};
  if (op == ROOST_COUNT) call.constant = call.update == ROOST_UPDATE_ADD ? 1 : roost_word_from_real(1, size);
  return roost_map_write_rows(ctx, call, keys, values, n, mask, NULL);
}

static roost_status give_ids(roost_context *ctx, roost_map *map, const void *keys, uint64_t n,
                             roost_mask mask, void *ids) {
  ROOST_TRY(check_keyed(ctx, map, NULL));
  ROOST_REQUIRE(map->value_size == 4 || map->value_size == 8,
                "the map's values have %u bytes, and ids have 4 or 8", map->value_size);
  ROOST_TRY(roost_map_check_change(ctx, map));
  const roost_batch_call batches = {
      .map = map,
      .kind = ROOST_BATCH_IDS,
      .keys = keys,
      .values = {"ids", ids, map->value_size, ROOST_OUTPUT},
      .rows = n,
      .mask = mask,
      .scratch_factor = OUTCOME_SCRATCH_FACTOR,
      .extra_row_bytes = roost_ids_row_bytes(map->shape),
      .work = roost_batch_give_ids,
      .state = &(roost_write_call){.map = map, .element_size = map->value_size},
  };
  return roost_batches_run(ctx, &batches);
}

roost_status roost_map_look_up(roost_context *ctx, const roost_map *map, const void *keys, uint64_t n,
                               roost_mask mask, void *values, uint8_t *found) {
  ROOST_TRY(check_keyed(ctx, map, values));
  const roost_batch_call batches = {
      .map = map,
      .kind = ROOST_BATCH_LOOKUP,
      .keys = keys,
      .values = {"values", values, values ? map->value_size : 0, ROOST_OUTPUT},
      .flags = {"found", found, found || !values ? 1 : 0, ROOST_OUTPUT},
      .rows = n,
      .mask = mask,
      .scratch_factor = SCRATCH_FACTOR,
      .work = roost_batch_look_up,
      .state = (void *)map,
  };
  return roost_batches_run(ctx, &batches);
}

roost_status roost_map_insert(roost_context *ctx, roost_map *map, const void *keys, const void *values,
                              uint64_t n, uint8_t *outcomes) {
  ROOST_CALL(ctx, put(ctx, map, ROOST_UPDATE_KEEP, keys, values, n, every_row, outcomes));
}

roost_status roost_map_insert_masked(roost_context *ctx, roost_map *map, const void *keys, const void *values,
                                     uint64_t n, roost_mask mask, uint8_t *outcomes) {
  ROOST_CALL(ctx, put(ctx, map, ROOST_UPDATE_KEEP, keys, values, n, mask, outcomes));
}

roost_status roost_map_assign(roost_context *ctx, roost_map *map, const void *keys, const void *values,
                              uint64_t n) {
  ROOST_CALL(ctx, put(ctx, map, ROOST_UPDATE_ASSIGN, keys, values, n, every_row, NULL));
}

roost_status roost_map_assign_masked(roost_context *ctx, roost_map *map, const void *keys, const void *values,
                                     uint64_t n, roost_mask mask) {
  ROOST_CALL(ctx, put(ctx, map, ROOST_UPDATE_ASSIGN, keys, values, n, mask, NULL));
}

roost_status roost_map_accumulate(roost_context *ctx, roost_map *map, const void *keys, const void *values,
                                  uint64_t n, roost_op op, roost_type type) {
  ROOST_CALL(ctx, accumulate(ctx, map, keys, values, n, every_row, op, type));
}

roost_status roost_map_accumulate_masked(roost_context *ctx, roost_map *map, const void *keys,
                                         const void *values, uint64_t n, roost_mask mask, roost_op op,
                                         roost_type type) {
  ROOST_CALL(ctx, accumulate(ctx, map, keys, values, n, mask, op, type));
}

roost_status roost_map_find_or_insert(roost_context *ctx, roost_map *map, const void *keys, uint64_t n,
                                      void *ids) {
  ROOST_CALL(ctx, give_ids(ctx, map, keys, n, every_row, ids));
}

roost_status roost_map_find_or_insert_masked(roost_context *ctx, roost_map *map, const void *keys, uint64_t n,
                                             roost_mask mask, void *ids) {
  ROOST_CALL(ctx, give_ids(ctx, map, keys, n, mask, ids));
}

roost_status roost_map_erase(roost_context *ctx, roost_map *map, const void *keys, uint64_t n,
                             uint8_t *erased) {
  ROOST_CALL(ctx, put(ctx, map, ROOST_UPDATE_ERASE, keys, NULL, n, every_row, erased));
}

roost_status roost_map_erase_masked(roost_context *ctx, roost_map *map, const void *keys, uint64_t n,
                                    roost_mask mask, uint8_t *erased) {
  ROOST_CALL(ctx, put(ctx, map, ROOST_UPDATE_ERASE, keys, NULL, n, mask, erased));
}

roost_status roost_map_find(roost_context *ctx, const roost_map *map, const void *keys, uint64_t n,
                            void *values, uint8_t *found) {
  ROOST_CALL(ctx, roost_map_look_up(ctx, map, keys, n, every_row, values, found));
}

roost_status roost_map_find_masked(roost_context *ctx, const roost_map *map, const void *keys, uint64_t n,
                                   roost_mask mask, void *values, uint8_t *found) {
  ROOST_CALL(ctx, roost_map_look_up(ctx, map, keys, n, mask, values, found));
}

roost_status roost_map_contains(roost_context *ctx, const roost_map *map, const void *keys, uint64_t n,
                                uint8_t *found) {
  ROOST_CALL(ctx, roost_map_look_up(ctx, map, keys, n, every_row, NULL, found));
}

roost_status roost_map_contains_masked(roost_context *ctx, const roost_map *map, const void *keys, uint64_t n,
                                       roost_mask mask, uint8_t *found) {
  ROOST_CALL(ctx, roost_map_look_up(ctx, map, keys, n, mask, NULL, found));
}

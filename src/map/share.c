/* A map elsewhere: in a kernel as a view, on another context as a clone, and in another process. */
#include "core/share.h"
#include "map/map.h"

#include <stdlib.h>

roost_map_view roost_view_of_map(const roost_context *ctx, const roost_map *map) {
  return (roost_map_view){map->table, map->capacity, roost_view_faults(ctx), map->key_size, map->value_size};
}

static roost_status give_view(roost_context *ctx, roost_map *map, roost_backend where, uint32_t layout,
                              roost_map_view *view) {
  ROOST_TRY(roost_map_check(ctx, map));
  ROOST_TRY(roost_view_request_check(map->backend, "map", where, layout, view));
  map->viewed = true;
  *view = roost_view_of_map(ctx, map);
  roost_keep_faults(ctx);
  return ROOST_OK;
}

roost_status roost_map_view_with_layout(roost_context *ctx, roost_map *map, roost_backend where,
                                        uint32_t layout, roost_map_view *view) {
  ROOST_CALL(ctx, give_view(ctx, map, where, layout, view));
}

static roost_status check_source(roost_context *ctx, const roost_map *map, const roost_context *to) {
  ROOST_TRY(roost_map_check(ctx, map));
  return roost_clone_start(ctx, to);
}

roost_status roost_map_make_twin(roost_context *to, const roost_map *map, roost_map **out) {
  ROOST_TRY(roost_refuse_capture(to, "allocates a table"));
  roost_map *twin = malloc(sizeof *twin);
  if (!twin) return ROOST_FAIL(ROOST_ERROR_NO_MEMORY, "no host memory for a map");
  *twin = *map;
  twin->backend = to->backend;
  twin->device = to->device;
  twin->allocator = to->allocator;
  void *memory;
  const roost_status status = roost_allocate(to, &to->allocator, roost_map_memory(map), "a table", &memory);
  if (status != ROOST_OK) {
    free(twin);
    return status;
  }
  roost_table_place(twin->shape, &twin->table, memory);
  roost_keep_faults(to);
  *out = twin;
  return ROOST_OK;
}

roost_status roost_map_clone(roost_context *ctx, const roost_map *map, roost_context *to, roost_map **out) {
  roost_status status;
  roost_map *twin = NULL;
  roost_error_scope(__func__);
  ROOST_REQUIRE(out, "out is NULL");
  *out = NULL;
  ROOST_REQUIRE(map, "the map is NULL");
  ROOST_TRY(ROOST_STEP(status, ctx, check_source(ctx, map, to)));
  (void)ROOST_STEP(status, to, roost_map_make_twin(to, map, &twin));
  if (!twin) return status;
  status = roost_clone_copy(__func__, ctx, to, twin->table.slots, map->table.slots, roost_map_memory(map));
  if (status == ROOST_OK)
    *out = twin;
  else
    roost_map_free(to, twin);
  return status;
}

enum { KEY_SIZE, VALUE_SIZE, KEY_TYPE, CAPACITY, MAX_LOAD, SEED };

/* Another process is as a view: it may add and erase keys without this one's knowing. */
static roost_status share(roost_context *ctx, roost_map *map, roost_ticket *ticket) {
  ROOST_TRY(roost_map_check(ctx, map));
  ROOST_REQUIRE(map->fixed, "the map is not fixed, so its table could move");
  const roost_shared_table table = {ROOST_FILE_MAP,
                                    {[KEY_SIZE] = map->key_size,
                                     [VALUE_SIZE] = map->value_size,
                                     [KEY_TYPE] = map->table.key_type,
                                     [CAPACITY] = map->capacity,
                                     [MAX_LOAD] = roost_bits_of_f64(map->max_load),
                                     [SEED] = map->table.seed},
                                    roost_map_memory(map)};
  map->viewed = true;
  return roost_ticket_write(ctx, table, &map->allocator, map->table.slots, ticket);
}

roost_status roost_map_share(roost_context *ctx, roost_map *map, roost_ticket *ticket) {
  ROOST_CALL(ctx, share(ctx, map, ticket));
}

static roost_status attach(roost_context *ctx, const roost_ticket *ticket, roost_map **out) {
  roost_shared_table table;
  roost_allocator allocator;
  void *memory;
  ROOST_REQUIRE(out, "out is NULL");
  ROOST_TRY(roost_ticket_open(ctx, ticket, ROOST_FILE_MAP, &table, &allocator, &memory));
  const uint64_t *given = table.parameters;
  const roost_map_options options = {.key_size = given[KEY_SIZE],
                                     .value_size = given[VALUE_SIZE],
                                     .capacity = given[CAPACITY],
                                     .max_load = roost_f64_of_bits(given[MAX_LOAD]),
                                     .fixed = true,
                                     .key_type = (roost_key_type)given[KEY_TYPE]};
  roost_map *map = malloc(sizeof *map);
  roost_status status;
  if (map)
    status = roost_map_describe(options, map);
  else
    status = ROOST_FAIL(ROOST_ERROR_NO_MEMORY, "no host memory for a map");
  if (status != ROOST_OK) {
    roost_release(ctx, &allocator, memory);
    free(map);
    return status;
  }
  map->backend = ctx->backend, map->device = ctx->device, map->allocator = allocator;
  map->table.seed = given[SEED], map->viewed = map->erased_from = true;
  roost_table_place(map->shape, &map->table, memory);
  *out = map;
  return ROOST_OK;
}

roost_status roost_map_attach(roost_context *ctx, const roost_ticket *ticket, roost_map **out) {
  if (out) *out = NULL;
  ROOST_CALL(ctx, attach(ctx, ticket, out));
}

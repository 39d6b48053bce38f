/* A map elsewhere: in a kernel as a view, and on another context as a clone. */
#include "map/map.h"

#include <stdlib.h>

static const char *name_of(roost_backend backend) {
  return backend == ROOST_BACKEND_CPU ? "the CPU" : "a GPU";
}

roost_status roost_view_request_check(const roost_map *map, roost_backend where, uint32_t layout,
                                      const void *view) {
  ROOST_REQUIRE(layout == ROOST_MAP_VIEW_LAYOUT, "the caller was not compiled with the headers of Roost %s",
                ROOST_VERSION);
  ROOST_REQUIRE(view, "view is NULL");
  ROOST_REQUIRE((unsigned)where <= ROOST_BACKEND_CUDA, "unknown backend %d", (int)where);
  ROOST_REQUIRE(where == ROOST_BACKEND_AUTO || where == map->backend,
                "the view is for %s, but the map lives on %s", name_of(where), name_of(map->backend));
  return ROOST_OK;
}

roost_map_view roost_view_of_map(const roost_context *ctx, const roost_map *map) {
  return (roost_map_view){map->table, map->capacity, &ctx->mailbox->faults[ROOST_FAULT_VIEW_MISUSED],
                          map->key_size, map->value_size};
}

static roost_status give_view(roost_context *ctx, roost_map *map, roost_backend where, uint32_t layout,
                              roost_map_view *view) {
  ROOST_TRY(roost_map_check(ctx, map));
  ROOST_TRY(roost_view_request_check(map, where, layout, view));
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
  ROOST_TRY(roost_refuse_capture(ctx, "allocates a table"));
  if (to != ctx) ROOST_TRY(roost_wait(ctx));
  roost_keep_faults(ctx);
  return ROOST_OK;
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

/* Another context's stream knows nothing of the copy, so it is waited for. */
static roost_status copy_table(roost_context *copier, const roost_map *map, const roost_map *twin,
                               bool waits) {
  ROOST_TRY(copier->ops->copy(copier, twin->table.slots, map->table.slots, roost_map_memory(map)));
  if (waits) ROOST_TRY(roost_wait(copier));
  roost_keep_faults(copier);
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
  roost_context *copier = to->backend == ROOST_BACKEND_CUDA ? to : ctx;
  (void)ROOST_STEP(status, copier, copy_table(copier, map, twin, to != ctx));
  if (status == ROOST_OK)
    *out = twin;
  else
    roost_map_free(to, twin);
  return status;
}

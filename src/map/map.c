/* A map's life: its options, its table's size, and its memory. */
#include "map/passes.h"
#include "primitives/run.h"

#include <math.h>
#include <stdlib.h>

const roost_map_ops *roost_map_ops_of(const roost_context *ctx) {
#ifdef ROOST_WITH_CUDA
  if (ctx->backend == ROOST_BACKEND_CUDA) return &roost_map_cuda_ops;
#endif
  (void)ctx;
  return &roost_map_cpu_ops;
}

roost_status roost_map_check(const roost_context *ctx, const roost_map *map) {
  ROOST_REQUIRE(map, "the map is NULL");
  return roost_check_device(ctx, map->backend, map->device, "map");
}

roost_status roost_map_check_change(const roost_context *ctx, const roost_map *map) {
  ROOST_TRY(roost_map_check(ctx, map));
  return map->fixed ? ROOST_OK : roost_refuse_capture(ctx, "changes a map that is not fixed");
}

roost_routing roost_routing_force(const roost_context *ctx, roost_routing routing) {
  if (ctx->path == ROOST_PATH_SPLIT)
    routing.even = routing.runs = routing.skewed = routing.hot = ROOST_ROUTE_SPLIT;
  return ctx->path == ROOST_PATH_DIRECT ? roost_routing_without_split(routing) : routing;
}

/* Gives `map` the smallest table, not yet allocated, that holds `capacity` keys. */
static roost_status shape_table(roost_map *map, uint64_t capacity) {
  uint32_t slot_size = roost_slot_size(map->shape);
  double needed = ceil((double)capacity / map->max_load) * slot_size;
  if (needed > (double)ROOST_MAP_MAX_BYTES)
    return ROOST_FAIL(ROOST_ERROR_LIMIT,
                      "%llu keys at load %g need %.3g bytes, past a map's limit of 512 GiB",
                      (unsigned long long)capacity, map->max_load, needed);
  roost_table_fit(map->shape, &map->table, (uint64_t)needed / slot_size);
  uint64_t slots = roost_table_bytes(map->table) / roost_slot_size(roost_head_shape(map->shape));
  map->capacity = map->fixed ? capacity : roost_max(capacity, (uint64_t)((double)slots * map->max_load));
  return ROOST_OK;
}

static roost_status empty_table(roost_context *ctx, const roost_map *map) {
  ROOST_TRY(roost_set_bytes(ctx, map->table.slots, roost_table_span(map->shape, map->table), 0xff));
  return roost_set_bytes(ctx, map->table.state, roost_table_tail_bytes(map->table), 0);
}

static roost_status fill_table(roost_context *ctx, const roost_map *from, const roost_map *to) {
  ROOST_TRY(empty_table(ctx, to));
  if (!from->table.slots) return ROOST_OK;
  const roost_table_args args = {.shape = from->shape, .table = from->table, .to = to->table};
  ROOST_TRY(roost_is_tagged(from->shape)
                ? roost_run_own(ctx, &roost_rehash_entries, roost_table_slot_count(from->shape, from->table),
                                &args, NULL)
                : roost_map_ops_of(ctx)->rehash(ctx, from->shape, from->table, to->table));
  return ctx->ops->copy(ctx, to->table.state, from->table.state, offsetof(roost_table_state, deferred));
}

roost_status roost_map_resize(roost_context *ctx, roost_map *map, uint64_t capacity) {
  ROOST_TRY(roost_refuse_capture(ctx, "allocates a table"));
  roost_map resized = *map;
  void *memory;
  resized.viewed = resized.erased_from = false;
  ROOST_TRY(shape_table(&resized, capacity));
  ROOST_TRY(roost_allocate(ctx, &map->allocator, roost_map_memory(&resized), "a table", &memory));
  roost_table_place(resized.shape, &resized.table, memory);
  roost_status status = fill_table(ctx, map, &resized);
  roost_release(ctx, &map->allocator, status == ROOST_OK ? map->table.slots : memory);
  if (status == ROOST_OK) *map = resized;
  return status;
}

static roost_status check_options(const roost_map_options *options) {
  ROOST_REQUIRE(options->key_size, "key_size is 0");
  if (options->key_size > ROOST_MAX_ITEM_BYTES || options->value_size > ROOST_MAX_ITEM_BYTES)
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "key_size is %zu and value_size %zu; the limit of each is %d",
                      options->key_size, options->value_size, ROOST_MAX_ITEM_BYTES);
  ROOST_REQUIRE((unsigned)options->key_type <= ROOST_KEY_ROW, "key_type %d is not one that a map takes",
                (int)options->key_type);
  ROOST_REQUIRE(options->key_type == ROOST_KEY_BYTES || options->key_size == 4 || options->key_size == 8,
                "key_size is %zu; a float or a row id has 4 or 8", options->key_size);
  ROOST_REQUIRE(options->max_load >= 0 && options->max_load <= ROOST_MAP_MAX_LOAD,
                "max_load is %g; it must be from 0 to %g", options->max_load, ROOST_MAP_MAX_LOAD);
  ROOST_REQUIRE(!options->fixed || options->capacity, "a fixed map needs a capacity");
  return ROOST_OK;
}

/* Without its table and its device. */
static roost_map map_of(roost_map_options options) {
  return (roost_map){
      .table.key_type = options.key_type,
      .shape = roost_stored_shape(options.key_size, options.value_size, options.key_type),
      .key_size = (uint32_t)options.key_size,
      .value_size = (uint32_t)options.value_size,
      .max_load = options.max_load > 0 ? options.max_load : ROOST_MAP_DEFAULT_LOAD,
      .fixed = options.fixed,
      .sized_by_caller = options.capacity > 0,
  };
}

roost_status roost_map_describe(roost_map_options options, roost_map *map) {
  ROOST_TRY(check_options(&options));
  *map = map_of(options);
  return shape_table(map, options.capacity);
}

roost_status roost_map_measure(roost_map_options options, uint64_t *bytes) {
  roost_map map;
  ROOST_TRY(roost_map_describe(options, &map));
  *bytes = roost_map_memory(&map);
  return ROOST_OK;
}

roost_status roost_map_handle(const roost_context *ctx, const roost_allocator *allocator, roost_map map,
                              roost_map **out) {
  map.backend = ctx->backend, map.device = ctx->device, map.allocator = *allocator;
  *out = malloc(sizeof map);
  if (!*out) return ROOST_FAIL(ROOST_ERROR_NO_MEMORY, "no host memory for a map");
  **out = map;
  return ROOST_OK;
}

roost_status roost_map_make_with(roost_context *ctx, const roost_allocator *allocator,
                                 roost_map_options options, uint64_t seed, roost_map **out) {
  ROOST_TRY(check_options(&options));
  roost_map *map;
  ROOST_TRY(roost_map_handle(ctx, allocator, map_of(options), &map));
  map->table.seed = seed;
  roost_status status = roost_map_resize(ctx, map, options.capacity);
  if (status == ROOST_OK)
    *out = map;
  else
    free(map);
  return status;
}

roost_status roost_map_make(roost_context *ctx, roost_map_options options, uint64_t seed, roost_map **out) {
  return roost_map_make_with(ctx, &ctx->allocator, options, seed, out);
}

void roost_map_free(roost_context *ctx, roost_map *map) {
  roost_release(ctx, &map->allocator, map->table.slots);
  free(map);
}

static roost_status create(roost_context *ctx, const roost_map_options *given, roost_map **out) {
  ROOST_REQUIRE(out, "out is NULL");
  ROOST_REQUIRE(given, "options is NULL");
  roost_map_options options = ROOST_MAP_OPTIONS_INIT;
  ROOST_TRY(roost_options_read(&options, sizeof options, sizeof options, given));
  roost_keep_faults(ctx);
  return roost_map_make(ctx, options, roost_seed_of(options.seed), out);
}

roost_status roost_map_create(roost_context *ctx, const roost_map_options *options, roost_map **out) {
  if (out) *out = NULL;
  ROOST_CALL(ctx, create(ctx, options, out));
}

static roost_status destroy(roost_context *ctx, roost_map *map) {
  ROOST_TRY(roost_map_check(ctx, map));
  ROOST_TRY(roost_refuse_capture(ctx, "frees a table"));
  roost_map_free(ctx, map);
  return ROOST_OK;
}

roost_status roost_map_destroy(roost_context *ctx, roost_map *map) {
  if (!map) return ROOST_OK;
  ROOST_CALL(ctx, destroy(ctx, map));
}

roost_status roost_map_empty(roost_context *ctx, roost_map *map) {
  ROOST_TRY(roost_map_check_change(ctx, map));
  ROOST_TRY(empty_table(ctx, map));
  map->size_bound = 0;
  map->erased_from &= ctx->capturing;
  return ROOST_OK;
}

roost_status roost_map_clear(roost_context *ctx, roost_map *map) {
  ROOST_CALL(ctx, roost_map_empty(ctx, map));
}

static roost_status reserve(roost_context *ctx, roost_map *map, uint64_t capacity) {
  ROOST_TRY(roost_map_check(ctx, map));
  roost_keep_faults(ctx);
  if (capacity <= map->capacity) return ROOST_OK;
  ROOST_REQUIRE(!map->fixed, "a fixed map of %llu keys cannot be made larger",
                (unsigned long long)map->capacity);
  ROOST_TRY(roost_refuse_capture(ctx, "allocates a table"));
  ROOST_TRY(roost_map_settle(ctx, map));
  ROOST_TRY(roost_map_resize(ctx, map, capacity));
  map->sized_by_caller = true;
  return ROOST_OK;
}

roost_status roost_map_reserve(roost_context *ctx, roost_map *map, uint64_t capacity) {
  ROOST_CALL(ctx, reserve(ctx, map, capacity));
}

roost_status roost_map_fit(roost_context *ctx, roost_map *map) {
  ROOST_TRY(roost_map_check(ctx, map));
  roost_map fitted = *map;
  ROOST_TRY(roost_map_count(ctx, map, &fitted.size_bound));
  roost_keep_faults(ctx);
  ROOST_TRY(shape_table(&fitted, fitted.size_bound));
  if (map->fixed || roost_map_memory(&fitted) >= roost_map_memory(map)) return roost_map_tidy_now(ctx, map);
  ROOST_TRY(roost_map_settle(ctx, map));
  map->size_bound = fitted.size_bound;
  map->sized_by_caller = false;
  return roost_map_resize(ctx, map, fitted.size_bound);
}

roost_status roost_map_shrink(roost_context *ctx, roost_map *map) {
  ROOST_CALL(ctx, roost_map_fit(ctx, map));
}

roost_map_options roost_map_options_of(const roost_map *map) {
  return (roost_map_options){.struct_size = sizeof(roost_map_options),
                             .key_size = map->key_size,
                             .value_size = map->value_size,
                             .capacity = map->capacity,
                             .max_load = map->max_load,
                             .fixed = map->fixed,
                             .key_type = (roost_key_type)map->table.key_type};
}

uint64_t roost_map_capacity(const roost_map *map) {
  return map->capacity;
}

uint64_t roost_map_memory(const roost_map *map) {
  return roost_table_memory(map->shape, map->table);
}

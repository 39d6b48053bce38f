/* A map's life: its options, its table's size, and its memory. */
#include "map/map.h"

#include <math.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

enum { TAIL_BYTES = ROOST_SIDE_BYTES + ROOST_LINE_BYTES };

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

roost_routing roost_routing_force(const roost_context *ctx, roost_routing routing) {
  if (ctx->path == ROOST_PATH_SPLIT) routing.even = routing.runs = routing.hot = ROOST_ROUTE_SPLIT;
  if (ctx->path != ROOST_PATH_DIRECT) return routing;
  routing.even = routing.runs = ROOST_ROUTE_DIRECT;
  if (routing.hot == ROOST_ROUTE_SPLIT) routing.hot = ROOST_ROUTE_DIRECT;
  return routing;
}

/* Two maps must never share a seed by chance: one's export order would pile up in the other's regions. */
static uint64_t draw_seed(void) {
  uint64_t seed = 0;
  struct timespec now;
  (void)!getrandom(&seed, sizeof seed, GRND_NONBLOCK);
  (void)clock_gettime(CLOCK_MONOTONIC, &now);
  return seed ^ (uint64_t)now.tv_nsec;
}

/* Gives `map` the smallest table, not yet allocated, that holds `capacity` keys. */
static roost_status shape_table(roost_map *map, uint64_t capacity) {
  uint32_t slot_size = roost_slot_size(map->shape);
  double needed = ceil((double)capacity / map->max_load) * slot_size;
  if (needed > (double)ROOST_MAP_MAX_BYTES)
    return ROOST_FAIL(ROOST_ERROR_LIMIT,
                      "%llu keys at load %g need %.3g bytes, past a map's limit of 512 GiB",
                      (unsigned long long)capacity, map->max_load, needed);
  uint64_t bytes = roost_max((uint64_t)needed, ROOST_MIN_REGION_BYTES);
  map->table.region_bytes = 1U << roost_ceil_log2(roost_min(bytes, ROOST_REGION_BYTES));
  map->table.regions = (uint32_t)roost_ceil_div(bytes, map->table.region_bytes);
  uint64_t slots = roost_table_bytes(map->table) / slot_size;
  map->capacity = map->fixed ? capacity : roost_max(capacity, (uint64_t)((double)slots * map->max_load));
  return ROOST_OK;
}

static roost_status empty_table(roost_context *ctx, roost_table table) {
  ROOST_TRY(roost_set_bytes(ctx, table.slots, roost_table_bytes(table) + ROOST_SIDE_BYTES, 0xff));
  return roost_set_bytes(ctx, roost_map_state_of(table), sizeof(roost_map_state), 0);
}

static roost_status fill_table(roost_context *ctx, const roost_map *map, roost_table table) {
  ROOST_TRY(empty_table(ctx, table));
  if (!map->table.slots) return ROOST_OK;
  ROOST_TRY(roost_map_ops_of(ctx)->rehash(ctx, map->shape, map->table, table));
  return ctx->ops->copy(ctx, roost_map_state_of(table), roost_map_state_of(map->table), sizeof(roost_tally));
}

roost_status roost_map_resize(roost_context *ctx, roost_map *map, uint64_t capacity) {
  ROOST_TRY(roost_refuse_capture(ctx, "allocates a table"));
  roost_map resized = *map;
  void *memory;
  ROOST_TRY(shape_table(&resized, capacity));
  ROOST_TRY(roost_allocate(ctx, &map->allocator, roost_map_memory(&resized), "a table", &memory));
  resized.table.slots = memory;
  roost_status status = fill_table(ctx, map, resized.table);
  roost_release(ctx, &map->allocator, status == ROOST_OK ? map->table.slots : memory);
  if (status == ROOST_OK) *map = resized;
  return status;
}

static roost_status check_options(const roost_map_options *options) {
  ROOST_REQUIRE(options->key_size == 4 || options->key_size == 8, "key_size is %zu; it must be 4 or 8",
                options->key_size);
  ROOST_REQUIRE(options->value_size == 0 || options->value_size == 4 || options->value_size == 8,
                "value_size is %zu; it must be 0, 4 or 8", options->value_size);
  ROOST_REQUIRE(options->max_load >= 0 && options->max_load <= ROOST_MAP_MAX_LOAD,
                "max_load is %g; it must be from 0 to %g", options->max_load, ROOST_MAP_MAX_LOAD);
  ROOST_REQUIRE(!options->fixed || options->capacity, "a fixed map needs a capacity");
  return ROOST_OK;
}

static roost_status create(roost_context *ctx, const roost_map_options *given, roost_map **out) {
  ROOST_REQUIRE(out, "out is NULL");
  ROOST_REQUIRE(given, "options is NULL");
  roost_map_options options = ROOST_MAP_OPTIONS_INIT;
  ROOST_TRY(roost_options_read(&options, sizeof options, sizeof options, given));
  ROOST_TRY(check_options(&options));
  roost_map *map = malloc(sizeof *map);
  if (!map) return ROOST_FAIL(ROOST_ERROR_NO_MEMORY, "no host memory for a map");
  *map = (roost_map){
      .table.seed = roost_mix(options.seed ? options.seed : draw_seed()),
      .shape = roost_shape_of((uint32_t)options.key_size, (uint32_t)options.value_size),
      .max_load = options.max_load > 0 ? options.max_load : ROOST_MAP_DEFAULT_LOAD,
      .fixed = options.fixed,
      .sized_by_caller = options.capacity > 0,
      .backend = ctx->backend,
      .device = ctx->device,
      .allocator = ctx->allocator,
  };
  roost_status status = roost_map_resize(ctx, map, options.capacity);
  if (status == ROOST_OK)
    *out = map;
  else
    free(map);
  return status;
}

roost_status roost_map_create(roost_context *ctx, const roost_map_options *options, roost_map **out) {
  if (out) *out = NULL;
  ROOST_CALL(ctx, create(ctx, options, out));
}

static roost_status destroy(roost_context *ctx, roost_map *map) {
  ROOST_TRY(roost_map_check(ctx, map));
  ROOST_TRY(roost_refuse_capture(ctx, "frees a table"));
  roost_release(ctx, &map->allocator, map->table.slots);
  free(map);
  return ROOST_OK;
}

roost_status roost_map_destroy(roost_context *ctx, roost_map *map) {
  if (!map) return ROOST_OK;
  ROOST_CALL(ctx, destroy(ctx, map));
}

static roost_status clear(roost_context *ctx, roost_map *map) {
  ROOST_TRY(roost_map_check(ctx, map));
  if (!map->fixed) ROOST_TRY(roost_refuse_capture(ctx, "changes a map that is not fixed"));
  ROOST_TRY(empty_table(ctx, map->table));
  map->size_bound = 0;
  return ROOST_OK;
}

roost_status roost_map_clear(roost_context *ctx, roost_map *map) {
  ROOST_CALL(ctx, clear(ctx, map));
}

static roost_status reserve(roost_context *ctx, roost_map *map, uint64_t capacity) {
  ROOST_TRY(roost_map_check(ctx, map));
  if (capacity <= map->capacity) return ROOST_OK;
  ROOST_REQUIRE(!map->fixed, "a fixed map of %llu keys cannot be made larger",
                (unsigned long long)map->capacity);
  ROOST_TRY(roost_map_resize(ctx, map, capacity));
  map->sized_by_caller = true;
  return ROOST_OK;
}

roost_status roost_map_reserve(roost_context *ctx, roost_map *map, uint64_t capacity) {
  ROOST_CALL(ctx, reserve(ctx, map, capacity));
}

uint64_t roost_map_capacity(const roost_map *map) {
  return map->capacity;
}

uint64_t roost_map_memory(const roost_map *map) {
  return roost_table_bytes(map->table) + TAIL_BYTES;
}

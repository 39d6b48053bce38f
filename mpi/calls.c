/* The calls whose rows go to their owners as they are. */
#include "calls.h"

#include <inttypes.h>

#define MAX_ROWS ((uint64_t)1 << 48)

void roost_check_array(roost_call *call, const char *name, const void *array, uint64_t n) {
  if (n > MAX_ROWS)
    roost_call_fail(call, ROOST_ERROR_LIMIT, "%" PRIu64 " rows are past the limit of 2^48", n);
  (void)ROOST_CALL_REQUIRE(call, array || !n, "%s is NULL", name);
}

void roost_check_kind(roost_call *call, const roost_sharded *sharded, roost_sharded_kind kind) {
  (void)ROOST_CALL_REQUIRE(call, sharded->plan.kind == kind, "the container is not a %s",
                           kind == ROOST_SHARDED_MAP ? "map" : "multimap");
}

roost_errand roost_errand_for(roost_call *call, roost_sharded *sharded, const void *keys, uint64_t n) {
  roost_check_array(call, "keys", keys, n);
  return (roost_errand){
      .call = call, .sharded = sharded, .rows = {{(void *)keys}, n}, .sizes[ROOST_FLAGS] = 1};
}

void roost_errand_carry(roost_errand *errand, const void *values) {
  const size_t size = errand->sharded->plan.value_size;
  if (size) roost_check_array(errand->call, "values", values, errand->rows.count);
  (void)ROOST_CALL_REQUIRE(errand->call, size || !values, "values is not NULL, but the container has none");
  errand->rows.columns[ROOST_VALUES] = (void *)values, errand->sizes[ROOST_VALUES] = size;
}

static void take_flags(roost_errand *errand, uint8_t *flags, const char *name) {
  (void)ROOST_CALL_REQUIRE(errand->call, !flags || errand->sharded->plan.kind != ROOST_SHARDED_MULTIMAP,
                           "%s is not NULL, but a multimap gives none", name);
  errand->rows.columns[ROOST_FLAGS] = flags;
}

void roost_errand_run(roost_errand *errand, roost_server *serve) {
  errand->serve = serve;
  if (errand->sharded->held)
    (void)ROOST_CALL_STEP(errand->call, serve(errand, errand->sharded->locals[0], (roost_table_rows){0}));
  roost_route(errand);
}

static roost_status serve_insert(roost_errand *errand, roost_local local, roost_table_rows rows) {
  roost_context *ctx = errand->call->ctx;
  void *const *at = rows.columns;
  switch (errand->sharded->plan.kind) {
  case ROOST_SHARDED_MAP:
    return roost_map_insert(ctx, local.map, at[ROOST_KEYS], at[ROOST_VALUES], rows.count, at[ROOST_FLAGS]);
  case ROOST_SHARDED_MULTIMAP:
    return roost_multimap_insert(ctx, local.multimap, at[ROOST_KEYS], at[ROOST_VALUES], rows.count);
  default: return roost_cuckoo_insert(ctx, local.cuckoo, at[ROOST_KEYS], rows.count, at[ROOST_FLAGS]);
  }
}

void roost_sharded_put(roost_call *call, roost_sharded *sharded, const void *keys, const void *values,
                       uint64_t n, uint8_t *outcomes) {
  roost_errand errand = roost_errand_for(call, sharded, keys, n);
  roost_errand_carry(&errand, values);
  take_flags(&errand, outcomes, "outcomes");
  if (sharded->plan.kind == ROOST_SHARDED_MULTIMAP && call->ranks > 1)
    roost_errand_collect(errand, serve_insert);
  else
    roost_errand_run(&errand, serve_insert);
}

roost_status roost_sharded_insert(roost_context *ctx, roost_sharded *sharded, const void *keys,
                                  const void *values, uint64_t n, uint8_t *outcomes) {
  ROOST_SHARDED_CALL(call, ctx, sharded);
  roost_sharded_put(&call, sharded, keys, values, n, outcomes);
  return roost_call_end(&call);
}

static roost_status serve_assign(roost_errand *errand, roost_local local, roost_table_rows rows) {
  return roost_map_assign(errand->call->ctx, local.map, rows.columns[ROOST_KEYS], rows.columns[ROOST_VALUES],
                          rows.count);
}

roost_status roost_sharded_assign(roost_context *ctx, roost_sharded *sharded, const void *keys,
                                  const void *values, uint64_t n) {
  ROOST_SHARDED_CALL(call, ctx, sharded);
  roost_check_kind(&call, sharded, ROOST_SHARDED_MAP);
  roost_errand errand = roost_errand_for(&call, sharded, keys, n);
  roost_errand_carry(&errand, values);
  roost_errand_run(&errand, serve_assign);
  return roost_call_end(&call);
}

static roost_status serve_erase(roost_errand *errand, roost_local local, roost_table_rows rows) {
  roost_context *ctx = errand->call->ctx;
  void *const *at = rows.columns;
  switch (errand->sharded->plan.kind) {
  case ROOST_SHARDED_MAP: return roost_map_erase(ctx, local.map, at[ROOST_KEYS], rows.count, at[ROOST_FLAGS]);
  case ROOST_SHARDED_MULTIMAP: return roost_multimap_erase(ctx, local.multimap, at[ROOST_KEYS], rows.count);
  default: return roost_cuckoo_erase(ctx, local.cuckoo, at[ROOST_KEYS], rows.count, at[ROOST_FLAGS]);
  }
}

roost_status roost_sharded_erase(roost_context *ctx, roost_sharded *sharded, const void *keys, uint64_t n,
                                 uint8_t *erased) {
  ROOST_SHARDED_CALL(call, ctx, sharded);
  roost_errand errand = roost_errand_for(&call, sharded, keys, n);
  take_flags(&errand, erased, "erased");
  roost_errand_run(&errand, serve_erase);
  return roost_call_end(&call);
}

static roost_status serve_contains(roost_errand *errand, roost_local local, roost_table_rows rows) {
  return ROOST_ON_LOCAL(errand->sharded->plan.kind, contains, errand->call->ctx, local,
                        rows.columns[ROOST_KEYS], rows.count, rows.columns[ROOST_FLAGS]);
}

roost_status roost_sharded_contains(roost_context *ctx, roost_sharded *sharded, const void *keys, uint64_t n,
                                    uint8_t *found) {
  ROOST_SHARDED_CALL(call, ctx, sharded);
  roost_errand errand = roost_errand_for(&call, sharded, keys, n);
  roost_check_array(&call, "found", errand.rows.columns[ROOST_FLAGS] = found, n);
  roost_errand_run(&errand, serve_contains);
  return roost_call_end(&call);
}

static roost_status serve_find(roost_errand *errand, roost_local local, roost_table_rows rows) {
  void *const *at = rows.columns;
  return roost_map_find(errand->call->ctx, local.map, at[ROOST_KEYS], rows.count, at[ROOST_ANSWERS],
                        at[ROOST_FLAGS]);
}

roost_status roost_sharded_find(roost_context *ctx, roost_sharded *sharded, const void *keys, uint64_t n,
                                void *values, uint8_t *found) {
  ROOST_SHARDED_CALL(call, ctx, sharded);
  roost_check_kind(&call, sharded, ROOST_SHARDED_MAP);
  roost_errand errand = roost_errand_for(&call, sharded, keys, n);
  (void)ROOST_CALL_REQUIRE(&call, sharded->plan.value_size || !values,
                           "values is not NULL, but the container has none");
  errand.rows.columns[ROOST_ANSWERS] = values, errand.rows.columns[ROOST_FLAGS] = found;
  errand.sizes[ROOST_ANSWERS] = sharded->plan.value_size;
  roost_errand_run(&errand, serve_find);
  return roost_call_end(&call);
}

static roost_status serve_count(roost_errand *errand, roost_local local, roost_table_rows rows) {
  return roost_multimap_count(errand->call->ctx, local.multimap, rows.columns[ROOST_KEYS], rows.count,
                              rows.columns[ROOST_ANSWERS], sizeof(uint64_t), NULL);
}

roost_status roost_sharded_count(roost_context *ctx, roost_sharded *sharded, const void *keys, uint64_t n,
                                 uint64_t *counts) {
  ROOST_SHARDED_CALL(call, ctx, sharded);
  roost_check_kind(&call, sharded, ROOST_SHARDED_MULTIMAP);
  roost_errand errand = roost_errand_for(&call, sharded, keys, n);
  roost_check_array(&call, "counts", errand.rows.columns[ROOST_ANSWERS] = counts, n);
  errand.sizes[ROOST_ANSWERS] = sizeof *counts;
  roost_errand_run(&errand, serve_count);
  return roost_call_end(&call);
}

/* A multimap's life, and the calls that change it. */
#include "map/keys.h"
#include "multimap/passes.h"
#include "primitives/run.h"

#include <inttypes.h>
#include <stdlib.h>

enum { KEYS, MASK, VALUES, ARRAYS };

roost_status roost_multimap_check(const roost_context *ctx, const roost_multimap *multimap) {
  ROOST_REQUIRE(multimap, "the multimap is NULL");
  ROOST_TRY(roost_refuse_capture(ctx, "uses a multimap"));
  return roost_check_device(ctx, multimap->runs.table->backend, multimap->runs.table->device, "multimap");
}

roost_status roost_multimap_make(roost_context *ctx, roost_multimap_options options, uint64_t seed,
                                 roost_multimap **out) {
  ROOST_REQUIRE(options.key_type != ROOST_KEY_ROW, "a multimap's keys cannot be row ids");
  if (options.value_size > ROOST_MAX_ITEM_BYTES)
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "value_size is %zu; the limit is %d", options.value_size,
                      ROOST_MAX_ITEM_BYTES);
  const roost_map_options table = {.key_size = options.key_size,
                                   .value_size = sizeof(uint64_t),
                                   .capacity = options.capacity,
                                   .max_load = options.max_load,
                                   .key_type = options.key_type};
  roost_multimap *multimap = calloc(1, sizeof *multimap);
  if (!multimap) return ROOST_FAIL(ROOST_ERROR_NO_MEMORY, "no host memory for a multimap");
  multimap->runs.value_size = (uint32_t)options.value_size;
  const roost_status status = roost_map_make(ctx, table, seed, &multimap->runs.table);
  if (status == ROOST_OK)
    *out = multimap;
  else
    free(multimap);
  return status;
}

void roost_multimap_free(roost_context *ctx, roost_multimap *multimap) {
  roost_multimap_drop_chains(ctx, multimap);
  roost_runs_free(ctx, &multimap->runs);
  free(multimap);
}

static roost_status create(roost_context *ctx, const roost_multimap_options *given, roost_multimap **out) {
  ROOST_REQUIRE(out, "out is NULL");
  ROOST_REQUIRE(given, "options is NULL");
  roost_multimap_options options = ROOST_MULTIMAP_OPTIONS_INIT;
  ROOST_TRY(roost_options_read(&options, sizeof options, sizeof options, given));
  roost_keep_faults(ctx);
  return roost_multimap_make(ctx, options, roost_seed_of(options.seed), out);
}

roost_status roost_multimap_create(roost_context *ctx, const roost_multimap_options *options,
                                   roost_multimap **out) {
  if (out) *out = NULL;
  ROOST_CALL(ctx, create(ctx, options, out));
}

static roost_status destroy(roost_context *ctx, roost_multimap *multimap) {
  ROOST_TRY(roost_multimap_check(ctx, multimap));
  roost_multimap_free(ctx, multimap);
  return ROOST_OK;
}

roost_status roost_multimap_destroy(roost_context *ctx, roost_multimap *multimap) {
  if (!multimap) return ROOST_OK;
  ROOST_CALL(ctx, destroy(ctx, multimap));
}

roost_status roost_runs_check_room(const roost_runs *runs, uint64_t more) {
  if (more <= ROOST_MULTIMAP_MAX_PAIRS - runs->pairs) return ROOST_OK;
  return ROOST_FAIL(ROOST_ERROR_LIMIT,
                    "%" PRIu64 " pairs beside %" PRIu64 " are past a multimap's limit of 2^32 - 1", more,
                    runs->pairs);
}

typedef struct change {
  roost_multimap *multimap;
  uint64_t n;
} change;

/* A change's failure says that it did nothing, so it leaves other calls' faults for later. */
static roost_status alone(roost_context *ctx, roost_status status) {
  roost_keep_faults(ctx);
  return status;
}

static roost_status add_pairs(roost_context *ctx, void *const *arrays, void *state) {
  const change *call = state;
  roost_runs *runs = &call->multimap->runs;
  ROOST_TRY(roost_multimap_fold(ctx, call->multimap));
  ROOST_TRY(roost_runs_check_room(runs, call->n));
  return roost_runs_add(ctx, runs,
                        (roost_pairs){roost_runs_keys(runs, arrays[KEYS], call->n), arrays[VALUES]});
}

static roost_status insert(roost_context *ctx, roost_multimap *multimap, const void *keys, const void *values,
                           uint64_t n) {
  ROOST_TRY(roost_multimap_check(ctx, multimap));
  const roost_runs *runs = &multimap->runs;
  roost_whole arrays[ARRAYS] = {
      [VALUES] = {{"values", (void *)values, runs->value_size, ROOST_INPUT}, n, 1, false}};
  ROOST_REQUIRE(runs->value_size || !values, "values is not NULL, but this is a multiset");
  ROOST_TRY(roost_runs_check_room(runs, n));
  ROOST_TRY(roost_keys_check(roost_runs_keys(runs, keys, n), "keys", arrays));
  return alone(ctx, roost_whole_run(ctx, arrays, ARRAYS, add_pairs, &(change){multimap, n}));
}

roost_status roost_multimap_insert(roost_context *ctx, roost_multimap *multimap, const void *keys,
                                   const void *values, uint64_t n) {
  ROOST_CALL(ctx, insert(ctx, multimap, keys, values, n));
}

/* `args` has room for each key's word and flag. */
static roost_status erase_runs(roost_context *ctx, roost_runs *runs, const void *keys,
                               const roost_read_args *args) {
  const uint64_t n = (uint64_t)args->count;
  uint64_t erased;
  ROOST_TRY(roost_scratch_secure(ctx));
  ROOST_TRY(roost_map_look_up(ctx, runs->table, keys, n, (roost_mask){NULL, 0}, args->words, NULL));
  ROOST_TRY(roost_map_write_rows(ctx, (roost_write_call){.map = runs->table, .update = ROOST_UPDATE_ERASE},
                                 keys, NULL, n, (roost_mask){NULL, 0}, args->flags));
  ROOST_TRY(roost_run_to_host(ctx, &roost_sum_erased, n, args, &erased));
  runs->table->size_bound = runs->keys -= erased >> 32, runs->pairs -= (uint32_t)erased;
  return roost_runs_trim(ctx, runs);
}

static roost_status erase_keys(roost_context *ctx, void *const *arrays, void *state) {
  const change *call = state;
  roost_read_args args = {.count = (int64_t)call->n};
  ROOST_TRY(roost_multimap_fold(ctx, call->multimap));
  if (call->n == 0) return ROOST_OK;
  ROOST_TRY(roost_allocate(ctx, &ctx->allocator, call->n * (sizeof *args.words + 1), "the keys' counts",
                           (void **)&args.words));
  args.flags = (uint8_t *)(args.words + call->n);
  const roost_status status = erase_runs(ctx, &call->multimap->runs, arrays[KEYS], &args);
  roost_release(ctx, &ctx->allocator, args.words);
  return status;
}

static roost_status erase(roost_context *ctx, roost_multimap *multimap, const void *keys, uint64_t n) {
  roost_whole arrays[2];
  ROOST_TRY(roost_multimap_check(ctx, multimap));
  ROOST_TRY(roost_keys_check(roost_runs_keys(&multimap->runs, keys, n), "keys", arrays));
  return alone(ctx, roost_whole_run(ctx, arrays, 2, erase_keys, &(change){multimap, n}));
}

roost_status roost_multimap_erase(roost_context *ctx, roost_multimap *multimap, const void *keys,
                                  uint64_t n) {
  ROOST_CALL(ctx, erase(ctx, multimap, keys, n));
}

static roost_status clear(roost_context *ctx, roost_multimap *multimap) {
  ROOST_TRY(roost_multimap_check(ctx, multimap));
  roost_multimap_drop_chains(ctx, multimap);
  ROOST_TRY(roost_runs_clear(ctx, &multimap->runs));
  return alone(ctx, roost_wait(ctx));
}

roost_status roost_multimap_clear(roost_context *ctx, roost_multimap *multimap) {
  ROOST_CALL(ctx, clear(ctx, multimap));
}

static roost_status tidy(roost_context *ctx, roost_multimap *multimap, bool shrinks) {
  ROOST_TRY(roost_multimap_check(ctx, multimap));
  ROOST_TRY(roost_multimap_fold(ctx, multimap));
  roost_runs *runs = &multimap->runs;
  if (shrinks && runs->room > runs->pairs) ROOST_TRY(roost_runs_repack(ctx, runs, false));
  if (shrinks) ROOST_TRY(roost_map_fit(ctx, runs->table));
  return alone(ctx, roost_wait(ctx));
}

roost_status roost_multimap_tidy(roost_context *ctx, roost_multimap *multimap) {
  ROOST_CALL(ctx, tidy(ctx, multimap, false));
}

roost_status roost_multimap_shrink(roost_context *ctx, roost_multimap *multimap) {
  ROOST_CALL(ctx, tidy(ctx, multimap, true));
}

roost_multimap_options roost_multimap_options_of(const roost_multimap *multimap) {
  const roost_map_options table = roost_map_options_of(multimap->runs.table);
  return (roost_multimap_options){.struct_size = sizeof(roost_multimap_options),
                                  .key_size = table.key_size,
                                  .value_size = multimap->runs.value_size,
                                  .capacity = table.capacity,
                                  .max_load = table.max_load,
                                  .key_type = table.key_type};
}

uint64_t roost_multimap_memory(const roost_multimap *multimap) {
  const roost_runs *runs = &multimap->runs;
  return roost_map_memory(runs->table) + runs->room * runs->value_size +
         (multimap->chains
              ? roost_map_memory(multimap->chains) + roost_nodes_bytes(runs, multimap->nodes.room)
              : 0);
}

/* The calls that count a multimap's values, keys and pairs. */
#include "multimap/read.h"

enum { COUNTS = OFFSETS, FLAGS = VALUES };

static roost_status count_keys(roost_context *ctx, void *const *arrays, void *state) {
  roost_reading *call = state;
  const roost_map *table = call->multimap->runs.table;
  call->args.counts = arrays[COUNTS], call->args.flags = arrays[FLAGS];
  if (call->args.count_size == 4 && !call->run.result && !call->multimap->chains &&
      !roost_is_tagged(table->shape))
    return roost_words_look_up(ctx, (roost_words_call){table, arrays[COUNTS], 4, NULL}, arrays[KEYS],
                               call->n);
  ROOST_TRY(roost_reading_look_up(ctx, call, arrays[KEYS], call->n, 0));
  if (!call->run.result) return roost_run_own(ctx, &roost_write_counts_alone, call->n, &call->args, NULL);
  return roost_run_range(ctx, &call->run, roost_line(0, (int64_t)call->n), &call->args, true);
}

static roost_status count(roost_context *ctx, const roost_multimap *multimap, const void *keys, uint64_t n,
                          void *counts, size_t count_size, uint64_t *total) {
  ROOST_TRY(roost_multimap_check(ctx, multimap));
  if (counts) ROOST_TRY(roost_index_size_check("count_size", count_size));
  roost_reading call = {.multimap = multimap,
                        .n = n,
                        .run.kernel = &roost_write_counts,
                        .args.count_size = counts ? (uint32_t)count_size : 0};
  roost_whole arrays[ARRAYS] = {
      [COUNTS] = {.array = {"counts", counts, call.args.count_size, ROOST_OUTPUT}, .count = n}};
  if (total) ROOST_TRY(roost_run_aim(ctx, &call.run, "total", total));
  return roost_reading_run(ctx, &call, keys, arrays, count_keys);
}

roost_status roost_multimap_count(roost_context *ctx, const roost_multimap *multimap, const void *keys,
                                  uint64_t n, void *counts, size_t count_size, uint64_t *total) {
  ROOST_CALL(ctx, count(ctx, multimap, keys, n, counts, count_size, total));
}

static roost_status contains(roost_context *ctx, const roost_multimap *multimap, const void *keys, uint64_t n,
                             uint8_t *found) {
  ROOST_TRY(roost_multimap_check(ctx, multimap));
  if (!multimap->chains)
    return roost_map_look_up(ctx, multimap->runs.table, keys, n, (roost_mask){NULL, 0}, NULL, found);
  roost_whole arrays[ARRAYS] = {[FLAGS] = {.array = {"found", found, 1, ROOST_OUTPUT}, .count = n}};
  return roost_reading_run(ctx, &(roost_reading){.multimap = multimap, .n = n}, keys, arrays, count_keys);
}

roost_status roost_multimap_contains(roost_context *ctx, const roost_multimap *multimap, const void *keys,
                                     uint64_t n, uint8_t *found) {
  ROOST_CALL(ctx, contains(ctx, multimap, keys, n, found));
}

/* Keys of the chains that have no run are new. */
static roost_status count_new_keys(roost_context *ctx, const roost_multimap *multimap, uint64_t *count) {
  roost_reading call = {.multimap = multimap};
  uint64_t chained;
  void *keys;
  ROOST_TRY(roost_map_count(ctx, multimap->chains, &chained));
  ROOST_TRY(
      roost_allocate(ctx, &ctx->allocator, chained * multimap->chains->key_size, "the views' keys", &keys));
  roost_status status = roost_map_export_all(ctx, multimap->chains, keys, NULL);
  if (status == ROOST_OK) status = roost_reading_look_up(ctx, &call, keys, chained, 0);
  if (status == ROOST_OK)
    status = roost_run_to_host(ctx, &roost_count_chained_keys, chained, &call.args, count);
  roost_release(ctx, &ctx->allocator, call.args.words);
  roost_release(ctx, &ctx->allocator, keys);
  return status;
}

static roost_status size(roost_context *ctx, const roost_multimap *multimap, uint64_t *keys,
                         uint64_t *pairs) {
  roost_pairs chained;
  uint64_t new_keys = 0;
  ROOST_TRY(roost_multimap_check(ctx, multimap));
  ROOST_TRY(roost_host_check(ctx, "keys", keys));
  ROOST_TRY(roost_host_check(ctx, "pairs", pairs));
  ROOST_TRY(roost_multimap_chained(ctx, multimap, &chained));
  if (keys && chained.keys.count) ROOST_TRY(count_new_keys(ctx, multimap, &new_keys));
  if (keys) *keys = multimap->runs.keys + new_keys;
  if (pairs) *pairs = multimap->runs.pairs + chained.keys.count;
  return roost_wait(ctx);
}

roost_status roost_multimap_size(roost_context *ctx, const roost_multimap *multimap, uint64_t *keys,
                                 uint64_t *pairs) {
  ROOST_CALL(ctx, size(ctx, multimap, keys, pairs));
}

/* A run is a key's word. */
static roost_status locate(roost_context *ctx, const roost_multimap *multimap, const void *keys, uint64_t n,
                           roost_value_run *runs) {
  ROOST_TRY(roost_multimap_check(ctx, multimap));
  ROOST_REQUIRE(!multimap->chains, "views may have added pairs, so the multimap needs a tidy first");
  ROOST_REQUIRE(runs || !n, "runs is NULL");
  return roost_map_look_up(ctx, multimap->runs.table, keys, n, (roost_mask){NULL, 0}, runs, NULL);
}

roost_status roost_multimap_locate(roost_context *ctx, const roost_multimap *multimap, const void *keys,
                                   uint64_t n, roost_value_run *runs) {
  ROOST_CALL(ctx, locate(ctx, multimap, keys, n, runs));
}

const void *roost_multimap_values(const roost_multimap *multimap) {
  return multimap->runs.pool;
}

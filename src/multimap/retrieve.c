/* The calls that give a multimap's values: of some keys, whole or in windows, and of all. */
#include "multimap/read.h"
#include "segments/move.h"
#include "segments/walk.h"

#include <inttypes.h>

/* One thread walks a chain, about this many times slower than the device copies and merges the whole
 * multimap. */
enum { WALK_COST = 2048 };

/* The values from `args->first` to `args->end - 1`, of the keys from number `key` on. Runs alone are a
 * gather, unless their starts are past the offsets' size. */
static roost_status copy_values(roost_context *ctx, const roost_runs *runs, roost_read_args args,
                                roost_segments segments, int64_t key) {
  roost_segment_job job;
  roost_whole unused;
  if (args.first == args.end) return ROOST_OK;
  ROOST_TRY(roost_walk_prepare(ctx, segments, &job, &unused));
  roost_walk_point_at(&job, segments.offsets);
  job.windowed = args.count < job.cuts.count || args.end - args.first < job.end, job.first = args.first,
  job.end = args.end;
  if (!args.chains && !args.has_singles && runs->room <= roost_index_limit(segments.offset_size)) {
    ROOST_ASSUME(args.starts);
    const roost_intervals source = {(char *)args.starts - key * (int64_t)segments.offset_size, runs->room};
    return roost_intervals_gather(ctx, job, args.values, runs->pool, source, runs->value_size);
  }

  if (args.chains) ROOST_TRY(roost_run_own(ctx, &roost_copy_chains, (uint64_t)args.count, &args, NULL));
  args.words -= key;
  return roost_walk_run(ctx, &roost_copy_runs, &job, &args);
}

static roost_status check_fit(roost_values out, uint64_t total) {
  if (total > roost_index_limit(out.offset_size))
    return ROOST_FAIL(ROOST_ERROR_SHORT, "there are %" PRIu64 " values, too many for 4-byte offsets", total);
  if (out.values && total > out.room)
    return ROOST_FAIL(ROOST_ERROR_SHORT, "there are %" PRIu64 " values, and room for %" PRIu64, total,
                      out.room);
  return ROOST_OK;
}

/* From words in `args`, to arrays on the device. */
static roost_status write_offsets(roost_context *ctx, roost_read_args *args, roost_values out,
                                  uint64_t *total) {
  args->counts = out.offsets, args->count_size = (uint32_t)out.offset_size;
  *total = 0;
  if (args->count) return roost_run_to_host(ctx, &roost_write_offsets, (uint64_t)args->count, args, total);
  return out.offsets ? roost_set_bytes(ctx, out.offsets, out.offset_size, 0) : ROOST_OK;
}

static roost_status copy_from(roost_context *ctx, const roost_runs *runs, void *state) {
  roost_reading *call = state;
  roost_read_args args = call->args;
  if (runs != &call->multimap->runs) {
    args.chains = NULL, args.pool = runs->pool;
    ROOST_TRY(
        roost_map_look_up(ctx, runs->table, call->keys, call->n, (roost_mask){NULL, 0}, args.words, NULL));
    ROOST_TRY(roost_run_own(ctx, &roost_write_starts, call->n, &args, NULL));
  }
  return copy_values(ctx, runs, args,
                     (roost_segments){args.counts, call->out.offset_size, call->n, (uint64_t)args.end, false},
                     0);
}

static roost_status copy_all(roost_context *ctx, void *const *arrays, void *state) {
  roost_reading *call = state;
  const roost_multimap *multimap = call->multimap;
  const uint64_t all = multimap->runs.pairs + multimap->nodes.room;
  call->args.values = arrays[0];
  if (multimap->chains && (uint64_t)call->args.end > all / WALK_COST + WALK_COST)
    return roost_multimap_with_all(ctx, multimap, copy_from, call);
  return copy_from(ctx, &multimap->runs, call);
}

static roost_whole values_array(const roost_runs *runs, void *values, uint64_t count) {
  return (roost_whole){{"values", values, values ? runs->value_size : 0, ROOST_OUTPUT}, count, 1, false};
}

/* Where most runs are one value, each would be a second random read, and a large table leaves the pool no
 * room in the cache. */
static bool wants_singles(const roost_context *ctx, const roost_reading *call) {
  const roost_runs *runs = &call->multimap->runs;
  const bool can = ctx->backend == ROOST_BACKEND_CUDA && runs->value_size == 4 && call->out.values &&
                   (uintptr_t)call->out.values % 4 == 0 && !call->multimap->chains &&
                   !roost_is_tagged(runs->table->shape);
  const bool pays =
      roost_map_memory(runs->table) > 2 * ctx->hardware.cache_bytes && 2 * runs->keys > runs->pairs;
  return can && (pays || ctx->path == ROOST_PATH_SPLIT);
}

static roost_status retrieve_all(roost_context *ctx, void *const *arrays, void *state) {
  roost_reading *call = state;
  uint64_t total;
  call->args.has_singles = wants_singles(ctx, call);
  const bool has_starts = call->out.values && !call->args.has_singles;
  ROOST_TRY(roost_reading_look_up(ctx, call, arrays[KEYS], call->n, has_starts ? call->out.offset_size : 0));
  ROOST_TRY(write_offsets(ctx, &call->args,
                          (roost_values){.offsets = arrays[OFFSETS], .offset_size = call->out.offset_size},
                          &total));
  if (call->total) *call->total = total;
  call->keys = arrays[KEYS], call->args.end = (int64_t)total;
  if (check_fit(call->out, total) != ROOST_OK) return ROOST_OK; /* so that the offsets reach the host */
  const roost_whole values = values_array(&call->multimap->runs, call->out.values, total);
  if (call->out.values) ROOST_TRY(roost_whole_run(ctx, &values, 1, copy_all, call));
  return roost_wait(ctx);
}

static roost_status check_values(const roost_runs *runs, roost_values out, uint64_t keys,
                                 roost_direction direction, roost_whole *offsets) {
  ROOST_TRY(roost_index_size_check("offset_size", out.offset_size));
  ROOST_REQUIRE(runs->value_size || !out.values, "values is not NULL, but this is a multiset");
  *offsets = (roost_whole){.array = {"offsets", out.offsets, (uint32_t)out.offset_size, direction},
                           .count = keys || out.offsets ? roost_min(keys, ROOST_MAX_BYTES) + 1 : 0};
  return ROOST_OK;
}

static roost_status retrieve(roost_context *ctx, const roost_multimap *multimap, const void *keys, uint64_t n,
                             roost_values out, uint64_t *total) {
  roost_whole arrays[ARRAYS] = {0};
  ROOST_TRY(roost_multimap_check(ctx, multimap));
  ROOST_TRY(check_values(&multimap->runs, out, n, ROOST_OUTPUT, &arrays[OFFSETS]));
  ROOST_TRY(roost_host_check(ctx, "total", total));
  roost_reading call = {.multimap = multimap, .n = n, .out = out, .total = total};
  ROOST_TRY(roost_reading_run(ctx, &call, keys, arrays, retrieve_all));
  return check_fit(out, (uint64_t)call.args.end);
}

roost_status roost_multimap_retrieve(roost_context *ctx, const roost_multimap *multimap, const void *keys,
                                     uint64_t n, roost_values out, uint64_t *total) {
  ROOST_CALL(ctx, retrieve(ctx, multimap, keys, n, out, total));
}

/* Only the keys that have a value in the window are looked up. */
static roost_status retrieve_some(roost_context *ctx, void *const *arrays, void *state) {
  roost_reading *call = state;
  const roost_runs *runs = &call->multimap->runs;
  roost_read_args *args = &call->args;
  roost_window_keys found = {0, 0, 0};
  args->counts = arrays[OFFSETS], args->count_size = (uint32_t)call->out.offset_size,
  args->values = arrays[VALUES];
  args->count = (int64_t)call->n, args->first = (int64_t)call->first,
  args->end = args->first + (int64_t)call->out.room;
  if (call->n) ROOST_TRY(roost_run_to_host(ctx, &roost_find_window_keys, 1, args, &found));
  ROOST_REQUIRE(args->end <= found.total, "the window ends at %" PRId64 ", after the %" PRId64 " values",
                args->end, found.total);
  ROOST_TRY(roost_reading_look_up(ctx, call, (char *)arrays[KEYS] + found.first * runs->table->key_size,
                                  (uint64_t)(found.last - found.first + 1), call->out.offset_size));
  ROOST_TRY(roost_run_own(ctx, &roost_write_starts, (uint64_t)args->count, args, NULL));
  const roost_segments segments = {args->counts, call->out.offset_size, call->n, (uint64_t)found.total,
                                   false};
  ROOST_TRY(copy_values(ctx, runs, *args, segments, found.first));
  return roost_wait(ctx);
}

static roost_status retrieve_window(roost_context *ctx, const roost_multimap *multimap, const void *keys,
                                    uint64_t n, roost_values out, uint64_t first) {
  roost_whole arrays[ARRAYS];
  ROOST_TRY(roost_multimap_check(ctx, multimap));
  ROOST_TRY(check_values(&multimap->runs, out, n, ROOST_INPUT, &arrays[OFFSETS]));
  if (out.room == 0) return ROOST_OK;
  ROOST_REQUIRE(out.values, "values is NULL");
  roost_pairs chained;
  ROOST_TRY(roost_multimap_chained(ctx, multimap, &chained));
  ROOST_REQUIRE(!chained.keys.count,
                "views have added pairs; call roost_multimap_tidy before taking windows");
  ROOST_REQUIRE(first < ROOST_MAX_INDICES && out.room < ROOST_MAX_INDICES,
                "the window ends after the values");
  arrays[VALUES] = values_array(&multimap->runs, out.values, out.room);
  return roost_reading_run(
      ctx,
      &(roost_reading){
          .multimap = &(roost_multimap){.runs = multimap->runs}, .n = n, .first = first, .out = out},
      keys, arrays, retrieve_some);
}

roost_status roost_multimap_retrieve_window(roost_context *ctx, const roost_multimap *multimap,
                                            const void *keys, uint64_t n, roost_values out, uint64_t first) {
  ROOST_CALL(ctx, retrieve_window(ctx, multimap, keys, n, out, first));
}

roost_status roost_runs_export(roost_context *ctx, const roost_runs *runs, void *keys, roost_values out) {
  roost_read_args args = {.count = (int64_t)runs->keys,
                          .pool = runs->pool,
                          .values = out.values,
                          .value_size = runs->value_size,
                          .end = (int64_t)runs->pairs};
  uint64_t total;
  if (runs->keys == 0) return write_offsets(ctx, &args, out, &total);
  ROOST_TRY(roost_allocate(ctx, &ctx->allocator, runs->keys * (sizeof *args.words + out.offset_size),
                           "the keys' counts", (void **)&args.words));
  args.starts = args.words + runs->keys;
  roost_status status = roost_map_export_all(ctx, runs->table, keys, args.words);
  if (status == ROOST_OK) status = write_offsets(ctx, &args, out, &total);
  if (status == ROOST_OK && out.values)
    status = copy_values(ctx, runs, args,
                         (roost_segments){out.offsets, out.offset_size, runs->keys, total, false}, 0);
  roost_release(ctx, &ctx->allocator, args.words);
  return status;
}

typedef struct export_call {
  const roost_runs *runs;
  void *keys;
  uint64_t key_room;
  roost_values out;
} export_call;

static roost_status export_to_device(roost_context *ctx, void *const *arrays, void *state) {
  const export_call *call = state;
  return roost_runs_export(ctx, call->runs, arrays[KEYS],
                           (roost_values){arrays[OFFSETS], call->out.offset_size, arrays[VALUES], 0});
}

static roost_status export_runs(roost_context *ctx, const roost_runs *runs, void *state) {
  export_call *call = state;
  roost_whole arrays[ARRAYS] = {
      [KEYS] = {{"keys", call->keys, runs->table->key_size, ROOST_OUTPUT}, runs->keys, 1, false},
      [VALUES] = values_array(runs, call->out.values, runs->pairs)};
  ROOST_TRY(check_values(runs, call->out, runs->keys, ROOST_OUTPUT, &arrays[OFFSETS]));
  if (runs->keys > call->key_room)
    return ROOST_FAIL(ROOST_ERROR_SHORT, "there are %" PRIu64 " keys, and room for %" PRIu64, runs->keys,
                      call->key_room);
  ROOST_TRY(check_fit(call->out, runs->pairs));
  call->runs = runs;
  ROOST_TRY(roost_whole_run(ctx, arrays, ARRAYS, export_to_device, call));
  return roost_wait(ctx);
}

roost_status roost_multimap_export(roost_context *ctx, const roost_multimap *multimap, void *keys,
                                   uint64_t key_room, roost_values out) {
  ROOST_CALL(ctx,
             roost_multimap_with_all(ctx, multimap, export_runs, &(export_call){NULL, keys, key_room, out}));
}

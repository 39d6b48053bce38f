/* Adding to runs that have pairs, and repacking them.
 *
 * A batch is first built by itself, unless few.h has a shorter way. A run that it outgrows moves to the end
 * of the pool, with room up to the next power of two. Once the pool is full, all the runs move to a new one
 * of three times the pairs, of which they take less than two. So each value moves a bounded number of times
 * on average.
 *
 * All the memory is taken before anything changes. */
#include "map/keys.h"
#include "multimap/few.h"
#include "primitives/run.h"
#include "segments/move.h"

enum {
  POOL_FACTOR = 3,
  /* After an erase, a pool of more than this many values per pair is repacked. */
  MAX_POOL_FACTOR = 4,
  /* A build or a repacking sweeps the whole table. So a pool may always have this share of the table's bytes,
   * and a batch that has less than this share of its capacity is merged even if there is nothing to merge it
   * with. */
  TABLE_SHARE = 64,
  /* More rows gain from the split that a build has. */
  MAX_FEW_ROWS = 1 << 20
};

typedef struct merge {
  roost_runs *runs;
  const roost_runs *batch; /* NULL for a repacking, and for few rows */
  roost_few few;           /* has no rows unless they are the merge's keys */
  roost_merge_args args;
  roost_merge_sums sums;
  void *keys, *memory;
  char *pool; /* a new one */
} merge;

static uint64_t least_room(const roost_runs *runs) {
  return roost_map_memory(runs->table) / TABLE_SHARE / runs->value_size;
}

static void lay_out(merge *job, uint64_t keys, roost_arena *arena) {
  const bool few = job->few.pairs.keys.count;
  job->keys =
      few ? (void *)job->few.pairs.keys.data : roost_arena_take(arena, keys * job->runs->table->key_size);
  job->args.words = roost_arena_take(arena, keys * sizeof *job->args.words);
  job->args.added = job->few.added = roost_arena_take(arena, few          ? roost_few_added_bytes(keys)
                                                             : job->batch ? keys * sizeof *job->args.added
                                                                          : 0);
  job->few.turns = roost_arena_take(arena, few ? keys * sizeof *job->few.turns : 0);
  for (int part = 0; part < (job->batch || few ? 2 : 1); part++) {
    job->args.offsets[part] = roost_arena_take(arena, (keys + 1) * sizeof(int64_t));
    job->args.from[part] = roost_arena_take(arena, keys * sizeof(int64_t));
    job->args.to[part] = roost_arena_take(arena, keys * sizeof(int64_t));
  }
}

static roost_status take_arrays(roost_context *ctx, merge *job, uint64_t keys) {
  roost_arena arena = {NULL, 0};
  lay_out(job, keys, &arena);
  roost_release(ctx, &ctx->allocator, job->memory);
  job->memory = NULL;
  ROOST_TRY(roost_arena_allocate(ctx, &arena, "a multimap's plan"));
  job->memory = arena.base;
  lay_out(job, keys, &arena);
  job->args.count = (int64_t)keys;
  return roost_scratch_secure(ctx);
}

static roost_status find(roost_context *ctx, const merge *job, const roost_runs *in, uint64_t *words) {
  return roost_map_look_up(ctx, in->table, job->keys, (uint64_t)job->args.count, (roost_mask){NULL, 0}, words,
                           NULL);
}

static roost_status write_words(roost_context *ctx, const merge *job, roost_update update, uint64_t keys) {
  roost_map *table = job->runs->table;
  return roost_keys_write(ctx, roost_runs_keys(job->runs, job->keys, keys),
                          (roost_write_call){.map = table, .update = update, .has_room = true},
                          job->args.words);
}

/* For keys whose old words and added ones are in the job. Waits. */
static roost_status plan(roost_context *ctx, merge *job) {
  return roost_run_to_host(ctx, &roost_plan_merge, (uint64_t)job->args.count, &job->args, &job->sums);
}

/* Carries the plan out. */
static roost_status move_runs(roost_context *ctx, merge *job, char *pool, uint64_t room) {
  roost_runs *runs = job->runs;
  const roost_merge_args *args = &job->args;
  const roost_merge_sums sums = job->sums;
  for (int part = 0; part < (job->batch ? 2 : 1); part++) {
    const roost_runs *source = part ? job->batch : runs;
    if (!sums.moved[part]) continue;
    const roost_segments segments = {args->offsets[part], 8, (uint64_t)args->count, sums.moved[part], false};
    ROOST_TRY(roost_intervals_move(ctx, segments, pool, &(roost_intervals){args->to[part], room},
                                   source->pool, &(roost_intervals){args->from[part], source->room},
                                   runs->value_size));
  }
#ifdef ROOST_WITH_CUDA
  if (job->few.turns) ROOST_TRY(roost_few_place_cuda(ctx, &job->few, args, runs));
#endif
  ROOST_TRY(write_words(ctx, job, ROOST_UPDATE_ASSIGN, (uint64_t)args->count));
  runs->used = args->used + sums.places;
  return ROOST_OK;
}

/* The batch's keys join the table with no values, and then every key's run moves. */
static roost_status move_all(roost_context *ctx, merge *job, uint64_t keys, uint64_t pairs, bool roomy) {
  roost_runs *runs = job->runs;
  roomy &= 2 * pairs <= ROOST_MULTIMAP_MAX_PAIRS;
  const uint64_t room =
      roomy ? roost_min(roost_max(POOL_FACTOR * pairs, least_room(runs)), ROOST_MULTIMAP_MAX_PAIRS) : pairs;
  ROOST_TRY(roost_allocate(ctx, &runs->table->allocator, room * runs->value_size, "a multimap's values",
                           (void **)&job->pool));
  ROOST_TRY(take_arrays(ctx, job, keys));
  if (job->batch) {
    ROOST_TRY(roost_map_export_all(ctx, job->batch->table, job->keys, NULL));
    ROOST_TRY(roost_set_bytes(ctx, job->args.words, job->batch->keys * sizeof *job->args.words, 0));
    ROOST_TRY(write_words(ctx, job, ROOST_UPDATE_KEEP, job->batch->keys));
  }
  ROOST_TRY(roost_map_export_all(ctx, runs->table, job->keys, job->args.words));
  if (job->batch) ROOST_TRY(find(ctx, job, job->batch, job->args.added));
  job->args.moves_all = true, job->args.roomy = roomy, job->args.used = 0;
  ROOST_TRY(plan(ctx, job));
  ROOST_TRY(move_runs(ctx, job, job->pool, room));
  char *old = runs->pool;
  runs->pool = job->pool, runs->room = room, runs->roomy = roomy;
  job->pool = old;
  return ROOST_OK;
}

static roost_status make_room(roost_context *ctx, roost_map *table, uint64_t keys) {
  if (keys <= table->capacity) return ROOST_OK;
  const roost_status status = roost_map_resize(ctx, table, roost_max(keys, 2 * table->capacity));
  return status == ROOST_ERROR_NO_MEMORY || status == ROOST_ERROR_LIMIT
             ? roost_map_resize(ctx, table, keys + keys / 8)
             : status;
}

/* For a job that has its keys and their added words. */
static roost_status plan_in_place(roost_context *ctx, merge *job, bool *fits) {
  const roost_runs *runs = job->runs;
  job->args.roomy = true, job->args.used = runs->used;
  ROOST_TRY(find(ctx, job, runs, job->args.words));
  ROOST_TRY(plan(ctx, job));
  *fits = !runs->value_size || (runs->roomy && job->sums.places <= runs->room - runs->used);
  return ROOST_OK;
}

static roost_status add_planned(roost_context *ctx, merge *job, bool fits) {
  roost_runs *runs = job->runs;
  const uint64_t keys = runs->keys + job->sums.new_keys, pairs = runs->pairs + job->sums.moved[1];
  ROOST_TRY(make_room(ctx, runs->table, keys));
  if (!runs->value_size) {
    job->args.words = job->args.added;
    ROOST_TRY(write_words(ctx, job, ROOST_UPDATE_ADD, (uint64_t)job->args.count));
  } else {
    ROOST_TRY(fits ? move_runs(ctx, job, runs->pool, runs->room) : move_all(ctx, job, keys, pairs, true));
  }
  runs->table->size_bound = runs->keys = keys, runs->pairs = pairs;
  return ROOST_OK;
}

static roost_status add_batch(roost_context *ctx, merge *job) {
  bool fits;
  ROOST_TRY(take_arrays(ctx, job, job->batch->keys));
  ROOST_TRY(roost_map_export_all(ctx, job->batch->table, job->keys, job->args.added));
  ROOST_TRY(plan_in_place(ctx, job, &fits));
  return add_planned(ctx, job, fits);
}

static roost_status finish(roost_context *ctx, const merge *job, roost_status status) {
  roost_release(ctx, &ctx->allocator, job->memory);
  roost_release(ctx, &job->runs->table->allocator, job->pool);
  return status != ROOST_OK ? status : roost_wait(ctx);
}

#ifdef ROOST_WITH_CUDA
static bool are_few(const roost_context *ctx, const roost_runs *runs, roost_keys keys) {
  return roost_keys_are_few(ctx, keys) && keys.count <= MAX_FEW_ROWS && (runs->roomy || !runs->value_size) &&
         (keys.type != ROOST_KEY_FLOAT || roost_is_word_array(keys.data, keys.size));
}

/* Does nothing if the pool is too full. */
static roost_status add_few(roost_context *ctx, merge *job, bool *done) {
  ROOST_TRY(take_arrays(ctx, job, job->few.pairs.keys.count));
  ROOST_TRY(roost_few_count_cuda(ctx, &job->few));
  ROOST_TRY(plan_in_place(ctx, job, done));
  return *done ? add_planned(ctx, job, true) : ROOST_OK;
}
#endif

roost_status roost_runs_add(roost_context *ctx, roost_runs *runs, roost_pairs pairs) {
  if (pairs.keys.count == 0) return ROOST_OK;
  if (runs->pairs == 0 &&
      (!runs->table->erased_from || pairs.keys.count >= runs->table->capacity / TABLE_SHARE))
    return roost_runs_build(ctx, runs, pairs);
#ifdef ROOST_WITH_CUDA
  if (are_few(ctx, runs, pairs.keys)) {
    merge job = {.runs = runs, .few.pairs = pairs};
    bool done = false;
    ROOST_TRY(finish(ctx, &job, add_few(ctx, &job, &done)));
    if (done) return ROOST_OK;
  }
#endif
  /* A small batch's table has room for all its rows, which saves asking how many keys they have. */
  const uint64_t small_batch = 1 << 18;
  roost_runs batch = {.value_size = runs->value_size};
  merge job = {.runs = runs, .batch = &batch};
  roost_status status = roost_keys_map(ctx, pairs.keys, sizeof(uint64_t),
                                       roost_min(pairs.keys.count, small_batch), &batch.table);
  if (status == ROOST_OK) status = roost_runs_build(ctx, &batch, pairs);
  if (status == ROOST_OK) status = add_batch(ctx, &job);
  roost_runs_free(ctx, &batch);
  return finish(ctx, &job, status);
}

roost_status roost_runs_repack(roost_context *ctx, roost_runs *runs, bool roomy) {
  merge job = {.runs = runs};
  if (runs->pairs == 0) return roost_runs_clear(ctx, runs);
  return runs->value_size ? finish(ctx, &job, move_all(ctx, &job, runs->keys, runs->pairs, roomy)) : ROOST_OK;
}

roost_status roost_runs_trim(roost_context *ctx, roost_runs *runs) {
  if (!runs->pool || runs->room <= roost_max(MAX_POOL_FACTOR * runs->pairs, least_room(runs)))
    return ROOST_OK;
  const roost_status status = roost_runs_repack(ctx, runs, true);
  return status == ROOST_ERROR_NO_MEMORY ? ROOST_OK : status;
}

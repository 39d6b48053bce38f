#include "relational/join.h"

#include "map/keys.h"
#include "primitives/run.h"
#include "relational/results.h"
#include "segments/walk.h"

#include <inttypes.h>
#include <stdlib.h>

struct roost_join {
  roost_runs runs;
  roost_keys right; /* without its arrays */
  bool nulls_equal;
};

enum {
  /* For fewer rows, finding out how many keys they have would cost more than the room for all. */
  SMALL_SIDE = 1 << 16,
  /* A side with repeats nearly always has one in so small a share of its rows. */
  TRIED_SHARE = 32
};

static uint64_t null_run(const roost_join *join) {
  return (join->right.count - join->runs.pairs) * ROOST_ONE_VALUE + join->runs.pairs;
}

/* Leaves no table unless the keys all differ. */
static roost_status map_rows(roost_context *ctx, roost_keys keys, roost_runs *runs) {
  roost_join_args args = {0};
  uint64_t distinct = 0;
  ROOST_TRY(roost_keys_map(ctx, keys, sizeof *args.words, keys.count, &runs->table));
  ROOST_TRY(roost_allocate(ctx, &ctx->allocator, keys.count * sizeof *args.words, "the rows' numbers",
                           (void **)&args.words));
  roost_status status = roost_run_own(ctx, &roost_number_rows, keys.count, &args, NULL);
  if (status == ROOST_OK)
    status = roost_keys_write(ctx, keys, (roost_write_call){.map = runs->table}, args.words);
  roost_release(ctx, &ctx->allocator, args.words);
  ROOST_TRY(status);
  ROOST_TRY(roost_map_count(ctx, runs->table, &distinct));
  if (distinct == keys.count) return ROOST_OK;
  roost_map_free(ctx, runs->table);
  runs->table = NULL;
  return ROOST_OK;
}

/* Most joins are on a key that the right side has once. */
static roost_status try_distinct(roost_context *ctx, roost_keys right, roost_runs *runs) {
  roost_keys start = right;
  start.count /= TRIED_SHARE;
  if (right.count > SMALL_SIDE && !roost_keys_are_few(ctx, right)) {
    ROOST_TRY(map_rows(ctx, start, runs));
    if (!runs->table) return ROOST_OK;
    roost_map_free(ctx, runs->table);
    runs->table = NULL;
  }
  ROOST_TRY(map_rows(ctx, right, runs));
  if (runs->table) runs->keys = runs->pairs = right.count;
  return ROOST_OK;
}

static roost_status build(roost_context *ctx, void *const *arrays, void *state) {
  roost_join *join = state;
  const roost_keys right = roost_keys_at(join->right, arrays);
  roost_join_args args = {.valid = right.valid};
  if (right.count && !right.valid.bits) ROOST_TRY(try_distinct(ctx, right, &join->runs));
  if (join->runs.table) return ROOST_OK;
  ROOST_TRY(
      roost_keys_map(ctx, right, sizeof(uint64_t), roost_min(right.count, SMALL_SIDE), &join->runs.table));
  if (right.count == 0) return ROOST_OK;
  ROOST_TRY(roost_allocate(ctx, &ctx->allocator, right.count * sizeof *args.pool, "the rows' numbers",
                           (void **)&args.pool));
  roost_status status = roost_run_own(ctx, &roost_number_rows, right.count, &args, NULL);
  if (status == ROOST_OK) status = roost_runs_build(ctx, &join->runs, (roost_pairs){right, args.pool});
  roost_release(ctx, &ctx->allocator, args.pool);
  ROOST_TRY(status);
  args.pool = (uint32_t *)join->runs.pool, args.first = join->runs.pairs;
  return args.first < right.count ? roost_run_own(ctx, &roost_list_null_rows, right.count, &args, NULL)
                                  : ROOST_OK;
}

static void free_join(roost_context *ctx, roost_join *join) {
  roost_runs_free(ctx, &join->runs);
  free(join);
}

static roost_status create(roost_context *ctx, roost_keys right, bool nulls_equal, roost_join **out) {
  roost_whole arrays[2];
  ROOST_REQUIRE(out, "out is NULL");
  ROOST_TRY(roost_keys_check(right, "the right side's keys", arrays));
  if (right.count > ROOST_MULTIMAP_MAX_PAIRS)
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "a right side of %" PRIu64 " rows is past the limit of 2^32 - 1",
                      right.count);
  ROOST_TRY(roost_refuse_capture(ctx, "waits"));
  roost_join *join = malloc(sizeof *join);
  if (!join) return ROOST_FAIL(ROOST_ERROR_NO_MEMORY, "no host memory for a join");
  *join = (roost_join){{.value_size = sizeof(uint32_t)}, right, nulls_equal};
  roost_status status = roost_whole_run(ctx, arrays, 2, build, join);
  if (status == ROOST_OK) status = roost_wait(ctx);
  roost_keep_faults(ctx);
  if (status == ROOST_OK)
    *out = join;
  else
    free_join(ctx, join);
  return status;
}

roost_status roost_join_create(roost_context *ctx, roost_keys right, bool nulls_equal, roost_join **out) {
  if (out) *out = NULL;
  ROOST_CALL(ctx, create(ctx, right, nulls_equal, out));
}

static roost_status check(const roost_context *ctx, const roost_join *join) {
  ROOST_REQUIRE(join, "the join is NULL");
  ROOST_TRY(roost_refuse_capture(ctx, "uses a join"));
  return roost_check_device(ctx, join->runs.table->backend, join->runs.table->device, "join");
}

static roost_status destroy(roost_context *ctx, roost_join *join) {
  ROOST_TRY(check(ctx, join));
  free_join(ctx, join);
  return ROOST_OK;
}

roost_status roost_join_destroy(roost_context *ctx, roost_join *join) {
  if (!join) return ROOST_OK;
  ROOST_CALL(ctx, destroy(ctx, join));
}

typedef struct probing {
  const roost_join *join;
  roost_keys left;
  roost_join_rows rows;
  uint64_t *size;
  roost_join_args args;
  uint64_t *run_words; /* of all the table's keys, and then of its nulls */
  uint64_t unmatched;
  void *memory;
  const roost_whole *inputs;
} probing;

static void lay_out(probing *call, roost_arena *arena) {
  const bool full = call->args.kind == ROOST_JOIN_FULL, expands = (call->rows.left || call->rows.right) &&
                                                                  call->args.pool &&
                                                                  call->args.kind < ROOST_JOIN_SEMI;
  call->args.words = roost_arena_take(arena, (call->left.count + 1) * sizeof *call->args.words);
  call->args.offsets =
      roost_arena_take(arena, expands ? (call->left.count + 1) * sizeof *call->args.offsets : 0);
  call->args.marks = roost_arena_take(arena, full ? call->join->right.count + 4 : 0);
  call->run_words = roost_arena_take(arena, full ? (call->join->runs.keys + 1) * sizeof *call->run_words : 0);
}

/* Each run's first place says whether a left row has matched it, and a scan takes that to its other places.
 */
static roost_status find_unmatched(roost_context *ctx, probing *call) {
  const roost_join *join = call->join;
  const uint64_t places = join->right.count, nulls = null_run(join);
  roost_join_args runs = {.words = call->run_words, .marks = call->args.marks, .mark = ROOST_RUN_UNMATCHED};
  call->args.mark = ROOST_RUN_MATCHED;
  ROOST_TRY(roost_set_bytes(ctx, runs.marks, places + 4, 0));
  ROOST_TRY(roost_map_export_all(ctx, join->runs.table, NULL, runs.words));
  ROOST_TRY(ctx->ops->fill(ctx, runs.words + join->runs.keys, 1, nulls, sizeof nulls));
  ROOST_TRY(roost_run_own(ctx, &roost_mark_runs, join->runs.keys + 1, &runs, NULL));
  ROOST_TRY(roost_run_own(ctx, &roost_mark_runs, call->left.count, &call->args, NULL));
  ROOST_TRY(roost_run_own(ctx, &roost_spread_run_marks, places, &runs, NULL));
  return roost_run_to_host(ctx, &roost_write_unmatched, places, &call->args, &call->unmatched);
}

static roost_status write_rows(roost_context *ctx, void *const *arrays, void *state) {
  probing *call = state;
  roost_join_args *args = &call->args;

  args->rows = (roost_join_rows){arrays[0], arrays[1], call->rows.index_size, 0};
  if (call->unmatched)
    ROOST_TRY(roost_run_own(ctx, &roost_write_unmatched, call->join->right.count, args, NULL));
  if (!args->offsets) return roost_run_own(ctx, &roost_write_only_pairs, call->left.count, args, NULL);
  return roost_walk_own(ctx, &roost_write_pairs,
                        (roost_segments){args->offsets, 8, call->left.count, args->first, false}, args);
}

static roost_status probe_keys(roost_context *ctx, void *const *arrays, void *state) {
  probing *call = state;
  const roost_keys left = roost_keys_at(call->left, arrays);
  roost_arena arena = {NULL, 0};
  lay_out(call, &arena);
  ROOST_TRY(roost_arena_allocate(ctx, &arena, "a join's matches"));
  call->memory = arena.base;
  lay_out(call, &arena);
  call->args.valid = left.valid;
  ROOST_TRY(roost_map_look_up(ctx, call->join->runs.table, left.data, left.count, (roost_mask){NULL, 0},
                              call->args.words, NULL));
  ROOST_TRY(roost_run_to_host(ctx, call->args.offsets ? &roost_offset_join : &roost_size_join, left.count,
                              &call->args, &call->args.first));
  if (call->args.kind == ROOST_JOIN_FULL) ROOST_TRY(find_unmatched(ctx, call));
  return roost_join_rows_write(ctx, call->inputs, call->rows, call->args.first + call->unmatched, call->size,
                               write_rows, call);
}

static roost_status probe(roost_context *ctx, const roost_join *join, roost_join_kind kind, roost_keys left,
                          roost_join_rows rows, uint64_t *size) {
  roost_whole arrays[2];

  ROOST_TRY(check(ctx, join));
  ROOST_REQUIRE((unsigned)kind <= ROOST_JOIN_ANTI, "unknown kind %d", (int)kind);
  ROOST_TRY(roost_keys_check(left, "the left side's keys", arrays));
  ROOST_REQUIRE(left.size == join->right.size && left.type == join->right.type,
                "the two sides' keys differ in their size or type");
  ROOST_REQUIRE(kind < ROOST_JOIN_SEMI || !rows.right,
                "rows.right is not NULL, but a semi or an anti join has no right rows");
  ROOST_TRY(roost_join_rows_check(ctx, rows, left.count, join->right.count, size));
  probing call = {.join = join,
                  .left = left,
                  .rows = rows,
                  .size = size,
                  .inputs = arrays,
                  .args = {.kind = kind,
                           .null_word = join->nulls_equal ? null_run(join) : 0,
                           .pool = (uint32_t *)join->runs.pool}};
  const roost_status status = roost_whole_run(ctx, arrays, 2, probe_keys, &call);
  roost_release(ctx, &ctx->allocator, call.memory);
  return status;
}

roost_status roost_join_probe(roost_context *ctx, const roost_join *join, roost_join_kind kind,
                              roost_keys left, roost_join_rows rows, uint64_t *size) {
  ROOST_CALL(ctx, probe(ctx, join, kind, left, rows, size));
}

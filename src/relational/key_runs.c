/* Run-length encoding and reduce-by-key. The runs are counted, and then made segments. */
#include "primitives/arithmetic.h"
#include "primitives/run.h"
#include "relational/results.h"
#include "relational/sorted.h"
#include "segments/move.h"

typedef struct reduction {
  void *results;
  const void *values;
  roost_op op;
  roost_type type;
} reduction;

enum { KEYS = ROOST_GROUP_ARRAYS, VALUES, RESULTS, ARRAYS };

typedef struct runs_call {
  roost_run_args args;
  const reduction *reduces; /* or NULL */
  uint64_t count, *told;
  roost_whole arrays[ARRAYS];
} runs_call;

static roost_status describe_in(roost_context *ctx, roost_arena *arena, const void *state) {
  const runs_call *call = state;
  const reduction *reduces = call->reduces;
  roost_run_args args = call->args;
  args.offsets = roost_arena_take(arena, (call->count + 1) * args.groups.index_size);
  if (!arena->base) return ROOST_OK;
  const roost_segments runs = {args.offsets, args.groups.index_size, call->count, args.keys.count, false};
  ROOST_TRY(roost_run_own(ctx, &roost_find_key_runs, runs.total, &args, NULL));
  ROOST_TRY(roost_run_own(ctx, &roost_describe_key_runs, runs.count, &args, NULL));
  return reduces
             ? roost_segments_fold(ctx, runs, reduces->results, reduces->values, reduces->op, reduces->type)
             : ROOST_OK;
}

static roost_status describe(roost_context *ctx, void *const *arrays, void *state) {
  runs_call *call = state;
  call->args.groups = roost_groups_at(call->args.groups, arrays);
  call->args.cargo = roost_cargo_of(call->args.order.size, (uintptr_t)call->args.groups.keys);
  return roost_borrow(ctx, "the runs' offsets", describe_in, call);
}

static roost_status find_runs(roost_context *ctx, void *const *arrays, void *state) {
  runs_call *call = state;
  roost_run_args *args = &call->args;

  args->keys.keys = arrays[0];
  ROOST_TRY(roost_run_to_host(ctx, &roost_count_key_runs, args->keys.count, args, &call->count));
  ROOST_TRY(roost_groups_tell(args->groups, call->reduces, call->count, call->told));
  roost_groups_outputs(args->groups, args->order.size, args->keys.count, call->count, call->arrays);
  call->arrays[RESULTS].count = call->count;
  ROOST_TRY(roost_whole_check_apart(call->arrays, ARRAYS, false));
  ROOST_TRY(roost_whole_run(ctx, call->arrays, ROOST_GROUP_ARRAYS, describe, call));
  return roost_wait(ctx);
}

static roost_status encode(roost_context *ctx, const void *keys, uint64_t n, roost_type type,
                           roost_groups groups, const reduction *reduces, uint64_t *count) {
  runs_call call = {{.keys.count = n, .groups = groups}, reduces, .told = count};
  ROOST_TRY(roost_key_order_of((roost_ordering){type, false}, &call.args.order));
  ROOST_TRY(roost_groups_check(ctx, &call.args.groups, n, count));
  if (reduces) {
    roost_arithmetic arithmetic;
    uint32_t size;
    ROOST_TRY(roost_arithmetic_pick(reduces->op, reduces->type, &arithmetic, &size));
    call.arrays[VALUES] = roost_whole_input("values", reduces->values, size, n);
    call.arrays[RESULTS] = roost_whole_output("results", reduces->results, size, roost_min(n, groups.room));
    for (const roost_whole *one = call.arrays + VALUES; one < call.arrays + ARRAYS; one++)
      ROOST_TRY(roost_array_check(&one->array, one->count));
  }
  call.arrays[KEYS] = roost_whole_input("keys", keys, call.args.order.size, n);
  return roost_whole_run(ctx, call.arrays + KEYS, 1, find_runs, &call);
}

roost_status roost_run_length_encode(roost_context *ctx, const void *keys, uint64_t n, roost_type type,
                                     roost_groups groups, uint64_t *count) {
  ROOST_CALL(ctx, encode(ctx, keys, n, type, groups, NULL, count));
}

roost_status roost_reduce_by_key(roost_context *ctx, const void *keys, uint64_t n, roost_type type,
                                 roost_groups groups, void *results, const void *values, roost_op op,
                                 roost_type value_type, uint64_t *count) {
  ROOST_CALL(ctx, encode(ctx, keys, n, type, groups, &(reduction){results, values, op, value_type}, count));
}

/* A join of sorted keys. A merge finds each left row's first match, a scan counts its matches, and the
 * load-balancing search writes the pairs. If the right keys all differ, the merge says all, and one scan
 * writes them. */
#include "primitives/run.h"
#include "relational/results.h"
#include "relational/sorted.h"
#include "segments/walk.h"
#include "sorted/merge.h"

typedef struct join_call {
  roost_match_args args;
  uint64_t size, *told;
  bool distinct;
  roost_whole inputs[2];
} join_call;

static roost_status write_pairs(roost_context *ctx, void *const *arrays, void *state) {
  join_call *call = state;
  roost_match_args *args = &call->args;
  args->rows.left = arrays[0], args->rows.right = arrays[1];
  if (!args->offsets)
    return roost_run_own(ctx, roost_only_match_kernels_for(args).write, args->left.count, args, NULL);
  return roost_walk_own(
      ctx, &roost_write_matches,
      (roost_segments){args->offsets, args->index_size, args->left.count, call->size, false}, args);
}

static roost_status match_once(roost_context *ctx, const roost_match_args *args, uint64_t *size) {
  roost_merge_job job =
      roost_bounds_job(args->right, args->left, ROOST_LOWER_BOUND, args->firsts, args->index_size);
  job.marks_misses = true;
  ROOST_TRY(roost_merge_once(ctx, roost_merge_kernel_for(args->order), &args->order, job));
  return roost_run_to_host(ctx, roost_only_match_kernels_for(args).count, args->left.count, args, size);
}

static roost_status match_all(roost_context *ctx, const roost_match_args *args, uint64_t *size) {
  ROOST_TRY(roost_bounds_of_sorted(ctx, args->order, args->right, args->left, ROOST_LOWER_BOUND, args->firsts,
                                   args->index_size));
  return roost_run_to_host(ctx, roost_count_matches_for(args), args->left.count, args, size);
}

static roost_status join_in(roost_context *ctx, roost_arena *arena, const void *state) {
  join_call call = *(const join_call *)state;
  roost_match_args *args = &call.args;
  const uint64_t rows = args->left.count;
  const bool expands = !call.distinct && (args->rows.left || args->rows.right);
  args->firsts = roost_arena_take(arena, rows * args->index_size);
  args->offsets = roost_arena_take(arena, expands ? (rows + 1) * args->index_size : 0);
  if (!arena->base) return ROOST_OK;
  ROOST_TRY((call.distinct ? match_once : match_all)(ctx, args, &call.size));
  return roost_join_rows_write(ctx, call.inputs, args->rows, call.size, call.told, write_pairs, &call);
}

static roost_status join_keys(roost_context *ctx, void *const *arrays, void *state) {
  join_call *call = state;
  roost_match_args *args = &call->args;
  uint64_t repeats = 1;
  args->left.keys = arrays[0], args->right.keys = arrays[1];
  if (args->right.count && !roost_needles_are_few(args->right, args->left))
    ROOST_TRY(roost_run_to_host(ctx, roost_only_match_kernels_for(args).repeats, args->right.count - 1, args,
                                &repeats));
  call->distinct = !repeats;
  return roost_borrow(ctx, "a join's matches", join_in, call);
}

/* Offsets that overflow 4 bytes are past the room, and so are never used. */
static roost_status join(roost_context *ctx, roost_sorted left, roost_sorted right, roost_ordering order,
                         roost_join_rows rows, uint64_t *size) {
  const bool wide = right.count > INT32_MAX || ((rows.left || rows.right) && rows.room > INT32_MAX);
  join_call call = {{.left = left, .right = right, .index_size = wide ? 8 : 4, .rows = rows}, .told = size};
  ROOST_TRY(roost_key_order_of(order, &call.args.order));
  ROOST_TRY(roost_join_rows_check(ctx, rows, left.count, right.count, size));
  ROOST_TRY(roost_refuse_capture(ctx, "waits"));
  call.inputs[0] = roost_whole_input("left.keys", left.keys, call.args.order.size, left.count);
  call.inputs[1] = roost_whole_input("right.keys", right.keys, call.args.order.size, right.count);
  return roost_whole_run(ctx, call.inputs, 2, join_keys, &call);
}

roost_status roost_join_sorted(roost_context *ctx, roost_sorted left, roost_sorted right,
                               roost_ordering order, roost_join_rows rows, uint64_t *size) {
  ROOST_CALL(ctx, join(ctx, left, right, order, rows, size));
}

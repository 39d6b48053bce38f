/* The calls that sort and merge with a user's comparison. */
#include "primitives/run.h"
#include "sorted/merge.h"

enum { TO, A, B, ARRAYS };

typedef struct user_call {
  const roost_kernel *kernel;
  const void *args;
  roost_merge_job job;
} user_call;

/* The passes take turns with two arrays, and the last writes the caller's. */
static roost_status sort_in(roost_context *ctx, roost_arena *arena, const void *state) {
  const user_call *call = state;
  const uint64_t count = (uint64_t)call->job.count;
  roost_merger merger;
  ROOST_TRY(roost_merger_open(ctx, call->kernel, call->args, count, arena, &merger));
  uint32_t passes = roost_ceil_log2(roost_ceil_div(count, (uint64_t)merger.tile));
  void *const arrays[] = {call->job.to,
                          roost_arena_take(arena, passes ? count * call->kernel->value_size : 0)};
  if (!arena->base) return ROOST_OK;
  roost_merge_job job = {ROOST_MERGE_SORT, call->job.a, .count = call->job.count, .width = merger.tile,
                         .to = arrays[passes % 2]};
  ROOST_TRY(roost_merger_run(ctx, &merger, job));
  for (job.step = ROOST_MERGE_WALK; passes-- > 0; job.width *= 2) {
    job.a = job.b = job.to, job.to = arrays[passes % 2];
    ROOST_TRY(roost_merger_run(ctx, &merger, job));
  }
  return ROOST_OK;
}

static roost_status run_on(roost_context *ctx, void *const *arrays, void *state) {
  user_call *call = state;
  call->job.to = arrays[TO], call->job.a = arrays[A], call->job.b = arrays[B];
  return call->job.step == ROOST_MERGE_SORT ? roost_borrow(ctx, "a sort", sort_in, call)
                                            : roost_merge_once(ctx, call->kernel, call->args, call->job);
}

static roost_status run(roost_context *ctx, const roost_kernel *kernel, roost_merge_step step, void *to,
                        roost_sorted a, roost_sorted b, const void *args) {
  ROOST_TRY(roost_run_check(ctx, &(roost_run){.kernel = kernel}, ROOST_PATTERN_SORT, &args));
  const bool sorts = step == ROOST_MERGE_SORT;
  const uint32_t size = kernel->value_size;
  roost_whole arrays[ARRAYS] = {roost_whole_output("to", to, size, a.count + b.count),
                                roost_whole_input(sorts ? "from" : "a", a.keys, size, a.count),
                                roost_whole_input("b", b.keys, size, b.count)};
  for (int i = 0; i < ARRAYS; i++)
    arrays[i].alignment = kernel->value_alignment;
  ROOST_TRY(roost_whole_check_apart(arrays, ARRAYS, sorts));
  user_call call = {
      kernel, args, {.step = step, .a_count = (int64_t)a.count, .count = (int64_t)(a.count + b.count)}};
  return roost_whole_run(ctx, arrays, ARRAYS, run_on, &call);
}

roost_status roost_parallel_sort(roost_context *ctx, const roost_kernel *kernel, void *to, const void *from,
                                 uint64_t n, const void *args) {
  ROOST_CALL(ctx,
             run(ctx, kernel, ROOST_MERGE_SORT, to, (roost_sorted){from, n}, (roost_sorted){NULL, 0}, args));
}

roost_status roost_parallel_merge(roost_context *ctx, const roost_kernel *kernel, void *to, const void *a,
                                  uint64_t a_count, const void *b, uint64_t b_count, const void *args) {
  ROOST_CALL(ctx, run(ctx, kernel, ROOST_MERGE_WALK, to, (roost_sorted){a, a_count},
                      (roost_sorted){b, b_count}, args));
}

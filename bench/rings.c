/* Each row pushes or pops one element. Every run fills the container and empties it, and one of the two is
 * timed. */
#include "sequences.h"

static void push_all(roost_context *ctx, const void *state) {
  const bench_sequences *on = state;
  bench_must(roost_parallel_for(ctx, on->deque ? &bench_deque_push : &bench_vector_push, 0,
                                (int64_t)on->task->rows, on));
}

static void pop_all(roost_context *ctx, const void *state) {
  const bench_sequences *on = state;
  bench_must(roost_parallel_for(ctx, on->deque ? &bench_deque_pop : &bench_vector_pop, 0,
                                (int64_t)on->task->rows, on));
}

int bench_ring_case(roost_context *ctx, const bench_case *task, bench_score *scores) {
  const bench_contender steps[] = {{"roost", push_all}, {"roost", pop_all}};
  bench_sequences on = {.task = task, .indices = bench_allocate(ctx, task->rows * sizeof(uint32_t))};
  roost_bitset *popped;
  bool all;
  if (task->op >= BENCH_DEQUE_PUSH) {
    bench_must(roost_deque_create(ctx, sizeof(uint32_t), task->rows, &on.deque));
    bench_must(roost_deque_view_of(ctx, on.deque, ROOST_BACKEND_AUTO, &on.deque_view));
  } else {
    bench_must(roost_vector_create(ctx, sizeof(uint32_t), task->rows, &on.vector));
    bench_must(roost_vector_view_of(ctx, on.vector, ROOST_BACKEND_AUTO, &on.vector_view));
  }
  bench_race(ctx, task, steps, 2, &on, scores);
  scores[0] = scores[task->op == BENCH_VECTOR_POP || task->op == BENCH_DEQUE_POP];
  bench_must(roost_bitset_create(ctx, task->rows, &popped));
  bench_must(roost_bitset_set(ctx, popped, on.indices, task->rows, sizeof(uint32_t), NULL));
  bench_must(roost_bitset_all(ctx, popped, &all));
  bench_expect(all, task, "results");
  bench_must(roost_bitset_destroy(ctx, popped));
  bench_must(roost_vector_destroy(ctx, on.vector));
  bench_must(roost_deque_destroy(ctx, on.deque));
  bench_must(roost_free(ctx, on.indices));
  return 1;
}

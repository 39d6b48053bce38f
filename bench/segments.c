/* The arrays of a case over segments, and Roost's calls on them. */
#include "segments.h"

static roost_segments segments_of(const bench_segments *on) {
  return (roost_segments){on->offsets, 4, (uint64_t)on->count, (uint64_t)on->total, false};
}

static void call_roost(roost_context *ctx, const void *state) {
  const bench_segments *on = state;
  const roost_segments segments = segments_of(on);
  const roost_intervals reversed = {on->starts, segments.total}, in_order = {on->offsets, segments.total};
  switch (on->op) {
  case BENCH_SEGMENT_IDS: bench_must(roost_segment_ids(ctx, segments, on->out, NULL, 4)); break;
  case BENCH_EXPAND: bench_must(roost_segment_expand(ctx, segments, on->out, on->numbers, 4)); break;
  case BENCH_MOVE:
    bench_must(roost_segment_move(ctx, segments, on->out, reversed, on->numbers, in_order, 4));
    break;
  case BENCH_INVERSE:
    bench_must(roost_offsets_from_ids(ctx, on->out, 4, segments.count, on->numbers, 4, segments.total));
    break;
  case BENCH_OFFSETS:
    bench_must(roost_offsets_from_counts(ctx, on->out, 4, segments.count, on->numbers, 4, NULL));
    break;
  case BENCH_SEGMENT_KERNEL:
    bench_must(roost_parallel_for_segments(ctx, &bench_add_places, segments, on));
    break;
  case BENCH_SEGMENT_SUM:
    bench_must(roost_segment_reduce(ctx, segments, on->out, on->values, ROOST_SUM, ROOST_F32));
    break;
  case BENCH_SEGMENT_SCAN:
    bench_must(roost_segment_inclusive_scan(ctx, segments, on->out, on->values, ROOST_SUM, ROOST_F32));
    break;
  default: bench_must(roost_parallel_reduce_segments(ctx, &bench_multiply, segments, on, on->out));
  }
}

static uint64_t longest(const bench_segments *on) {
  return roost_max((uint64_t)on->count + 1, (uint64_t)on->total);
}

void bench_make_offsets(roost_context *ctx, bench_segments *on, uint64_t rows) {
  static const double mean_sizes[] = {[BENCH_TINY] = 6,         [BENCH_LONG] = 1000, [BENCH_POWER] = 8.4,
                                      [BENCH_MOSTLY_EMPTY] = 1, [BENCH_SINGLE] = 1,  [BENCH_GAP] = 2.5,
                                      [BENCH_WHOLE] = INFINITY};
  uint64_t total;
  on->count = (int32_t)fmax(1, (double)rows / mean_sizes[on->sizes]);
  on->total = (int32_t)rows;
  on->offsets = bench_allocate(ctx, 4 * ((size_t)on->count + 1));
  bench_must(roost_parallel_for(ctx, &bench_size_segments, 0, on->count, on));
  if (on->op == BENCH_OFFSETS) {
    on->numbers = bench_allocate(ctx, 4 * (size_t)on->count);
    bench_must(roost_copy(ctx, on->numbers, on->offsets, 4 * (size_t)on->count));
  }
  bench_must(roost_offsets_from_counts(ctx, on->offsets, 4, (uint64_t)on->count, on->offsets, 4, &total));
  on->total = (int32_t)total;
}

static void make_inputs(roost_context *ctx, bench_segments *on) {
  const bench_op op = on->op;
  if (op == BENCH_EXPAND || op == BENCH_MOVE || op == BENCH_INVERSE || op == BENCH_SPMV)
    on->numbers = bench_allocate(ctx, 4 * longest(on));
  if (op == BENCH_EXPAND || op == BENCH_MOVE)
    bench_must(roost_sequence(ctx, on->numbers, longest(on), ROOST_I32, NULL, NULL));
  if (op == BENCH_INVERSE) bench_must(roost_segment_ids(ctx, segments_of(on), on->numbers, NULL, 4));
  if (op == BENCH_MOVE) {
    on->starts = bench_allocate(ctx, 4 * (size_t)on->count);
    bench_must(roost_parallel_for(ctx, &bench_reverse_segments, 0, on->count, on));
  }
  if (op >= BENCH_SEGMENT_SUM) {
    on->values = bench_allocate(ctx, 4 * (size_t)on->total);
    bench_must(roost_parallel_for(ctx, &bench_fill_items, 0, on->total, on));
  }
  if (op == BENCH_SPMV) {
    on->vector = bench_allocate(ctx, 4 * (size_t)BENCH_SPARSE_COLUMNS);
    bench_must(roost_fill(ctx, on->vector, BENCH_SPARSE_COLUMNS, &(float){2}, 4));
  }
}

static void check(roost_context *ctx, const bench_case *task, const bench_segments *on, bench_call *call) {
  uint64_t wrong;
  bench_must(roost_fill(ctx, on->out, longest(on), &(uint32_t){0xabababab}, 4));
  call(ctx, on);
  bench_must(roost_parallel_reduce(ctx, &bench_count_wrong, 0,
                                   (int64_t)(longest(on) / BENCH_CHECK_STRIDE + 1), on, &wrong));
  bench_expect(wrong == 0, task, "items");
}

static bench_contender find_peer(roost_context *ctx, bench_segments *on) {
#ifdef BENCH_WITH_CUDA
  if (roost_context_backend(ctx) == ROOST_BACKEND_CUDA)
    return (bench_contender){bench_segments_cuda_open(ctx, on), bench_segments_cuda};
#endif
  (void)ctx;
  return (bench_contender){on->op == BENCH_INVERSE || on->op == BENCH_OFFSETS ? NULL : "openmp",
                           bench_segments_openmp};
}

int bench_segment_case(roost_context *ctx, bench_case *task, int threads, bool with_peer,
                       bench_score *scores) {
  bench_segments on = {.op = task->op, .sizes = task->sizes, .threads = threads};
  bench_make_offsets(ctx, &on, task->rows);
  make_inputs(ctx, &on);
  on.out = bench_allocate(ctx, 4 * longest(&on));
  task->rows = (uint64_t)(on.op == BENCH_OFFSETS ? on.count : on.total);
  bench_contender contenders[BENCH_MAX_SCORES] = {{"roost", call_roost}};
  if (with_peer) contenders[1] = find_peer(ctx, &on);
  const int count = contenders[1].library ? 2 : 1;
  for (int i = 0; i < count; i++)
    check(ctx, task, &on, contenders[i].call);
  bench_race(ctx, task, contenders, count, &on, scores);
#ifdef BENCH_WITH_CUDA
  if (on.peer) bench_segments_cuda_close(ctx, &on);
#endif
  void *all[] = {on.offsets, on.starts, on.numbers, on.values, on.vector, on.out};
  for (size_t i = 0; i < sizeof all / sizeof *all; i++)
    bench_must(roost_free(ctx, all[i]));
  return count;
}

/* The arrays of a case on a multimap or a column of keys, Roost's calls on them, and their checks. */
#include "tables.h"

static bool uses_multimap(bench_op op) {
  return op < BENCH_UNIQUE;
}

static void retrieve(roost_context *ctx, const bench_tables *on) {
  bench_must(roost_multimap_retrieve(ctx, on->multimap, on->probes, on->probe_count,
                                     (roost_values){on->counts, 4, on->out, on->rows}, on->result));
}

static void insert(roost_context *ctx, const bench_tables *on, uint64_t batches) {
  for (uint64_t i = 0; i < batches; i++) {
    const uint64_t first = on->rows * i / batches;
    bench_must(roost_multimap_insert(ctx, on->multimap, (char *)on->keys + first * on->key_size,
                                     (uint32_t *)on->values + first, on->rows * (i + 1) / batches - first));
  }
}

static void group(roost_context *ctx, const bench_tables *on, roost_keys keys, size_t aggregates) {
  uint64_t *results = on->more;
  const uint64_t room = roost_min(on->task->keys, on->rows);
  const roost_aggregate columns[] = {{on->values, ROOST_I32, ROOST_SUM, results, {NULL, 0}},
                                     {on->values, ROOST_I32, ROOST_MAX, results + room, {NULL, 0}},
                                     {on->values, ROOST_I32, ROOST_MEAN, results + 2 * room, {NULL, 0}},
                                     {.op = ROOST_COUNT, .results = results + 3 * room}};
  const roost_groups groups = {room,        on->out, NULL, aggregates || keys.size > 8 ? NULL : on->counts,
                               on->inverse, 4};
  bench_must(roost_group_by(ctx, keys, groups, columns, aggregates, on->result));
}

static void join(roost_context *ctx, const bench_tables *on, roost_keys keys) {
  roost_join *table;
  bench_must(roost_join_create(
      ctx, (roost_keys){.data = on->probes, .size = keys.size, .count = on->probe_count}, false, &table));
  bench_must(roost_join_probe(ctx, table, ROOST_JOIN_INNER, keys,
                              (roost_join_rows){on->out, on->inverse, 4, on->rows}, on->result));
  bench_must(roost_join_destroy(ctx, table));
}

static void call_roost(roost_context *ctx, const void *state) {
  const bench_tables *on = state;
  const bench_case *task = on->task;
  const roost_keys keys = {.data = on->keys, .size = task->key_size, .count = on->rows};
  if (task->through_view) {
    const bool inserts = task->op == BENCH_PAIRS;
    bench_must(roost_parallel_for(ctx, inserts ? &bench_insert_pairs : &bench_count_pairs, 0,
                                  (int64_t)(inserts ? on->rows : on->probe_count), on));
    return;
  }
  switch (task->op) {
  case BENCH_PAIRS: insert(ctx, on, 1); break;
  case BENCH_ROUND_TRIP:
  case BENCH_BATCHED:
    insert(ctx, on, task->op == BENCH_BATCHED ? BENCH_BATCHES : 1), retrieve(ctx, on);
    break;
  case BENCH_COUNT:
    bench_must(roost_multimap_count(ctx, on->multimap, on->probes, on->probe_count, on->counts, 4, NULL));
    break;
  case BENCH_RETRIEVE: retrieve(ctx, on); break;
  case BENCH_ISIN:
    bench_must(roost_isin(
        ctx, keys, (roost_keys){.data = on->keys, .size = keys.size, .count = on->rows / BENCH_SET_SHARE},
        on->out));
    break;
  case BENCH_JOIN: join(ctx, on, keys); break;
  default: group(ctx, on, keys, task->op == BENCH_UNIQUE ? 0 : task->op == BENCH_ONE_AGGREGATE ? 1 : 4);
  }
}

static uint64_t count_wrong(roost_context *ctx, const roost_kernel *kernel, const bench_tables *on) {
  uint64_t wrong;
  bench_must(roost_parallel_reduce(ctx, kernel, 0, (int64_t)on->rows, on, &wrong));
  return wrong;
}

static uint32_t sum_of(roost_context *ctx, const void *array, uint64_t n, roost_type type) {
  uint32_t sum = 0;
  bench_must(roost_reduce(ctx, array, n, ROOST_SUM, type, &sum));
  return sum;
}

static bool is_right(roost_context *ctx, bench_tables on) {
  const bench_op op = on.task->op;
  uint8_t least = 1;
  if (op == BENCH_COUNT) return sum_of(ctx, on.counts, on.probe_count, ROOST_U32) == on.rows;
  if (op == BENCH_JOIN)
    return *on.result == on.rows &&
           sum_of(ctx, on.out, on.rows, ROOST_U32) == sum_of(ctx, on.values, on.rows, ROOST_U32);
  if (op == BENCH_ISIN && on.rows >= BENCH_SET_SHARE)
    bench_must(roost_reduce(ctx, on.out, on.rows / BENCH_SET_SHARE, ROOST_MIN, ROOST_U8, &least));
  if (op == BENCH_ISIN) return least == 1;
  if (uses_multimap(op))
    return *on.result == on.rows && !count_wrong(ctx, &bench_wrong_values, &on) &&
           sum_of(ctx, on.out, on.rows, ROOST_U32) == sum_of(ctx, on.values, on.rows, ROOST_U32);
  uint64_t sum = on.rows * (on.rows - 1) / 2;
  if (op != BENCH_UNIQUE) bench_must(roost_reduce(ctx, on.more, *on.result, ROOST_SUM, ROOST_U64, &sum));
  return sum == on.rows * (on.rows - 1) / 2 && !count_wrong(ctx, &bench_wrong_groups, &on) &&
         (op != BENCH_UNIQUE || on.key_size > 8 || sum_of(ctx, on.counts, *on.result, ROOST_U32) == on.rows);
}

/* What is not timed. */
static void reset(roost_context *ctx, bench_tables *on, bool first) {
  const bench_case *task = on->task;
  const bool reads = task->op == BENCH_COUNT || task->op == BENCH_RETRIEVE;
  if (!uses_multimap(task->op) || (reads && !first)) return;
  bench_must(roost_multimap_clear(ctx, on->multimap));
  if (reads) insert(ctx, on, 1);
  if (task->through_view)
    bench_must(roost_multimap_view_of(ctx, on->multimap, ROOST_BACKEND_AUTO,
                                      (roost_view_room){reads ? 0 : on->rows, task->keys}, &on->view));
}

static void *column(roost_context *ctx, bench_column shape) {
  void *array = bench_allocate(ctx, shape.rows * shape.size);
  bench_run_pass(ctx, (bench_pass){BENCH_FILL, shape, array, NULL});
  return array;
}

static void make_arrays(roost_context *ctx, bench_tables *on, uint64_t seed) {
  const bench_case *task = on->task;
  const uint64_t rows = on->rows, keys = on->probe_count = task->keys;
  on->keys = column(ctx, (bench_column){task->order, rows, keys, seed, true, task->key_size});
  on->side = (uint32_t)cbrt((double)keys + 0.5);
  if (task->key_size == 12) bench_must(roost_parallel_for(ctx, &bench_draw_cells, 0, 3 * (int64_t)rows, on));
  on->values = column(ctx, (bench_column){BENCH_IN_TURN, rows, rows, 0, false, 4});
  on->probes = column(ctx, (bench_column){BENCH_IN_TURN, keys, keys, seed, true, task->key_size});
  on->out = bench_allocate(ctx, rows * task->key_size);
  on->inverse = bench_allocate(ctx, rows * 4);
  on->counts = bench_allocate(ctx, (keys + 1) * 4);
  on->more = bench_allocate(ctx, task->op >= BENCH_ONE_AGGREGATE ? keys * sizeof(uint64_t[4]) : 0);
  roost_multimap_options options = ROOST_MULTIMAP_OPTIONS_INIT;
  options.key_size = task->key_size, options.value_size = 4;
  options.capacity = task->through_view && task->op == BENCH_PAIRS ? 0 : keys;
  if (uses_multimap(task->op)) bench_must(roost_multimap_create(ctx, &options, &on->multimap));
}

int bench_table_case(roost_context *ctx, bench_case *task, int threads, bool with_peer, uint64_t seed,
                     bench_score *scores) {
  uint64_t result = 0;
  double seconds[1 + BENCH_RUNS];
  bench_tables on = {
      .task = task, .threads = threads, .rows = task->rows, .key_size = task->key_size, .result = &result};
  const int runs = task->op == BENCH_BATCHED ? 1 : BENCH_RUNS;
  int count = 1;
  make_arrays(ctx, &on, seed);
  for (int run = 0; run <= runs; run++) {
    reset(ctx, &on, run == 0);
    seconds[run] = bench_time(ctx, task, call_roost, &on);
  }
  if (task->op == BENCH_PAIRS) bench_must(roost_multimap_tidy(ctx, on.multimap)), retrieve(ctx, &on);
  bench_expect(is_right(ctx, on), task, "results");
  scores[0] = (bench_score){"roost", bench_median(seconds + 1, runs)};
#ifdef BENCH_WITH_BOOST
  if (with_peer && task->with_boost && roost_context_backend(ctx) == ROOST_BACKEND_CPU) {
    scores[count++] = (bench_score){"boost", bench_tables_boost(&on)};
    bench_expect(is_right(ctx, on), task, "results from Boost");
  }
#endif
  (void)with_peer;
  if (task->op == BENCH_COUNT) task->rows = on.probe_count;
  void *all[] = {on.keys, on.values, on.probes, on.out, on.inverse, on.counts, on.more};
  for (size_t i = 0; i < sizeof all / sizeof *all; i++)
    bench_must(roost_free(ctx, all[i]));
  bench_must(roost_multimap_destroy(ctx, on.multimap));
  return count;
}

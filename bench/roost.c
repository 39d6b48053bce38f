/* Timing Roost's map. */
#include "bench.h"

static roost_map *make_map(roost_context *ctx, const bench_case *task, const bench_data *data) {
  roost_map_options options = ROOST_MAP_OPTIONS_INIT;
  options.key_size = task->key_size;
  options.value_size = task->value_size;
  options.capacity = task->start == BENCH_UNSIZED ? 0 : task->keys;
  options.max_load = task->load;
  roost_map *map;
  bench_must(roost_map_create(ctx, &options, &map));
  bench_must(roost_map_insert(ctx, map, data->stored_keys, data->stored_values, data->stored, NULL));
  return map;
}

typedef struct map_call {
  roost_map *map;
  const bench_case *task;
  const bench_data *data;
} map_call;

static void call(roost_context *ctx, const void *state) {
  const map_call *on = state;
  const bench_case *task = on->task;
  const bench_data *data = on->data;
  if (task->op == BENCH_INSERT)
    bench_must(roost_map_insert(ctx, on->map, data->keys, data->values, task->rows,
                                task->with_outcomes ? data->flags : NULL));
  else if (task->op == BENCH_ACCUMULATE)
    bench_must(roost_map_accumulate(ctx, on->map, data->keys, data->values, task->rows, ROOST_SUM,
                                    task->value_size == 4 ? ROOST_U32 : ROOST_U64));
  else
    bench_must(roost_map_find(ctx, on->map, data->keys, task->rows, data->values, data->flags));
  if (task->wall) bench_must(roost_sync(ctx));
}

static void check_insert(roost_context *ctx, const roost_map *map, const bench_case *task,
                         const bench_data *data) {
  uint64_t size;
  bench_must(roost_map_size(ctx, map, &size));
  if (task->order == BENCH_IN_TURN) bench_expect(size == data->stored + task->rows, task, "size");
  bench_must(roost_map_find(ctx, map, data->keys, task->rows, data->values, data->flags));
  bench_check_lookup(ctx, task, data);
  if (data->values) bench_run_pass(ctx, (bench_pass){BENCH_FILL, data->value_column, data->values, NULL});
}

static void check_sums(roost_context *ctx, const roost_map *map, const bench_case *task,
                       const bench_data *data) {
  bench_pass rows = {BENCH_WEIGH, data->key_column, data->keys, data->values}, entries = rows;
  void *sums;
  bench_must(roost_alloc(ctx, task->keys * task->key_size, &entries.array));
  bench_must(roost_alloc(ctx, task->keys * task->value_size, &sums));
  bench_must(roost_map_export(ctx, map, entries.array, sums, task->keys, &entries.column.rows));
  entries.values = sums;
  uint64_t difference = bench_run_pass(ctx, rows) - bench_run_pass(ctx, entries);
  bench_expect(!(difference & roost_word_ones(task->value_size)), task, "sums");
  bench_must(roost_free(ctx, entries.array));
  bench_must(roost_free(ctx, sums));
}

/* Puts the map back as it was before a write. */
static void restore(roost_context *ctx, roost_map **map, const bench_case *task, const bench_data *data) {
  if (task->start == BENCH_UNSIZED) {
    bench_must(roost_map_destroy(ctx, *map));
    *map = make_map(ctx, task, data);
    return;
  }
  bench_must(roost_map_clear(ctx, *map));
  bench_must(roost_map_insert(ctx, *map, data->stored_keys, data->stored_values, data->stored, NULL));
}

double bench_roost(roost_context *ctx, const bench_case *task, const bench_data *data) {
  bool writes = task->op == BENCH_INSERT || task->op == BENCH_ACCUMULATE;
  int runs = task->wall ? BENCH_WALL_RUNS : BENCH_RUNS;
  double seconds[1 + BENCH_WALL_RUNS];
  roost_map *map = make_map(ctx, task, data);
  uint64_t memory = roost_map_memory(map);
  for (int run = 0; run <= runs; run++) {
    if (writes && run > 0) restore(ctx, &map, task, data);
    seconds[run] = bench_time(ctx, task, call, &(map_call){map, task, data});
  }
  if (task->op == BENCH_INSERT) check_insert(ctx, map, task, data);
  if (task->op == BENCH_ACCUMULATE) check_sums(ctx, map, task, data);
  if (!writes) bench_check_lookup(ctx, task, data);
  bench_expect(task->start == BENCH_UNSIZED || roost_map_memory(map) == memory, task, "memory use");
  bench_must(roost_map_destroy(ctx, map));
  return bench_median(seconds + 1, runs);
}

/* The cases, as docs/performance.md describes them. */
#include "bench.h"

#include <roost/kernel/update.h>

#include <stdio.h>

#define SMALL ((uint64_t)1 << 20)
#define LARGE ((uint64_t)1 << 27)

typedef struct case_list {
  bench_case *cases;
  int count;
  uint32_t width;
} case_list;

static void add(case_list *list, const char *family, const char *variant, bench_case task) {
  (void)snprintf(task.name, sizeof task.name, "%s%s.u%u.%s", list->width > 8 ? "wide." : "", family,
                 8 * list->width, variant);
  task.key_size = list->width;
  task.value_size = strncmp(family, "set.", 4) == 0 ? 0 : bench_value_size(list->width);
  task.with_boost &= list->width <= 8;
  if (task.load == 0) task.load = 0.5;
  list->cases[list->count++] = task;
}

static void add_uniform(case_list *list) {
  static const struct {
    const char *name;
    uint64_t keys;
    double load;
  } tables[] = {
      {"large.50", LARGE, 0.5}, {"large.90", LARGE, 0.9}, {"small.50", SMALL, 0.5}, {"small.90", SMALL, 0.9}};

  for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
    bench_case task = {.keys = tables[i].keys,
                       .rows = tables[i].keys,
                       .load = tables[i].load,
                       .with_boost = tables[i].load == 0.5};
    add(list, "map.insert", tables[i].name, task);
    task.op = BENCH_ERASE;
    add(list, "map.erase", tables[i].name, task);
    task.op = BENCH_MISS;
    add(list, "map.find_miss", tables[i].name, task);
    task.op = BENCH_HIT, task.order = BENCH_SHUFFLED;
    add(list, "map.find_hit", tables[i].name, task);
  }
  bench_case sum = {
      .op = BENCH_ACCUMULATE, .keys = 256, .rows = LARGE, .order = BENCH_UNIFORM, .with_boost = true};
  add(list, "map.accumulate", "256", sum);
  sum.keys = SMALL;
  add(list, "map.accumulate", "1m", sum);
  sum.keys = LARGE / 2;
  add(list, "map.accumulate", "64m", sum);
  add(list, "set.insert", "large.50", (bench_case){.keys = LARGE, .rows = LARGE});
  add(list, "set.contains_hit", "large.50",
      (bench_case){.op = BENCH_HIT, .keys = LARGE, .rows = LARGE, .order = BENCH_SHUFFLED});
}

static void add_views(case_list *list) {
  for (int large = 1; large >= 0; large--) {
    bench_case task = {.keys = large ? LARGE : SMALL, .rows = large ? LARGE : SMALL, .through_view = true};
    const char *table = large ? "large.50" : "small.50";
    add(list, "view.map_insert", table, task);
    task.op = BENCH_ERASE;
    add(list, "view.map_erase", table, task);
    task.op = BENCH_HIT, task.order = BENCH_SHUFFLED;
    add(list, "view.map_find_hit", table, task);
  }
}

/* Where a split is the least sure to pay. */
static void add_awkward(case_list *list) {
  const bench_case large = {.keys = LARGE, .rows = LARGE, .with_direct = true};
  bench_case task = large;
  task.with_outcomes = true;
  add(list, "mixed.insert", "outcomes", task);
  task = large, task.with_mask = true;
  add(list, "mixed.insert", "masked", task);
  task = large, task.op = BENCH_CHURN, task.rows = LARGE / 8;
  add(list, "mixed.churn", "eighth", task);
  task = large, task.op = BENCH_IDS;
  add(list, "mixed.ids", "new", task);
  task = large, task.start = BENCH_HALF_FULL, task.rows = LARGE / 2;
  add(list, "mixed.insert", "half_full", task);
  task = large, task.start = BENCH_UNSIZED;
  add(list, "mixed.insert", "growing", task);
  task = large, task.order = BENCH_ZIPF;
  add(list, "mixed.insert", "zipf", task);
  task.op = BENCH_HIT;
  add(list, "mixed.find_hit", "zipf", task);
  task.op = BENCH_ACCUMULATE;
  add(list, "mixed.accumulate", "zipf", task);
  task.order = BENCH_SORTED, task.keys = SMALL;
  add(list, "mixed.accumulate", "sorted", task);
  task.order = BENCH_FIRST;
  add(list, "mixed.accumulate", "one_key", task);
}

static void add_loops(case_list *list) {
  static const bench_case loops[] = {{.name = "kernel.collisions", .op = BENCH_COLLISIONS},
                                     {.name = "kernel.dot.f64", .op = BENCH_DOT},
                                     {.name = "kernel.scan.i32", .op = BENCH_USER_SCAN},
                                     {.name = "kernel.axpy.f64", .op = BENCH_AXPY},
                                     {.name = "kernel.transpose.i32", .op = BENCH_TRANSPOSE},
                                     {.name = "kernel.row_sums.i32", .op = BENCH_ROW_SUMS},
                                     {.name = "kernel.reduce_wall.1k", .op = BENCH_DOT, .wall = true},
                                     {.name = "reduce.i32", .op = BENCH_REDUCE},
                                     {.name = "scan.i32", .op = BENCH_SCAN},
                                     {.name = "select.i32", .op = BENCH_SELECT}};
  for (size_t i = 0; i < sizeof loops / sizeof *loops; i++) {
    list->cases[list->count] = loops[i];
    list->cases[list->count++].rows = loops[i].wall ? 1000 : 2 * LARGE;
  }
}

static void add_segments(case_list *list) {
  static const char *const ops[] = {"ids",    "expand", "move", "inverse", "offsets",
                                    "kernel", "sum",    "scan", "spmv"},
                           *const sizes[] = {"tiny", "long", "power", "empty", "single", "gap", "whole"};
  for (bench_op op = BENCH_SEGMENT_IDS; op <= BENCH_SPMV; op++)
    for (bench_sizes size = BENCH_TINY; size <= BENCH_WHOLE; size++) {
      if ((op == BENCH_OFFSETS && size != BENCH_SINGLE) || (op == BENCH_SPMV && size > BENCH_POWER)) continue;
      bench_case *task = &list->cases[list->count++];
      *task = (bench_case){.op = op, .sizes = size, .rows = 2 * LARGE};
      (void)snprintf(task->name, sizeof task->name, "segments.%s.%s", ops[op - BENCH_SEGMENT_IDS],
                     sizes[size]);
    }
}

static void add_named(case_list *list, const char *family, const char *variant, bench_case task) {
  (void)snprintf(task.name, sizeof task.name, "%.31s%.31s", family, variant);
  list->cases[list->count++] = task;
}

static void add_multimaps(case_list *list) {
  static const char *const repeats[] = {".x1", ".x8", ".x64"};
  for (int i = 0; i < 3; i++) {
    bench_case task = {.op = BENCH_PAIRS,
                       .key_size = 4,
                       .keys = LARGE / 2 >> 3 * i,
                       .rows = LARGE / 2,
                       .order = BENCH_SHUFFLED,
                       .with_boost = true};
    add_named(list, "multimap.insert", repeats[i], task);
    task.op = BENCH_RETRIEVE, task.with_boost = i == 0;
    add_named(list, "multimap.retrieve", repeats[i], task);
    task.op = BENCH_COUNT, task.with_boost = false;
    add_named(list, "multimap.count", repeats[i], task);
    task.through_view = true;
    add_named(list, "view.multimap_count", repeats[i], task);
    task.op = BENCH_PAIRS;
    add_named(list, "view.multimap_insert", repeats[i], task);
    task.through_view = false, task.key_size = 8;
    add_named(list, "multimap.u64.insert", repeats[i], task);
    task.op = BENCH_RETRIEVE;
    add_named(list, "multimap.u64.retrieve", repeats[i], task);
  }
  bench_case task = {.op = BENCH_PAIRS, .key_size = 4, .keys = SMALL, .rows = SMALL, .order = BENCH_SKEWED};
  add_named(list, "multimap.insert", ".skew", task);
  task.through_view = true;
  add_named(list, "view.multimap_insert", ".skew", task);
  task = (bench_case){
      .op = BENCH_ROUND_TRIP, .key_size = 4, .keys = LARGE / 16, .rows = LARGE / 2, .order = BENCH_SHUFFLED};
  add_named(list, "multimap.round_trip", ".x8", task);
  task.op = BENCH_BATCHED;
  add_named(list, "multimap.round_trip", ".batches", task);
  task.op = BENCH_ROUND_TRIP, task.order = BENCH_ZIPF;
  add_named(list, "multimap.round_trip", ".zipf", task);
  task.keys = 1;
  add_named(list, "multimap.round_trip", ".one_key", task);
}

static void add_columns(case_list *list) {
  static const char *const sizes[] = {".1k", ".1m", ".64m"};
  bench_case task = {.key_size = 8, .rows = LARGE, .order = BENCH_UNIFORM};
  for (int i = 0; i < 3; i++) {
    task.keys = (uint64_t[]){1 << 10, SMALL, LARGE / 2}[i];
    task.op = BENCH_UNIQUE, task.with_boost = i == 2;
    add_named(list, "unique", sizes[i], task);
    task.op = BENCH_ONE_AGGREGATE, task.with_boost = false;
    add_named(list, "group_by.one", sizes[i], task);
    task.op = BENCH_FOUR_AGGREGATES;
    add_named(list, "group_by.four", sizes[i], task);
  }
  task.op = BENCH_ISIN, task.with_boost = true;
  add_named(list, "isin", "", task);
  add_named(list, "join", ".inner",
            (bench_case){
                .op = BENCH_JOIN, .key_size = 8, .keys = LARGE / 8, .rows = LARGE, .order = BENCH_UNIFORM});
  add_named(list, "unique", ".rows",
            (bench_case){.op = BENCH_UNIQUE, .key_size = 12, .keys = 8000000, .rows = LARGE / 8});
}

static void add_filter_sizes(case_list *list, const char *family, bench_case task) {
  const double load = task.filter == BENCH_BLOOM ? 1 : 0.95;
  task.key_size = 8, task.rows = (uint64_t)(load * 2 * LARGE);
  add_named(list, family, ".large", task);
  task.rows = (uint64_t)(load * 4 * SMALL);
  add_named(list, family, ".small", task);
}

static void add_filters(case_list *list) {
  const bench_case cuckoo = {.filter = BENCH_CUCKOO}, bloom = {.filter = BENCH_BLOOM},
                   cuckoo_hit = {.filter = BENCH_CUCKOO, .op = BENCH_HIT, .order = BENCH_SHUFFLED},
                   bloom_hit = {.filter = BENCH_BLOOM, .op = BENCH_HIT, .order = BENCH_SHUFFLED},
                   sketch = {.filter = BENCH_SKETCH, .key_size = 8, .rows = 2 * LARGE};
  const bench_case with_views[] = {cuckoo, cuckoo_hit, bloom, bloom_hit};
  static const char *const names[][2] = {{"cuckoo.insert", "view.cuckoo_insert"},
                                         {"cuckoo.contains_hit", "view.cuckoo_contains_hit"},
                                         {"bloom.insert", "view.bloom_insert"},
                                         {"bloom.contains", "view.bloom_contains"}};
  for (int i = 0; i < 8; i++) {
    bench_case task = with_views[i / 2];
    task.through_view = i % 2;
    add_filter_sizes(list, names[i / 2][i % 2], task);
  }
  add_filter_sizes(list, "cuckoo.contains_miss", (bench_case){.filter = BENCH_CUCKOO, .op = BENCH_MISS});
  add_filter_sizes(list, "cuckoo.erase", (bench_case){.filter = BENCH_CUCKOO, .op = BENCH_ERASE});
  add_named(list, "hyperloglog.insert", "", sketch);
  bench_case task = sketch;
  task.through_view = true;
  add_named(list, "view.hyperloglog_insert", "", task);
}

static void add_awkward_filters(case_list *list) {
  static const bench_case cases[] = {
      {.name = "cuckoo.insert.outcomes", .filter = BENCH_CUCKOO, .with_outcomes = true},
      {.name = "cuckoo.insert.half_full", .filter = BENCH_CUCKOO, .start = BENCH_HALF_FULL},
      {.name = "cuckoo.insert.tags8", .filter = BENCH_CUCKOO, .tag_bits = 8},
      {.name = "cuckoo.insert.tags32", .filter = BENCH_CUCKOO, .tag_bits = 32},
      {.name = "cuckoo.insert.u32", .filter = BENCH_CUCKOO, .key_size = 4},
      {.name = "cuckoo.insert.u128", .filter = BENCH_CUCKOO, .key_size = 16},
      {.name = "cuckoo.insert.set", .filter = BENCH_CUCKOO_SET},
      {.name = "cuckoo.insert.set_zipf", .filter = BENCH_CUCKOO_SET, .order = BENCH_ZIPF},
      {.name = "cuckoo.contains_hit.tags8", .filter = BENCH_CUCKOO, .op = BENCH_HIT, .tag_bits = 8},
      {.name = "cuckoo.contains_hit.tags32", .filter = BENCH_CUCKOO, .op = BENCH_HIT, .tag_bits = 32},
      {.name = "bloom.insert.zipf", .filter = BENCH_BLOOM, .order = BENCH_ZIPF},
      {.name = "bloom.insert.one_key", .filter = BENCH_BLOOM, .order = BENCH_FIRST},
      {.name = "bloom.contains.miss", .filter = BENCH_BLOOM, .op = BENCH_MISS}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    bench_case *task = &list->cases[list->count++];
    *task = cases[i];
    task->rows = (uint64_t)(0.95 * 2 * LARGE) >> (task->start == BENCH_HALF_FULL);
    if (!task->key_size) task->key_size = 8;
  }
}

static void add_bitset_sizes(case_list *list, const char *family, bench_case task) {
  task.rows = 2 * LARGE, task.keys = INT32_MAX;
  add_named(list, family, ".large", task);
  task.keys = LARGE / 2;
  add_named(list, family, ".small", task);
}

static void add_sequences(case_list *list) {
  static const char *const names[] = {"bitset.count",     "bitset.or",       "bitset.export",
                                      "view.vector_push", "view.vector_pop", "view.deque_push",
                                      "view.deque_pop"};
  const bench_order random = BENCH_UNIFORM;
  add_bitset_sizes(list, "bitset.set", (bench_case){.op = BENCH_BITS_SET, .order = random});
  add_bitset_sizes(list, "bitset.set_old",
                   (bench_case){.op = BENCH_BITS_SET, .order = random, .with_outcomes = true});
  add_bitset_sizes(list, "bitset.set_sorted", (bench_case){.op = BENCH_BITS_SET, .order = BENCH_SORTED});
  add_bitset_sizes(list, "bitset.set_zipf", (bench_case){.op = BENCH_BITS_SET, .order = BENCH_ZIPF});
  add_bitset_sizes(list, "bitset.test", (bench_case){.op = BENCH_BITS_TEST, .order = random});
  add_bitset_sizes(list, "view.bitset_set_counted",
                   (bench_case){.op = BENCH_BITS_SET, .order = random, .through_view = true});
  for (bench_op op = BENCH_BITS_COUNT; op <= BENCH_DEQUE_POP; op++)
    add_named(
        list, names[op - BENCH_BITS_COUNT], "",
        (bench_case){.op = op, .order = random, .rows = op < BENCH_VECTOR_PUSH ? INT32_MAX : LARGE / 8});
}

static void add_sorts(case_list *list) {
  static const bench_case spreads[] = {
      {.name = ""},
      {.name = ".sorted", .presorted = 1},
      {.name = ".reversed", .presorted = -1},
      {.name = ".equal", .order = BENCH_FIRST},
      {.name = ".few", .order = BENCH_UNIFORM, .keys = 16},
      {.name = ".zipf", .order = BENCH_ZIPF},
      {.name = ".narrow", .order = BENCH_UNIFORM, .keys = SMALL, .narrow = true},
      {.name = ".counting", .narrow = true}};
  /* The first four meet every spread. */
  static const bench_case families[] = {{.name = "sort.u32", .type = ROOST_U32},
                                        {.name = "sort.u64", .type = ROOST_U64},
                                        {.name = "sort.u32_u32", .type = ROOST_U32, .value_size = 4},
                                        {.name = "sort.u64_u32", .type = ROOST_U64, .value_size = 4},
                                        {.name = "sort.u8", .type = ROOST_U8},
                                        {.name = "sort.u16", .type = ROOST_U16},
                                        {.name = "sort.u16_u32", .type = ROOST_U16, .value_size = 4},
                                        {.name = "sort.f32", .type = ROOST_F32},
                                        {.name = "sort.f32_u32", .type = ROOST_F32, .value_size = 4},
                                        {.name = "sort.f64", .type = ROOST_F64}};
  for (size_t family = 0; family < sizeof families / sizeof *families; family++)
    for (size_t i = 0; i < (family < 4 ? sizeof spreads / sizeof *spreads : 1); i++) {
      bench_case task = spreads[i];
      task.op = BENCH_SORT, task.rows = 2 * LARGE, task.type = families[family].type;
      task.key_size = roost_type_size(task.type), task.value_size = families[family].value_size;
      add_named(list, families[family].name, spreads[i].name, task);
    }
}

static void add_sorted(case_list *list) {
  static const bench_case cases[] = {
      {.name = "sort.kernel", .op = BENCH_USER_SORT, .rows = LARGE / 2},
      {.name = "sort.segments.tiny", .op = BENCH_SEGMENT_SORT, .rows = LARGE / 2, .sizes = BENCH_TINY},
      {.name = "sort.segments.long", .op = BENCH_SEGMENT_SORT, .rows = LARGE / 2, .sizes = BENCH_LONG},
      {.name = "sort.segments.power", .op = BENCH_SEGMENT_SORT, .rows = LARGE / 2, .sizes = BENCH_POWER},
      {.name = "sort.segments.empty",
       .op = BENCH_SEGMENT_SORT,
       .rows = LARGE / 2,
       .sizes = BENCH_MOSTLY_EMPTY},
      {.name = "sorted.merge", .op = BENCH_MERGE, .rows = 2 * LARGE},
      {.name = "sorted.search", .op = BENCH_SEARCH, .rows = 2 * LARGE},
      {.name = "sorted.search_each", .op = BENCH_SEARCH_EACH, .rows = 2 * LARGE},
      {.name = "sorted.join", .op = BENCH_SORTED_JOIN, .rows = LARGE}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    bench_case *task = &list->cases[list->count++];
    *task = cases[i];
    task->key_size = 4, task->type = task->op == BENCH_USER_SORT ? ROOST_U32 : ROOST_I32;
  }
}

int bench_list_cases(bench_case *cases) {
  case_list list = {.cases = cases};
  for (list.width = 4; list.width <= 8; list.width += 4) {
    add_uniform(&list);
    add_views(&list);
    add_awkward(&list);
  }
  for (list.width = 12; list.width <= 16; list.width += 4)
    add_uniform(&list);
  list.width = 8;
  add(&list, "map.find_wall", "1k",
      (bench_case){.op = BENCH_HIT, .keys = 1024, .rows = 1024, .order = BENCH_SHUFFLED, .wall = true});
  add(&list, "file.save", "32m", (bench_case){.op = BENCH_SAVE, .keys = LARGE / 4, .rows = LARGE / 4});
  add(&list, "file.load", "32m", (bench_case){.op = BENCH_LOAD, .keys = LARGE / 4, .rows = LARGE / 4});
  add_loops(&list);
  add_segments(&list);
  add_multimaps(&list);
  add_columns(&list);
  add_filters(&list);
  add_awkward_filters(&list);
  add_sequences(&list);
  add_sorts(&list);
  add_sorted(&list);
  return list.count;
}

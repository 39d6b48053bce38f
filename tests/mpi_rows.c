#include "mpi_suite.h"

#include <roost/kernel/hash.h>

typedef struct rank_rows {
  uint64_t *keys;
  size_t count;
} rank_rows;

/* A rank may have no rows, or one key in most of them. */
static rank_rows rows_of(int owner, uint64_t seed, size_t key_size) {
  uint64_t random = seed * 100 + (uint64_t)owner;
  const size_t count = random_below(&random, 4) ? random_below(&random, 3000) : 0,
               hot = random_below(&random, 4) == 0;
  const rank_rows rows = {scratch(count, 8), count};
  for (size_t i = 0; i < count; i++)
    rows.keys[i] = key_of(hot && i % 8 ? 0 : random_below(&random, 4000), key_size);
  return rows;
}

static roost_exchange exchange_for(uint64_t seed) {
  return (roost_exchange){(uint64_t[]){0, 70, 1000}[seed % 3] * (1 + (uint64_t)rank),
                          (seed + (uint64_t)rank) % 2};
}

/* Each value follows from its key and the step that stored it. */
static void change_map(roost_sharded *map, roost_map_options options, model *expected, uint64_t seed,
                       uint64_t step) {
  enum { INSERT, ASSIGN, ERASE };

  const uint64_t kind = step % 3, before = expected->size;
  const rank_rows own = rows_of(rank, seed + step, options.key_size);
  uint64_t *words = scratch(own.count, 8), flagged = 0;
  for (size_t i = 0; i < own.count; i++)
    words[i] = own.keys[i] + step;
  const guarded keys = guarded_make(own.keys, own.count, options.key_size, step % 2),
                values = guarded_make(words, own.count, options.value_size, false),
                flags = guarded_make(NULL, own.count, own.count && kind != ASSIGN, step % 2);
  assert_ok(kind == INSERT   ? roost_sharded_insert(ctx, map, keys.data, values.data, own.count, flags.data)
            : kind == ASSIGN ? roost_sharded_assign(ctx, map, keys.data, values.data, own.count)
                             : roost_sharded_erase(ctx, map, keys.data, own.count, flags.data));
  guarded_finish(keys, NULL), guarded_finish(values, NULL), guarded_finish(flags, words);
  for (size_t i = 0; flags.data && i < own.count; i++) {
    assert_true(!words[i] ||
                (words[i] == 1 && (kind == ERASE) == (model_find(expected, own.keys[i]) != NULL)));
    flagged += words[i];
  }
  for (int other = 0; other < ranks; other++) {
    const rank_rows rows = rows_of(other, seed + step, options.key_size);
    for (size_t i = 0; i < rows.count; i++) {
      if (kind != INSERT) model_remove(expected, rows.keys[i]);
      if (kind != ERASE && !model_find(expected, rows.keys[i]))
        model_add(expected, rows.keys[i], (rows.keys[i] + step) & word_ones_of(options.value_size));
    }
  }
  if (kind != ASSIGN)
    assert_int_equal(sum_of_ranks(flagged),
                     kind == ERASE ? before - expected->size : expected->size - before);
}

static void check_map(roost_sharded *map, roost_map_options options, const model *expected, uint64_t seed) {
  const rank_rows own = rows_of(rank, seed, options.key_size);
  uint64_t *wanted = scratch(own.count, 8), *present = scratch(own.count, 8);
  for (size_t i = 0; i < own.count; i++) {
    const model_entry *entry = model_find(expected, own.keys[i]);
    wanted[i] = entry ? entry->value : 0, present[i] = entry != NULL;
  }
  const guarded keys = guarded_make(own.keys, own.count, options.key_size, false),
                values = guarded_make(NULL, own.count, options.value_size, seed % 2),
                found = guarded_make(NULL, own.count, rank != 1, false),
                contained = guarded_make(NULL, own.count, 1, seed % 2);
  assert_ok(roost_sharded_find(ctx, map, keys.data, own.count, values.data, found.data));
  assert_ok(roost_sharded_contains(ctx, map, keys.data, own.count, contained.data));
  if (values.data) assert_items(values, wanted, own.count);
  if (found.data) assert_items(found, present, own.count);
  assert_items(contained, present, own.count);
  guarded_finish(keys, NULL);
  assert_int_equal(size_of_sharded(map), expected->size);
}

void maps_agree_with_the_model(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 6; seed++) {
    const roost_map_options options = {sizeof options, key_sizes[seed],
                                       .value_size = (size_t[]){8, 4, 0, 20, 3, 8}[seed]};
    roost_sharded *map;
    model expected = {0};
    assert_ok(roost_sharded_map_create(ctx, MPI_COMM_WORLD, &options, &map));
    roost_sharded_set_exchange(map, exchange_for(seed));
    for (uint64_t step = 0; step < 5; step++) {
      change_map(map, options, &expected, 10 * seed, step);
      check_map(map, options, &expected, 1000 + 10 * seed + step);
    }
    assert_ok(roost_sharded_clear(ctx, map));
    model_clear(&expected);
    check_map(map, options, &expected, seed);
    assert_ok(roost_sharded_destroy(ctx, map));
  }
}

/* The hot key comes after distinct ones in the second turn, so that no sample of the start shows it. */
void accumulations_combine_hot_keys(void **state) {
  (void)state;

  enum { ROWS = 60000, DISTINCT = 3000 };

  for (uint64_t turn = 0; turn < 3; turn++) {
    roost_sharded *map = open_map(MPI_COMM_WORLD, 0);
    uint64_t *keys = scratch(ROWS, 8), *counts = scratch(DISTINCT + 1, 8), *mine = scratch(ROWS, 8), highest;
    for (size_t i = 0; i < ROWS; i++)
      mine[i] = (uint64_t)rank + 10, keys[i] = (turn ? i < DISTINCT : i % (ROWS / DISTINCT) == 0)
                                                   ? 1 + (turn ? i : i / (ROWS / DISTINCT))
                                                   : 0;
    roost_sharded_set_exchange(map, (roost_exchange){turn == 2 ? 1000 : 0, turn});
    sent_bytes = 0;
    assert_ok(roost_sharded_accumulate(ctx, map, upload(keys, ROWS * sizeof *keys), NULL, ROWS, ROOST_COUNT,
                                       ROOST_U64));
    assert_in_range(sent_bytes, 0, 16 * DISTINCT);
    assert_ok(roost_sharded_find(ctx, map, sequence(0, DISTINCT + 1), DISTINCT + 1, counts, NULL));
    for (size_t key = 0; key <= DISTINCT; key++)
      assert_int_equal(counts[key], (key ? 1 : ROWS - DISTINCT) * ranks);
    assert_ok(roost_sharded_accumulate(ctx, map, keys, mine, ROWS, ROOST_MAX, ROOST_U64));
    assert_ok(roost_sharded_find(ctx, map, &(uint64_t){1}, 1, &highest, NULL));
    assert_int_equal(highest, ranks + 9);
    assert_ok(roost_sharded_destroy(ctx, map));
  }
}

enum { MULTI_KEYS = 300, HOT_VALUES = 20000 };

static uint64_t values_of(uint64_t key) {
  return key >= MULTI_KEYS ? 0 : key ? key % 20 : HOT_VALUES;
}

/* Key k has the values 0, 1 and so on. */
static void check_retrieval(roost_sharded *multimap, uint64_t seed) {
  const size_t n = rank == 1 ? 0 : 500, offset_size = 4U << seed % 2;
  uint64_t *keys = scratch(n, 8), *counts = scratch(n, 8), *starts = scratch(n + 1, 8), total = 0;
  for (size_t i = 0; i < n; i++)
    keys[i] = (i * 7 + (uint64_t)rank) % (MULTI_KEYS + 50), starts[i + 1] = starts[i] + values_of(keys[i]);
  uint64_t *got = scratch(starts[n], 8);
  const guarded offsets = guarded_make(NULL, n + 1, offset_size, seed % 3 == 0),
                values = guarded_make(NULL, starts[n], 8, seed % 3 == 1);
  const void *asked = seed % 2 ? keys : upload(keys, n * sizeof *keys);
  assert_ok(roost_sharded_count(ctx, multimap, asked, n, counts));
  assert_status(roost_sharded_retrieve(
                    ctx, multimap, asked, n,
                    (roost_values){offsets.data, offset_size, values.data, starts[n] - !rank}, &total),
                ROOST_ERROR_SHORT, "on rank 0");
  assert_int_equal(total, starts[n]);
  assert_ok(roost_sharded_retrieve(ctx, multimap, asked, n,
                                   (roost_values){offsets.data, offset_size, values.data, total}, NULL));
  assert_items(offsets, starts, n + 1);
  guarded_finish(values, got);
  for (size_t i = 0; i < n; i++) {
    assert_int_equal(counts[i], values_of(keys[i]));
    qsort(got + starts[i], counts[i], 8, compare_words);
    for (size_t j = 0; j < counts[i]; j++)
      assert_int_equal(got[starts[i] + j], j);
  }
}

void multimaps_retrieve_any_skew(void **state) {
  (void)state;
  roost_sharded *multimap = open_multimap(MPI_COMM_WORLD);
  uint64_t *keys = scratch(2 * HOT_VALUES, 8), *values = scratch(2 * HOT_VALUES, 8), n = 0;
  for (uint64_t key = 0; key < MULTI_KEYS; key++)
    for (uint64_t value = (uint64_t)rank; value < values_of(key); value += (uint64_t)ranks)
      keys[n] = key, values[n++] = value;
  roost_sharded_set_exchange(multimap, (roost_exchange){500, false});
  longest_message = 0;
  assert_ok(roost_sharded_insert(ctx, multimap, keys, values, n, NULL));
  assert_in_range(longest_message, 0, 500 * 8);
  const uint64_t pairs = sum_of_ranks(n);
  assert_int_equal(size_of_sharded(multimap), pairs);
  for (uint64_t seed = 0; seed < 4; seed++) {
    roost_sharded_set_exchange(multimap, exchange_for(seed));
    check_retrieval(multimap, seed);
  }
  assert_ok(roost_sharded_erase(ctx, multimap, &(uint64_t){0}, 1, NULL));
  assert_int_equal(size_of_sharded(multimap), pairs - HOT_VALUES);
  assert_ok(roost_sharded_destroy(ctx, multimap));
}

/* The last rank alone brings too many. */
void a_full_container_says_so_on_all_ranks(void **state) {
  (void)state;

  enum { EACH = 2000, MANY = 20000 };

  for (int is_map = 0; is_map < 2; is_map++) {
    roost_sharded *sharded = (is_map ? open_map : open_cuckoo)(MPI_COMM_WORLD, EACH * (uint64_t)ranks);
    const uint64_t n = rank == ranks - 1 ? MANY : EACH, *keys = sequence((uint64_t)rank * EACH, MANY),
                   *values = is_map ? keys : NULL;
    uint8_t *outcomes = scratch(n, 1), *found = scratch(n, 1);
    uint64_t stored = EACH;
    roost_sharded_set_exchange(sharded, (roost_exchange){3000, is_map});
    assert_ok(roost_sharded_insert(ctx, sharded, keys, values, EACH, NULL));
    assert_status(roost_sharded_insert(ctx, sharded, keys + EACH, values, n - EACH, outcomes + EACH),
                  ROOST_ERROR_FULL, "refused");
    assert_ok(roost_sharded_contains(ctx, sharded, keys, n, found));
    for (size_t i = 0; i < n; i++) {
      assert_true(found[i] || outcomes[i] == ROOST_REFUSED);
      stored += outcomes[i] == ROOST_INSERTED;
    }
    assert_int_equal(size_of_sharded(sharded), sum_of_ranks(stored));
    assert_ok(roost_sharded_erase(ctx, sharded, keys, EACH, NULL));
    assert_int_equal(size_of_sharded(sharded), sum_of_ranks(stored - EACH));
    assert_ok(roost_sharded_destroy(ctx, sharded));
  }
}

void filters_and_sketches_are_united(void **state) {
  (void)state;

  enum { EACH = 5000, BYTES = 1 << 14 };

  const uint64_t all = EACH * (uint64_t)ranks, *keys = sequence(0, all);
  uint64_t estimates[2];
  char *bits[2] = {scratch(BYTES, 1), scratch(BYTES, 1)};
  for (int whole = 0; whole < 2; whole++) {
    roost_bloom *filter;
    roost_hyperloglog *sketch;
    assert_ok(roost_bloom_create(ctx, &(roost_bloom_options){sizeof(roost_bloom_options), 8, .bytes = BYTES},
                                 &filter));
    assert_ok(roost_hyperloglog_create(
        ctx, &(roost_hyperloglog_options){sizeof(roost_hyperloglog_options), .key_size = 8}, &sketch));
    assert_ok(roost_bloom_insert(ctx, filter, keys + (whole ? 0 : rank * EACH), whole ? all : EACH));
    assert_ok(roost_hyperloglog_insert(ctx, sketch, keys + (whole ? 0 : rank * EACH), whole ? all : EACH));
    if (!whole) assert_ok(roost_bloom_union_all(ctx, MPI_COMM_WORLD, filter));
    if (!whole) assert_ok(roost_hyperloglog_merge_all(ctx, MPI_COMM_WORLD, sketch));
    assert_ok(roost_bloom_export(ctx, filter, bits[whole], BYTES));
    assert_ok(roost_hyperloglog_estimate(ctx, sketch, &estimates[whole]));
    assert_ok(roost_bloom_destroy(ctx, filter));
    assert_ok(roost_hyperloglog_destroy(ctx, sketch));
  }
  assert_memory_equal(bits[0], bits[1], BYTES);
  assert_int_equal(estimates[0], estimates[1]);
}

/* It takes about a minute on a CPU, so it runs only if TEST_HUGE is set. */
void more_than_2_to_the_31_rows(void **state) {
  (void)state;
  if (!getenv("TEST_HUGE")) skip();
  const uint64_t n = rank ? 0 : ((uint64_t)1 << 31) + 5;
  uint8_t *keys = scratch(n, 1), *found = scratch(n, 1);
  roost_sharded *set;
  assert_ok(roost_sharded_map_create(ctx, MPI_COMM_WORLD,
                                     &(roost_map_options){sizeof(roost_map_options), .key_size = 1}, &set));
  for (uint64_t i = 0; i < n; i++)
    keys[i] = (uint8_t)(i % 251);
  assert_ok(roost_sharded_insert(ctx, set, keys, NULL, n ? 100 : 0, NULL));
  assert_ok(roost_sharded_contains(ctx, set, keys, n, found));
  for (uint64_t i = 0; i < n; i++)
    if (found[i] != (keys[i] < 100)) fail_msg("row %llu is wrong", (unsigned long long)i);
  assert_ok(roost_sharded_destroy(ctx, set));
}

/* Accumulating, and sharing a map among threads. */
#include "twin.h"

#include <math.h>
#include <pthread.h>

static void every_op_works_on_every_type(void **state) {
  (void)state;

  enum { ROWS = 50000 };

  uint64_t seed = 1, *keys = scratch(ROWS, 8), *values = scratch(ROWS, 8);
  for (roost_type type = ROOST_I32; type <= ROOST_F64; type++) {
    for (roost_op op = ROOST_SUM; op <= ROOST_COUNT; op++) {
      if (is_left_out(type + op)) continue;
      roost_map_options options = shape_options(op);
      options.value_size = type_size(type);
      twin both = twin_open(options);
      for (uint64_t population = 50; population <= 50000; population *= 1000) {
        for (size_t i = 0; i < ROWS; i++) {
          keys[i] = random_below(&seed, population);
          values[i] = type >= ROOST_F32 ? word_of(type, (double)random_below(&seed, 201) / 4 - 25)
                                        : random_next(&seed);
        }
        twin_write(&both, (batch){.kind = ACCUMULATE, keys, values, ROWS, op, type});
      }
      twin_close(&both);
    }
  }
}

/* Runs of 1 to 80 rows, and now and then one that spans blocks. A key may have several, and the batch ends
 * within one. */
static uint64_t *keys_in_runs(size_t rows, uint64_t seed) {
  uint64_t *keys = scratch(rows, sizeof *keys), key = 0;
  for (size_t row = 0, left = 0; row < rows; row++, left--) {
    if (left == 0) {
      left = 1 + random_below(&seed, random_below(&seed, 2000) ? 80 : 10000);
      key = random_below(&seed, 50) ? random_below(&seed, rows / 20) : UINT32_MAX - random_below(&seed, 3);
    }
    keys[row] = key;
  }
  return keys;
}

/* A GPU merges the runs of such a batch before the table sees them. The map must grow, or is too small. */
static void runs_of_equal_keys_lose_no_row(void **state) {
  (void)state;
  const size_t rows = on_gpu() ? 4200003 : 100003;
  uint64_t *keys = keys_in_runs(rows, 5), *values = sequence(1, rows);
  for (size_t shape = 0; shape < 2 * SHAPES; shape++) {
    if (is_left_out(shape)) continue;
    roost_map_options options = any_shape_options(shape);
    options.fixed = shape % 4 == 1 || shape % 4 == 2;
    options.capacity = options.fixed ? rows / 100 : 0;
    batch write = {.kind = INSERT, .keys = keys, .values = values, .rows = rows};
    if (options.value_size && shape != 3)
      write = (batch){.kind = ACCUMULATE,
                      keys,
                      values,
                      rows,
                      shape % 5 == 2 ? ROOST_MAX : ROOST_SUM,
                      options.value_size == 4 ? ROOST_U32 : ROOST_U64};
    twin both = twin_open(options);
    assert_int_equal(twin_write(&both, write), options.fixed ? ROOST_ERROR_FULL : ROOST_OK);
    twin_close(&both);
  }
}

/* The result for one key with these values. */
static uint64_t reduce(roost_op op, roost_type type, double a, double b) {
  roost_map_options options = shape_options(1);
  options.value_size = type_size(type);
  roost_map *map;
  uint64_t key = 5, result = 0, values[] = {word_of(type, a), word_of(type, b)};
  assert_ok(roost_map_create(ctx, &options, &map));
  for (int i = 0; i < 2; i++)
    assert_ok(roost_map_accumulate(ctx, map, &key, &values[i], 1, op, type));
  assert_ok(roost_map_find(ctx, map, &key, 1, &result, NULL));
  assert_ok(roost_map_destroy(ctx, map));
  return result;
}

static void floats_keep_their_corners(void **state) {
  (void)state;
  for (roost_type type = ROOST_F32; type <= ROOST_F64; type++) {
    for (roost_op op = ROOST_MIN; op <= ROOST_MAX; op++) {
      assert_int_equal(reduce(op, type, 1, NAN), word_of(type, NAN));
      assert_int_equal(reduce(op, type, NAN, -INFINITY), word_of(type, NAN));
      assert_int_equal(reduce(op, type, 0.0, -0.0), word_of(type, op == ROOST_MIN ? -0.0 : 0.0));
      assert_int_equal(reduce(op, type, -0.0, 0.0), word_of(type, op == ROOST_MIN ? -0.0 : 0.0));
    }
    double subnormal = ldexp(1, type == ROOST_F32 ? -140 : -1060);
    assert_int_equal(reduce(ROOST_SUM, type, subnormal, subnormal), word_of(type, 2 * subnormal));
    assert_int_equal(reduce(ROOST_SUM, type, -0.0, -0.0), word_of(type, -0.0));
    assert_int_equal(reduce(ROOST_SUM, type, INFINITY, 1), word_of(type, INFINITY));
  }
}

/* An add that reached a slot before its first value would be lost. */
static void a_key_is_never_seen_before_its_value(void **state) {
  (void)state;

  enum { ROWS = 1 << 20, KEYS = 16 };

  uint64_t *keys = scratch(ROWS, 8), totals[KEYS];
  for (size_t i = 0; i < ROWS; i++)
    keys[i] = i % KEYS;
  guarded rows = guarded_make(keys, ROWS, 8, false);
  twin both = twin_open(shape_options(1));
  for (int round = 0; round < (is_large() ? 200 : is_brief() ? 2 : 20); round++) {
    /* Short batches go straight to the table, where threads race for the slots. */
    size_t count = round % 2 ? ROWS : ROWS / 64;
    assert_ok(roost_map_accumulate(ctx, both.map, rows.data, NULL, count, ROOST_COUNT, ROOST_I64));
    assert_ok(roost_map_find(ctx, both.map, keys, KEYS, totals, NULL));
    for (size_t i = 0; i < KEYS; i++)
      assert_int_equal(totals[i], count / KEYS);
    twin_clear(&both);
  }
  guarded_finish(rows, NULL);
  twin_close(&both);
}

enum { READERS = 8, ASKED = 200 };

typedef struct reader {
  pthread_t thread;
  roost_context *ctx;
  const roost_map *map;
  uint64_t first, wrong;
} reader;

static void *read_often(void *state) {
  reader *self = state;
  uint64_t keys[ASKED], values[ASKED];
  for (uint64_t i = 0; i < ASKED; i++)
    keys[i] = self->first + i;
  for (int round = 0; round < (is_brief() ? 20 : 1000); round++) {
    uint64_t size = 0;
    memset(values, 0xab, sizeof values);
    self->wrong += roost_map_find(self->ctx, self->map, keys, ASKED, values, NULL) != ROOST_OK;
    self->wrong += roost_map_size(self->ctx, self->map, &size) != ROOST_OK || size != 1000;
    for (uint64_t i = 0; i < ASKED; i++)
      self->wrong += values[i] != (keys[i] < 1000 ? keys[i] : 0);
  }
  return NULL;
}

static void many_contexts_read_one_map_at_once(void **state) {
  (void)state;
  twin both = twin_open(shape_options(1));
  twin_insert(&both, sequence(0, 1000), 1000);
  reader readers[READERS];
  for (uint64_t i = 0; i < READERS; i++) {
    readers[i] = (reader){.ctx = open_context(variant_options()), .map = both.map, .first = 150 * i};
    assert_int_equal(pthread_create(&readers[i].thread, NULL, read_often, &readers[i]), 0);
  }
  for (size_t i = 0; i < READERS; i++)
    assert_int_equal(pthread_join(readers[i].thread, NULL), 0);
  for (size_t i = 0; i < READERS; i++) {
    assert_int_equal(readers[i].wrong, 0);
    assert_ok(roost_context_destroy(readers[i].ctx));
  }
  twin_close(&both);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_op_works_on_every_type),
      cmocka_unit_test(runs_of_equal_keys_lose_no_row),
      cmocka_unit_test(floats_keep_their_corners),
      cmocka_unit_test(a_key_is_never_seen_before_its_value),
      cmocka_unit_test(many_contexts_read_one_map_at_once),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_VARIANT);
}

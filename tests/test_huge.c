/* Tables, batches and sorts past 32 bits. They need a GPU with 60 GiB free, and are skipped without one. */
#include "twin.h"

enum { PERIOD = 1 << 22 };

/* Keys 0 to PERIOD - 1, over and over. */
static char *repeating_keys(uint64_t rows) {
  uint32_t *period = scratch(PERIOD, 4);
  char *keys;
  for (uint32_t i = 0; i < PERIOD; i++)
    period[i] = i;
  if (roost_alloc(ctx, rows * 4, (void **)&keys) == ROOST_ERROR_NO_MEMORY) skip();
  assert_ok(roost_copy(ctx, keys, period, sizeof *period * PERIOD));
  for (uint64_t done = PERIOD; done < rows; done *= 2)
    assert_ok(roost_copy(ctx, keys + done * 4, keys, (done < rows - done ? done : rows - done) * 4));
  return keys;
}

static void assert_counts(const roost_map *map, const char *keys, uint64_t rows) {
  uint32_t *counts = scratch(PERIOD, 4);
  uint64_t size;
  assert_ok(roost_map_find(ctx, map, keys, PERIOD, counts, NULL));
  for (uint64_t key = 0; key < PERIOD; key++)
    if (counts[key] != rows / PERIOD + (key < rows % PERIOD))
      fail_msg("key %d has %u rows", (int)key, counts[key]);
  assert_ok(roost_map_export(ctx, map, NULL, NULL, 0, &size));
  assert_int_equal(size, PERIOD);
}

static void count_rows(uint64_t rows, uint64_t capacity) {
  char *keys = repeating_keys(rows);
  roost_map_options options = shape_options(0);
  options.capacity = capacity;
  roost_map *map;
  roost_status status = roost_map_create(ctx, &options, &map);
  if (status == ROOST_OK) {
    assert_ok(roost_map_accumulate(ctx, map, keys, NULL, rows, ROOST_COUNT, ROOST_U32));
    assert_counts(map, keys, rows);
  }
  assert_ok(roost_map_destroy(ctx, map));
  assert_ok(roost_free(ctx, keys));
  if (status == ROOST_ERROR_NO_MEMORY) skip();
  assert_int_equal(status, ROOST_OK);
}

/* Its split takes three passes. */
static void a_table_may_have_more_than_2_to_the_32_slots(void **state) {
  (void)state;
  count_rows(((uint64_t)1 << 28) + 3, 3100000000);
}

static void a_batch_may_have_more_than_2_to_the_32_rows(void **state) {
  (void)state;
  count_rows(((uint64_t)1 << 32) + 5, 0);
}

/* Keys 0 to PERIOD - 1 in order, each `repeats` times. */
static void assert_even_runs(const void *keys, uint64_t repeats) {
  uint32_t *distinct = scratch(PERIOD, 4);
  uint64_t *counts = scratch(PERIOD, 8), count;
  assert_ok(roost_run_length_encode(ctx, keys, repeats * PERIOD, ROOST_U32,
                                    (roost_groups){PERIOD, distinct, NULL, counts, NULL, 8}, &count));
  assert_int_equal(count, PERIOD);
  for (uint32_t key = 0; key < PERIOD; key++)
    if (distinct[key] != key || counts[key] != repeats) fail_msg("run %u is wrong", key);
}

/* The last key's values are its rows in order. */
static void a_sort_and_a_merge_may_have_more_than_2_to_the_31_items(void **state) {
  (void)state;
  const uint64_t repeats = 700, rows = repeats * PERIOD, first = 100 * (uint64_t)PERIOD;
  const roost_ordering order = {ROOST_U32, false};
  uint32_t *keys = (uint32_t *)repeating_keys(3 * rows), *sorted = keys + rows, *values = sorted + rows;
  assert_ok(roost_sequence(ctx, values, rows, ROOST_U32, NULL, NULL));
  assert_ok(roost_sort_pairs(ctx, sorted, keys, rows, order, values, values, sizeof *values));
  assert_even_runs(sorted, repeats);
  const uint32_t *last = download(values + rows - repeats, repeats * sizeof *values);
  for (uint64_t i = 0; i < repeats; i++)
    assert_int_equal(last[i], (i + 1) * PERIOD - 1);
  assert_ok(roost_sort(ctx, keys, keys, first, order));
  assert_ok(roost_sort(ctx, keys + first, keys + first, rows - first, order));
  assert_ok(roost_merge(ctx, values, (roost_sorted){keys, first}, (roost_sorted){keys + first, rows - first},
                        order));
  assert_even_runs(values, repeats);
  assert_ok(roost_free(ctx, keys));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_table_may_have_more_than_2_to_the_32_slots),
      cmocka_unit_test(a_batch_may_have_more_than_2_to_the_32_rows),
      cmocka_unit_test(a_sort_and_a_merge_may_have_more_than_2_to_the_31_items),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_VARIANT);
}

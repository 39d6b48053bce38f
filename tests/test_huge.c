/* Tables and batches past 32 bits. They need a GPU with 60 GiB free, and are skipped without one. */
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

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_table_may_have_more_than_2_to_the_32_slots),
      cmocka_unit_test(a_batch_may_have_more_than_2_to_the_32_rows),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_VARIANT);
}

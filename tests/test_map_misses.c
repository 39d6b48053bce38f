/* Long lookups of keys that are mostly absent, which a CPU answers through a sieve. */
#include "twin.h"

enum { TABLE_BYTES = 1 << 20, STORED = 20000, ERASED = 5000 };

/* More than a region has slots for. */
static uint64_t *keys_of_last_region(const twin *both, size_t count) {
  const roost_table table = table_of(both);
  uint64_t *keys = scratch(count, sizeof *keys);
  for (uint64_t key = 1U << 30, found = 0; found < count; key++)
    if (roost_probe_start(stored_shape(both), table, key).region == table.regions - 1) keys[found++] = key;
  return keys;
}

/* Absent keys, with others now and then, and a stretch of them that is longer than a sieve's buffer. */
static uint64_t *mostly_absent(size_t rows, const uint64_t *others, size_t count) {
  uint64_t *keys = sequence(1U << 31, rows);
  for (size_t i = 0; i < count; i++)
    keys[i < count / 4 ? rows / 3 + i : rows / 2 + 4 * i] = others[i];
  keys[0] = keys[rows - 1] = others[0];
  return keys;
}

static void no_key_that_is_there_is_missed(void **state) {
  (void)state;
  for (size_t shape = 0; shape < SHAPES; shape++) {
    if (is_left_out(shape)) continue;
    roost_map_options options = shape_options(shape);
    const size_t slot_size =
                     roost_slot_size((roost_shape){(uint32_t)options.key_size, (uint32_t)options.value_size}),
                 slots = TABLE_BYTES / slot_size, crowd = ROOST_REGION_BYTES / slot_size + 300,
                 rows = 3 * slots + 1;
    options.capacity = slots / 2;
    twin both = twin_open(options);
    uint64_t *known = sequence(0, STORED);
    memcpy(known + 10, keys_of_last_region(&both, crowd), crowd * sizeof *known);
    for (uint32_t mark = 0; mark < ROOST_MARKS; mark++)
      known[mark] = word_ones_of(options.key_size) - mark;
    assert_ok(twin_insert(&both, known + 1, STORED - 1));
    twin_erase(&both, known + STORED - ERASED, ERASED, NULL, false);
    twin_check_lookups(&both, mostly_absent(rows, known, STORED), rows);
    twin_close(&both);
  }
}

/* A multimap asks its table for half of each value. */
static void a_multimap_counts_the_keys_that_it_has(void **state) {
  (void)state;

  enum { SLOTS = TABLE_BYTES / 16, ROWS = 3 * SLOTS, COPIES = 3 };

  roost_multimap_options options = ROOST_MULTIMAP_OPTIONS_INIT;
  options.key_size = options.value_size = 8, options.capacity = SLOTS / 2;
  roost_multimap *multimap;
  const uint64_t *known = sequence(0, STORED), *asked = mostly_absent(ROWS, known, STORED);
  uint32_t *counts = scratch(ROWS, sizeof *counts);
  assert_ok(roost_multimap_create(ctx, &options, &multimap));
  for (int copy = 0; copy < COPIES; copy++)
    assert_ok(roost_multimap_insert(ctx, multimap, known, known, STORED));
  assert_ok(roost_multimap_count(ctx, multimap, asked, ROWS, counts, sizeof *counts, NULL));
  for (size_t i = 0; i < ROWS; i++)
    assert_int_equal(counts[i], asked[i] < STORED ? COPIES : 0);
  assert_ok(roost_multimap_destroy(ctx, multimap));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(no_key_that_is_there_is_missed),
      cmocka_unit_test(a_multimap_counts_the_keys_that_it_has),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_VARIANT);
}

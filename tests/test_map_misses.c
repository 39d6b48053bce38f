/* Long lookups of keys that are mostly absent, which a CPU answers through a sieve. */
#include "twin.h"

enum { ROWS = 200001, STORED = 20000, ERASED = 5000 };

/* Absent keys, with others now and then, and a stretch of them that is longer than a sieve's buffer. */
static uint64_t *mostly_absent(const uint64_t *others) {
  uint64_t *keys = sequence(1U << 31, ROWS);
  for (size_t i = 0; i < STORED; i++)
    keys[i < STORED / 4 ? ROWS / 3 + i : ROWS / 2 + 4 * i] = others[i];
  keys[0] = keys[ROWS - 1] = others[0];
  return keys;
}

static void no_key_that_is_there_is_missed(void **state) {
  (void)state;
  for (size_t shape = 0; shape < SHAPES; shape++) {
    if (is_left_out(shape)) continue;
    roost_map_options options = shape_options(shape);
    options.capacity = (uint64_t)20 * STORED;
    twin both = twin_open(options);
    const size_t crowd = ROOST_REGION_BYTES / roost_slot_size(stored_shape(&both)) + 300;
    uint64_t *known = sequence(0, STORED);
    memcpy(known + 10, keys_of_last_region(&both, 1U << 30, crowd), crowd * sizeof *known);
    for (uint32_t mark = 0; mark < ROOST_MARKS; mark++)
      known[mark] = word_ones_of(options.key_size) - mark;
    assert_ok(twin_insert(&both, known + 1, STORED - 1));
    twin_erase(&both, known + STORED - ERASED, ERASED, NULL, false);
    twin_check_lookups(&both, mostly_absent(known), ROWS);
    twin_close(&both);
  }
}

/* A multimap asks its table for half of each value. */
static void a_multimap_counts_the_keys_that_it_has(void **state) {
  (void)state;

  enum { COPIES = 3 };

  roost_multimap_options options = ROOST_MULTIMAP_OPTIONS_INIT;
  options.key_size = options.value_size = 8;
  roost_multimap *multimap;
  const uint64_t *known = sequence(0, STORED), *asked = mostly_absent(known);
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

/* Keys and batches that hash tables get wrong. */
#include "twin.h"

#include <roost/kernel/table.h>

static void empty_batches_need_no_arrays(void **state) {
  (void)state;
  twin both = twin_open(shape_options(0));
  assert_ok(roost_map_insert(ctx, both.map, NULL, NULL, 0, NULL));
  assert_ok(roost_map_assign(ctx, both.map, NULL, NULL, 0));
  assert_ok(roost_map_accumulate(ctx, both.map, NULL, NULL, 0, ROOST_SUM, ROOST_I32));
  assert_ok(roost_map_find(ctx, both.map, NULL, 0, NULL, NULL));
  assert_ok(roost_map_contains(ctx, both.map, NULL, 0, NULL));
  assert_ok(roost_map_export(ctx, both.map, NULL, NULL, 0, NULL));
  twin_close(&both);
}

static void every_pattern_is_a_key_and_a_value(void **state) {
  (void)state;
  for (size_t shape = 0; shape < SHAPES; shape++) {
    twin both = twin_open(shape_options(shape));
    uint64_t ones = roost_word_ones((uint32_t)both.options.key_size), all = UINT64_MAX;
    uint64_t keys[] = {0, 1, ones / 2 + 1, ones - 3, ones - 2, ones - 1, ones, UINT32_MAX - 1, UINT32_MAX};
    uint64_t values[] = {all, all - 1, all - 2, 1, all, 0, all, 2, 3};
    twin_check_lookups(&both, keys, COUNT_OF(keys));
    twin_write(&both,
               (batch){.kind = INSERT_WITH_OUTCOMES, .keys = keys, .values = values, .rows = COUNT_OF(keys)});
    assert_int_equal(both.expected.size, both.options.key_size == 4 ? 7 : 9);
    twin_insert(&both, sequence(2, 20000), 20000);
    twin_check_lookups(&both, keys, COUNT_OF(keys));
    twin_close(&both);
  }
}

static void a_miss_gives_zero(void **state) {
  (void)state;
  twin both = twin_open(shape_options(1));
  uint64_t keys[] = {1, 2, UINT64_MAX}, values[] = {10, 0xabab, 0xabab};
  uint8_t found[] = {0xab, 0xab, 0xab};
  twin_write(&both, (batch){.keys = keys, .values = values, .rows = 1});
  assert_ok(roost_map_find(ctx, both.map, keys, 3, values, found));
  assert_memory_equal(values, ((uint64_t[]){10, 0, 0}), sizeof values);
  assert_memory_equal(found, ((uint8_t[]){1, 0, 0}), sizeof found);
  twin_close(&both);
}

static void clearing_forgets_the_size(void **state) {
  (void)state;
  twin both = twin_open(shape_options(0));
  twin_insert(&both, sequence(3, 2), 2);
  twin_clear(&both);
  twin_insert(&both, sequence(5, 3), 3);
  assert_int_equal(both.expected.size, 3);
  twin_check_lookups(&both, sequence(0, 10), 10);
  twin_close(&both);
}

/* The last region's keys must wrap around to the first. */
static void an_overfull_region_spills(void **state) {
  (void)state;
  for (size_t shape = 0; shape < SHAPES; shape++) {
    roost_map_options options = fixed_options(shape, 40000);
    options.seed = 7;
    twin both = twin_open(options);
    size_t rows = ROOST_REGION_BYTES / roost_slot_size(stored_shape(&both)) + 300;
    uint64_t *keys = keys_of_last_region(&both, 0, rows + 100);
    twin_insert(&both, keys, rows / 2);
    twin_write(&both, (batch){.kind = INSERT_WITH_OUTCOMES, .keys = keys, .values = keys, .rows = rows});
    twin_insert(&both, sequence(1U << 30, 10000), 10000);
    twin_write(&both, (batch){.kind = ASSIGN, .keys = keys, .values = sequence(0, rows), .rows = rows});
    assert_int_equal(both.expected.size, rows + 10000);
    twin_check_lookups(&both, keys, rows + 100);
    twin_close(&both);
  }
}

/* Tables of many regions take more than one split pass, and more than one window. */
static void large_tables_take_even_and_lopsided_batches(void **state) {
  (void)state;

  enum { ROWS = 700001 };

  for (size_t shape = 0; shape < SHAPES; shape++) {
    if (is_left_out(shape)) continue;
    roost_map_options options = shape_options(shape);
    options.capacity = 7000000;
    twin both = twin_open(options);
    uint64_t *keys = sequence(0, ROWS), *lopsided = sequence(ROWS / 2, ROWS);
    for (size_t i = 0; i < ROWS; i += 2)
      lopsided[i] = i % 10;
    twin_insert(&both, keys, ROWS);
    twin_write(&both, (batch){.kind = shape % 2 ? INSERT_WITH_OUTCOMES : ASSIGN,
                              .keys = lopsided,
                              .values = keys,
                              .rows = ROWS});
    twin_close(&both);
  }
}

/* On a GPU this batch is worth a split of two passes, which the survey then calls off. */
static void hot_keys_in_a_large_batch_lose_no_row(void **state) {
  (void)state;
  const size_t rows = is_large() ? 4200001 : 300001;
  uint64_t *keys = sequence(100, rows), *values = sequence(1, rows);
  for (size_t i = 0; i < rows; i++)
    if (i % 4) keys[i] = i % 7;
  for (size_t shape = 0; shape < 2; shape++) {
    roost_map_options options = shape_options(shape);
    options.capacity = rows;
    twin both = twin_open(options);
    assert_ok(twin_write(&both, shape
                                    ? (batch){.kind = ACCUMULATE, keys, values, rows, ROOST_SUM, ROOST_U64}
                                    : (batch){.kind = INSERT, .keys = keys, .values = values, .rows = rows}));
    twin_close(&both);
  }
}

/* A GPU combines such a batch and splits the rest. If the hot keys have few of the rows, the rest is more
 * than the split's feed has room for. Two maps grow late, and the last is fixed and too small. */
static void skewed_keys_in_a_larger_batch_lose_no_row(void **state) {
  (void)state;
  if (!on_gpu()) skip();

  enum { ROWS = 8400001, KEYS = 1000000 };

  static const size_t shapes[] = {0, 1, 2, 4, 6, 7, 0};
  uint64_t seed = 3, *keys = scratch(ROWS, sizeof *keys), *values = sequence(1, ROWS);
  for (size_t turn = 0; turn < COUNT_OF(shapes); turn++) {
    if (is_brief() && turn != 0) continue;
    for (size_t i = 0; i < ROWS; i++)
      keys[i] =
          random_below(&seed, 100) < (turn % 2 ? 40 : 23) ? UINT32_MAX - i % 5 : random_below(&seed, KEYS);
    roost_map_options options = any_shape_options(shapes[turn]);
    options.fixed = turn % 3 == 0;
    options.capacity = turn == 6 ? KEYS / 4 * 3 : turn % 2 ? 3 * KEYS : turn ? KEYS / 20 * 19 : KEYS + 5;
    batch write = {.kind = INSERT, .keys = keys, .values = values, .rows = ROWS};
    if (options.value_size && turn != 2)
      write = (batch){
          .kind = ACCUMULATE, keys, values, ROWS, ROOST_SUM, options.value_size == 4 ? ROOST_U32 : ROOST_U64};
    twin both = twin_open(options);
    assert_int_equal(twin_write(&both, write), turn == 6 ? ROOST_ERROR_FULL : ROOST_OK);
    twin_close(&both);
  }
}

/* Long stretches of the batch have the same keys in the same order. The thread that is behind finds them
 * present and catches up, and from then on meets the other in slot after slot. */
static void threads_that_meet_on_a_key_store_it_once(void **state) {
  (void)state;

  enum { STRETCH = 1 << 16, ROWS = 32 * STRETCH, ROUNDS = 4 };

  uint64_t *keys = scratch(ROWS, sizeof *keys), size;
  for (size_t i = 0; i < ROWS; i++)
    keys[i] = i % STRETCH + i / STRETCH / 4 * STRETCH;
  for (size_t shape = 0; shape < SHAPES; shape++) {
    if (is_left_out(shape)) continue;
    roost_map_options options = fixed_options(shape, ROWS / 2);
    guarded rows = guarded_make(keys, ROWS, options.key_size, false),
            values = guarded_make(keys, ROWS, options.value_size, false);
    roost_map *map;
    assert_ok(roost_map_create(ctx, &options, &map));
    for (int round = 0; round < ROUNDS; round++) {
      assert_ok(roost_map_clear(ctx, map));
      assert_ok(roost_map_insert(ctx, map, rows.data, values.data, ROWS, NULL));
      assert_ok(roost_map_size(ctx, map, &size));
      assert_int_equal(size, ROWS / 4);
    }
    assert_ok(roost_map_destroy(ctx, map));
    guarded_finish(rows, NULL);
    guarded_finish(values, NULL);
  }
}

/* On a GPU a call's launch overlaps the calls before it, which must not leave it a stale line of the table.
 */
static void each_call_sees_the_one_before(void **state) {
  (void)state;

  enum { ROWS = 3000, ROUNDS = 100 };

  roost_map_options options = fixed_options(1, ROWS);
  uint64_t *counts = scratch((size_t)ROUNDS * ROWS, sizeof *counts);
  guarded keys = guarded_make(sequence(0, ROWS), ROWS, 8, false),
          found = guarded_make(NULL, (size_t)ROUNDS * ROWS, 8, false);
  roost_map *map;
  assert_ok(roost_map_create(ctx, &options, &map));
  for (size_t round = 0; round < ROUNDS; round++) {
    assert_ok(roost_map_accumulate(ctx, map, keys.data, NULL, ROWS, ROOST_COUNT, ROOST_U64));
    assert_ok(roost_map_find(ctx, map, keys.data, ROWS, (uint64_t *)found.data + round * ROWS, NULL));
  }
  assert_ok(roost_map_destroy(ctx, map));
  guarded_finish(keys, NULL);
  guarded_finish(found, counts);
  for (size_t i = 0; i < (size_t)ROUNDS * ROWS; i++)
    assert_int_equal(counts[i], i / ROWS + 1);
}

/* With one seed for both, the first map's order would pile up in the second's regions. */
static void one_maps_order_is_harmless_to_another(void **state) {
  (void)state;

  enum { ROWS = 1 << 16, BATCH = 1024 };

  twin first = twin_open(shape_options(1)), second = twin_open(shape_options(1));
  uint64_t *order = scratch(ROWS, 8), *other_order = scratch(ROWS, 8), *place = scratch(ROWS, 8);
  twin_insert(&first, sequence(0, ROWS), ROWS);
  assert_ok(roost_map_export(ctx, first.map, order, NULL, ROWS, NULL));
  for (size_t i = 0; i < ROWS; i += BATCH)
    twin_insert(&second, order + i, BATCH);
  assert_ok(roost_map_export(ctx, second.map, other_order, NULL, ROWS, NULL));
  size_t same_half = 0;
  for (size_t i = 0; i < ROWS; i++)
    place[order[i]] = i;
  for (size_t i = 0; i < ROWS / 2; i++)
    same_half += place[other_order[i]] < ROWS / 2;
  assert_in_range(same_half, ROWS / 4 - ROWS / 50, ROWS / 4 + ROWS / 50);
  twin_close(&first);
  twin_close(&second);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(empty_batches_need_no_arrays),
      cmocka_unit_test(every_pattern_is_a_key_and_a_value),
      cmocka_unit_test(a_miss_gives_zero),
      cmocka_unit_test(clearing_forgets_the_size),
      cmocka_unit_test(an_overfull_region_spills),
      cmocka_unit_test(large_tables_take_even_and_lopsided_batches),
      cmocka_unit_test(hot_keys_in_a_large_batch_lose_no_row),
      cmocka_unit_test(skewed_keys_in_a_larger_batch_lose_no_row),
      cmocka_unit_test(threads_that_meet_on_a_key_store_it_once),
      cmocka_unit_test(each_call_sees_the_one_before),
      cmocka_unit_test(one_maps_order_is_harmless_to_another),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_VARIANT);
}

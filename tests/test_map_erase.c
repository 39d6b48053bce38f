/* Erasing, tidying and shrinking. */
#include "twin.h"

static twin open_tight(size_t shape, uint64_t capacity) {
  roost_map_options options = any_shape_options(shape);
  options.capacity = capacity, options.fixed = true, options.max_load = ROOST_MAP_MAX_LOAD,
  options.seed = 11 + shape;
  return twin_open(options);
}

static uint64_t *every_other(uint64_t first, size_t count) {
  uint64_t *keys = scratch(count, sizeof *keys);
  for (size_t i = 0; i < count; i++)
    keys[i] = first + 2 * i;
  return keys;
}

static void no_key_is_stored_twice_after_an_erase(void **state) {
  (void)state;
  for (size_t shape = 0; shape < ALL_SHAPES; shape++) {
    for (write_kind kind = INSERT_WITH_OUTCOMES; kind <= ACCUMULATE; kind++) {
      if (is_left_out(shape + kind)) continue;
      twin both = open_tight(shape, 900);
      const size_t value_size = both.options.value_size;
      uint64_t *odds = every_other(1, 450);
      twin_insert(&both, sequence(0, 900), 900);
      twin_erase(&both, every_other(0, 450), 450, NULL, true);
      if (kind != ACCUMULATE || (value_size && value_size % 4 == 0))
        assert_ok(twin_write(&both, (batch){kind, odds, odds, 450, kind == ACCUMULATE ? ROOST_SUM : 0,
                                            word_size_of(value_size) == 4 ? ROOST_U32 : ROOST_U64, NULL}));
      twin_check_contents(&both);
      assert_int_equal(both.expected.size, 450);
      twin_erase(&both, odds, 450, NULL, false);
      assert_int_equal(both.expected.size, 0);
      twin_close(&both);
    }
  }
}

static void keys_that_look_like_marks_come_and_go(void **state) {
  (void)state;
  for (size_t shape = 0; shape < ALL_SHAPES; shape++) {
    twin both = twin_open(any_shape_options(shape));
    const uint64_t ones = word_ones_of(both.options.key_size);
    const uint64_t keys[] = {0, 1, ones / 2 + 1, ones - 2, ones - 1, ones, ones, ones - 2};
    for (int round = 0; round < (is_brief() ? 2 : 20); round++) {
      twin_insert(&both, keys, COUNT_OF(keys));
      twin_erase(&both, keys + round % 4, COUNT_OF(keys) - (size_t)round % 4, NULL, true);
      twin_check_lookups(&both, keys, COUNT_OF(keys));
    }
    twin_close(&both);
  }
}

/* A miss ends at an empty slot, so it is as fast as it was if as many are left. */
static void a_table_does_not_decay(void **state) {
  (void)state;

  enum { ROUNDS = 10000, ROWS = 512 };

  twin both = twin_open(fixed_options(0, 1024));
  uint32_t *keys = upload(NULL, sizeof *keys * ROUNDS * ROWS);
  const uint64_t memory = roost_map_memory(both.map);
  uint64_t first_empty = 0;
  assert_ok(roost_sequence(ctx, keys, (uint64_t)ROUNDS * ROWS, ROOST_U32, NULL, NULL));
  for (size_t round = 0; round < (is_brief() ? 50 : ROUNDS); round++, keys += ROWS) {
    assert_ok(roost_map_insert(ctx, both.map, keys, keys, ROWS, NULL));
    if (round == 0) first_empty = count_marks(&both, ROOST_MARK_EMPTY);
    if (round % 997 == 0) assert_true(count_marks(&both, ROOST_MARK_EMPTY) >= first_empty * 3 / 4);
    assert_ok(roost_map_erase(ctx, both.map, keys, ROWS, NULL));
  }
  assert_int_equal(roost_map_memory(both.map), memory);
  twin_close(&both);
}

/* Too few keys are erased for a tidy to be due, so they must take their old slots again. */
static void keys_that_come_and_go_pile_up_no_marks(void **state) {
  (void)state;

  enum { KEYS = 4, ROUNDS = 500 };

  for (size_t shape = 0; shape < 8; shape++) {
    roost_map_options options = any_shape_options(shape);
    options.capacity = 100000;
    twin both = twin_open(options);
    guarded keys = guarded_make(sequence(0, KEYS), KEYS, options.key_size, false);
    assert_ok(roost_context_set_path(ctx, ROOST_PATH_AUTO));
    for (int round = 0; round < (is_brief() ? 5 : ROUNDS); round++) {
      assert_ok(
          roost_map_insert(ctx, both.map, keys.data, options.value_size ? keys.data : NULL, KEYS, NULL));
      assert_ok(roost_map_erase(ctx, both.map, keys.data, KEYS, NULL));
    }
    assert_in_range(count_marks(&both, ROOST_MARK_ERASED), KEYS, 32 * KEYS);
    guarded_finish(keys, NULL);
    twin_close(&both);
  }
}

static void a_full_table_takes_turn_after_turn(void **state) {
  (void)state;

  enum { KEYS = 60000, STEP = KEYS / 12 };

  for (size_t shape = 0; shape < ALL_SHAPES; shape += 3) {
    twin both = open_tight(shape, KEYS);
    twin_insert(&both, sequence(0, KEYS), KEYS);
    for (uint64_t first = 0; first < KEYS / 2; first += STEP) {
      twin_erase(&both, sequence(first, STEP), STEP, NULL, false);
      assert_ok(twin_insert(&both, sequence(first + KEYS, STEP), STEP));
    }
    twin_close(&both);
  }
}

/* The keys spill through two more regions, and past the table's end. */
static void an_overfull_region_keeps_each_key_once(void **state) {
  (void)state;
  for (size_t turn = 0; turn < 3; turn++) {
    if (is_left_out(turn)) continue;
    const size_t shape = (size_t[]){0, 1, 7}[turn], slots = shape ? 2048 : 4096, count = slots * 5 / 2;
    twin both = open_tight(shape, 5 * slots);
    uint64_t *keys = keys_of_last_region(&both, 0, count);
    twin_insert(&both, keys, count);
    twin_insert(&both, sequence(1 << 30, slots), slots);
    twin_erase(&both, keys + count / 8, 20, NULL, true);
    twin_insert(&both, keys, count / 8 + 10);
    assert_ok(roost_map_tidy(ctx, both.map));
    twin_check_contents(&both);
    twin_erase(&both, keys + count / 4, count / 2, NULL, true);
    twin_check_lookups(&both, keys, count);
    assert_ok(twin_insert(&both, keys, count));
    twin_erase(&both, keys, count - 100, NULL, false);
    assert_ok(roost_map_tidy(ctx, both.map));
    const roost_table table = table_of(&both);
    assert_memory_equal(download(roost_table_spilled(table, 0), 4 * (size_t)table.regions),
                        scratch(table.regions, 4), 4 * (size_t)table.regions);
    twin_close(&both);
  }
}

static void tidying_leaves_no_erased_slot(void **state) {
  (void)state;
  for (size_t shape = 0; shape < ALL_SHAPES; shape++) {
    twin both = open_tight(shape, 20000);
    twin_insert(&both, sequence(0, 20000), 20000);
    twin_erase(&both, every_other(0, 1 + 500 * shape), 1 + 500 * shape, NULL, false);
    assert_int_equal(count_marks(&both, ROOST_MARK_ERASED), 1 + 500 * shape);
    assert_ok(roost_map_tidy(ctx, both.map));
    assert_int_equal(count_marks(&both, ROOST_MARK_ERASED), 0);
    twin_close(&both);
  }
}

static void shrinking_gives_the_memory_back(void **state) {
  (void)state;
  for (size_t shape = 0; shape < ALL_SHAPES; shape += 2) {
    roost_map_options options = any_shape_options(shape);
    twin both = twin_open(options);
    options.capacity = 1000;
    twin fitted = twin_open(options);
    twin_insert(&both, sequence(0, 50000), 50000);
    twin_erase(&both, sequence(1000, 49000), 49000, NULL, false);
    assert_ok(roost_map_shrink(ctx, both.map));
    assert_int_equal(roost_map_memory(both.map), roost_map_memory(fitted.map));
    twin_insert(&both, sequence(500, 5000), 5000);
    twin_close(&both);
    twin_close(&fitted);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(no_key_is_stored_twice_after_an_erase),
      cmocka_unit_test(keys_that_look_like_marks_come_and_go),
      cmocka_unit_test(a_table_does_not_decay),
      cmocka_unit_test(keys_that_come_and_go_pile_up_no_marks),
      cmocka_unit_test(a_full_table_takes_turn_after_turn),
      cmocka_unit_test(an_overfull_region_keeps_each_key_once),
      cmocka_unit_test(tidying_leaves_no_erased_slot),
      cmocka_unit_test(shrinking_gives_the_memory_back),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_VARIANT);
}

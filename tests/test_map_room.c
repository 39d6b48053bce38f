/* Capacity, growth and memory. */
#include "twin.h"

static void a_full_map_refuses_and_still_answers(void **state) {
  (void)state;
  uint64_t *keys = sequence(0, 5001);
  for (size_t shape = 0; shape < SHAPES; shape++) {
    for (uint64_t capacity = 1; capacity <= 8; capacity += 7) {
      twin both = twin_open(fixed_options(shape, capacity));
      batch rows = {.kind = INSERT_WITH_OUTCOMES, .keys = keys, .values = keys, .rows = 1000};
      assert_status(twin_write(&both, rows), ROOST_ERROR_FULL, "full");
      assert_int_equal(both.expected.size, capacity);
      twin_check_lookups(&both, keys, 5001);
      twin_erase(&both, keys + 5000, 1, NULL, true);
      twin_close(&both);
    }
  }
}

static void a_fixed_map_takes_its_whole_capacity(void **state) {
  (void)state;
  for (uint64_t capacity = 1; capacity <= 65; capacity += is_brief() ? 16 : 1) {
    for (uint64_t seed = 1; seed <= SHAPES; seed++) {
      roost_map_options options = fixed_options(seed, capacity == 65 ? 1000 : capacity);
      options.seed = capacity * SHAPES + seed;
      options.max_load = ROOST_MAP_MAX_LOAD;
      twin both = twin_open(options);
      assert_ok(twin_insert(&both, sequence(seed << 20, options.capacity), options.capacity));
      twin_close(&both);
    }
  }
}

/* Rows that race to add one key must not use up the room of the others. */
static void repeats_never_make_a_map_look_full(void **state) {
  (void)state;

  enum { ROWS = 300000 };

  uint64_t seed = 3, *keys = scratch(ROWS, 8);
  for (uint64_t capacity = 3, shape = 0; capacity < ROWS; capacity *= 30, shape++) {
    for (size_t i = 0; i < ROWS; i++)
      keys[i] = i < capacity ? i : random_below(&seed, capacity);
    twin both = twin_open(fixed_options(shape, capacity));
    assert_ok(twin_insert(&both, keys, ROWS));
    keys[ROWS / 2] = capacity;
    roost_type type = both.options.value_size == 4 ? ROOST_U32 : ROOST_U64;
    assert_status(twin_write(&both, (batch){.kind = ACCUMULATE, keys, NULL, ROWS, ROOST_COUNT, type}),
                  ROOST_ERROR_FULL, "");
    twin_close(&both);
  }
}

/* A GPU's blocks then take tickets ahead, and the last keys need those that others have to spare. */
static void runs_of_new_keys_fill_a_map_exactly(void **state) {
  (void)state;
  const size_t rows = is_large() ? 5000000 : 40000;
  uint64_t *keys = scratch(rows, 8);
  for (size_t lacking = 0; lacking < 2; lacking++) {
    for (size_t i = 0; i < rows; i++)
      keys[i] = i / (lacking ? 25 : 200);
    twin both = twin_open(fixed_options(lacking, keys[rows - 1] + 1 - lacking));
    const roost_type type = both.options.value_size == 4 ? ROOST_U32 : ROOST_U64;
    assert_int_equal(twin_write(&both, (batch){.kind = ACCUMULATE, keys, NULL, rows, ROOST_COUNT, type}),
                     lacking ? ROOST_ERROR_FULL : ROOST_OK);
    assert_int_equal(both.expected.size, both.options.capacity);
    twin_close(&both);
  }
}

static void a_far_overfull_batch_fills_a_map_exactly(void **state) {
  (void)state;

  enum { ROWS = 500000 };

  for (size_t shape = 0; shape < SHAPES; shape++) {
    if (is_left_out(shape)) continue;
    roost_map_options options = fixed_options(shape, shape % 2 ? 100000 : ROWS - 1);
    options.max_load = shape < 3 ? ROOST_MAP_MAX_LOAD : 0.1;
    twin both = twin_open(options);
    assert_status(twin_insert(&both, sequence(0, ROWS), ROWS), ROOST_ERROR_FULL, "");
    twin_close(&both);
  }
}

/* The table has more regions than a GPU has owners at a time. A full region would make misses slow. */
static void an_overfull_batch_fills_the_regions_evenly(void **state) {
  (void)state;
  const size_t capacity = is_brief() ? 50000 : 1500000, rows = 2 * capacity;
  roost_map_options options = fixed_options(1, capacity);
  options.seed = 5;
  roost_map *map;
  uint64_t *keys = sequence(0, rows);
  assert_ok(roost_map_create(ctx, &options, &map));
  assert_status(roost_map_insert(ctx, map, keys, keys, rows, NULL), ROOST_ERROR_FULL, "full");
  assert_ok(roost_map_export(ctx, map, keys, NULL, capacity, NULL));
  roost_table table = table_of(&(twin){.ctx = ctx, .map = map});
  uint32_t *held = scratch(table.regions, sizeof *held);
  for (size_t i = 0; i < capacity; i++)
    assert_true(++held[roost_probe_start(roost_shape_of(8, 8), table, keys[i]).region] <
                ROOST_REGION_BYTES / 16);
  assert_ok(roost_map_destroy(ctx, map));
}

static void memory_is_what_the_load_implies(void **state) {
  (void)state;
  for (size_t shape = 0; shape < SHAPES; shape++) {
    for (uint64_t capacity = 1; capacity < 5000000; capacity = capacity * 13 + 1) {
      roost_map_options options = shape_options(shape);
      options.capacity = capacity;
      options.max_load = capacity % 2 ? 0.5 : 0.9;
      twin both = twin_open(options);
      roost_shape widths = {(uint32_t)options.key_size, (uint32_t)options.value_size};
      uint64_t implied = (uint64_t)((double)capacity / options.max_load * roost_slot_size(widths));
      assert_in_range(roost_map_memory(both.map), implied,
                      implied + implied / 100 + ROOST_REGION_BYTES + 1024);
      assert_true(roost_map_capacity(both.map) >= capacity);
      twin_close(&both);
    }
  }
}

static void memory_follows_the_distinct_keys(void **state) {
  (void)state;

  enum { ROWS = 1 << 19 };

  uint64_t *keys = scratch(ROWS, 8);
  for (uint64_t distinct = 256, shape = 0; distinct <= ROWS; distinct = distinct * 12 + 1, shape++) {
    for (size_t rows = ROWS / 16; rows <= ROWS; rows *= 16) {
      for (size_t i = 0; i < rows; i++)
        keys[i] = i % distinct;
      twin both = twin_open(shape_options(shape));
      twin_insert(&both, keys, rows);
      uint64_t capacity = roost_map_capacity(both.map);
      assert_in_range(capacity, both.expected.size, both.expected.size * 5 / 2);
      twin_insert(&both, keys, rows);
      assert_int_equal(roost_map_capacity(both.map), capacity);
      twin_close(&both);
    }
  }
}

/* The sample says that the caller's capacity may do, and it does not. */
static void a_low_forecast_loses_no_row(void **state) {
  (void)state;

  enum { ROWS = 1 << 19 };

  uint64_t *keys = sequence(0, ROWS);
  for (size_t i = 0; i < ROWS; i += 4)
    keys[i] = 0;
  for (size_t shape = 0; shape < 2; shape++) {
    roost_map_options options = shape_options(shape);
    options.capacity = 100000;
    twin both = twin_open(options);
    twin_write(&both,
               (batch){.kind = ACCUMULATE, keys, keys, ROWS, ROOST_SUM, shape ? ROOST_U64 : ROOST_U32});
    assert_int_equal(both.expected.size, ROWS / 4 * 3 + 1);
    twin_close(&both);
  }
}

/* A sample of the rows makes a few new keys that repeat look like many. */
static void a_forecast_that_holds_prevents_growth(void **state) {
  (void)state;

  enum { OLD = 200000, NEW = 500, ROWS = 2 * OLD };

  roost_map_options options = shape_options(1);
  options.capacity = OLD + NEW;
  twin both = twin_open(options);
  uint64_t memory = roost_map_memory(both.map), *keys = scratch(ROWS, 8);
  for (size_t i = 0; i < ROWS; i++)
    keys[i] = i % 10 ? i % OLD : OLD + i / 10 % NEW;
  twin_insert(&both, sequence(0, OLD), OLD);
  twin_insert(&both, keys, ROWS);
  assert_int_equal(roost_map_memory(both.map), memory);
  twin_close(&both);
}

static void growth_by_small_batches_doubles(void **state) {
  (void)state;
  twin both = twin_open(shape_options(0));
  for (uint64_t first = 0; first < (is_brief() ? 3000 : 30000); first += 100) {
    uint64_t before = roost_map_capacity(both.map);
    twin_insert(&both, sequence(first, 100), 100);
    assert_true(roost_map_capacity(both.map) == before || roost_map_capacity(both.map) >= 2 * before);
  }
  twin_close(&both);
}

static void reserving_keeps_the_keys_and_prevents_growth(void **state) {
  (void)state;
  twin both = twin_open(shape_options(3));
  twin_insert(&both, sequence(0, 1000), 1000);
  assert_ok(roost_map_reserve(ctx, both.map, 100000));
  uint64_t memory = roost_map_memory(both.map);
  twin_insert(&both, sequence(500, 99500), 99500);
  assert_ok(roost_map_reserve(ctx, both.map, 10));
  assert_int_equal(roost_map_memory(both.map), memory);
  twin_close(&both);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_full_map_refuses_and_still_answers),
      cmocka_unit_test(a_fixed_map_takes_its_whole_capacity),
      cmocka_unit_test(repeats_never_make_a_map_look_full),
      cmocka_unit_test(runs_of_new_keys_fill_a_map_exactly),
      cmocka_unit_test(a_far_overfull_batch_fills_a_map_exactly),
      cmocka_unit_test(an_overfull_batch_fills_the_regions_evenly),
      cmocka_unit_test(memory_is_what_the_load_implies),
      cmocka_unit_test(memory_follows_the_distinct_keys),
      cmocka_unit_test(a_low_forecast_loses_no_row),
      cmocka_unit_test(a_forecast_that_holds_prevents_growth),
      cmocka_unit_test(growth_by_small_batches_doubles),
      cmocka_unit_test(reserving_keeps_the_keys_and_prevents_growth),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_VARIANT);
}

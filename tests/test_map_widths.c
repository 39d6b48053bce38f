/* Keys and values of any width, float keys, and vectors as values. */
#include "twin.h"

#include <math.h>

static roost_map *open_map(size_t key_size, size_t value_size, roost_key_type key_type) {
  roost_map_options options = ROOST_MAP_OPTIONS_INIT;
  options.key_size = key_size, options.value_size = value_size, options.key_type = key_type;
  roost_map *map;
  assert_ok(roost_map_create(ctx, &options, &map));
  return map;
}

static uint64_t size_of(const roost_map *map) {
  uint64_t size;
  assert_ok(roost_map_validate(ctx, map));
  assert_ok(roost_map_size(ctx, map, &size));
  return size;
}

/* On the device, `shift` bytes past a well aligned address. */
static char *upload_shifted(const void *from, size_t bytes, size_t shift) {
  char *array = (char *)upload(NULL, bytes + shift) + shift;
  if (from) assert_ok(roost_copy(ctx, array, from, bytes));
  return array;
}

/* Key i is all ones but for byte i, and one more key is all ones. */
static void every_byte_of_every_width_counts(void **state) {
  (void)state;
  for (size_t key_size = 1; key_size <= ROOST_MAX_ITEM_BYTES; key_size += key_size < 40 ? 1 : 27) {
    if (is_left_out(key_size + key_size / 3)) continue;
    const size_t value_size = key_size % 2 ? ROOST_MAX_ITEM_BYTES + 1 - key_size : key_size / 2,
                 rows = key_size + 1, shift = key_size % 3 * 2;
    uint8_t *keys = memset(scratch(rows, key_size), 0xff, rows * key_size),
            *values = scratch(rows, value_size);
    for (size_t i = 0; i < key_size; i++)
      keys[i * key_size + i] = 0xfe;
    for (size_t i = 0; i < rows * value_size; i++)
      values[i] = (uint8_t)roost_mix(i);
    roost_map *map = open_map(key_size, value_size, ROOST_KEY_BYTES);
    char *given = upload_shifted(keys, rows * key_size, shift),
         *found = upload_shifted(NULL, rows * value_size, shift / 2);
    assert_ok(
        roost_map_insert(ctx, map, given, upload_shifted(values, rows * value_size, shift), rows, NULL));
    assert_int_equal(size_of(map), rows);
    assert_ok(roost_map_erase(ctx, map, given + (key_size - 1) * key_size, 1, NULL));
    memset(values + (key_size - 1) * value_size, 0, value_size);
    assert_ok(roost_map_find(ctx, map, given, rows, found, NULL));
    assert_memory_equal(download(found, rows * value_size), values, rows * value_size);

    assert_ok(roost_map_export(ctx, map, given, found, rows, NULL));
    const uint8_t *out_keys = download(given, rows * key_size),
                  *out_values = download(found, rows * value_size);
    for (size_t i = 0; i + 1 < rows; i++) {
      const uint8_t *key = out_keys + i * key_size, *odd = memchr(key, 0xfe, key_size);
      const size_t row = odd ? (size_t)(odd - key) : key_size;
      assert_memory_equal(key, keys + row * key_size, key_size);
      assert_memory_equal(out_values + i * value_size, values + row * value_size, value_size);
    }
    assert_ok(roost_map_destroy(ctx, map));
  }
}

/* Each run's key differs from the last one's in one word. A GPU merges the runs of a batch this large. */
static void every_word_parts_two_runs(void **state) {
  (void)state;

  enum { RUN = 21 };

  const size_t runs = on_gpu() ? 100000 : 2000, rows = runs * RUN;
  for (size_t words = 1; words <= 4; words++) {
    uint32_t *keys = scratch(rows * words, sizeof *keys), key[4] = {0};
    for (size_t row = 0; row < rows; row++) {
      key[row / RUN % words] += row % RUN == 0;
      memcpy(keys + row * words, key, words * sizeof *key);
    }
    roost_map *map = open_map(words * sizeof *keys, sizeof(float), ROOST_KEY_BYTES);
    float *counts = scratch(rows, sizeof *counts);
    const void *given = upload(keys, rows * words * sizeof *keys);
    assert_ok(roost_map_accumulate(ctx, map, given, NULL, rows, ROOST_COUNT, ROOST_F32));
    assert_int_equal(size_of(map), runs);
    assert_ok(roost_map_find(ctx, map, given, rows, counts, NULL));
    for (size_t row = 0; row < rows; row++)
      assert_true(counts[row] == RUN);
    assert_ok(roost_map_destroy(ctx, map));
  }
}

static void all_keys_of_one_and_two_bytes_fit(void **state) {
  (void)state;
  for (size_t key_size = 1; key_size <= 2; key_size++) {
    roost_map_options options = shape_options(0);
    options.key_size = key_size, options.value_size = 3 - key_size;
    twin both = twin_open(options);
    twin_insert(&both, sequence(0, 1U << 8 * key_size), 1U << 8 * key_size);
    assert_int_equal(both.expected.size, 1U << 8 * key_size);
    twin_close(&both);
  }
}

/* As for random keys, about a quarter of a half-full table's keys are away from their home slot. */
static void a_grid_spreads_as_random_keys_do(void **state) {
  (void)state;

  enum { SIDE = 100, KEYS = SIDE * SIDE * SIDE };

  uint8_t *taken = scratch(2, KEYS);
  for (uint32_t key_size = 12; key_size <= 16; key_size += 4) {
    for (uint32_t shift = 0; shift <= 24; shift += 12) {
      const roost_shape shape = {key_size, 0};
      roost_table table = {.seed = roost_mix(shift + key_size)};
      roost_table_fit(shape, &table, 2 * KEYS - 2048);
      size_t clashes = 0;
      memset(taken, 0, 2 * (size_t)KEYS);
      for (uint32_t i = 0; i < KEYS; i++) {
        uint32_t key[5] = {0, (i % SIDE - 50) << shift, (i / SIDE % SIDE - 50) << shift,
                           (i / SIDE / SIDE - 50) << shift, 0};
        clashes +=
            taken[roost_probe_position(table, roost_quest_for(shape, table, key + (key_size == 12)).probe) /
                  16]++ != 0;
      }
      assert_in_range(clashes, 210000, 216500);
    }
  }
}

static void zeros_and_nans_are_one_key_each(void **state) {
  (void)state;
  const float singles[] = {0.0F, -0.0F, NAN, -nanf("5"), 1.0F, -INFINITY};
  const double doubles[] = {0.0, -0.0, NAN, -nan("5"), 1.0, -INFINITY};
  for (size_t size = 4; size <= 8; size += 4) {
    for (roost_key_type type = ROOST_KEY_BYTES; type <= ROOST_KEY_FLOAT; type++) {
      const char *keys = size == 4 ? (const char *)singles : (const char *)doubles;
      const uint32_t pair = type == ROOST_KEY_FLOAT ? 2 : 1;
      uint32_t counts[6];
      roost_map *map = open_map(size, 4, type);
      assert_ok(roost_map_accumulate(ctx, map, keys, NULL, 6, ROOST_COUNT, ROOST_U32));
      assert_ok(roost_map_find(ctx, map, keys, 6, counts, NULL));
      assert_memory_equal(counts, ((uint32_t[]){pair, pair, pair, pair, 1, 1}), sizeof counts);
      assert_ok(roost_map_erase(ctx, map, keys + size, 3, NULL));
      assert_int_equal(size_of(map), type == ROOST_KEY_FLOAT ? 2 : 3);
      assert_ok(roost_map_destroy(ctx, map));
    }
  }
}

static void vectors_accumulate_element_by_element(void **state) {
  (void)state;

  enum { ROWS = 70000, KEYS = 50 };

  for (size_t turn = 0; turn < 7; turn++) {
    const size_t width = (size_t[]){2, 3, 8, 64, 2, 2, 2}[turn],
                 key_words = (size_t[]){1, 1, 1, 1, 2, 3, 4}[turn];
    uint32_t *keys = scratch(ROWS * key_words, sizeof *keys);
    float *values = scratch(ROWS * width, sizeof *values), *sums = scratch(KEYS * width, sizeof *sums),
          *got = scratch(KEYS * width, sizeof *got);
    for (size_t i = 0; i < ROWS * width; i++) {
      keys[i / width * key_words] = (uint32_t)(i / width % KEYS);
      values[i] = (float)(roost_mix(i) % 9) - 4;
      sums[i % (KEYS * width)] += values[i];
    }
    roost_map *map = open_map(key_words * sizeof *keys, width * sizeof *values, ROOST_KEY_BYTES);
    assert_ok(roost_map_accumulate(ctx, map, keys, values, ROWS, ROOST_SUM, ROOST_F32));
    assert_ok(roost_map_find(ctx, map, keys, KEYS, got, NULL));
    assert_memory_equal(got, sums, KEYS * width * sizeof *got);
    assert_ok(roost_map_destroy(ctx, map));
  }
}

/* The twin's arrays check that each value is one word over and over. */
static void racing_assigns_leave_a_whole_value(void **state) {
  (void)state;

  enum { ROWS = 100000 };

  roost_map_options options = shape_options(1);
  options.value_size = 64;
  twin both = twin_open(options);
  uint64_t *keys = scratch(ROWS, sizeof *keys);
  for (uint64_t distinct = 1; distinct < ROWS; distinct *= 40) {
    for (size_t i = 0; i < ROWS; i++)
      keys[i] = i % distinct;
    assert_ok(twin_write(&both, (batch){.kind = ASSIGN, keys, sequence(distinct << 32, ROWS), ROWS}));
  }
  twin_close(&both);
}

/* A warp that samples such a batch falls apart at the repeated keys, and its groups then meet again in probes
 * of many lengths. See roost_lanes_here. */
static void growth_of_a_crowded_map_always_ends(void **state) {
  (void)state;

  enum { HELD = 5400, ROWS = 80000, KEY_SIZE = 16 };

  roost_map_options options = ROOST_MAP_OPTIONS_INIT;
  options.key_size = KEY_SIZE, options.value_size = 4, options.capacity = 6144;
  uint64_t *keys = scratch(ROWS, KEY_SIZE), random = 1;
  const void *held = upload(sequence(ROWS, 2 * (size_t)HELD), (size_t)HELD * KEY_SIZE);
  for (uint64_t distinct = 30; distinct < ROWS; distinct *= 7) {
    for (size_t i = 0; i < ROWS; i++)
      keys[2 * i] = i < distinct ? i : random_below(&random, 1 + random_below(&random, distinct));
    const void *rows = upload(keys, (size_t)ROWS * KEY_SIZE);
    for (int round = 0; round < (is_large() ? 200 : 1); round++) {
      roost_map *map;
      assert_ok(roost_map_create(ctx, &options, &map));
      assert_ok(roost_map_insert(ctx, map, held, held, HELD, NULL));
      assert_ok(roost_map_insert(ctx, map, rows, rows, ROWS, NULL));
      assert_int_equal(size_of(map), HELD + distinct);
      assert_ok(roost_map_destroy(ctx, map));
    }
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_byte_of_every_width_counts),
      cmocka_unit_test(every_word_parts_two_runs),
      cmocka_unit_test(all_keys_of_one_and_two_bytes_fit),
      cmocka_unit_test(a_grid_spreads_as_random_keys_do),
      cmocka_unit_test(zeros_and_nans_are_one_key_each),
      cmocka_unit_test(vectors_accumulate_element_by_element),
      cmocka_unit_test(racing_assigns_leave_a_whole_value),
      cmocka_unit_test(growth_of_a_crowded_map_always_ends),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_VARIANT);
}

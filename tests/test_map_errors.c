/* Bad input gets a status and a message that names the cause, and the map keeps what it held. */
#include "twin.h"

#include <math.h>

static roost_status try_create(roost_map_options options) {
  roost_map *map = (roost_map *)&options;
  roost_status status = roost_map_create(ctx, &options, &map);
  assert_null(map);
  return status;
}

static void bad_options_are_refused(void **state) {
  (void)state;
  const size_t size = sizeof(roost_map_options);
  assert_invalid(try_create((roost_map_options){.key_size = 4}),
                 "roost_map_create: options.struct_size is 0");
  assert_invalid(try_create((roost_map_options){.struct_size = size}), "key_size is 0");
  assert_status(try_create((roost_map_options){.struct_size = size, .key_size = 257}), ROOST_ERROR_LIMIT,
                "key_size is 257");
  assert_status(try_create((roost_map_options){.struct_size = size, .key_size = 4, .value_size = SIZE_MAX}),
                ROOST_ERROR_LIMIT, "256");
  assert_invalid(
      try_create((roost_map_options){.struct_size = size, .key_size = 2, .key_type = ROOST_KEY_FLOAT}),
      "4 or 8");
  assert_invalid(
      try_create((roost_map_options){.struct_size = size, .key_size = 4, .key_type = (roost_key_type)3}),
      "key_type 3");
  assert_invalid(try_create(fixed_options(0, 0)), "needs a capacity");
  double loads[] = {-0.5, 0.95, NAN, INFINITY};
  for (size_t i = 0; i < COUNT_OF(loads); i++)
    assert_invalid(try_create((roost_map_options){.struct_size = size, .key_size = 4, .max_load = loads[i]}),
                   "max_load");
  assert_status(try_create(fixed_options(0, UINT64_MAX)), ROOST_ERROR_LIMIT, "512 GiB");
  assert_status(
      try_create((roost_map_options){.struct_size = size, .key_size = 4, .capacity = 1, .max_load = 1e-300}),
      ROOST_ERROR_LIMIT, "512 GiB");
  roost_map *map;
  assert_invalid(roost_map_create(ctx, NULL, &map), "options is NULL");
  assert_invalid(roost_map_create(NULL, NULL, &map), "context is NULL");
}

static void options_from_a_newer_header_work_unless_set(void **state) {
  (void)state;

  struct {
    roost_map_options known;
    uint64_t newer;
  } options = {shape_options(0), 1};

  options.known.struct_size = sizeof options;
  roost_map *map;
  assert_invalid(roost_map_create(ctx, &options.known, &map), "does not know");
  options.newer = 0;
  assert_ok(roost_map_create(ctx, &options.known, &map));
  assert_ok(roost_map_destroy(ctx, map));
}

static void bad_arguments_change_nothing(void **state) {
  (void)state;
  twin both = twin_open(fixed_options(1, 100)), set = twin_open(shape_options(5));
  roost_map *map = both.map;
  uint64_t *words = sequence(50, 10);
  uint8_t flags[10];
  twin_insert(&both, sequence(0, 55), 55);
  assert_invalid(roost_map_insert(ctx, NULL, words, words, 1, NULL), "roost_map_insert: the map is NULL");
  assert_invalid(roost_map_insert(ctx, map, NULL, words, 1, NULL), "keys is NULL");
  assert_invalid(roost_map_assign(ctx, map, words, NULL, 1), "values is NULL");
  assert_invalid(roost_map_erase(ctx, map, NULL, 1, NULL), "keys is NULL");
  assert_invalid(roost_map_find_or_insert(ctx, map, words, 1, NULL), "ids is NULL");
  assert_invalid(roost_map_find_or_insert(ctx, set.map, words, 1, words + 1), "ids have 4 or 8");
  assert_status(roost_map_erase_masked(ctx, map, words, 1, (roost_mask){flags, UINT64_MAX}, NULL),
                ROOST_ERROR_LIMIT, "offset");
  assert_invalid(roost_map_accumulate(ctx, set.map, words, words, 1, ROOST_SUM, ROOST_U32), "values have 0");
  assert_invalid(roost_map_insert(ctx, set.map, words, words, 1, NULL), "is a set");
  assert_invalid(roost_map_find(ctx, set.map, words, 1, words + 1, flags), "is a set");
  assert_invalid(roost_map_export(ctx, set.map, words, words + 1, 1, NULL), "is a set");
  assert_invalid(roost_map_contains(ctx, map, words, 1, NULL), "found is NULL");
  assert_invalid(roost_map_size(ctx, map, NULL), "size is NULL");
  assert_invalid(roost_map_accumulate(ctx, map, words, words, 1, (roost_op)0, ROOST_U64), "op 0 is not");
  assert_invalid(roost_map_accumulate(ctx, map, words, words, 1, ROOST_PRODUCT, ROOST_U64), "is not a sum");
  assert_invalid(roost_map_accumulate(ctx, map, words, words, 1, ROOST_SUM, (roost_type)11),
                 "type 11 is not");
  assert_invalid(roost_map_accumulate(ctx, map, words, NULL, 1, ROOST_COUNT, ROOST_F32),
                 "the type has 4 bytes");
  assert_invalid(roost_map_accumulate(ctx, map, words, words, 1, ROOST_COUNT, ROOST_U64), "takes none");
  assert_invalid(roost_map_reserve(ctx, map, 101), "cannot be made larger");
  assert_status(roost_map_reserve(ctx, set.map, UINT64_MAX / 2), ROOST_ERROR_LIMIT, "limit");
  assert_status(roost_map_insert(ctx, map, words, words, UINT64_MAX / 4, NULL), ROOST_ERROR_LIMIT,
                "keys would hold");
  assert_status(roost_map_find(ctx, map, words, UINT64_MAX, words + 1, flags), ROOST_ERROR_LIMIT,
                "keys would hold");
  assert_ok(roost_map_destroy(ctx, NULL));
  twin_close(&both);
  twin_close(&set);
}

static void a_short_export_gives_the_size_alone(void **state) {
  (void)state;
  twin both = twin_open(shape_options(5));
  twin_insert(&both, sequence(0, 10), 10);
  for (int on_host = 0; on_host < 2; on_host++) {
    uint64_t size = 0, kept[9];
    guarded keys = guarded_make(sequence(100, 9), 9, 8, on_host), told = guarded_make(NULL, 1, 8, on_host);
    roost_status status = roost_map_export(ctx, both.map, keys.data, NULL, 9, told.data);
    assert_status(status ? status : roost_sync(ctx), ROOST_ERROR_SHORT, "room");
    guarded_finish(keys, kept);
    guarded_finish(told, &size);
    assert_int_equal(size, 10);
    assert_memory_equal(kept, sequence(100, 9), sizeof kept);
  }
  twin_close(&both);
}

static void a_fault_is_reported_once_by_any_call_that_waits(void **state) {
  (void)state;
  roost_context *other = open_context(variant_options());
  roost_map_options options = fixed_options(5, 1);
  roost_map *map;
  assert_ok(roost_map_create(ctx, &options, &map));
  guarded keys = guarded_make(sequence(0, 2), 2, 8, false);
  for (int way = 0; way < 4; way++) {
    roost_context *caller = way < 3 ? ctx : other;
    roost_status status = roost_map_insert(caller, map, keys.data, NULL, 2, NULL);
    assert_int_equal(status, on_gpu() ? ROOST_OK : ROOST_ERROR_FULL);
    uint64_t size = 1;
    if (way == 0 && !status) status = roost_sync(ctx);
    if (way == 1 && !status) status = roost_map_size(ctx, map, &size);
    for (bool idle = false; way == 2 && !status && !idle;)
      status = roost_poll(ctx, &idle);
    if (way == 3) status = status ? (roost_context_destroy(other), status) : roost_context_destroy(other);
    assert_status(status, ROOST_ERROR_FULL, "fixed map is full");
    assert_int_equal(size, 1);
    assert_ok(roost_sync(ctx));
  }
  guarded_finish(keys, NULL);
  assert_ok(roost_map_destroy(ctx, map));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bad_options_are_refused),
      cmocka_unit_test(options_from_a_newer_header_work_unless_set),
      cmocka_unit_test(bad_arguments_change_nothing),
      cmocka_unit_test(a_short_export_gives_the_size_alone),
      cmocka_unit_test(a_fault_is_reported_once_by_any_call_that_waits),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_ONE_VARIANT);
}

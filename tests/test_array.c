/* The ready-made calls, against serial loops. Items are held as 64-bit words. */
#include "arithmetic.h"

#include <math.h>
#include <roost/kernel/base.h>

static void check_arithmetic(roost_context *on, roost_op op, roost_type type, size_t n, bool on_host) {
  uint32_t size = type_sizes[type];
  uint64_t *items = scratch(n, 8), *running = scratch(n + 1, 8), *got = scratch(n + 2, 8), random = n + type,
           total = 0;
  running[0] = model_identity(op, type);
  for (size_t i = 0; i < n; i++)
    running[i + 1] = model_join(op, type, running[i], items[i] = random_item(&random, op, type, n));
  guarded from = guarded_make(items, n, size, on_host), to = guarded_make(NULL, n, size, on_host),
          results = guarded_make(NULL, 2, size, false);
  assert_ok(roost_reduce(on, from.data, n, op, type, results.data));
  assert_ok(roost_inclusive_scan(on, to.data, from.data, n, op, type, (char *)results.data + size));
  assert_ok(roost_exclusive_scan(on, from.data, from.data, n, op, type, &total));
  assert_int_equal(total, running[n]);
  guarded_finish(results, got);
  assert_memory_equal(got, ((uint64_t[]){total, total}), sizeof(uint64_t[2]));
  guarded_finish(to, got);
  assert_memory_equal(got, running + 1, n * 8);
  guarded_finish(from, got);
  assert_memory_equal(got, running, n * 8);
}

static void every_op_on_every_type(void **state) {
  (void)state;
  const size_t sizes[] = {0, 1, 1027, 20011};
  for (int type = ROOST_I8; type <= ROOST_F64; type++)
    for (size_t op = 0; op < (type < ROOST_F32 ? OPS : FLOAT_OPS); op++)
      for (size_t i = 0; i < COUNT_OF(sizes); i++)
        check_arithmetic(ctx, ops[op], (roost_type)type, sizes[i], false);
}

static void float_extremes_keep_nans_and_signed_zeros(void **state) {
  (void)state;
  const float items[] = {0.0F, -0.0F, 0.0F, NAN, -5};
  float got[5];
  assert_ok(roost_inclusive_scan(ctx, got, items, 5, ROOST_MIN, ROOST_F32, NULL));
  assert_true(!signbit(got[0]) && signbit(got[1]) && signbit(got[2]) && isnan(got[3]) && isnan(got[4]));
  assert_ok(roost_reduce(ctx, items, 5, ROOST_MAX, ROOST_F32, got));
  assert_true(isnan(got[0]));
}

static void check_select(roost_context *on, size_t size, size_t n, uint64_t percent, bool on_host) {
  uint64_t *items = scratch(n, 8), *flags = scratch(n, 8), *places = scratch(n, 8), *got = scratch(n + 1, 8),
           random = n, count = 0, said = 1;
  for (size_t i = 0; i < n; i++) {
    items[i] = random_next(&random) & ones(size);
    if (random_below(&random, 100) < percent) flags[places[count++] = i] = 1 + random_below(&random, 255);
  }
  guarded from = guarded_make(items, n, size, on_host), marks = guarded_make(flags, n, 1, on_host),
          counted = guarded_make(NULL, 1, 8, false);
  guarded to = guarded_make(NULL, count, size, on_host),
          indices = guarded_make(NULL, count, size < 8 ? 4 : 8, false);
  assert_ok(roost_select(on, to.data, from.data, size, marks.data, n, counted.data));
  assert_ok(roost_select_indices(on, indices.data, indices.size, marks.data, n, &said));
  assert_int_equal(said, count);
  guarded_finish(counted, &said);
  assert_int_equal(said, count);
  guarded_finish(indices, got);
  assert_memory_equal(got, places, count * 8);
  guarded_finish(to, got);
  for (size_t i = 0; i < count; i++)
    assert_int_equal(got[i], items[places[i]]);
  guarded_finish(from, NULL);
  guarded_finish(marks, NULL);
}

static void selection_keeps_the_order(void **state) {
  (void)state;
  for (size_t size = 1; size <= 8; size *= 2)
    for (size_t n = 0; n < 300000; n = 60 * n + 47)
      for (uint64_t percent = 0; percent <= 100; percent += 50)
        check_select(ctx, size, n, percent, false);
}

/* Scatters items to every other place, in a shuffled order, and gathers them back. */
static void check_moves(roost_context *on, size_t size, size_t index_size, size_t n, bool on_host) {
  uint64_t *items = scratch(n, 8), *places = scratch(n, 8), *got = scratch(2 * n, 8), random = size;
  for (size_t i = 0; i < n; i++)
    items[i] = random_next(&random) & ones(size), places[i] = 2 * (i * 7919 % n);
  guarded from = guarded_make(items, n, size, on_host),
          indices = guarded_make(places, n, index_size, on_host);
  guarded spread = guarded_make(sequence(1, 2 * n), 2 * n, size, on_host),
          back = guarded_make(NULL, n, size, false);
  assert_ok(roost_scatter(on, spread.data, 2 * n, from.data, size, indices.data, n, index_size));
  assert_ok(roost_gather(on, back.data, spread.data, 2 * n, size, indices.data, n, index_size));
  assert_ok(roost_sync(on));
  guarded_finish(spread, got);
  for (size_t i = 0; i < n; i++)
    assert_true(got[places[i]] == items[i] && got[2 * i + 1] == ((2 * i + 2) & ones(size)));
  guarded_finish(back, got);
  assert_memory_equal(got, items, n * 8);
  guarded_finish(from, NULL);
  guarded_finish(indices, NULL);
}

static void gather_undoes_scatter(void **state) {
  (void)state;
  for (size_t size = 1; size <= 8; size *= 2)
    for (size_t index_size = 4; index_size <= 8; index_size += 4)
      check_moves(ctx, size, index_size, 30000, false);
}

static void a_gather_takes_items_of_any_size_and_address(void **state) {
  (void)state;

  enum { ITEMS = 1000 };

  uint32_t places[ITEMS];
  uint64_t random = 1;
  for (size_t i = 0; i < ITEMS; i++)
    places[i] = (uint32_t)random_below(&random, ITEMS);
  for (size_t size = 2; size <= ROOST_MAX_ITEM_BYTES; size += size / 2)
    for (size_t shift = 0; shift < 2; shift++) {
      const size_t bytes = ITEMS * size + shift;
      uint8_t *items = scratch(bytes, 1), *to = upload(NULL, bytes);
      for (size_t i = 0; i < bytes; i++)
        items[i] = (uint8_t)random_next(&random);
      assert_ok(
          roost_gather(ctx, to + shift, (char *)upload(items, bytes) + shift, ITEMS, size, places, ITEMS, 4));
      const uint8_t *got = download(to, bytes);
      for (size_t i = 0; i < ITEMS; i++)
        assert_memory_equal(got + shift + i * size, items + shift + places[i] * size, size);
    }
}

static void an_index_out_of_range_is_a_fault(void **state) {
  (void)state;
  const uint64_t places[] = {1, 2, UINT64_MAX, 0};
  uint64_t items[] = {10, 11, 12, 13}, got[4];
  assert_status(roost_gather(ctx, got, items, 2, 8, places, 4, 8), ROOST_ERROR_RANGE, "outside its array");
  assert_memory_equal(got, ((uint64_t[]){11, 0, 0, 10}), sizeof got);
  assert_status(roost_scatter(ctx, got, 2, items, 8, places, 4, 8), ROOST_ERROR_RANGE, "outside its array");
  assert_memory_equal(got, ((uint64_t[]){13, 10, 0, 10}), sizeof got);
  assert_status(roost_gather(ctx, got, NULL, 0, 8, places, 4, 8), ROOST_ERROR_RANGE, "outside its array");
}

static void check_sequence(roost_context *on, roost_type type, size_t n, bool on_host) {
  uint32_t size = type_sizes[type];
  bool real = type >= ROOST_F32;
  uint64_t *got = scratch(n, 8), first = real ? roost_word_from_real(-0.3, size) : 5,
           step = real ? roost_word_from_real(0.1, size) : -3ULL;
  for (int given = 0; given < 2; given++) {
    guarded array = guarded_make(NULL, n, size, on_host);
    assert_ok(roost_sequence(on, array.data, n, type, given ? &first : NULL, given ? &step : NULL));
    assert_ok(roost_sync(on));
    guarded_finish(array, got);
    for (uint64_t i = 0; i < n; i++) {
      volatile double distance = (double)i * (given ? roost_word_to_real(step, size) : 1);
      assert_int_equal(
          got[i], real ? roost_word_from_real((given ? roost_word_to_real(first, size) : 0) + distance, size)
                       : (given ? first + i * step : i) & ones(size));
    }
  }
}

static void sequences_of_every_type(void **state) {
  (void)state;
  for (int type = ROOST_I8; type <= ROOST_F64; type++)
    check_sequence(ctx, (roost_type)type, 5003, false);
}

/* With the least scratch memory, each call takes many chunks. */
static void chunks_join_up(void **state) {
  (void)state;
  roost_context_options options = variant_options();
  options.scratch_limit = ROOST_MIN_SCRATCH_LIMIT;
  roost_context *limited = open_context(options);
  for (int on_host = 0; on_host < 2; on_host++) {
    check_arithmetic(limited, ROOST_SUM, ROOST_I64, 300007, on_host);
    check_select(limited, 4, 300007, 50, on_host);
    check_moves(limited, 8, 4, 200003, on_host);
    check_sequence(limited, ROOST_F64, 300007, on_host);
  }
  assert_ok(roost_context_destroy(limited));
}

static void empty_calls_need_no_arrays(void **state) {
  (void)state;
  int32_t result = 9;
  uint64_t count = 9;
  assert_ok(roost_sequence(ctx, NULL, 0, ROOST_I8, NULL, NULL));
  assert_ok(roost_gather(ctx, NULL, NULL, 0, 4, NULL, 0, 4));
  assert_ok(roost_scatter(ctx, NULL, 0, NULL, 4, NULL, 0, 4));
  assert_ok(roost_inclusive_scan(ctx, NULL, NULL, 0, ROOST_SUM, ROOST_I32, NULL));
  assert_ok(roost_select(ctx, NULL, NULL, 4, NULL, 0, &count));
  assert_ok(roost_reduce(ctx, NULL, 0, ROOST_MIN, ROOST_I32, &result));
  assert_true(count == 0 && result == INT32_MAX);
}

static void bad_arguments_are_named(void **state) {
  (void)state;
  uint64_t words[2] = {0};
  const uint8_t *flags = (uint8_t *)words;
  assert_invalid(roost_sequence(ctx, words, 1, (roost_type)0, NULL, NULL), "unknown type 0");
  assert_invalid(roost_sequence(ctx, (char *)words + 1, 1, ROOST_I16, NULL, NULL), "array is not aligned");
  assert_invalid(roost_reduce(ctx, words, 1, (roost_op)9, ROOST_I8, words), "unknown op 9");
  assert_invalid(roost_reduce(ctx, words, 1, ROOST_COUNT, ROOST_I8, words), "ROOST_COUNT");
  assert_invalid(roost_reduce(ctx, words, 1, ROOST_OR, ROOST_F64, words), "bitwise");
  assert_invalid(roost_reduce(ctx, words, 1, ROOST_OR, ROOST_I8, NULL), "result is NULL");
  assert_invalid(roost_exclusive_scan(ctx, NULL, words, 1, ROOST_OR, ROOST_I8, NULL), "to is NULL");
  assert_invalid(roost_gather(ctx, words, NULL, 1, 4, words, 1, 4), "from is NULL");
  assert_invalid(roost_scatter(ctx, words, 1, words, 3, words, 1, 4), "item_size is 3");
  assert_invalid(roost_gather(ctx, words, words, 1, 3, words, 1, 4), "overlaps");
  assert_invalid(roost_gather(ctx, words, words, 1, 0, words, 1, 4), "item_size is 0");
  assert_invalid(roost_scatter(ctx, words, 1, words, 4, words, 1, 2), "index_size is 2");
  assert_invalid(roost_select(ctx, words, words, 4, NULL, 1, NULL), "flags is NULL");
  assert_status(roost_select_indices(ctx, words, 4, flags, (1ULL << 32) + 1, NULL), ROOST_ERROR_LIMIT,
                "do not fit 4 bytes");
  assert_status(roost_reduce(ctx, words, UINT64_MAX, ROOST_SUM, ROOST_I64, words), ROOST_ERROR_LIMIT,
                "past the limit");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_op_on_every_type),
      cmocka_unit_test(float_extremes_keep_nans_and_signed_zeros),
      cmocka_unit_test(selection_keeps_the_order),
      cmocka_unit_test(gather_undoes_scatter),
      cmocka_unit_test(a_gather_takes_items_of_any_size_and_address),
      cmocka_unit_test(an_index_out_of_range_is_a_fault),
      cmocka_unit_test(sequences_of_every_type),
      cmocka_unit_test(chunks_join_up),
      cmocka_unit_test(empty_calls_need_no_arrays),
      cmocka_unit_test(bad_arguments_are_named),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_ISA);
}

/* Atomics and locks. */
#include "filters.h"
#include "sequence_kernels.h"

enum { ROWS = 30000 };

static int64_t value_of(const roost_atomic *atomic) {
  const roost_type type = roost_atomic_type(atomic);
  uint64_t word = 0;
  assert_ok(roost_atomic_load_value(ctx, atomic, &word));
  return type >= ROOST_F32 ? (int64_t)roost_word_to_real(word, roost_type_size(type)) : (int64_t)word;
}

/* The adds took turns if each one's old value is where another one's ended. */
static void check_turns(const add_args *args, const int64_t *amounts, const int64_t *olds, uint32_t which,
                        int64_t total) {
  uint8_t *steps = scratch((size_t)total + 1, 1);
  int64_t reached = 0, sum = 0;
  for (size_t i = which; i < ROWS; i += args->spread) {
    if (!amounts[i]) continue;
    assert_in_range(olds[i], 0, total);
    steps[olds[i]] = (uint8_t)amounts[i], sum += amounts[i];
  }
  while (reached < total && steps[reached])
    reached += steps[reached];
  assert_true(reached == total && sum == total);
}

static void adds_take_turns_whichever_lanes_come(void **state) {
  (void)state;
  uint64_t seed = 1;
  for (roost_type type = ROOST_I32; type <= ROOST_F64; type++)
    for (uint32_t spread = 1; spread <= 3; spread += 2) {
      int64_t *amounts = scratch(ROWS, 8);
      for (size_t i = 0; i < ROWS; i++)
        amounts[i] = random_below(&seed, 8) < i / 1024 % 8 ? 0 : 1 + (int64_t)random_below(&seed, 9);
      add_args args = {.spread = spread,
                       .type = type,
                       .amounts = upload(amounts, sizeof(int64_t[ROWS])),
                       .olds = upload(NULL, sizeof(int64_t[ROWS]))};
      roost_atomic *atomics[3];
      for (uint32_t i = 0; i < spread; i++) {
        assert_ok(roost_atomic_create(ctx, type, &atomics[i]));
        assert_ok(roost_atomic_view_of(ctx, atomics[i], ROOST_BACKEND_AUTO, &args.atomics[i]));
      }
      assert_ok(roost_parallel_for(ctx, &add_amounts, 0, ROWS, &args));
      const int64_t *olds = download(args.olds, sizeof(int64_t[ROWS]));
      for (uint32_t i = 0; i < spread; i++)
        check_turns(&args, amounts, olds, i, value_of(atomics[i]));
      assert_ok(roost_parallel_for(ctx, &subtract_amounts, 0, ROWS, &args));
      for (uint32_t i = 0; i < spread; i++) {
        assert_int_equal(value_of(atomics[i]), 0);
        assert_ok(roost_atomic_destroy(ctx, atomics[i]));
      }
    }
}

/* The file has the int64_t -7. */
static void the_host_and_kernels_see_one_value(void **state) {
  (void)state;
  roost_atomic *atomic, *twin, *narrow;
  roost_atomic_view view;
  int64_t *on_device = upload(NULL, 8);
  assert_ok(roost_atomic_load(ctx, saved_path("atomic-1.roost"), &atomic));
  assert_ok(roost_atomic_clone(ctx, atomic, ctx, &twin));
  assert_ok(roost_atomic_view_of(ctx, atomic, ROOST_BACKEND_AUTO, &view));
  assert_ok(roost_parallel_for(ctx, &raise_to_index, -100, 1000, &view));
  assert_true(value_of(atomic) == 999 && value_of(twin) == -7);
  assert_ok(roost_atomic_load_value(ctx, atomic, on_device));
  assert_ok(roost_atomic_store_value(ctx, twin, on_device));
  assert_ok(roost_atomic_store_value(ctx, atomic, &(int64_t){INT64_MIN}));
  assert_true(value_of(atomic) == INT64_MIN && value_of(twin) == 999);
  assert_invalid(roost_atomic_store_value(ctx, atomic, NULL), "value is NULL");
  assert_invalid(roost_atomic_create(ctx, ROOST_U16, &narrow), "4 or 8 bytes");
  assert_ok(roost_atomic_create(ctx, ROOST_U32, &narrow));
  assert_ok(roost_atomic_view_of(ctx, narrow, ROOST_BACKEND_AUTO, &view));
  assert_ok(roost_parallel_for(ctx, &raise_to_index, 0, 9, &view));
  assert_invalid(roost_sync(ctx), "a type");
  assert_int_equal(value_of(narrow), 0);
  assert_ok(roost_atomic_destroy(ctx, narrow));
  assert_ok(roost_atomic_destroy(ctx, twin));
  assert_ok(roost_atomic_destroy(ctx, atomic));
}

static void locks_guard_plain_memory(void **state) {
  (void)state;
  for (uint64_t count = 3; count < 1000; count *= 9) {
    roost_locks *locks;
    lock_args args = {.accounts = upload(NULL, count * 8), .count = count};
    int64_t *wanted = scratch(count, 8);
    uint64_t held;
    const int64_t rows = (int64_t)count * 100;
    assert_ok(roost_locks_create(ctx, count, &locks));
    assert_ok(roost_locks_view_of(ctx, locks, ROOST_BACKEND_AUTO, &args.locks));
    assert_ok(roost_parallel_for(ctx, &transfer_units, 0, rows, &args));
    for (int64_t i = 0; i < rows; i++)
      wanted[account_of(&args, i, true)]--, wanted[account_of(&args, i, false)]++;
    assert_memory_equal(download(args.accounts, count * 8), wanted, count * 8);
    assert_ok(roost_locks_held(ctx, locks, &held));
    assert_int_equal(held, 0);
    assert_ok(roost_locks_destroy(ctx, locks));
  }
}

/* The file has 101 locks, of which the first is held. */
static void a_lock_has_one_holder(void **state) {
  (void)state;
  roost_locks *locks;
  lock_args args = {.count = 101};
  uint64_t count;
  assert_status(roost_locks_create(ctx, UINT64_MAX, &locks), ROOST_ERROR_LIMIT, "2^54");
  assert_ok(roost_locks_load(ctx, saved_path("locks-1.roost"), &locks));
  assert_ok(roost_locks_view_of(ctx, locks, ROOST_BACKEND_AUTO, &args.locks));
  assert_ok(roost_parallel_reduce(ctx, &take_locks, 0, ROWS, &args, &count));
  assert_int_equal(count, 100);
  assert_ok(roost_parallel_reduce(ctx, &free_locks, 0, 40, &args, &count));
  assert_int_equal(count, 0);
  assert_invalid(roost_parallel_reduce(ctx, &free_locks, 0, 1, &args, &count), "a lock was not held");
  assert_status(roost_parallel_reduce(ctx, &free_locks, 101, 102, &args, &count), ROOST_ERROR_RANGE, "index");
  args.count = ROWS;
  assert_status(roost_parallel_reduce(ctx, &take_locks, 101, 200, &args, &count), ROOST_ERROR_RANGE, "index");
  assert_ok(roost_locks_held(ctx, locks, &count));
  assert_int_equal(count, roost_locks_size(locks) - 40);
  assert_ok(roost_locks_destroy(ctx, locks));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(adds_take_turns_whichever_lanes_come),
      cmocka_unit_test(the_host_and_kernels_see_one_value),
      cmocka_unit_test(locks_guard_plain_memory),
      cmocka_unit_test(a_lock_has_one_holder),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_ONE_VARIANT);
}

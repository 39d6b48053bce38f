/* Sorts and merges with a user's comparison. */
#include "ordered.h"
#include "parallel_sort_kernels.h"

static const struct {
  const roost_kernel *kernel;
  size_t size;
  unsigned bits;
} kinds[] = {
    {&sort_short_rows, 2, 15}, {&sort_rows, 4, 16}, {&sort_wide_rows, 24, 14}, {&sort_huge_rows, 256, 11}};

static const roost_ordering rising = {ROOST_U64, false};

static void check(uint64_t seed, bool at_random) {
  uint64_t random = seed;
  const roost_kernel *kernel = kinds[seed % COUNT_OF(kinds)].kernel;
  const size_t size = kinds[seed % COUNT_OF(kinds)].size,
               count = random_count(&random, kinds[seed % COUNT_OF(kinds)].bits),
               a = random_below(&random, count + 1);
  const uint64_t *keys = random_keys_of(&random, ROOST_U64, count), *numbers = sequence(0, count);
  const row_keys args = {upload(keys, 8 * count), count, upload(NULL, 4), at_random};
  const bool on_host = random_below(&random, 5) == 0;
  const guarded outputs[] = {guarded_make(NULL, count, size, on_host),
                             guarded_make(NULL, count, size, on_host)},
                halves = guarded_make(numbers, count, size, on_host);
  char *const second = (char *)halves.data + a * size;
  assert_ok(roost_parallel_sort(ctx, kernel, outputs[0].data, halves.data, count, &args));
  assert_ok(roost_parallel_sort(ctx, kernel, halves.data, halves.data, a, &args));
  assert_ok(roost_parallel_sort(ctx, kernel, second, second, count - a, &args));
  assert_ok(roost_parallel_merge(ctx, kernel, outputs[1].data, halves.data, a, second, count - a, &args));
  assert_int_equal(*(uint32_t *)download(args.strays, 4), 0);
  const uint64_t *rows = model_argsort(rising, keys, NULL, count);
  for (size_t i = 0; i < COUNT_OF(outputs); i++)
    at_random ? guarded_finish(outputs[i], NULL) : assert_items(outputs[i], rows, count);
  guarded_finish(halves, NULL);
}

static void sorts_and_merges_agree_with_the_model(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < shape_seeds(40); seed++)
    check(seed, false);
}

static void a_comparison_that_is_no_order_sees_only_items(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < shape_seeds(16); seed++)
    check(seed, true);
}

static void mistakes_are_refused(void **state) {
  (void)state;
  const row_keys args = {0};
  uint32_t items[4] = {0};
  assert_ok(roost_parallel_sort(ctx, &sort_rows, NULL, NULL, 0, &args));
  assert_invalid(roost_parallel_sort(ctx, &sort_rows, items, items, 4, NULL), "args is NULL");
  assert_invalid(roost_parallel_merge(ctx, &sort_rows, items, items, 2, items + 2, 2, &args),
                 "to overlaps a");
  assert_invalid(roost_parallel_for(ctx, &sort_rows, 0, 1, &args),
                 "sort_rows is a sort kernel, not a for kernel");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(sorts_and_merges_agree_with_the_model),
                                     cmocka_unit_test(a_comparison_that_is_no_order_sees_only_items),
                                     cmocka_unit_test(mistakes_are_refused)};
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_THREAD_COUNT);
}

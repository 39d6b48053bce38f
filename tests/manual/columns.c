/* The snippets of ready-made calls on columns and segments, and of a call to another file's kernel. */
#include "manual.h"

#include "kernels/intro.2.inc"
#include "kernels/intro.5.inc"

static void a_kernel_is_called_without_its_header(void **state) {
  (void)state;
  const double x[] = {1, 2, 3}, y[] = {4, 5, 6};
  const int64_t n = COUNT_OF(x);
#include "kernels/intro.6.inc"
  assert_true(result == 32);
}

static void keys_are_numbered_and_aggregated(void **state) {
  (void)state;
  int64_t city_ids[] = {30, 10, 30, 20, 10}, distinct[5] = {0}, sums[5] = {0};
  int32_t cents[] = {100, 200, 300, -400, 500}, inverse[5] = {0};
  const uint8_t ages[] = {20, 40, 31, 50, 99}, has_age[] = {0x0f};
  uint64_t n = COUNT_OF(city_ids), orders[5] = {0};
  double means[5] = {0};
#include "relational/intro.1.inc"
#include "relational/distinct_keys.1.inc"
  assert_int_equal(count, 3);
  assert_items(distinct, int64_t, 30, 10, 20);
  assert_items(inverse, int32_t, 0, 1, 0, 2, 1);

  count = 0;
#include "relational/aggregates.1.inc"
  assert_int_equal(count, 3);
  assert_items(sums, int64_t, 400, 700, -400);
  assert_items(means, double, 25.5, 40, 50);
  assert_items(orders, uint64_t, 2, 2, 1);
}

static void a_join_gives_its_size_and_then_its_rows(void **state) {
  (void)state;
  const roost_keys customer_ids = {(int32_t[]){7, 8, 9}, 4, 3}, buyers = {(int32_t[]){9, 5, 7, 9}, 4, 4};
#include "relational/joins.1.inc"
#include "relational/joins.2.inc"
  assert_int_equal(rows.room, 3);
  rows.left = scratch(rows.room, rows.index_size);
  rows.right = scratch(rows.room, rows.index_size);
#include "relational/joins.3.inc"
  assert_items(rows.left, int32_t, 0, 2, 3);
  assert_items(rows.right, int32_t, 2, 0, 2);
  assert_ok(roost_join_destroy(ctx, customers));
}

/* The first sort is in place, so the others start from rising scores. */
static void sorts_are_stable(void **state) {
  (void)state;
  float scores[] = {2, 3, -1, 2}, sorted[4] = {0};
  char names[] = "abcd", sorted_names[5] = "";
  int32_t indices[4] = {0};
  const uint64_t n = COUNT_OF(scores);
#include "sorting/intro.1.inc"
#include "sorting/sorts.1.inc"
  assert_items(scores, float, -1, 2, 2, 3);
  assert_items(sorted, float, 3, 2, 2, -1);
  assert_string_equal(sorted_names, "dbca");
  assert_items(indices, int32_t, 3, 1, 2, 0);
}

static void a_sorted_array_is_searched(void **state) {
  (void)state;
  const int32_t keys[] = {10, 20, 30};
  const uint64_t n = COUNT_OF(keys);
  int32_t places[2];
#include "sorting/sorted_arrays.1.inc"
  assert_ok(roost_search_each(ctx, times, (int32_t[]){35, 20}, 2, (roost_ordering){ROOST_I32},
                              ROOST_LOWER_BOUND, places, sizeof *places));
  assert_items(places, int32_t, 3, 1);
}

static void segments_are_summed_and_numbered(void **state) {
  (void)state;
#include "segments/intro.1.inc"
#include "segments/intro.2.inc"
  assert_items(sums, int32_t, 0, 3, 0, 3, 0);
  assert_items(ids, int32_t, 1, 1, 3);
  assert_items(ranks, int32_t, 0, 1, 0);
}

static void strings_are_picked(void **state) {
  (void)state;
  char text[] = "henduckgoose", picked_text[9] = "";
  int32_t starts[] = {7, 3, 0}, sizes[] = {5, 0, 3}, offsets[4] = {0};
  const uint64_t n = COUNT_OF(sizes), text_bytes = strlen(text);
#include "segments/ready_made_calls.1.inc"
  assert_items(offsets, int32_t, 0, 5, 5, 8);
  assert_string_equal(picked_text, "goosehen");
}

int run_columns(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_kernel_is_called_without_its_header),
                                     cmocka_unit_test(keys_are_numbered_and_aggregated),
                                     cmocka_unit_test(a_join_gives_its_size_and_then_its_rows),
                                     cmocka_unit_test(sorts_are_stable),
                                     cmocka_unit_test(a_sorted_array_is_searched),
                                     cmocka_unit_test(segments_are_summed_and_numbered),
                                     cmocka_unit_test(strings_are_picked)};
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_ONE_VARIANT);
}

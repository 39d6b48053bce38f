/* Unsound offsets, ids, counts and intervals, and wrong arguments. */
#include "shapes.h"

#include <stdio.h>

/* The fault that a call gives at once, or else at the next wait. There is then no other. */
#define assert_fault(call, status, words)                                                                    \
  do {                                                                                                       \
    const roost_status given = (call);                                                                       \
    assert_status(given ? given : roost_sync(ctx), status, words);                                           \
    assert_ok(roost_sync(ctx));                                                                              \
  } while (0)

/* Every call refuses them, and keeps within its arrays. */
static void check_refusal(placed on, roost_status status, const char *words) {
  const roost_segments segments = on.segments;
  const guarded to = guarded_items(on, NULL, 0, 12), from = guarded_items(on, NULL, 0, 12),
                narrow = guarded_items(on, NULL, 0, 4),
                each = guarded_make(NULL, segments.count, 12, on.on_host),
                sums = guarded_make(NULL, segments.count, 4, on.on_host);
  const roost_intervals start = {upload(NULL, segments.count * 8), segments.total};
  assert_fault(roost_segment_ids(ctx, segments, narrow.data, NULL, 4), status, words);
  assert_fault(roost_segment_expand(ctx, segments, to.data, each.data, 12), status, words);
  assert_fault(roost_segment_gather(ctx, segments, to.data, from.data, start, 12), status, words);
  assert_fault(roost_segment_reduce(ctx, segments, sums.data, narrow.data, ROOST_SUM, ROOST_U32), status,
               words);
  assert_fault(roost_segment_inclusive_scan(ctx, segments, narrow.data, narrow.data, ROOST_SUM, ROOST_U32),
               status, words);
  assert_fault(roost_segment_argsort(ctx, segments, NULL, from.data, (roost_ordering){ROOST_U32, false},
                                     narrow.data, 4),
               status, words);
  const guarded all[] = {to, from, narrow, each, sums, on.offsets};
  for (size_t i = 0; i < COUNT_OF(all); i++)
    guarded_finish(all[i], NULL);
}

static placed given(const int64_t *offsets, size_t count, size_t total) {
  return place_exactly((layout){.count = count, .total = total, .offsets = (uint64_t *)offsets}, 4);
}

static void each_defect_is_named(void **state) {
  (void)state;
  const roost_status unsound = ROOST_ERROR_SEGMENTS;
  check_refusal(given((int64_t[]){1, 2, 5}, 2, 5), unsound, "offsets[0] is not 0");
  check_refusal(given((int64_t[]){0, 4, 3, 5}, 3, 5), unsound,
                "offsets[2] is less than the offset before it");
  check_refusal(given((int64_t[]){0, 1, -1, 5}, 3, 5), unsound, "offsets[2] is negative");
  check_refusal(given((int64_t[]){0, 9, 3, 5}, 3, 5), unsound, "offsets[1] is greater than the last offset");
  check_refusal(given((int64_t[]){0, 2, 6}, 2, 5), unsound,
                "offsets[2], the last, differs from segments.total");
  check_refusal(given((int64_t[]){0, 2, 4}, 2, 5), unsound, "offsets[2], the last, differs");
  check_refusal(given((int64_t[]){0, 7, 0}, 2, 0), unsound, "offsets[1] is greater");
  placed bounded = given((int64_t[]){0, 2, 6}, 2, 5);
  bounded.segments.at_most = true;
  check_refusal(bounded, ROOST_ERROR_SHORT, "the segments have 6 items");
}

/* One bad offset anywhere, which may be one that wraps to a good one in 32 bits or when it is scaled. */
static void one_bad_offset_is_always_found(void **state) {
  (void)state;
  for (uint64_t seed = 0, random = 1; seed < shape_seeds(40);) {
    const layout of = random_shape(&random, 16);
    if (of.count < 3) continue;
    const size_t at = 1 + random_below(&random, of.count - 1), size = 4U << seed++ % 2;
    const uint64_t old = of.offsets[at],
                   wrong[] = {of.offsets[at - 1] - 1, of.total + 1, (uint64_t)1 << (8 * size - 1),
                              old + ((uint64_t)1 << 32), old + ((uint64_t)1 << 62)};
    char words[40];
    of.offsets[at] = wrong[random_below(&random, size == 4 ? 3 : 5)];
    (void)snprintf(words, sizeof words, "offsets[%zu] is", at);
    check_refusal(place_exactly(of, size), ROOST_ERROR_SEGMENTS, words);
  }
}

static void shuffled_offsets_are_refused(void **state) {
  (void)state;
  for (uint64_t seed = 0, random = 2; seed < shape_seeds(20);) {
    const layout of = random_shape(&random, 17);
    if (of.count < 4 || of.total < 2) continue;
    const size_t at = 1 + random_below(&random, of.count - 2), wild = seed++ % 2;
    for (size_t i = 0; i < of.count / (1 + seed % 5 * 30); i++)
      of.offsets[1 + random_below(&random, of.count - 1)] =
          wild ? random_next(&random) : random_below(&random, of.total);
    of.offsets[at] = 1, of.offsets[at + 1] = 0;
    const placed on = place_anyhow(&random, of);
    const guarded ids = guarded_make(NULL, of.total / 2, 8, false);
    /* A window may miss the defects. */
    (void)roost_segment_ids_window(ctx, on.segments, of.total / 4, of.total / 2, ids.data, NULL, 8);
    (void)roost_sync(ctx);
    guarded_finish(ids, NULL);
    check_refusal(on, ROOST_ERROR_SEGMENTS, "offsets[");
  }
}

static void bad_ids_and_counts_are_named(void **state) {
  (void)state;
  const roost_status unsound = ROOST_ERROR_SEGMENTS;
  int32_t offsets[5];
  int64_t wide[5];
  assert_fault(roost_offsets_from_ids(ctx, offsets, 4, 4, (int32_t[]){0, 2, 1, 3}, 4, 4), unsound,
               "ids[2] is less");
  assert_fault(roost_offsets_from_ids(ctx, offsets, 4, 4, (int32_t[]){-1, 2}, 4, 2), unsound,
               "ids[0] is negative");
  assert_fault(roost_offsets_from_ids(ctx, offsets, 4, 4, (int64_t[]){0, 4}, 8, 2), unsound,
               "ids[1] is negative, or not below");
  assert_fault(roost_offsets_from_ids(ctx, offsets, 4, 4, (int32_t[]){0, 4, 2, 3}, 4, 4), unsound, "ids[1]");
  assert_fault(roost_offsets_from_ids(ctx, offsets, 4, 0, (int32_t[]){0}, 4, 1), unsound, "ids[0]");
  assert_fault(roost_offsets_from_counts(ctx, offsets, 4, 4, (int32_t[]){1, 0, -1, -1}, 4, NULL), unsound,
               "counts[2]");
  assert_fault(roost_offsets_from_counts(ctx, offsets, 4, 3, (int32_t[]){INT32_MAX, 0, 1}, 4, NULL), unsound,
               "counts[2]");
  assert_fault(roost_offsets_from_counts(ctx, wide, 8, 4, (int64_t[]){1, INT64_MAX, INT64_MAX, 1}, 8, NULL),
               unsound, "counts[1]");
  assert_ok(roost_offsets_from_counts(ctx, wide, 8, 3, (int32_t[]){INT32_MAX, INT32_MAX, 2}, 4, NULL));
  assert_int_equal(wide[3], (int64_t)1 << 32);
}

static void items_outside_their_arrays_stay_put(void **state) {
  (void)state;
  const roost_segments segments = {(int32_t[]){0, 2, 5, 6}, 4, 3, 6, false};
  char to[] = "......";
  assert_fault(roost_segment_gather(ctx, segments, to, "abcd", (roost_intervals){(int32_t[]){1, 2, 0}, 4}, 1),
               ROOST_ERROR_RANGE, "segment 1 reaches outside");
  assert_string_equal(to, "bccd.a");
  assert_fault(
      roost_segment_scatter(ctx, segments, to, (roost_intervals){(int32_t[]){-1, 3, 2}, 6}, "ABCDEF", 1),
      ROOST_ERROR_RANGE, "segment 0 reaches outside");
  assert_string_equal(to, "bcFCDE");
}

static void wrong_arguments_are_refused(void **state) {
  (void)state;
  int64_t offsets[] = {0, 2}, out[4];
  const uint64_t many = (uint64_t)1 << 33;
  const roost_segments two = {offsets, 8, 1, 2, false};
  assert_invalid(roost_segment_ids(ctx, (roost_segments){offsets, 2, 1, 2, false}, out, NULL, 4),
                 "offset_size is 2");
  assert_invalid(roost_segment_ids(ctx, (roost_segments){NULL, 8, 1, 2, false}, out, NULL, 4),
                 "offsets is NULL");
  assert_invalid(roost_segment_ids(ctx, (roost_segments){offsets, 8, 0, 2, false}, out, NULL, 4),
                 "no segments");
  assert_invalid(roost_segment_ids(ctx, two, out, NULL, 3), "index_size is 3");
  assert_invalid(roost_segment_ids(ctx, two, (char *)out + 4, NULL, 8), "ids is not aligned");
  assert_invalid(roost_segment_ids_window(ctx, two, 1, UINT64_MAX, out, NULL, 8), "ends after the total");
  assert_invalid(roost_segment_expand(ctx, two, out, offsets, 0), "item_size is 0");
  assert_status(roost_segment_expand(ctx, two, out, offsets, (1 << 30) + 1), ROOST_ERROR_LIMIT, "2^30");
  assert_invalid(roost_segment_gather(ctx, two, out, offsets, (roost_intervals){NULL, 2}, 8),
                 "source.starts is NULL");
  assert_invalid(roost_segment_reduce(ctx, two, NULL, offsets, ROOST_SUM, ROOST_I64), "results is NULL");
  assert_invalid(roost_segment_reduce(ctx, two, out, offsets, ROOST_OR, ROOST_F64), "no bitwise op");
  assert_invalid(roost_offsets_from_counts(ctx, out, 8, 2, out, 4, NULL), "sizes differ");
  const roost_status limit = ROOST_ERROR_LIMIT;
  assert_status(roost_segment_ids(ctx, (roost_segments){offsets, 4, 1, many, false}, out, NULL, 8), limit,
                "4-byte offsets");
  assert_status(roost_segment_ids(ctx, (roost_segments){offsets, 8, many, 2, false}, out, NULL, 4), limit,
                "do not fit");
  assert_status(roost_segment_ids(ctx, (roost_segments){offsets, 8, 1, many, false}, NULL, out, 4), limit,
                "ranks");
  assert_status(roost_segment_ids(ctx, (roost_segments){offsets, 8, UINT64_MAX, 2, false}, out, NULL, 8),
                limit, "2^56");
  assert_status(roost_segment_ids(ctx, (roost_segments){offsets, 8, 1, ROOST_ANY_TOTAL, true}, out, NULL, 8),
                limit, "2^56");
  assert_status(roost_offsets_from_ids(ctx, out, 4, 1, offsets, 8, many), limit, "4-byte offsets");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_defect_is_named),
      cmocka_unit_test(one_bad_offset_is_always_found),
      cmocka_unit_test(shuffled_offsets_are_refused),
      cmocka_unit_test(bad_ids_and_counts_are_named),
      cmocka_unit_test(items_outside_their_arrays_stay_put),
      cmocka_unit_test(wrong_arguments_are_refused),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_ISA);
}

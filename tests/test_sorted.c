/* Operations on sorted arrays, against serial models. */
#include "ordered.h"

#include <roost/kernel/hash.h>

/* Two arrays from one spread of keys, one after the other in `keys`. */
typedef struct sides {
  roost_ordering order;
  size_t size;
  bool on_host;
  uint64_t *keys;
  roost_sorted a, b;
} sides;

static sides random_sides(uint64_t *random, unsigned bits, bool sorted) {
  sides made = {.order = random_ordering(random)};
  made.size = type_sizes[made.order.type];
  made.on_host = random_below(random, 5) == 0;
  const size_t a = random_count(random, bits), b = random_count(random, bits);
  made.keys = random_keys_of(random, made.order.type, a + b);
  if (sorted) {
    memcpy(made.keys, model_sorted(made.order, made.keys, a), 8 * a);
    memcpy(made.keys + a, model_sorted(made.order, made.keys + a, b), 8 * b);
  }
  made.a = (roost_sorted){given_items(made.keys, a, made.size, made.on_host), a};
  made.b = (roost_sorted){given_items(made.keys + a, b, made.size, made.on_host), b};
  return made;
}

static guarded output(const sides *of, size_t count, size_t size) {
  return guarded_make(NULL, count, size, of->on_host);
}

static void merges_agree_with_the_model(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < shape_seeds(50); seed++) {
    uint64_t random = seed;
    const sides of = random_sides(&random, 15, true);
    const size_t a = of.a.count, count = a + of.b.count, value_size = (size_t[]){0, 0, 4, 8, 3, 24}[seed % 6];
    const uint64_t *rows = model_argsort(of.order, of.keys, NULL, count), *values = sequence(0, count);
    const guarded to = output(&of, count, of.size), values_to = output(&of, count, value_size);
    assert_ok(!value_size ? roost_merge(ctx, to.data, of.a, of.b, of.order)
                          : roost_merge_pairs(ctx, to.data, of.a, of.b, of.order, values_to.data,
                                              given_items(values, a, value_size, of.on_host),
                                              given_items(values + a, count - a, value_size, of.on_host),
                                              value_size));
    assert_items(to, permuted(of.keys, rows, count), count);
    assert_items(values_to, rows, count);
  }
}

/* Of b's keys in a. */
static uint64_t *model_bounds(const sides *of, roost_bound bound) {
  uint64_t *bounds = scratch(of->b.count, 8);
  for (size_t i = 0, at = 0; i < of->b.count; bounds[i++] = at)
    while (at < of->a.count &&
           model_compare(of->order, of->keys[at], of->keys[of->a.count + i]) < (bound == ROOST_UPPER_BOUND))
      at++;
  return bounds;
}

static void searches_agree_with_the_model(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < shape_seeds(60); seed++) {
    uint64_t random = seed;
    const sides of = random_sides(&random, 15, true);
    const size_t count = of.b.count, index_size = 4U << seed / 2 % 2;
    const roost_bound bound = (roost_bound)(seed % 2);
    const uint64_t *bounds = model_bounds(&of, bound);
    uint64_t *picks = scratch(count, 8);
    for (size_t i = 0; i < count; i++)
      picks[i] = random_below(&random, count);
    const guarded in_order = output(&of, count, index_size), shuffled = output(&of, count, index_size);
    assert_ok(roost_search_sorted(ctx, of.a, of.b, of.order, bound, in_order.data, index_size));
    assert_ok(roost_search_each(
        ctx, of.a, given_items(permuted(of.keys + of.a.count, picks, count), count, of.size, of.on_host),
        count, of.order, bound, shuffled.data, index_size));
    assert_items(in_order, bounds, count);
    assert_items(shuffled, permuted(bounds, picks, count), count);
  }
}

static void joins_agree_with_the_model(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < shape_seeds(80); seed++) {
    uint64_t random = seed, size, expected = 0;
    const sides of = random_sides(&random, seed % 2 ? 14 : 8, true);
    const uint64_t *lower = model_bounds(&of, ROOST_LOWER_BOUND),
                   *upper = model_bounds(&of, ROOST_UPPER_BOUND);
    for (size_t i = 0; i < of.b.count; i++)
      expected += upper[i] - lower[i];
    assert_ok(roost_join_sorted(ctx, of.b, of.a, of.order, (roost_join_rows){0}, &size));
    assert_int_equal(size, expected);
    if (size > 1 << 18) continue;
    uint64_t *lefts = scratch(size, 8), *rights = scratch(size, 8);
    for (size_t i = 0, at = 0; i < of.b.count; i++)
      for (uint64_t right = lower[i]; right < upper[i]; right++, at++)
        lefts[at] = i, rights[at] = right;
    const size_t index_size = 4U << random_below(&random, 2);
    const guarded left = output(&of, size + 1, index_size), right = output(&of, size + 1, index_size);
    roost_join_rows rows = {left.data, right.data, index_size, size - 1};
    if (size)
      assert_status(roost_join_sorted(ctx, of.b, of.a, of.order, rows, NULL), ROOST_ERROR_SHORT, "room for");
    rows.room = seed % 3 ? size : UINT64_MAX;
    assert_ok(roost_join_sorted(ctx, of.b, of.a, of.order, rows, NULL));
    assert_items(left, lefts, size);
    assert_items(right, rights, size);
  }
}

/* The right side has the multiples of 3, and the left each number twice, with some beyond both ends. */
static void a_join_on_distinct_keys_finds_each_match(void **state) {
  (void)state;

  enum { RIGHT = 20000, LEFT = 6 * RIGHT + 20 };

  for (int turn = 0; turn < 4; turn++) {
    const roost_ordering order = {turn % 2 ? ROOST_I32 : ROOST_I64, false};
    const size_t size = type_sizes[order.type], index_size = 4U << turn / 2;
    uint64_t *lefts = sequence(0, LEFT), *rights = sequence(0, RIGHT),
             *rows[] = {scratch(LEFT, 8), scratch(LEFT, 8)}, pairs = 0, told;
    for (size_t i = 0; i < RIGHT; i++)
      rights[i] = 3 * i + 3;
    for (size_t i = 0; i < LEFT; i++) {
      lefts[i] /= 2;
      if (lefts[i] % 3 == 0 && lefts[i] / 3 - 1 < RIGHT)
        rows[0][pairs] = i, rows[1][pairs++] = lefts[i] / 3 - 1;
    }
    const roost_sorted left = {given_items(lefts, LEFT, size, false), LEFT},
                       right = {given_items(rights, RIGHT, size, false), RIGHT};
    const guarded out[] = {guarded_make(NULL, pairs, index_size, false),
                           guarded_make(NULL, pairs, index_size, false)};
    assert_ok(roost_join_sorted(ctx, left, right, order,
                                (roost_join_rows){out[0].data, out[1].data, index_size, pairs}, &told));
    assert_int_equal(told, 2 * RIGHT);
    for (int i = 0; i < 2; i++)
      assert_items(out[i], rows[i], pairs);
  }
}

static void a_join_may_have_2_to_the_32_rows(void **state) {
  (void)state;
  const roost_sorted equal = {upload(NULL, 4 << 16), 1 << 16};
  uint64_t size;
  assert_status(roost_join_sorted(ctx, equal, equal, (roost_ordering){ROOST_I32, false},
                                  (roost_join_rows){upload(NULL, 4), NULL, 4, 1}, &size),
                ROOST_ERROR_SHORT, "4294967296 rows");
  assert_int_equal(size, (uint64_t)1 << 32);
}

static void runs_agree_with_the_model(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < shape_seeds(40); seed++) {
    uint64_t random = seed, count = 0, told;
    const sides of = random_sides(&random, 15, seed % 4);
    const size_t n = of.a.count, index_size = 4U << seed % 2;
    uint64_t *firsts = scratch(n, 8), *counts = scratch(n, 8), *inverse = scratch(n, 8),
             *sums = scratch(n, 8);
    for (size_t i = 0; i < n; i++) {
      if (i == 0 || model_compare(of.order, of.keys[i - 1], of.keys[i])) firsts[count++] = i;
      counts[inverse[i] = count - 1]++, sums[count - 1] += i;
    }
    const guarded outputs[] = {output(&of, n, of.size), output(&of, n, index_size),
                               output(&of, n, index_size), output(&of, n, index_size), output(&of, n, 8)};
    roost_groups groups = {count - 1,       outputs[0].data, outputs[1].data,
                           outputs[2].data, outputs[3].data, index_size};
    if (n)
      assert_status(roost_run_length_encode(ctx, of.a.keys, n, of.order.type, groups, &told),
                    ROOST_ERROR_SHORT, "room for");
    groups.room = count;
    assert_ok(roost_run_length_encode(ctx, of.a.keys, n, of.order.type, groups, &told));
    assert_int_equal(told, count);
    assert_ok(roost_reduce_by_key(ctx, of.a.keys, n, of.order.type, (roost_groups){.room = n},
                                  outputs[4].data, given_items(sequence(0, n), n, 8, of.on_host), ROOST_SUM,
                                  ROOST_U64, NULL));
    const uint64_t *expected[] = {permuted(of.keys, firsts, count), firsts, counts, inverse, sums};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
      assert_items(outputs[i], expected[i], expected[i] == inverse ? n : count);
  }
}

static void inserted_items_can_be_removed_again(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < shape_seeds(30); seed++) {
    uint64_t random = seed;
    const size_t n = random_count(&random, 15), m = random_count(&random, 14),
                 size = (size_t[]){1, 4, 8, 3, 12}[seed % 5], index_size = 4U << seed % 2;
    const bool on_host = seed % 7 == 0;
    uint64_t *before = scratch(m, 8), *places = scratch(m, 8), *all = scratch(n + m, 8);
    for (size_t k = 0; k < m; k++)
      before[k] = random_below(&random, n + 1);
    before = model_sorted((roost_ordering){ROOST_U64, false}, before, m);
    for (size_t i = 0, k = 0; i + k < n + m;) {
      const bool is_new = k < m && before[k] == i;
      all[i + k] = is_new ? n + k : i;
      if (is_new) places[k] = i + k;
      k += is_new, i += !is_new;
    }
    const guarded longer = guarded_make(NULL, n + m, size, on_host),
                  shorter = guarded_make(NULL, n, size, on_host);
    assert_ok(roost_insert_at(ctx, longer.data, given_items(sequence(0, n), n, size, on_host), n, size,
                              (roost_positions){given_items(before, m, index_size, on_host), index_size, m},
                              given_items(sequence(n, m), m, size, on_host)));
    assert_ok(roost_remove_at(ctx, shorter.data, longer.data, n + m, size,
                              (roost_positions){given_items(places, m, index_size, on_host), index_size, m}));
    assert_items(longer, all, n + m);
    assert_items(shorter, sequence(0, n), n);
  }
}

static void disorder_is_found_and_stays_within_the_arrays(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < shape_seeds(30); seed++) {
    uint64_t random = seed, told, in_order = 0;
    const sides of = random_sides(&random, 15, seed % 5 == 0);
    const size_t count = of.a.count + of.b.count, room = 1 << 16;
    while (in_order < of.a.count &&
           (!in_order || model_compare(of.order, of.keys[in_order - 1], of.keys[in_order]) <= 0))
      in_order++;
    assert_ok(roost_count_sorted(ctx, of.a.keys, of.a.count, of.order, &told));
    assert_int_equal(told, in_order);
    const guarded outputs[] = {output(&of, count, of.size), output(&of, count, of.size),
                               output(&of, of.b.count, 4), output(&of, room, 4)};
    assert_ok(roost_merge_pairs(ctx, outputs[0].data, of.a, of.b, of.order, outputs[1].data, of.a.keys,
                                of.b.keys, of.size));
    assert_ok(roost_search_sorted(ctx, of.a, of.b, of.order, (roost_bound)(seed % 2), outputs[2].data, 4));
    const roost_status status = roost_join_sorted(ctx, of.a, of.b, of.order,
                                                  (roost_join_rows){NULL, outputs[3].data, 4, room}, &told);
    assert_int_equal(status, told > room ? ROOST_ERROR_SHORT : ROOST_OK);
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
      guarded_finish(outputs[i], NULL);
  }
}

static void mistakes_are_refused(void **state) {
  (void)state;
  const roost_ordering order = {ROOST_I32, false};
  int32_t keys[] = {0, 1, 2, 3}, out[8];
  const roost_sorted four = {keys, 4}, none = {NULL, 0};
  assert_ok(roost_merge(ctx, NULL, none, none, order));
  assert_ok(roost_remove_at(ctx, NULL, NULL, 0, 4, (roost_positions){NULL, 4, 0}));
  assert_invalid(roost_merge(ctx, keys, four, none, order), "to overlaps a.keys");
  assert_invalid(roost_merge(ctx, out, four, (roost_sorted){NULL, 1}, order), "b.keys is NULL");
  assert_status(roost_merge(ctx, out, four, (roost_sorted){keys, UINT64_MAX - 2}, order), ROOST_ERROR_LIMIT,
                "b.keys");
  assert_invalid(roost_search_each(ctx, four, keys, 4, order, (roost_bound)2, out, 4), "unknown bound 2");
  assert_status(
      roost_search_sorted(ctx, (roost_sorted){keys, 1U << 31}, four, order, ROOST_LOWER_BOUND, out, 4),
      ROOST_ERROR_LIMIT, "4 bytes");
  assert_invalid(
      roost_run_length_encode(ctx, keys, 4, ROOST_I32, (roost_groups){.room = 4, .keys = keys}, NULL),
      "groups.keys overlaps keys");
  assert_invalid(roost_reduce_by_key(ctx, keys, 4, ROOST_I32, (roost_groups){.room = 4}, out, out, ROOST_SUM,
                                     ROOST_I32, NULL),
                 "results overlaps values");
  assert_invalid(roost_join_sorted(ctx, (roost_sorted){keys, 1}, (roost_sorted){keys, 1}, order,
                                   (roost_join_rows){out, keys, 4, 4}, NULL),
                 "rows.right overlaps left.keys");
  assert_invalid(roost_count_sorted(ctx, keys, 4, order, NULL), "count is NULL");
  assert_invalid(roost_reduce_by_key(ctx, keys, 4, ROOST_I32, (roost_groups){.room = 4}, out, keys, ROOST_OR,
                                     ROOST_F32, NULL),
                 "bitwise");
  assert_invalid(roost_remove_at(ctx, out, keys, 1, 4, (roost_positions){keys, 4, 2}),
                 "more than the 1 items");
  const int64_t wrong[][2] = {{2, 1}, {0, 5}, {0, -1}, {0, INT64_MAX}, {0, INT64_MIN}, {1, 1}, {0, 4}};
  for (size_t i = 0; i < COUNT_OF(wrong); i++) {
    const roost_positions at = {wrong[i], 8, 2};
    assert_status(roost_remove_at(ctx, out, keys, 4, 4, at), ROOST_ERROR_RANGE,
                  "positions.indices[1] is out of order");
    assert_int_equal(roost_insert_at(ctx, out, keys, 4, 4, at, keys), i < 5 ? ROOST_ERROR_RANGE : ROOST_OK);
    assert_ok(roost_sync(ctx));
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(merges_agree_with_the_model),
      cmocka_unit_test(searches_agree_with_the_model),
      cmocka_unit_test(joins_agree_with_the_model),
      cmocka_unit_test(a_join_on_distinct_keys_finds_each_match),
      cmocka_unit_test(a_join_may_have_2_to_the_32_rows),
      cmocka_unit_test(runs_agree_with_the_model),
      cmocka_unit_test(inserted_items_can_be_removed_again),
      cmocka_unit_test(disorder_is_found_and_stays_within_the_arrays),
      cmocka_unit_test(mistakes_are_refused),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_THREAD_COUNT);
}

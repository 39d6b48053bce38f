/* Joins, against nested loops over the groups of both sides. */
#include "columns.h"

#include <roost/kernel/base.h>

#define NONE UINT64_MAX

/* A pair as one word that sorts by its left row, with those that have none last. */
static uint64_t pair_of(uint64_t left, uint64_t right) {
  return left << 32 | (uint32_t)right;
}

/* It sorts by its key. */
typedef struct keyed_row {
  uint64_t key, row;
} keyed_row;

static size_t model_join(const column *left, const column *right, bool nulls_equal, roost_join_kind kind,
                         uint64_t *pairs) {
  keyed_row *sorted = scratch(right->keys.count, sizeof *sorted),
            *nulls = scratch(right->keys.count, sizeof *nulls);
  bool *matched = scratch(right->keys.count, 1);
  size_t valid = 0, null_count = 0, made = 0;
  for (size_t j = 0; j < right->keys.count; j++)
    *(right->inverse[j] == NONE ? &nulls[null_count++] : &sorted[valid++]) = (keyed_row){right->words[j], j};
  qsort(sorted, valid, sizeof *sorted, compare_words);
  for (size_t i = 0; i < left->keys.count; i++) {
    const keyed_row *begin = nulls, *end = nulls + (nulls_equal ? null_count : 0);
    if (left->inverse[i] != NONE) {
      begin = end = bsearch(&left->words[i], sorted, valid, sizeof *sorted, compare_words);
      while (begin && begin > sorted && begin[-1].key == left->words[i])
        begin--;
      while (end && end < sorted + valid && end->key == left->words[i])
        end++;
    }
    if (begin == end ? kind != ROOST_JOIN_INNER && kind != ROOST_JOIN_SEMI : kind == ROOST_JOIN_SEMI)
      pairs[made++] = pair_of(i, NONE);
    for (; begin != end && kind < ROOST_JOIN_SEMI; begin++)
      pairs[made++] = pair_of(i, begin->row), matched[begin->row] = true;
  }
  for (size_t j = 0; j < right->keys.count && kind == ROOST_JOIN_FULL; j++)
    if (!matched[j]) pairs[made++] = pair_of(NONE, j);
  qsort(pairs, made, 8, compare_words);
  return made;
}

static void check_probe(uint64_t *random, const roost_join *join, const column *left, const column *right,
                        bool nulls_equal, roost_join_kind kind) {
  const size_t index_size = 4U << random_below(random, 2), most = 300000;
  uint64_t size, again;
  assert_ok(roost_join_probe(ctx, join, kind, left->keys, (roost_join_rows){0}, &size));
  if (size > most) return;
  uint64_t *wanted = scratch(size + left->keys.count + right->keys.count, 8), *got = scratch(size, 8),
           *rights = scratch(size, 8);
  assert_int_equal(size, model_join(left, right, nulls_equal, kind, wanted));
  const guarded lefts = guarded_make(NULL, size, index_size, random_below(random, 4) == 0),
                others = guarded_make(NULL, size, kind < ROOST_JOIN_SEMI ? index_size : 0, false);
  assert_ok(roost_join_probe(ctx, join, kind, left->keys,
                             (roost_join_rows){lefts.data, others.data, index_size, size}, &again));
  assert_int_equal(again, size);
  guarded_finish(lefts, got), guarded_finish(others, rights);
  for (size_t i = 0; i < size; i++) {
    got[i] = pair_of(got[i], others.data ? rights[i] : NONE);
    assert_true(i == 0 || got[i] >> 32 >= got[i - 1] >> 32);
  }
  qsort(got, size, 8, compare_words);
  assert_memory_equal(got, wanted, size * 8);
}

static void random_joins_agree_with_the_model(void **state) {
  (void)state;
  for (uint64_t seed = 0, random = 1; seed < shape_seeds(40); seed++) {
    const size_t size = key_sizes[seed % KEY_SIZES];
    const column right = random_column(&random, size, seed % 8 ? 10 : 17);
    const bool nulls_equal = random_below(&random, 2);
    roost_join *join;
    assert_ok(roost_join_create(ctx, right.keys, nulls_equal, &join));
    guarded_finish(right.array, NULL);
    for (roost_join_kind kind = ROOST_JOIN_INNER; kind <= ROOST_JOIN_ANTI; kind++) {
      const column left = random_column(&random, size, seed % 8 == 1 ? 13 : 8);
      check_probe(&random, join, &left, &right, nulls_equal, kind);
      guarded_finish(left.array, NULL);
    }
    assert_ok(roost_join_destroy(ctx, join));
  }
}

/* The second time, only the last row repeats a key. */
static void a_right_side_of_distinct_keys(void **state) {
  (void)state;

  enum { ROWS = 70000 };

  uint64_t random = 3, *words = scratch(ROWS, 8);
  for (uint64_t population = ROWS; population >= ROWS - 1; population--) {
    for (size_t i = 0; i < ROWS; i++)
      words[i] = key_of(2 * (i % population), 8);
    const column right = {.keys = {.data = upload(words, ROWS * sizeof *words), 8, ROWS},
                          .words = words,
                          .inverse = scratch(ROWS, 8)};
    roost_join *join;
    assert_ok(roost_join_create(ctx, right.keys, true, &join));
    for (roost_join_kind kind = ROOST_JOIN_INNER; kind <= ROOST_JOIN_ANTI; kind++) {
      const column left = random_column(&random, 8, 15);
      check_probe(&random, join, &left, &right, true, kind);
      guarded_finish(left.array, NULL);
    }
    assert_ok(roost_join_destroy(ctx, join));
  }
}

static void nulls_match_only_if_asked(void **state) {
  (void)state;
  const roost_keys left = {(int32_t[]){1, 2, 2}, 4, 3, ROOST_KEY_BYTES, {(uint8_t[]){5}, 0}},
                   right = {(int32_t[]){1, 2}, 4, 2, ROOST_KEY_BYTES, {(uint8_t[]){2}, 0}};
  int32_t rows[2][3];
  const roost_join_rows out = {rows[0], rows[1], 4, 3};
  uint64_t size;
  roost_join *strict, *lenient;
  assert_ok(roost_join_create(ctx, right, false, &strict));
  assert_ok(roost_join_create(ctx, right, true, &lenient));
  assert_ok(roost_join_probe(ctx, strict, ROOST_JOIN_INNER, left, out, &size));
  assert_true(size == 1 && rows[0][0] == 2 && rows[1][0] == 1);
  assert_ok(roost_join_probe(ctx, strict, ROOST_JOIN_LEFT, left, out, &size));
  assert_memory_equal(rows, ((int32_t[]){0, 1, 2, -1, -1, 1}), sizeof rows);
  assert_ok(roost_join_probe(ctx, lenient, ROOST_JOIN_INNER, left, out, &size));
  assert_true(size == 2 && rows[0][0] == 1 && rows[1][0] == 0 && rows[0][1] == 2 && rows[1][1] == 1);
  assert_ok(roost_join_destroy(ctx, strict));
  assert_ok(roost_join_destroy(ctx, lenient));
}

static void sizes_go_past_32_bits(void **state) {
  (void)state;
  const roost_keys equal = {.data = scratch(65536, 4), 4, 65536};
  int32_t row = 7;
  uint64_t size;
  roost_join *join;
  assert_ok(roost_join_create(ctx, equal, false, &join));
  assert_status(
      roost_join_probe(ctx, join, ROOST_JOIN_INNER, equal, (roost_join_rows){&row, NULL, 4, 1}, &size),
      ROOST_ERROR_SHORT, "has 4294967296 rows");
  assert_true(size == 4294967296 && row == 7);
  assert_invalid(
      roost_join_probe(ctx, join, ROOST_JOIN_SEMI, equal, (roost_join_rows){NULL, &row, 4, 1}, NULL),
      "no right rows");
  assert_invalid(roost_join_probe(ctx, join, (roost_join_kind)5, equal, (roost_join_rows){0}, NULL),
                 "unknown kind");
  assert_invalid(
      roost_join_probe(ctx, join, ROOST_JOIN_LEFT, (roost_keys){.size = 8}, (roost_join_rows){0}, NULL),
      "differ");
  assert_ok(roost_join_destroy(ctx, join));
  assert_status(roost_join_create(ctx, (roost_keys){.data = &row, 4, (uint64_t)1 << 32}, false, &join),
                ROOST_ERROR_LIMIT, "2^32 - 1");
  assert_null(join);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_joins_agree_with_the_model),
      cmocka_unit_test(a_right_side_of_distinct_keys),
      cmocka_unit_test(nulls_match_only_if_asked),
      cmocka_unit_test(sizes_go_past_32_bits),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_VARIANT);
}

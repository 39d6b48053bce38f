/* Bloom filters, against a serial model of Parquet's, and against filters that DuckDB wrote. */
#include "filters.h"

#include <stdio.h>

static roost_bloom *make(roost_bloom_options options) {
  roost_bloom *filter;
  options.struct_size = sizeof options;
  assert_ok(roost_bloom_create(ctx, &options, &filter));
  return filter;
}

/* Returns whether all of the hash's bits were set before. */
static bool model_visit(uint32_t *words, uint64_t blocks, uint64_t hash, bool sets) {
  uint32_t *block = words + ((hash >> 32) * blocks >> 32) * 8;
  bool had = true;
  for (uint32_t i = 0; i < 8; i++) {
    const uint32_t bit = 1U << ((uint32_t)hash * roost_bloom_salt(i) >> 27);
    had &= (block[i] & bit) != 0;
    if (sets) block[i] |= bit;
  }
  return had;
}

static void assert_bits(const roost_bloom *filter, const void *wanted) {
  const uint64_t bytes = roost_bloom_memory(filter);
  void *bits = scratch(bytes, 1);
  assert_ok(roost_bloom_export(ctx, filter, bits, bytes));
  assert_memory_equal(bits, wanted, bytes);
}

/* A step of 0 is one key over and over, which overflows a split's bins. */
static void insert(uint64_t *random, roost_bloom *filter, uint32_t *model, size_t rows) {
  const roost_bloom_options options = roost_bloom_options_of(filter);
  const uint64_t first = random_below(random, rows), step = random_below(random, 4),
                 way = random_below(random, 4);
  const guarded keys = member_keys(first, step, rows, options.key_size, way == 0);
  filter_args args = {.use = BLOOM_INSERT};
  assert_ok(roost_bloom_view_of(ctx, filter, ROOST_BACKEND_AUTO, &args.bloom));
  if (way == 1)
    through_view(args, keys);
  else
    assert_ok(roost_bloom_insert(ctx, filter, keys.data, rows));
  guarded_finish(keys, NULL);
  for (size_t i = 0; i < rows; i++)
    model_visit(model, options.bytes / 32, member_hash(first + i * step, options.key_size, 0, true), true);
}

static void assert_lookups(roost_bloom *filter, uint32_t *model, size_t rows) {
  const roost_bloom_options options = roost_bloom_options_of(filter);
  const guarded keys = member_keys(0, 1, rows, options.key_size, false),
                flags = guarded_make(NULL, rows, 1, false);
  uint64_t *found = scratch(rows, 8);
  filter_args args = {.use = BLOOM_CONTAINS};
  assert_ok(roost_bloom_view_of(ctx, filter, ROOST_BACKEND_AUTO, &args.bloom));
  const uint8_t *seen = through_view(args, keys);
  assert_ok(roost_bloom_contains(ctx, filter, keys.data, rows, flags.data));
  guarded_finish(keys, NULL), guarded_finish(flags, found);
  for (size_t i = 0; i < rows; i++) {
    assert_int_equal(
        found[i], model_visit(model, options.bytes / 32, member_hash(i, options.key_size, 0, true), false));
    assert_int_equal(seen[i], found[i]);
  }
}

static void random_sequences_agree_with_the_model(void **state) {
  (void)state;
  for (uint64_t seed = 0, random = 1; seed < shape_seeds(20); seed++) {
    const uint64_t most = seed % 3                    ? 40
                          : on_gpu() && seed % 4 == 0 ? 1 << 21
                                                      : 5000,
                   blocks = most - random_below(&random, most / 2);
    const size_t rows = 1 + random_below(&random, roost_min(blocks * 16, 1 << 20));
    const roost_bloom_options options = {.key_size = key_sizes[seed % KEY_SIZES], .bytes = 32 * blocks};
    roost_bloom *filter = make(options), *other = make(options);
    uint32_t *model = scratch(blocks, 32), *other_model = scratch(blocks, 32);
    insert(&random, filter, model, rows), insert(&random, filter, model, rows),
        insert(&random, other, other_model, rows);
    assert_bits(filter, model);
    assert_ok((seed % 2 ? roost_bloom_union : roost_bloom_intersect)(ctx, other, filter));
    for (size_t i = 0; i < 8 * blocks; i++)
      other_model[i] = seed % 2 ? other_model[i] | model[i] : other_model[i] & model[i];
    assert_bits(other, other_model);
    assert_lookups(filter, model, rows);
    assert_ok(roost_bloom_destroy(ctx, filter));
    assert_ok(roost_bloom_destroy(ctx, other));
  }
}

/* The values and the offsets are those of saved/bloom.sql. Each bitset follows a header of 16 bytes. */
static void its_bits_are_those_of_a_parquet_file(void **state) {
  (void)state;

  enum { VALUES = 200, FIRST_BITSET = 5045 + 16, BITSET_BYTES = 256, TEXT = 45 };

  static const size_t sizes[] = {8, 4, 2, 1, 8, TEXT};
  char *file = scratch(8192, 1), *keys = scratch(VALUES, TEXT), text[2 * TEXT];
  FILE *parquet = fopen(saved_path("bloom.parquet"), "rb");
  if (!parquet) abort();
  assert_int_equal(fread(file, 1, 8192, parquet), 7576);
  assert_int_equal(fclose(parquet), 0);
  for (size_t field = 0; field < COUNT_OF(sizes); field++) {
    for (int64_t i = 0, n = -100; i < VALUES; i++, n++) {
      const int64_t words[] = {
          n * 1000000007, n * 1009, n * 3, i, (int64_t)roost_bits_of_f64((double)n / 4), 0};
      (void)snprintf(text, sizeof text, "%.*s%d", TEXT - 1 - (i > 9) - (i > 99),
                     "roostroostroostroostroostroostroostroostroost", (uint8_t)i);
      memcpy(keys + (size_t)i * sizes[field], field == 5 ? (void *)text : (void *)&words[field],
             sizes[field]);
    }
    const char *theirs = file + FIRST_BITSET + field * (BITSET_BYTES + 16);
    uint8_t found[VALUES];
    roost_bloom *filter =
        make((roost_bloom_options){.key_size = sizes[field],
                                   .key_type = field == 2 ? ROOST_KEY_SIGNED : ROOST_KEY_BYTES,
                                   .bytes = BITSET_BYTES});
    assert_ok(roost_bloom_insert(ctx, filter, keys, VALUES));
    assert_bits(filter, theirs);
    assert_ok(roost_bloom_clear(ctx, filter));
    assert_ok(roost_bloom_import(ctx, filter, theirs, BITSET_BYTES));
    assert_ok(roost_bloom_contains(ctx, filter, keys, VALUES, found));
    assert_int_equal(count_ones(found, VALUES), VALUES);
    assert_ok(roost_bloom_destroy(ctx, filter));
  }
}

static size_t false_positives(roost_bloom_options options, size_t keys, unsigned shift, size_t others) {
  uint64_t *all = sequence(0, keys + others);
  uint8_t *found = scratch(others, 1);
  for (size_t i = 0; i < keys + others; i++)
    all[i] <<= shift;
  options.key_size = 8;
  roost_bloom *filter = make(options);
  assert_ok(roost_bloom_insert(ctx, filter, all, keys));
  assert_ok(roost_bloom_contains(ctx, filter, all + keys, others, found));
  assert_ok(roost_bloom_destroy(ctx, filter));
  return count_ones(found, others);
}

static void it_has_the_rate_that_was_asked_for(void **state) {
  (void)state;
  assert_rate(false_positives((roost_bloom_options){.capacity = 1 << 20}, 1 << 20, 0, 1 << 22), 1 << 22, 0.01,
              0.02);
  assert_rate(false_positives((roost_bloom_options){.capacity = 99999, .false_positive_rate = 0.2}, 99999, 16,
                              1 << 16),
              1 << 16, 0.2, 0.04);
  assert_in_range(false_positives((roost_bloom_options){.bytes = 1 << 19}, 1 << 18, 40, 1 << 20), 1200, 1500);
}

static void a_hash_or_an_equal_float_stands_for_a_key(void **state) {
  (void)state;
  const double floats[] = {-0.0, -__builtin_nan("1")}, plain[] = {0.0, __builtin_nan("")};
  const uint64_t hashes[] = {roost_xxh64(plain, 8, 0), roost_xxh64(plain + 1, 8, 0)};
  uint32_t model[8] = {0};
  model_visit(model, 1, hashes[0], true), model_visit(model, 1, hashes[1], true);
  for (int hashed = 0; hashed < 2; hashed++) {
    roost_bloom *filter = make((roost_bloom_options){
        .key_size = 8, .key_type = hashed ? ROOST_KEY_HASH : ROOST_KEY_FLOAT, .bytes = 32});
    assert_ok(roost_bloom_insert(ctx, filter, hashed ? (const void *)hashes : floats, 2));
    assert_bits(filter, model);
    assert_ok(roost_bloom_destroy(ctx, filter));
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_sequences_agree_with_the_model),
      cmocka_unit_test(its_bits_are_those_of_a_parquet_file),
      cmocka_unit_test(it_has_the_rate_that_was_asked_for),
      cmocka_unit_test(a_hash_or_an_equal_float_stands_for_a_key),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_VARIANT);
}

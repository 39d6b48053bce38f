/* The options, errors, clones and files of filters and sketches. */
#include "filters.h"

#include <math.h>

static roost_status try_cuckoo(roost_cuckoo_options options, roost_cuckoo_options *made) {
  roost_cuckoo *filter = (roost_cuckoo *)&options;
  options.struct_size = sizeof options, options.key_size = options.key_size ? options.key_size : 8;
  const roost_status status = roost_cuckoo_create(ctx, &options, &filter);
  if (status) assert_null(filter);
  if (!status) *made = roost_cuckoo_options_of(filter);
  return status ? status : roost_cuckoo_destroy(ctx, filter);
}

static roost_status try_bloom(roost_bloom_options options) {
  roost_bloom *filter;
  options.struct_size = sizeof options;
  const roost_status status = roost_bloom_create(ctx, &options, &filter);
  return status ? status : roost_bloom_destroy(ctx, filter);
}

static void a_rate_picks_the_smallest_shape_that_meets_it(void **state) {
  (void)state;

  static const struct {
    double rate;
    uint32_t bits, slots;
  } shapes[] = {{0.2, 8, 16},    {0.03, 8, 4},  {0.01, 16, 16}, {0.0005, 16, 16},
                {0.0003, 16, 8}, {1e-6, 32, 8}, {2e-9, 32, 4}};

  roost_cuckoo_options made = {0};
  for (size_t i = 0; i < COUNT_OF(shapes); i++) {
    assert_ok(try_cuckoo((roost_cuckoo_options){.capacity = 1000000, .false_positive_rate = shapes[i].rate},
                         &made));
    assert_true(made.tag_bits == shapes[i].bits && made.bucket_slots == shapes[i].slots &&
                made.false_positive_rate <= shapes[i].rate);
    assert_ok(try_cuckoo(made, &made));
  }
  roost_cuckoo *filter;
  made = (roost_cuckoo_options){.struct_size = sizeof made, .key_size = 8, .capacity = 10000000};
  assert_ok(roost_cuckoo_create(ctx, &made, &filter));
  assert_true(8.0 * (double)roost_cuckoo_memory(filter) <= 16.9 * 10000000);
  assert_ok(roost_cuckoo_destroy(ctx, filter));
}

static void impossible_options_are_refused(void **state) {
  (void)state;
  roost_cuckoo_options made;
  roost_hyperloglog *sketch;
  assert_invalid(try_cuckoo((roost_cuckoo_options){0}, &made), "needs a capacity");
  assert_invalid(try_cuckoo((roost_cuckoo_options){.capacity = 9, .tag_bits = 12}, &made), "8, 16 or 32");
  assert_invalid(try_cuckoo((roost_cuckoo_options){.capacity = 9, .bucket_slots = 64}, &made),
                 "bucket_slots");
  assert_invalid(try_cuckoo((roost_cuckoo_options){.capacity = 9, .false_positive_rate = 1e-12}, &made),
                 "the least is");
  assert_invalid(
      try_cuckoo((roost_cuckoo_options){.capacity = 999, .false_positive_rate = 1e-3, .tag_bits = 8}, &made),
      "8 bits");
  assert_invalid(try_cuckoo((roost_cuckoo_options){.capacity = 9, .key_type = ROOST_KEY_ROW}, &made),
                 "key_type");
  assert_status(try_cuckoo((roost_cuckoo_options){.capacity = UINT64_MAX}, &made), ROOST_ERROR_LIMIT, "2^31");
  assert_status(try_cuckoo((roost_cuckoo_options){.capacity = 9, .key_size = 257}, &made), ROOST_ERROR_LIMIT,
                "key_size");
  assert_invalid(try_bloom((roost_bloom_options){.capacity = 9}), "key_size is 0");
  assert_invalid(try_bloom((roost_bloom_options){.key_size = 4}), "needs a capacity");
  assert_invalid(try_bloom((roost_bloom_options){.key_size = 4, .bytes = 33}), "multiple of 32");
  assert_invalid(try_bloom((roost_bloom_options){.key_size = 4, .bytes = 32, .capacity = 1}), "not both");
  assert_invalid(try_bloom((roost_bloom_options){.key_size = 4, .bytes = 32, .key_type = ROOST_KEY_HASH}),
                 "a hash has 8");
  for (int i = 0; i < 3; i++)
    assert_invalid(try_bloom((roost_bloom_options){
                       .key_size = 4, .capacity = 9, .false_positive_rate = (double[]){1, -0.1, NAN}[i]}),
                   "below 1");
  assert_status(try_bloom((roost_bloom_options){.key_size = 4, .capacity = 1, .false_positive_rate = 1e-30}),
                ROOST_ERROR_LIMIT, "64 GiB");
  assert_status(try_bloom((roost_bloom_options){.key_size = 4, .capacity = UINT64_MAX}), ROOST_ERROR_LIMIT,
                "64 GiB");
  for (uint32_t precision = 7; precision < 100; precision += 12) {
    const roost_hyperloglog_options options = {sizeof options, 8, ROOST_KEY_BYTES, precision, 0};
    assert_invalid(roost_hyperloglog_create(ctx, &options, &sketch), "from 8 to 18");
  }
}

static void mistakes_change_nothing(void **state) {
  (void)state;
  roost_bloom *filters[2];
  roost_hyperloglog *sketches[2];
  uint64_t key = 1, estimate, bits[4];
  for (uint64_t i = 0; i < 2; i++) {
    assert_ok(roost_bloom_create(
        ctx, &(roost_bloom_options){sizeof(roost_bloom_options), 8, .bytes = 32U << i}, &filters[i]));
    assert_ok(roost_hyperloglog_create(
        ctx, &(roost_hyperloglog_options){sizeof(roost_hyperloglog_options), 8, .seed = i}, &sketches[i]));
    assert_ok(roost_bloom_insert(ctx, filters[i], &key, i));
    assert_ok(roost_hyperloglog_insert(ctx, sketches[i], i ? &key : NULL, i));
  }
  assert_invalid(roost_bloom_union(ctx, filters[0], filters[1]), "differ in their size");
  assert_invalid(roost_hyperloglog_merge(ctx, sketches[0], sketches[1]), "differ in their seed");
  assert_invalid(roost_bloom_intersect(ctx, filters[0], NULL), "Bloom filter is NULL");
  assert_invalid(roost_bloom_import(ctx, filters[0], &key, 8), "the filter has 32");
  assert_invalid(roost_bloom_insert(ctx, filters[0], NULL, 1), "keys is NULL");
  assert_invalid(roost_bloom_contains(ctx, filters[0], &key, 1, NULL), "found is NULL");
  assert_invalid(roost_cuckoo_clear(ctx, (roost_cuckoo *)filters[1]), "a Bloom filter was given");
  filter_args args = {.use = BLOOM_INSERT, .keys = upload(&key, 8), .key_size = 4, .flags = upload(NULL, 1)};
  assert_ok(roost_bloom_view_of(ctx, filters[0], ROOST_BACKEND_AUTO, &args.bloom));
  assert_ok(roost_parallel_for(ctx, &use_filter, 0, 1, &args));
  assert_invalid(roost_sync(ctx), "view");
  assert_ok(roost_bloom_export(ctx, filters[0], bits, sizeof bits));
  assert_ok(roost_hyperloglog_estimate(ctx, sketches[0], &estimate));
  assert_int_equal(bits[0] | bits[3] | estimate, 0);
  for (int i = 0; i < 2; i++) {
    assert_ok(roost_bloom_destroy(ctx, filters[i]));
    assert_ok(roost_hyperloglog_destroy(ctx, sketches[i]));
  }
}

/* Each file has the keys 0 to 99, of 8 bytes. */
static void saved_files_load_on_any_back_end(void **state) {
  (void)state;
  roost_context *cpu = open_context(
      (roost_context_options){.struct_size = sizeof(roost_context_options), .backend = ROOST_BACKEND_CPU});
  roost_cuckoo *cuckoo, *copy;
  roost_bloom *bloom;
  roost_hyperloglog *sketch;
  uint8_t found[300];
  uint64_t estimate;
  assert_status(roost_bloom_load(ctx, saved_path("cuckoo-1.roost"), &bloom), ROOST_ERROR_DATA,
                "another kind");
  assert_ok(roost_cuckoo_load(ctx, saved_path("cuckoo-1.roost"), &cuckoo));
  assert_ok(roost_bloom_load(ctx, saved_path("bloom-1.roost"), &bloom));
  assert_ok(roost_hyperloglog_load(ctx, saved_path("hyperloglog-1.roost"), &sketch));
  assert_ok(roost_cuckoo_clone(ctx, cuckoo, cpu, &copy));
  assert_ok(roost_cuckoo_erase(ctx, cuckoo, sequence(0, 100), 100, found));
  assert_ok(roost_cuckoo_contains(cpu, copy, sequence(0, 100), 100, found + 100));
  assert_ok(roost_bloom_contains(ctx, bloom, sequence(0, 100), 100, found + 200));
  assert_int_equal(count_ones(found, 300), 300);
  assert_ok(roost_hyperloglog_insert(ctx, sketch, sequence(0, 100), 100));
  assert_ok(roost_hyperloglog_estimate(ctx, sketch, &estimate));
  assert_in_range(estimate, 88, 112);
  assert_ok(roost_cuckoo_destroy(cpu, copy));
  assert_ok(roost_cuckoo_destroy(ctx, cuckoo));
  assert_ok(roost_bloom_destroy(ctx, bloom));
  assert_ok(roost_hyperloglog_destroy(ctx, sketch));
  assert_ok(roost_context_destroy(cpu));
}

/* A parameter that is changed, under a right checksum, is refused or gives a filter that works. */
static void damaged_files_are_refused(void **state) {
  (void)state;
  roost_cuckoo *filter;
  uint64_t saved[100], *keys = sequence(1000, ROOST_MAX_ITEM_BYTES / 8);
  size_t bytes, refused = 0;
  assert_ok(roost_cuckoo_load(ctx, saved_path("cuckoo-1.roost"), &filter));
  assert_status(roost_cuckoo_save_buffer(ctx, filter, saved, 8, &bytes), ROOST_ERROR_SHORT, "");
  assert_ok(roost_cuckoo_save_buffer(ctx, filter, saved, sizeof saved, &bytes));
  assert_ok(roost_cuckoo_destroy(ctx, filter));
  for (size_t at = 0; at < bytes; ((char *)saved)[at++] ^= 1) {
    assert_status(roost_cuckoo_load_buffer(ctx, saved, at, &filter), ROOST_ERROR_DATA, "");
    ((char *)saved)[at] ^= 1;
    assert_status(roost_cuckoo_load_buffer(ctx, saved, bytes, &filter), ROOST_ERROR_DATA, "");
  }
  for (size_t bit = 0; bit < (size_t)16 * 64; saved[2 + bit / 64] ^= (uint64_t)1 << bit % 64, bit++) {
    saved[2 + bit / 64] ^= (uint64_t)1 << bit % 64;
    saved[HEADER_BYTES / 8 - 1] = roost_xxh64(saved, HEADER_BYTES - 8, 0);
    const roost_status status = roost_cuckoo_load_buffer(ctx, saved, bytes, &filter);
    refused += status == ROOST_ERROR_DATA;
    if (status == ROOST_ERROR_DATA) continue;
    assert_ok(roost_cuckoo_insert(ctx, filter, keys, 1, NULL));
    assert_ok(roost_cuckoo_destroy(ctx, filter));
  }
  assert_in_range(refused, 800, 900);
}

static void little_scratch_gives_the_same_result(void **state) {
  (void)state;

  enum { KEYS = 300000 };

  roost_context_options where = variant_options();
  where.scratch_limit = ROOST_MIN_SCRATCH_LIMIT;
  roost_context *frugal = open_context(where);
  assert_ok(roost_context_set_path(frugal, ROOST_PATH_SPLIT));
  for (size_t size = 3; size <= 8; size += 5) {
    const guarded keys = member_keys(0, 1, KEYS, size, false);
    uint8_t *flags = scratch(KEYS, 2);
    roost_cuckoo *filter;
    assert_ok(roost_cuckoo_create(
        frugal, &(roost_cuckoo_options){sizeof(roost_cuckoo_options), size, .capacity = KEYS}, &filter));
    assert_ok(roost_sync(ctx));
    assert_ok(roost_cuckoo_insert(frugal, filter, keys.data, KEYS, flags));
    assert_ok(roost_cuckoo_contains(frugal, filter, keys.data, KEYS, flags + KEYS));
    assert_int_equal(count_ones(flags, 2 * (size_t)KEYS), 2 * KEYS);
    assert_ok(roost_cuckoo_destroy(frugal, filter));
    guarded_finish(keys, NULL);
  }
  assert_ok(roost_context_destroy(frugal));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_rate_picks_the_smallest_shape_that_meets_it),
      cmocka_unit_test(impossible_options_are_refused),
      cmocka_unit_test(mistakes_change_nothing),
      cmocka_unit_test(saved_files_load_on_any_back_end),
      cmocka_unit_test(damaged_files_are_refused),
      cmocka_unit_test(little_scratch_gives_the_same_result),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_ONE_VARIANT);
}

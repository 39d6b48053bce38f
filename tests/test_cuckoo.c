/* Cuckoo filters. The model counts each tag in each pair of buckets, which is all that a filter holds. */
#include "filters.h"

#include <math.h>

static roost_cuckoo *make(size_t key_size, uint64_t capacity, uint32_t tag_bits, uint32_t slots, bool is_set,
                          uint64_t seed) {
  const roost_cuckoo_options options = {sizeof options, key_size, ROOST_KEY_BYTES, capacity, 0,
                                        tag_bits,       slots,    is_set,          seed};
  roost_cuckoo *filter;
  assert_ok(roost_cuckoo_create(ctx, &options, &filter));
  return filter;
}

static uint64_t size_of(const roost_cuckoo *filter) {
  uint64_t size;
  assert_ok(roost_cuckoo_size(ctx, filter, &size));
  return size;
}

/* Gives the flags, and finishes the keys. A key is refused just if the call says so. */
static uint8_t *use(roost_cuckoo *filter, filter_use how, guarded keys, bool by_view) {
  filter_args args = {.use = how};
  uint8_t *flags = scratch(keys.count, 1);
  assert_ok(roost_cuckoo_view_of(ctx, filter, ROOST_BACKEND_AUTO, &args.cuckoo));
  if (by_view) {
    flags = through_view(args, keys);
  } else {
    const roost_status status =
        how == CUCKOO_INSERT  ? roost_cuckoo_insert(ctx, filter, keys.data, keys.count, flags)
        : how == CUCKOO_ERASE ? roost_cuckoo_erase(ctx, filter, keys.data, keys.count, flags)
                              : roost_cuckoo_contains(ctx, filter, keys.data, keys.count, flags);
    assert_int_equal(status, memchr(flags, ROOST_REFUSED, keys.count) ? ROOST_ERROR_FULL : ROOST_OK);
  }
  guarded_finish(keys, NULL);
  return flags;
}

static size_t ones_of(roost_cuckoo *filter, filter_use how, uint64_t first, uint64_t step, size_t count) {
  const size_t size = roost_cuckoo_options_of(filter).key_size;
  return count_ones(use(filter, how, member_keys(first, step, count, size, false), false), count);
}

static uint64_t class_of(roost_filter filter, uint64_t code) {
  const roost_nest nest = roost_nest_in(filter, NULL, code);
  const uint64_t first = (uint64_t)roost_code_region(filter, code) << filter.region_shift;
  return (first + roost_min(nest.bucket, roost_nest_other(filter, nest).bucket)) << 32 | nest.tag;
}

/* The model's classes are sorted here. */
static void assert_holds(roost_cuckoo *filter, uint64_t *classes, size_t count, uint64_t members) {
  const roost_cuckoo_options options = roost_cuckoo_options_of(filter);
  const size_t tag_bytes = options.tag_bits / 8, slots = roost_cuckoo_slots(filter);
  char *saved = scratch(HEADER_BYTES + slots * tag_bytes, 1);
  uint64_t *held = scratch(slots, 8);
  roost_cuckoo_view view;
  size_t bytes, found = 0;
  assert_ok(roost_cuckoo_view_of(ctx, filter, ROOST_BACKEND_AUTO, &view));
  assert_ok(roost_cuckoo_save_buffer(ctx, filter, saved, HEADER_BYTES + slots * tag_bytes, &bytes));
  for (size_t slot = 0; slot < slots; slot++) {
    const uint64_t tag = roost_bytes_at(saved + HEADER_BYTES + slot * tag_bytes, tag_bytes);
    if (tag) held[found++] = class_of(view.filter, slot / options.bucket_slots << options.tag_bits | tag);
  }
  qsort(held, found, 8, compare_words), qsort(classes, count, 8, compare_words);
  assert_int_equal(size_of(filter), found);
  if (!options.is_set) assert_int_equal(found, count);
  if (!options.is_set && count) assert_memory_equal(held, classes, 8 * count);
  const uint8_t *flags =
      use(filter, CUCKOO_CONTAINS, member_keys(0, 1, members, options.key_size, false), members % 2);
  for (uint64_t member = 0; member < members; member++) {
    const uint64_t class =
        class_of(view.filter, roost_code_of(view.filter.coder,
                                            member_hash(member, options.key_size, options.seed, false)));
    assert_int_equal(flags[member], bsearch(&class, classes, count, 8, compare_words) != NULL);
  }
}

/* Batches overlap, and some overfill the filter. */
static void run_sequence(uint64_t *random, roost_cuckoo *filter) {
  const roost_cuckoo_options options = roost_cuckoo_options_of(filter);
  const uint64_t most = options.capacity * 3 / 4 + 2, members = 3 * most + random_below(random, 2);
  uint64_t *counts = scratch(members, 8), *classes = scratch(4 * most, 8), *picked = scratch(most, 8),
           *keys = scratch(most, 8);
  roost_cuckoo_view view;
  size_t held = 0;
  assert_ok(roost_cuckoo_view_of(ctx, filter, ROOST_BACKEND_AUTO, &view));
  for (int step = 0; step < 4; step++) {
    const bool erases = step == 2 && !options.is_set, by_view = random_below(random, 4) == 0;
    const uint64_t first = erases ? 0 : random_below(random, most),
                   wanted = most - random_below(random, most / 2);
    size_t rows = 0;
    for (uint64_t member = first; member < members && rows < wanted; member++)
      if (erases ? counts[member] && member % 3 : true)
        picked[rows++] = !erases && member % 97 == 0 ? 1 : member;
    for (size_t i = 0; i < rows; i++)
      keys[i] = key_of(picked[i], options.key_size);
    const uint8_t *flags = use(filter, erases ? CUCKOO_ERASE : CUCKOO_INSERT,
                               guarded_make(keys, rows, options.key_size, !by_view && step == 1), by_view);
    for (size_t i = 0; i < rows; i++) {
      assert_true(flags[i] == 1 || (!erases && flags[i] == ROOST_REFUSED) ||
                  (options.is_set && flags[i] == ROOST_PRESENT));
      counts[picked[i]] += erases ? ~(uint64_t)0 : flags[i] != ROOST_REFUSED;
    }
  }
  for (uint64_t member = 0; member < members; member++)
    for (uint64_t i = 0; i < counts[member]; i++)
      classes[held++] =
          class_of(view.filter, roost_code_of(view.filter.coder,
                                              member_hash(member, options.key_size, options.seed, false)));
  assert_holds(filter, classes, held, members);
}

static void random_sequences_agree_with_the_model(void **state) {
  (void)state;
  for (uint64_t seed = 1, random = 1; seed <= shape_seeds(24); seed++) {
    const uint32_t bits = seed % 5 ? 9 : is_large() ? 18 : 15;
    roost_cuckoo *filter =
        make(key_sizes[seed % KEY_SIZES], (1U << bits) / 2 + random_below(&random, 1U << bits),
             8U << seed % 3, 4U << seed % 4, seed % 7 < 2, seed);
    run_sequence(&random, filter);
    assert_ok(roost_cuckoo_destroy(ctx, filter));
  }
}

static void a_full_filter_loses_no_key(void **state) {
  (void)state;
  const size_t keys = is_brief() ? 70 : 1000;
  for (int by_view = 0; by_view < 2; by_view++) {
    roost_cuckoo *filter = make(8, 40, 0, 0, false, 0);
    assert_int_equal(roost_cuckoo_slots(filter), 64);
    const uint8_t *outcomes = use(filter, CUCKOO_INSERT, member_keys(0, 1, keys, 8, false), by_view),
                  *found = use(filter, CUCKOO_CONTAINS, member_keys(0, 1, keys, 8, false), false);
    for (size_t i = 0; i < keys; i++)
      assert_true(found[i] || outcomes[i] == ROOST_REFUSED);
    assert_in_range(size_of(filter), 40, 64);
    assert_int_equal(size_of(filter), count_ones(outcomes, keys));
    assert_status(roost_cuckoo_insert(ctx, filter, sequence(0, keys), keys, NULL), ROOST_ERROR_FULL,
                  "repeat");
    assert_ok(roost_cuckoo_destroy(ctx, filter));
  }
}

/* Without outcomes, which gives a GPU's split its short codes. */
static void fill(roost_cuckoo *filter, uint64_t first, size_t count) {
  assert_ok(roost_cuckoo_insert(ctx, filter, sequence(first, count), count, NULL));
}

static size_t count_found(const roost_cuckoo *filter, uint64_t first, size_t count) {
  uint8_t *found = scratch(count, 1);
  assert_ok(roost_cuckoo_contains(ctx, filter, sequence(first, count), count, found));
  return count_ones(found, count);
}

static void its_capacity_fits_at_the_rate_that_theory_gives(void **state) {
  (void)state;
  for (uint32_t shape = 0; shape < 12; shape++) {
    const uint32_t bits = 8U << shape % 3, slots = 4U << shape / 3;
    const uint64_t capacity = (uint64_t)(is_large() ? 30000000 : 700000) / bits,
                   others = is_large() ? 1 << 22 : 1 << 17;
    roost_cuckoo *filter = make(8, capacity, bits, slots, false, shape + 1);
    const double load = (double)capacity / (double)roost_cuckoo_slots(filter),
                 rate = 1 - pow(1 - 1 / (exp2(bits) - 1), 2 * slots * load);
    fill(filter, 0, capacity / 2), fill(filter, capacity / 2, capacity - capacity / 2);
    assert_true(load > 0.85 && fabs(roost_cuckoo_options_of(filter).false_positive_rate / rate - 1) < 1e-4);
    assert_int_equal(count_found(filter, 0, capacity), capacity);
    assert_int_equal(size_of(filter), capacity);
    assert_rate(count_found(filter, capacity, others), others, rate, 0.01);
    assert_ok(roost_cuckoo_destroy(ctx, filter));
  }
}

static void small_capacities_fit(void **state) {
  (void)state;
  for (uint64_t capacity = 1; capacity <= 1000; capacity += 1 + capacity / 32) {
    roost_cuckoo *filter = make(8, capacity, 8U << capacity % 3, 4U << capacity % 4, false, capacity);
    fill(filter, 0, capacity);
    assert_int_equal(size_of(filter), capacity);
    assert_ok(roost_cuckoo_destroy(ctx, filter));
  }
}

static void an_erase_takes_no_neighbour(void **state) {
  (void)state;
  roost_cuckoo *filter = make(4, 30002, 8, 0, false, 0);
  assert_int_equal(ones_of(filter, CUCKOO_INSERT, 0, 1, 30000), 30000);
  assert_int_equal(ones_of(filter, CUCKOO_ERASE, 1, 2, 15000), 15000);
  assert_int_equal(ones_of(filter, CUCKOO_CONTAINS, 0, 2, 15000), 15000);
  assert_ok(roost_cuckoo_clear(ctx, filter));
  assert_int_equal(ones_of(filter, CUCKOO_INSERT, 5, 0, 2), 2);
  assert_int_equal(ones_of(filter, CUCKOO_ERASE, 5, 0, 1), 1);
  assert_int_equal(ones_of(filter, CUCKOO_CONTAINS, 5, 0, 1), 1);
  assert_int_equal(ones_of(filter, CUCKOO_ERASE, 5, 0, 3), 1);
  assert_ok(roost_cuckoo_destroy(ctx, filter));
}

/* A hot key also overflows the bins of a split, in both of its passes on a GPU. */
static void repeats_are_free_in_a_set(void **state) {
  (void)state;
  const size_t capacity = is_large() ? 17000000 : 60000, rows = 2 * capacity;
  uint64_t *keys = sequence(0, rows), random = 1;
  for (size_t i = capacity; i < rows; i++)
    keys[i] = i % 4 ? random_below(&random, capacity) : 7;
  for (size_t i = 0; i < capacity; i += 2)
    keys[i] = keys[rows - 1 - i], keys[rows - 1 - i] = i;
  roost_cuckoo *filter = make(8, capacity, 0, 0, true, 0);
  assert_ok(roost_cuckoo_insert(ctx, filter, upload(keys, 8 * rows), rows, NULL));
  assert_ok(roost_sync(ctx));
  assert_int_equal(count_found(filter, 0, capacity), capacity);
  assert_in_range(size_of(filter), capacity - capacity / 1000, capacity + capacity / 1000);
  assert_invalid(roost_cuckoo_erase(ctx, filter, keys, 1, NULL), "set cannot erase");
  assert_ok(roost_cuckoo_destroy(ctx, filter));
}

static void regular_keys_keep_the_rate(void **state) {
  (void)state;

  enum { KEYS = 62000 };

  uint8_t *found = scratch(KEYS, 1);
  for (unsigned shift = 0; shift <= 44; shift += 11) {
    roost_cuckoo *filter = make(8, KEYS, 0, 0, false, 0);
    uint64_t *keys = sequence(0, 2 * (size_t)KEYS);
    for (size_t i = 0; i < 2 * (size_t)KEYS; i++)
      keys[i] <<= shift;
    assert_ok(roost_cuckoo_insert(ctx, filter, keys, KEYS, NULL));
    assert_ok(roost_cuckoo_contains(ctx, filter, keys + KEYS, KEYS, found));
    assert_rate(count_ones(found, KEYS), KEYS, 0.00046, 0.2);
    assert_ok(roost_cuckoo_destroy(ctx, filter));
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_sequences_agree_with_the_model),
      cmocka_unit_test(a_full_filter_loses_no_key),
      cmocka_unit_test(its_capacity_fits_at_the_rate_that_theory_gives),
      cmocka_unit_test(small_capacities_fit),
      cmocka_unit_test(an_erase_takes_no_neighbour),
      cmocka_unit_test(repeats_are_free_in_a_set),
      cmocka_unit_test(regular_keys_keep_the_rate),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_VARIANT);
}

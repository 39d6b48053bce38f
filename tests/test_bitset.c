/* Bitsets, against an array of bytes. */
#include "filters.h"
#include "sequence_kernels.h"

typedef struct twin_bits {
  roost_bitset *bits;
  uint8_t *model;
  uint64_t size;
} twin_bits;

static twin_bits open_bits(uint64_t size) {
  twin_bits both = {NULL, scratch(size + 1, 1), size};
  assert_ok(roost_bitset_create(ctx, size, &both.bits));
  assert_in_range(roost_bitset_memory(both.bits), size / 8, size / 8 + 32);
  return both;
}

static void assert_same(twin_bits both, size_t index_size, bool on_host) {
  const uint64_t ones = count_ones(both.model, both.size);
  const guarded listed = guarded_make(NULL, ones, index_size, on_host);
  uint64_t count, *indices = scratch(ones, 8);
  bool any, all, none;
  assert_ok(roost_bitset_count(ctx, both.bits, &count));
  assert_int_equal(count, ones);
  if (ones)
    assert_status(roost_bitset_export(ctx, both.bits, listed.data, index_size, ones - 1, &count),
                  ROOST_ERROR_SHORT, "room");
  assert_ok(roost_bitset_export(ctx, both.bits, listed.data, index_size, ones, &count));
  assert_int_equal(count, ones);
  guarded_finish(listed, indices);
  for (uint64_t i = 0; i < ones; i++)
    if (indices[i] >= both.size || !both.model[indices[i]] || (i && indices[i] <= indices[i - 1]))
      fail_msg("index %d is wrong", (int)i);
  assert_ok(roost_bitset_any(ctx, both.bits, &any));
  assert_ok(roost_bitset_all(ctx, both.bits, &all));
  assert_ok(roost_bitset_none(ctx, both.bits, &none));
  assert_true(any == (ones > 0) && all == (ones == both.size) && none == (ones == 0));
}

/* `way` is 0 for a view, and else the size of an index. It waits, and so returns the call's fault. */
static roost_status apply(roost_bitset *bits, uint32_t change, size_t way, const uint64_t *indices, size_t n,
                          uint8_t *old, bool on_host) {
  const guarded given = guarded_make(indices, n, way ? way : 8, way && on_host);
  bit_args args = {
      .change = change, .indices = given.data, .flags = old || !way ? upload(NULL, n + 1) : NULL};
  assert_ok(roost_bitset_view_of(ctx, bits, ROOST_BACKEND_AUTO, &args.bits));
  assert_int_equal(roost_bitset_view_size(args.bits), roost_bitset_size(bits));
  roost_status status =
      !way                        ? roost_parallel_for(ctx, &use_bits, 0, (int64_t)n, &args)
      : change == ROOST_BIT_SET   ? roost_bitset_set(ctx, bits, given.data, n, way, args.flags)
      : change == ROOST_BIT_RESET ? roost_bitset_reset(ctx, bits, given.data, n, way, args.flags)
      : change == ROOST_BIT_FLIP  ? roost_bitset_flip(ctx, bits, given.data, n, way, args.flags)
                                  : roost_bitset_test(ctx, bits, given.data, n, way, args.flags);
  if (!status) status = roost_sync(ctx);
  if (old) assert_ok(roost_copy(ctx, old, args.flags, n));
  guarded_finish(given, NULL);
  return status;
}

/* In whatever order an index's rows take their turns, as many of them find it set. */
static void check_batch(twin_bits both, uint32_t change, const uint64_t *indices, size_t n,
                        const uint8_t *old) {
  int32_t *surplus = calloc(both.size + 1, sizeof *surplus);
  if (!surplus) abort();
  for (size_t i = 0; i < n; i++) {
    const uint64_t index = roost_min(indices[i], both.size);
    surplus[index] += old ? old[i] - both.model[index] : 0;
    if (index < both.size && change != BIT_TEST)
      both.model[index] = change == ROOST_BIT_FLIP ? !both.model[index] : change == ROOST_BIT_SET;
  }
  size_t wrong = 0;
  for (size_t i = 0; i < n; i++)
    wrong += surplus[roost_min(indices[i], both.size)] != 0;
  free(surplus);
  assert_int_equal(wrong, 0);
}

static void random_batches_agree_with_the_model(void **state) {
  (void)state;
  static const uint64_t sizes[] = {0, 1, 100, 256, 1 << 18, 1500001};
  uint64_t seed = 8;
  for (size_t which = 0; which < COUNT_OF(sizes); which++) {
    const twin_bits both = open_bits(sizes[which]);
    for (uint32_t round = 0; round < 24; round++) {
      const uint32_t change = round % 4;
      const size_t way = (size_t)round % 3 * 4, n = random_below(&seed, both.size > 1000 ? 50000 : 200);
      const uint64_t reach = round % 5 == 4 ? both.size + 9 : round % 7 == 6 ? both.size / 1000 : both.size;
      uint64_t *indices = scratch(n, 8);
      uint8_t *old = round < 12 || change == BIT_TEST ? scratch(n, 1) : NULL;
      bool strays = false;
      for (size_t i = 0; i < n; i++) {
        indices[i] = reach > both.size && i == 5 ? word_ones_of(way ? way : 8)
                     : i == 6                    ? reach - (reach > 0)
                                                 : random_below(&seed, reach + !reach);
        strays |= indices[i] >= both.size;
      }
      assert_int_equal(apply(both.bits, change, way, indices, n, old, round % 5 == 1),
                       strays ? ROOST_ERROR_RANGE : ROOST_OK);
      check_batch(both, change, indices, n, old);
      if (round % 4 == 2) assert_same(both, round % 8 == 2 ? 4 : 8, round % 3 == 0);
    }
    assert_ok(roost_bitset_destroy(ctx, both.bits));
  }
}

static void change_a_range(twin_bits both, uint64_t *seed) {
  const uint64_t end = random_below(seed, 4) ? random_below(seed, both.size + 1) : both.size,
                 begin = end - random_below(seed, roost_min(end, random_below(seed, 2) ? end : 130) + 1),
                 change = random_below(seed, 3);
  uint64_t count;
  assert_ok(roost_bitset_count_range(ctx, both.bits, begin, end, &count));
  assert_int_equal(count, count_ones(both.model + begin, end - begin));
  assert_ok((change == 0   ? roost_bitset_set_range
             : change == 1 ? roost_bitset_reset_range
                           : roost_bitset_flip_range)(ctx, both.bits, begin, end));
  for (uint64_t i = begin; i < end; i++)
    both.model[i] = change == 2 ? !both.model[i] : change == 0;
}

static void ranges_and_whole_sets_agree_with_the_model(void **state) {
  (void)state;
  static const uint64_t sizes[] = {0, 1, 63, 64, 129, 256, 1000, 200003};
  uint64_t seed = 3;
  for (size_t which = 0; which < COUNT_OF(sizes); which++) {
    const twin_bits a = open_bits(sizes[which]), b = open_bits(sizes[which]);
    for (uint32_t round = 0; round < 12; round++) {
      if (is_left_out(which + round)) continue;
      const twin_bits other = round < 8 ? b : a;
      for (int i = 0; i < 8; i++)
        change_a_range(i % 2 ? a : b, &seed);
      assert_ok((round % 4 == 0   ? roost_bitset_and
                 : round % 4 == 1 ? roost_bitset_or
                 : round % 4 == 2 ? roost_bitset_xor
                                  : roost_bitset_and_not)(ctx, a.bits, other.bits));
      for (uint64_t i = 0; i < a.size; i++)
        a.model[i] = (uint8_t[]){0x8, 0xe, 0x6, 0x2}[round % 4] >> (a.model[i] + 2 * other.model[i]) & 1;
      assert_same(a, 4, false);
    }
    for (uint64_t left_out = 0; left_out <= roost_min(a.size, 1); left_out++) {
      assert_ok(roost_bitset_clear(ctx, a.bits));
      assert_ok(roost_bitset_flip_range(ctx, a.bits, 0, a.size - left_out));
      memset(a.model, 1, a.size);
      a.model[a.size - left_out] = 0;
      assert_same(a, 8, false);
    }
    assert_ok(roost_bitset_destroy(ctx, a.bits));
    assert_ok(roost_bitset_destroy(ctx, b.bits));
  }
}

static void a_bit_is_new_to_just_one_thread(void **state) {
  (void)state;

  enum { ROWS = 20000 };

  uint64_t *indices = scratch(ROWS, 8), count;
  uint8_t *old = scratch(ROWS, 1);
  for (size_t i = 0; i < ROWS; i++)
    indices[i] = 2 * (i % 50) + 1;
  for (size_t way = 0; way <= 8; way += 4) {
    const twin_bits both = open_bits(100);
    for (size_t round = 0; round < 2; round++) {
      assert_ok(apply(both.bits, ROOST_BIT_SET, way, indices, ROWS, old, false));
      assert_int_equal(ROWS - count_ones(old, ROWS), round ? 0 : 50);
      assert_ok(roost_bitset_count(ctx, both.bits, &count));
      assert_int_equal(count, 50);
    }
    assert_int_equal(*(uint8_t *)download(roost_bitset_mask(both.bits).bits, 1), 0xaa);
    assert_ok(roost_bitset_destroy(ctx, both.bits));
  }
}

static void indices_may_be_past_32_bits(void **state) {
  (void)state;
  const uint64_t wide = ((uint64_t)1 << 32) + 1, indices[] = {wide, 1, UINT32_MAX};
  roost_bitset *bits;
  uint64_t count, listed;
  uint8_t found[2];
  if (!on_gpu() && variant_options().threads == 1) return;
  assert_ok(roost_bitset_create(ctx, wide + 63, &bits));
  for (size_t way = 0; way <= 8; way += 8) {
    assert_ok(apply(bits, ROOST_BIT_RESET, way, indices, 1, found, false));
    assert_int_equal(found[0], way != 0);
    assert_ok(apply(bits, ROOST_BIT_SET, way, indices, 1, NULL, false));
    assert_ok(apply(bits, BIT_TEST, way, indices, 2, found, false));
    assert_true(found[0] && !found[1]);
  }
  assert_ok(apply(bits, ROOST_BIT_FLIP, 4, indices + 2, 1, NULL, false));
  assert_ok(apply(bits, ROOST_BIT_RESET, 4, indices + 2, 1, found, false));
  assert_true(found[0]);
  assert_status(roost_bitset_export(ctx, bits, &listed, 4, 1, &count), ROOST_ERROR_LIMIT, "4 bytes");
  assert_ok(is_large() ? roost_bitset_export(ctx, bits, &listed, 8, 1, &count)
                       : roost_bitset_count(ctx, bits, &count));
  assert_true(count == 1 && (!is_large() || listed == wide));
  assert_ok(roost_bitset_destroy(ctx, bits));
}

static void mistakes_change_nothing(void **state) {
  (void)state;
  const twin_bits a = open_bits(100), b = open_bits(101);
  roost_bitset *huge;
  const uint64_t index = 1;
  assert_status(roost_bitset_create(ctx, (uint64_t)1 << 39, &huge), ROOST_ERROR_LIMIT, "2^39");
  assert_null(huge);
  assert_ok(roost_bitset_set_range(ctx, b.bits, 0, 101));
  assert_invalid(roost_bitset_or(ctx, a.bits, b.bits), "100 and 101 bits");
  assert_status(roost_bitset_set_range(ctx, a.bits, 0, 101), ROOST_ERROR_RANGE, "no range of 100");
  assert_status(roost_bitset_flip_range(ctx, a.bits, 7, 6), ROOST_ERROR_RANGE, "7 to 6");
  assert_invalid(roost_bitset_set(ctx, a.bits, &index, 1, 2, NULL), "index_size");
  assert_invalid(roost_bitset_set(ctx, a.bits, NULL, 1, 8, NULL), "indices is NULL");
  assert_invalid(roost_bitset_set(ctx, a.bits, (const char *)&index + 1, 1, 4, NULL), "aligned");
  assert_invalid(roost_bitset_test(ctx, a.bits, &index, 1, 8, NULL), "found is NULL");
  assert_invalid(roost_bitset_count(ctx, a.bits, NULL), "count is NULL");
  assert_invalid(roost_bitset_any(ctx, NULL, &(bool){false}), "bitset is NULL");
  assert_same(a, 4, true);
  assert_ok(roost_bitset_destroy(ctx, a.bits));
  assert_ok(roost_bitset_destroy(ctx, b.bits));
}

/* The file has the odd bits of 100. */
static void files_and_clones_keep_the_bits(void **state) {
  (void)state;
  twin_bits both = {NULL, scratch(101, 1), 100};
  roost_bitset *loaded;
  uint64_t saved[HEADER_BYTES / 8 + 2];
  size_t bytes;
  for (size_t i = 1; i < 100; i += 2)
    both.model[i] = 1;
  assert_ok(roost_bitset_load(ctx, saved_path("bitset-1.roost"), &loaded));
  assert_ok(roost_bitset_clone(ctx, loaded, ctx, &both.bits));
  assert_ok(roost_bitset_destroy(ctx, loaded));
  assert_ok(roost_bitset_save_buffer(ctx, both.bits, saved, sizeof saved, &bytes));
  assert_int_equal(bytes, HEADER_BYTES + 13);
  assert_ok(roost_bitset_destroy(ctx, both.bits));
  ((uint8_t *)saved)[bytes - 1] |= 0xf0;
  saved[144 / 8] = roost_xxh64(saved + HEADER_BYTES / 8, 13, 0);
  saved[HEADER_BYTES / 8 - 1] = roost_xxh64(saved, HEADER_BYTES - 8, 0);
  assert_ok(roost_bitset_load_buffer(ctx, saved, bytes, &both.bits));
  assert_same(both, 8, true);
  assert_ok(roost_bitset_destroy(ctx, both.bits));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_batches_agree_with_the_model),
      cmocka_unit_test(ranges_and_whole_sets_agree_with_the_model),
      cmocka_unit_test(a_bit_is_new_to_just_one_thread),
      cmocka_unit_test(indices_may_be_past_32_bits),
      cmocka_unit_test(mistakes_change_nothing),
      cmocka_unit_test(files_and_clones_keep_the_bits),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_VARIANT);
}

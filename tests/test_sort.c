/* Sorts of numbers, whole and in segments, against a serial model. */
#include "ordered.h"

#include <math.h>
#include <roost/kernel/hash.h>

typedef enum sort_kind { KEYS_ALONE, WITH_VALUES, WITH_INDICES, INDICES_ALONE, SORT_KINDS } sort_kind;

typedef struct trial {
  roost_ordering order;
  sort_kind kind;
  size_t value_size;
  bool in_place;
  placed on; /* without offsets for a whole array */
} trial;

static roost_status call(trial with, void *to, const void *from, void *values_to, const void *values_from) {
  const roost_segments segments = with.on.segments;
  const uint64_t n = segments.total;
  if (with.kind == KEYS_ALONE)
    return segments.offset_size ? roost_segment_sort(ctx, segments, to, from, with.order)
                                : roost_sort(ctx, to, from, n, with.order);
  if (with.kind == WITH_VALUES)
    return segments.offset_size
               ? roost_segment_sort_pairs(ctx, segments, to, from, with.order, values_to, values_from,
                                          with.value_size)
               : roost_sort_pairs(ctx, to, from, n, with.order, values_to, values_from, with.value_size);
  return segments.offset_size
             ? roost_segment_argsort(ctx, segments, to, from, with.order, values_to, with.value_size)
             : roost_argsort(ctx, to, from, n, with.order, values_to, with.value_size);
}

static void check_trial(trial with, const uint64_t *keys, const uint64_t *rows, size_t count) {
  const size_t key_size = type_sizes[with.order.type],
               value_size = with.kind == KEYS_ALONE ? 0 : with.value_size;
  const bool sorts_keys = with.kind != INDICES_ALONE, given = with.kind == WITH_VALUES;
  uint64_t *values = sequence(0, count);
  for (size_t i = 0; given && i < count; i++)
    values[i] = roost_mix(i);
  const guarded from = guarded_items(with.on, keys, count, key_size),
                to = guarded_items(with.on, with.in_place ? keys : NULL, count, sorts_keys ? key_size : 0),
                values_from = guarded_items(with.on, values, count, given ? value_size : 0),
                values_to = guarded_items(with.on, with.in_place && given ? values : NULL, count, value_size);
  assert_ok(call(with, to.data, with.in_place && sorts_keys ? to.data : from.data, values_to.data,
                 (with.in_place ? values_to : values_from).data));
  assert_ok(roost_sync(ctx));
  assert_items(from, keys, count);
  assert_items(to, permuted(keys, rows, count), count);
  assert_items(values_from, values, count);
  assert_items(values_to, permuted(values, rows, count), count);
}

static trial random_trial(uint64_t *random, roost_ordering order, placed on) {
  static const size_t sizes[] = {4, 8, 4, 8, 1, 2, 3, 12, 24};
  trial made = {order, (sort_kind)random_below(random, SORT_KINDS), .on = on};
  made.value_size = sizes[random_below(random, made.kind == WITH_VALUES ? COUNT_OF(sizes) : 2)];
  made.in_place = random_below(random, 2);
  return made;
}

static placed whole(size_t count, bool on_host) {
  return (placed){.segments.total = count, .on_host = on_host};
}

static void random_arrays_agree_with_the_model(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < shape_seeds(80); seed++) {
    uint64_t random = seed;
    const roost_ordering order = random_ordering(&random);
    const size_t count = random_count(&random, 17);
    const uint64_t *keys = random_keys_of(&random, order.type, count),
                   *rows = model_argsort(order, keys, NULL, count);
    for (int turn = 0; turn < 2; turn++)
      check_trial(random_trial(&random, order, whole(count, random_below(&random, 5) == 0)), keys, rows,
                  count);
  }
}

static void random_segments_agree_with_the_model(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < shape_seeds(60); seed++) {
    uint64_t random = seed;
    const roost_ordering order = random_ordering(&random);
    const layout of = random_shape(&random, 17);
    const uint64_t *keys = random_keys_of(&random, order.type, of.total),
                   *rows = model_argsort(order, keys, of.ids, of.total);
    const placed on = place_anyhow(&random, of);
    for (int turn = 0; turn < 2; turn++)
      check_trial(random_trial(&random, order, on), keys, rows, of.total);
    guarded_finish(on.offsets, NULL);
  }
}

/* These are the keys whose order among equals shows without values. */
static void zeros_and_nans_keep_their_order_however_rare(void **state) {
  (void)state;

  enum { COUNT = 100000 };

  for (uint64_t turn = 0, random = 1; turn < 8; turn++) {
    const roost_ordering order = {turn % 2 ? ROOST_F32 : ROOST_F64, turn / 2 % 2};
    const uint32_t size = type_sizes[order.type];
    uint64_t *keys = scratch(COUNT, sizeof *keys);
    for (size_t i = 0; i < COUNT; i++) {
      const uint64_t draw = random_below(&random, 20000);
      keys[i] = roost_word_from_real(turn >= 4 && draw == 0 ? -0.0
                                     : draw < 2000          ? 0
                                                            : (double)draw - 11000,
                                     size);
      if (turn >= 4 && draw == 1) keys[i] = ones(size) - i;
    }
    check_trial((trial){order, KEYS_ALONE, 0, turn % 3 == 0, whole(COUNT, false)}, keys,
                model_argsort(order, keys, NULL, COUNT), COUNT);
  }
}

static void short_segments_agree_with_the_model(void **state) {
  (void)state;

  enum { SEGMENTS = 3000 };

  for (uint64_t seed = 0; seed < shape_seeds(24); seed++) {
    uint64_t *sizes = scratch(SEGMENTS, sizeof *sizes), random = seed;
    for (size_t i = 0; i < SEGMENTS; i++)
      sizes[i] = random_below(&random, i % 1500 ? 3 + seed % 16 : 20);
    const layout of = shape_of(sizes, SEGMENTS);
    const roost_ordering order = random_ordering(&random);
    const uint64_t *keys = random_keys_of(&random, order.type, of.total);
    const placed on = place_exactly(of, 4);
    trial with = random_trial(&random, order, on);
    if (seed % 4) with.kind = KEYS_ALONE;
    check_trial(with, keys, model_argsort(order, keys, of.ids, of.total), of.total);
    guarded_finish(on.offsets, NULL);
  }
}

/* Each of a GPU's kernels meets long pieces, leaves that are even and crowded, and a gap of empty segments.
 */
static void each_width_takes_each_spread(void **state) {
  (void)state;

  const size_t segments = is_brief() ? 700 : 70000;
  uint64_t *sizes = scratch(segments, sizeof *sizes), random = 1;
  sizes[0] = 901, sizes[segments - 3] = 700, sizes[segments - 2] = 17000, sizes[segments - 1] = 5120;
  const layout of = shape_of(sizes, segments);
  const placed on = place_exactly(of, 4);
  for (int turn = 0; turn < 4 * 3; turn++) {
    if (is_left_out((size_t)turn)) continue;
    const roost_ordering order = {(roost_type[]){ROOST_I32, ROOST_U64, ROOST_F32, ROOST_F64}[turn % 4],
                                  turn % 3 == 0};
    const uint64_t *keys =
                       spread_keys(&random, order.type,
                                   (key_spread[]){EVEN_KEYS, ZIPF_KEYS, ANY_SCALE_KEYS}[turn / 4], of.total),
                   *rows = model_argsort(order, keys, of.ids, of.total);
    for (sort_kind kind = KEYS_ALONE; kind <= WITH_INDICES; kind++)
      check_trial((trial){order, kind, 4U << turn / 4 % 2, turn % 2, on}, keys, rows, of.total);
  }
  guarded_finish(on.offsets, NULL);
}

/* A GPU leaves out the pass of a byte that all the keys share, and must still end in the output. */
static void any_bytes_may_be_the_same_in_every_key(void **state) {
  (void)state;

  enum { COUNT = 9001 };

  uint64_t *keys = scratch(COUNT, sizeof *keys), random = 1;
  for (uint32_t varying = 0; varying < 16; varying++) {
    if (is_brief() && is_left_out(varying)) continue;
    const roost_type type = varying < 2   ? ROOST_I8
                            : varying < 4 ? ROOST_U16
                            : varying % 3 ? ROOST_I32
                                          : ROOST_F32;
    const roost_ordering order = {type, random_below(&random, 2)};
    const uint64_t mask = (varying * 0x204081ULL & 0x1010101) * 0xff, shared = random_next(&random);
    for (size_t i = 0; i < COUNT; i++)
      keys[i] = (shared ^ (random_next(&random) & mask)) & ones(type_sizes[type]);
    const uint64_t *rows = model_argsort(order, keys, NULL, COUNT);
    for (uint32_t turn = 0; turn < 2 * SORT_KINDS; turn += is_brief() ? 3 : 1)
      check_trial((trial){order, (sort_kind)(turn / 2), 4U << random_below(&random, 2), turn % 2,
                          whole(COUNT, false)},
                  keys, rows, COUNT);
  }
}

/* Indices that are in order by key and then by index, with none twice, are the model's. */
static uint64_t *checked_argsort(roost_ordering order, const uint64_t *keys, size_t count) {
  uint64_t *rows = scratch(count, sizeof *rows);
  assert_ok(roost_argsort(ctx, NULL, given_items(keys, count, type_sizes[order.type], true), count, order,
                          rows, sizeof *rows));
  for (size_t i = 1; i < count; i++) {
    const int sign =
        rows[i - 1] < count && rows[i] < count ? model_compare(order, keys[rows[i - 1]], keys[rows[i]]) : 1;
    if (sign > 0 || (sign == 0 && rows[i - 1] >= rows[i])) fail_msg("index %zu is out of order", i);
  }
  return rows;
}

/* A GPU splits the first two by digits of 9 bits. The others have its longest tiles, in groups of several. */
static void large_arrays_are_sorted(void **state) {
  (void)state;

  const struct {
    roost_type type;
    key_spread spread;
    size_t count;
  } cases[] = {{ROOST_U32, EVEN_KEYS, 1300001},
               {ROOST_F64, ANY_SCALE_KEYS, 1200001},
               {ROOST_I64, ZIPF_KEYS, 9000001},
               {ROOST_U16, NARROW_KEYS, 9000001}};

  for (uint64_t i = 0, random = 1; i < (is_large() ? COUNT_OF(cases) : 1); i++) {
    const roost_ordering order = {cases[i].type, false};
    const size_t count = cases[i].count;
    const uint64_t *keys = spread_keys(&random, order.type, cases[i].spread, count);
    check_trial((trial){order, KEYS_ALONE, 0, true, whole(count, false)}, keys,
                checked_argsort(order, keys, count), count);
  }
}

static void nans_come_last_and_zeros_keep_their_order(void **state) {
  (void)state;
  const float keys[] = {-NAN, 0.0F, INFINITY, -0.0F, NAN, -1, 0.0F, -INFINITY};
  int32_t indices[COUNT_OF(keys)];
  assert_ok(roost_argsort(ctx, NULL, keys, COUNT_OF(keys), (roost_ordering){ROOST_F32, false}, indices, 4));
  assert_memory_equal(indices, ((int32_t[]){7, 5, 1, 3, 6, 2, 0, 4}), sizeof indices);
  assert_ok(roost_argsort(ctx, NULL, keys, COUNT_OF(keys), (roost_ordering){ROOST_F32, true}, indices, 4));
  assert_memory_equal(indices, ((int32_t[]){2, 1, 3, 6, 5, 7, 0, 4}), sizeof indices);
}

static void mistakes_are_refused(void **state) {
  (void)state;
  const roost_ordering order = {ROOST_I32, false};
  int32_t keys[] = {3, 2, 1, 0}, values[4];
  assert_ok(roost_sort(ctx, NULL, NULL, 0, order));
  assert_ok(roost_segment_argsort(ctx, (roost_segments){NULL, 4, 0, 0, false}, NULL, NULL, order, NULL, 4));
  assert_invalid(roost_sort(ctx, keys, keys, 4, (roost_ordering){0}), "unknown type 0");
  assert_invalid(roost_sort(ctx, NULL, keys, 4, order), "to is NULL");
  assert_invalid(roost_sort(ctx, keys + 1, keys, 3, order), "to overlaps from");
  assert_invalid(roost_sort(ctx, values, (char *)keys + 1, 3, order), "from is not aligned");
  assert_invalid(roost_sort_pairs(ctx, keys, keys, 4, order, values, values, 0), "value_size is 0");
  assert_invalid(roost_argsort(ctx, NULL, keys, 4, order, keys, 4), "indices overlaps from");
  assert_invalid(roost_argsort(ctx, NULL, keys, 4, order, values, 2), "index_size is 2");
  assert_status(roost_sort_pairs(ctx, keys, keys, 4, order, values, values, 257), ROOST_ERROR_LIMIT,
                "the limit is 256");
  assert_status(roost_argsort(ctx, NULL, keys, (uint64_t)INT32_MAX + 2, order, values, 4), ROOST_ERROR_LIMIT,
                "do not fit 4 bytes");
  assert_status(roost_sort(ctx, keys, keys, (uint64_t)1 << (on_gpu() ? 32 : 60), order), ROOST_ERROR_LIMIT,
                "limit");
  assert_memory_equal(keys, ((int32_t[]){3, 2, 1, 0}), sizeof keys);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(nans_come_last_and_zeros_keep_their_order),
      cmocka_unit_test(zeros_and_nans_keep_their_order_however_rare),
      cmocka_unit_test(short_segments_agree_with_the_model),
      cmocka_unit_test(each_width_takes_each_spread),
      cmocka_unit_test(any_bytes_may_be_the_same_in_every_key),
      cmocka_unit_test(random_arrays_agree_with_the_model),
      cmocka_unit_test(random_segments_agree_with_the_model),
      cmocka_unit_test(large_arrays_are_sorted),
      cmocka_unit_test(mistakes_are_refused),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_GPU_PATH);
}

/* Multimaps, against a model that has each member's count and a sum over its values. */
#include "columns.h"
#include "multimap_kernels.h"

#include <math.h>
#include <stdio.h>

typedef struct both {
  roost_multimap *multimap;
  roost_multimap_options options;
  uint64_t members, pairs;
  bool chained; /* views may have added pairs since the last change */
  uint64_t *counts, *sums, *byte_sums;
} both;

static both open_both(size_t key_size, size_t value_size, uint64_t members) {
  both made = {.options = ROOST_MULTIMAP_OPTIONS_INIT, .members = roost_min(members, word_ones_of(key_size))};
  made.options.key_size = key_size, made.options.value_size = value_size;
  made.counts = scratch(members, 8), made.sums = scratch(members, 8), made.byte_sums = scratch(members, 8);
  assert_ok(roost_multimap_create(ctx, &made.options, &made.multimap));
  return made;
}

static guarded keys_of(const both *two, const uint64_t *members, size_t rows, bool on_host) {
  uint64_t *keys = scratch(rows, 8);
  for (size_t i = 0; i < rows; i++)
    keys[i] = key_of(members[i], two->options.key_size);
  return guarded_make(keys, rows, two->options.key_size, on_host);
}

static uint64_t *random_members(uint64_t *random, const both *two, size_t rows) {
  const uint64_t among = 1 + random_below(random, random_below(random, 4) ? two->members : 3) % two->members,
                 skewed = random_below(random, 2);
  uint64_t *members = scratch(rows, 8);
  for (size_t i = 0; i < rows; i++)
    members[i] = skewed ? (uint64_t)pow((double)among, (double)random_below(random, 100000) / 1e5) - 1
                        : random_below(random, among);
  return members;
}

static pair_args view_of(const both *two, roost_view_room room) {
  pair_args args = {.key_size = (uint32_t)two->options.key_size,
                    .value_size = (uint32_t)two->options.value_size};
  assert_ok(roost_multimap_view_of(ctx, two->multimap, ROOST_BACKEND_AUTO, room, &args.view));
  return args;
}

static void insert(uint64_t *random, both *two, const uint64_t *members, size_t rows, bool through_view) {
  const bool on_host = !through_view && random_below(random, 4) == 0;
  uint64_t *words = scratch(rows, 8), inserted;
  for (size_t i = 0; i < rows; i++) {
    words[i] = random_next(random) & word_ones_of(two->options.value_size);
    two->counts[members[i]]++, two->sums[members[i]] += roost_mix(words[i] + 1),
        two->byte_sums[members[i]] += roost_mix((uint8_t)words[i] + 1U);
  }
  two->pairs += rows, two->chained = through_view;
  const guarded keys = keys_of(two, members, rows, on_host),
                values = guarded_make(words, rows, two->options.value_size, on_host);
  if (through_view) {
    pair_args args = view_of(two, (roost_view_room){rows, random_below(random, 2) * two->members});
    args.keys = keys.data, args.values = values.data;
    assert_ok(roost_parallel_reduce(ctx, &insert_rows, 0, (int64_t)rows, &args, &inserted));
    assert_int_equal(inserted, rows);
  } else {
    assert_ok(roost_multimap_insert(ctx, two->multimap, keys.data, values.data, rows));
  }
  guarded_finish(keys, NULL), guarded_finish(values, NULL);
}

static void erase(both *two, const uint64_t *members, size_t rows) {
  const guarded keys = keys_of(two, members, rows, rows % 2);
  assert_ok(roost_multimap_erase(ctx, two->multimap, keys.data, rows));
  for (size_t i = 0; i < rows; i++) {
    two->pairs -= two->counts[members[i]];
    two->counts[members[i]] = two->sums[members[i]] = two->byte_sums[members[i]] = 0;
  }
  guarded_finish(keys, NULL);
}

static uint64_t *words_of(guarded array) {
  uint64_t *words = scratch(array.count, 8);
  guarded_finish(array, words);
  return words;
}

static void assert_values(const both *two, const uint64_t *members, size_t rows, const uint64_t *offsets,
                          const uint64_t *values) {
  assert_int_equal(offsets[0], 0);
  for (size_t i = 0; i < rows; i++) {
    uint64_t sum = 0;
    assert_int_equal(offsets[i + 1] - offsets[i], two->counts[members[i]]);
    for (uint64_t at = offsets[i]; at < offsets[i + 1]; at++)
      sum += roost_mix(values[at] + 1);
    assert_int_equal(sum, two->sums[members[i]]);
  }
}

static void check_retrieval(uint64_t *random, const both *two, const uint64_t *members, guarded keys,
                            uint64_t total) {
  const size_t rows = keys.count, size = 4U << random_below(random, 2), value_size = two->options.value_size;
  const uint64_t first = random_below(random, total + 1),
                 n = value_size && !two->chained ? random_below(random, total - first + 1) : 0;
  const guarded offsets = guarded_make(NULL, rows + 1, size, keys.on_host),
                values = guarded_make(NULL, total, value_size, keys.on_host),
                window = guarded_make(NULL, n, value_size, n % 2);
  uint64_t said;
  assert_ok(roost_multimap_retrieve(ctx, two->multimap, keys.data, rows,
                                    (roost_values){offsets.data, size, values.data, total}, &said));
  assert_int_equal(said, total);
  assert_ok(roost_multimap_retrieve_window(ctx, two->multimap, keys.data, rows,
                                           (roost_values){offsets.data, size, window.data, n}, first));
  const uint64_t *all = words_of(values);
  assert_values(two, members, rows, words_of(offsets), all);
  if (value_size) assert_items(window, all + first, n);
}

/* Of some members, with a few of them twice. */
static void check_reads(uint64_t *random, const both *two) {
  const size_t rows = roost_min(two->members + 2, random_below(random, 2) ? 50 : 20000),
               size = 4U << random_below(random, 2);
  uint64_t *members = scratch(rows, 8), *counts = scratch(rows, 8), *flags = scratch(rows, 8), total = 0,
           said;
  for (size_t i = 0; i < rows; i++) {
    total += counts[i] =
        two->counts[members[i] = i < 2 ? i % two->members
                                       : (two->members + i * (two->members / rows + 1)) % two->members];
    flags[i] = counts[i] > 0;
  }
  const guarded keys = keys_of(two, members, rows, random_below(random, 4) == 0),
                got = guarded_make(NULL, rows, size, keys.on_host),
                found = guarded_make(NULL, rows, 1, false);
  assert_ok(
      roost_multimap_count(ctx, two->multimap, keys.data, rows, got.data, size, size == 4 ? &said : NULL));
  assert_ok(roost_multimap_contains(ctx, two->multimap, keys.data, rows, found.data));
  assert_items(got, counts, rows), assert_items(found, flags, rows);
  if (size == 4) assert_int_equal(said, total);
  check_retrieval(random, two, members, keys, total);
  if (!keys.on_host && total < 200000) {
    pair_args args = view_of(two, (roost_view_room){0});
    args.keys = keys.data, args.out = upload(NULL, rows * 16);
    assert_ok(roost_parallel_for(ctx, &read_rows, 0, (int64_t)rows, &args));
    const uint64_t *seen = download(args.out, rows * 16);
    for (size_t i = 0; i < rows; i++)
      assert_memory_equal(seen + 2 * i, ((uint64_t[]){counts[i], two->byte_sums[members[i]]}), 16);
  }
  guarded_finish(keys, NULL);
}

static void check_contents(const both *two) {
  uint64_t count, pairs, held = 0;
  for (uint64_t member = 0; member < two->members; member++)
    held += two->counts[member] > 0;
  assert_ok(roost_multimap_size(ctx, two->multimap, &count, &pairs));
  assert_memory_equal(((uint64_t[]){count, pairs}), ((uint64_t[]){held, two->pairs}), 16);
  const guarded keys = guarded_make(NULL, count, two->options.key_size, pairs % 2),
                offsets = guarded_make(NULL, count + 1, 8, false),
                values = guarded_make(NULL, pairs, two->options.value_size, count % 2);
  assert_ok(roost_multimap_export(ctx, two->multimap, keys.data, count,
                                  (roost_values){offsets.data, 8, values.data, pairs}));
  uint64_t *members = words_of(keys);
  for (size_t i = 0; i < count; i++) {
    members[i] =
        (members[i] + 1) * 0xf1de83e19937733dU & word_ones_of(two->options.key_size); /* undoes key_of */
    assert_in_range(members[i], 0, two->members - 1);
  }
  assert_values(two, members, count, words_of(offsets), words_of(values));
}

static void replace(both *two, bool by_file) {
  roost_multimap *copy;
  size_t bytes;
  assert_ok(roost_multimap_save_buffer(ctx, two->multimap, NULL, 0, &bytes));
  void *saved = scratch(bytes, 1);
  if (by_file) assert_ok(roost_multimap_save_buffer(ctx, two->multimap, saved, bytes, &bytes));
  assert_ok(by_file ? roost_multimap_load_buffer(ctx, saved, bytes, &copy)
                    : roost_multimap_clone(ctx, two->multimap, ctx, &copy));
  assert_ok(roost_multimap_destroy(ctx, two->multimap));
  two->multimap = copy;
}

static void random_sequences_agree_with_the_model(void **state) {
  (void)state;
  const size_t value_sizes[] = {4, 8, 0, 4, 1, 12, 8};
  for (uint64_t seed = 0, random = 1; seed < shape_seeds(20); seed++) {
    const unsigned bits = is_large() && seed % 4 < 2 ? 19 : seed % 4 ? 11 : 15;
    both two = open_both(key_sizes[seed % KEY_SIZES], value_sizes[seed % COUNT_OF(value_sizes)],
                         1 + random_below(&random, 1U << bits));
    for (int step = 0; step < 7; step++) {
      const size_t rows =
          random_below(&random, 2U << (random_below(&random, 2) ? bits : random_below(&random, bits)));
      insert(&random, &two, random_members(&random, &two, rows), rows, random_below(&random, 4) == 0);
      switch (random_below(&random, 10)) {
      case 0: assert_ok(roost_multimap_shrink(ctx, two.multimap)); break;
      case 1: assert_ok(roost_multimap_tidy(ctx, two.multimap)); break;
      case 2: replace(&two, random_below(&random, 2)); break;
      case 3: erase(&two, random_members(&random, &two, rows), rows); break;
      case 4: erase(&two, sequence(0, two.members), two.members - random_below(&random, 2)); break;
      case 5: check_contents(&two); break;
      default: break;
      }
      check_reads(&random, &two);
    }
    check_contents(&two);
    assert_ok(roost_multimap_destroy(ctx, two.multimap));
  }
}

/* Runs grow where they are, move, and are repacked, and the table grows on the way. */
static void small_batches_join_the_runs(void **state) {
  (void)state;
  for (uint64_t shape = 0, random = 1; shape < KEY_SIZES; shape++) {
    if (is_left_out(shape)) continue;
    both two = open_both(key_sizes[shape], (size_t[]){4, 0, 3, 16}[shape % 4], 5000);
    for (int batch = 0; batch < (is_brief() ? 6 : 40); batch++) {
      const size_t rows = 1 + random_below(&random, 700);
      insert(&random, &two, random_members(&random, &two, rows), rows, false);
    }
    check_contents(&two);
    assert_ok(roost_multimap_destroy(ctx, two.multimap));
  }
}

/* Owners leave over the key that looks like a mark, those of a crowded table, and the bins of a hot key. */
static void a_first_build_keeps_what_its_owners_leave_over(void **state) {
  (void)state;
  const size_t rows = is_large() ? 5 << 19 : 70000;
  for (uint64_t round = 0, random = 1; round < 4; round++) {
    both two = open_both(round % 2 ? 8 : 4, round % 3 ? 8 : 4, rows);
    uint64_t *members = sequence(0, rows);
    for (size_t i = 0; round >= 2 && i < rows; i += 150)
      members[i] = 5;
    two.options.max_load = ROOST_MAP_MAX_LOAD, two.options.capacity = round ? rows - rows / 30 * round : 0;
    assert_ok(roost_multimap_destroy(ctx, two.multimap));
    assert_ok(roost_multimap_create(ctx, &two.options, &two.multimap));
    insert(&random, &two, members, rows, false);
    check_reads(&random, &two);
    check_contents(&two);
    assert_ok(roost_multimap_destroy(ctx, two.multimap));
  }
}

static void each_thread_gets_its_keys_whole_count(void **state) {
  (void)state;
  uint64_t random = 1, members[40 * 41 / 2];
  both two = open_both(4, 4, 41);
  for (uint64_t key = 0, at = 0; key <= 40; key++)
    for (uint64_t i = 0; i < key; i++)
      members[at++] = key;
  insert(&random, &two, members, COUNT_OF(members), true);
  for (int round = 0; round < 4; round++)
    check_reads(&random, &two);
  assert_invalid(roost_multimap_retrieve_window(ctx, two.multimap, members, 1,
                                                (roost_values){members, 8, members + 2, 1}, 0),
                 "tidy");
  assert_ok(roost_multimap_clear(ctx, two.multimap));
  assert_ok(roost_multimap_size(ctx, two.multimap, members, members + 1));
  assert_int_equal(members[0] + members[1], 0);
  assert_ok(roost_multimap_destroy(ctx, two.multimap));
}

static void one_key_takes_a_million_values(void **state) {
  (void)state;

  enum { ROWS = 1000000 };

  both two = open_both(4, 8, 1);
  uint32_t *keys = scratch(ROWS, 4);
  uint64_t *got = scratch(ROWS, 8), offsets[2], sum = 0;
  for (size_t i = 0; i < ROWS; i++)
    keys[i] = 7;
  assert_ok(roost_multimap_insert(ctx, two.multimap, keys, sequence(0, ROWS), ROWS));
  assert_ok(roost_multimap_retrieve(ctx, two.multimap, keys, 1, (roost_values){offsets, 8, got, ROWS}, NULL));
  for (size_t i = 0; i < ROWS; i++)
    sum += got[i];
  assert_memory_equal(((uint64_t[]){offsets[1], sum}), ((uint64_t[]){ROWS, 499999500000}), 16);

  /* 5,000 times that key has more values than 32 bits count. */
  int64_t *many = scratch(5001, 8);
  assert_status(
      roost_multimap_retrieve(ctx, two.multimap, keys, 5000, (roost_values){many, 4, NULL, 0}, &sum),
      ROOST_ERROR_SHORT, "4-byte offsets");
  assert_int_equal(sum, 5000000000);
  assert_ok(roost_multimap_retrieve(ctx, two.multimap, keys, 5000, (roost_values){many, 8, NULL, 0}, NULL));
  assert_ok(roost_multimap_retrieve_window(ctx, two.multimap, keys, 5000, (roost_values){many, 8, offsets, 2},
                                           4998999999));
  assert_memory_equal(offsets, ((uint64_t[]){got[ROWS - 1], got[0]}), sizeof offsets);
  assert_ok(roost_multimap_destroy(ctx, two.multimap));
}

static void memory_stays_within_four_values_a_pair(void **state) {
  (void)state;
  uint64_t random = 2;
  both two = open_both(8, 64, 300);
  insert(&random, &two, sequence(0, 300), 300, false);
  const uint64_t table = roost_multimap_memory(two.multimap) - 300 * 64;
  for (int round = 0; round < 70; round++) {
    if (round < 40) insert(&random, &two, random_members(&random, &two, 200), 200, false);
    if (round >= 40) erase(&two, sequence(10 * ((uint64_t)round - 40), 9), 9);
    assert_in_range(roost_multimap_memory(two.multimap), table, table + 4 * two.pairs * 64);
  }
  assert_ok(roost_multimap_shrink(ctx, two.multimap));
  assert_in_range(roost_multimap_memory(two.multimap), two.pairs * 64, table + two.pairs * 64);
  check_contents(&two);
  assert_ok(roost_multimap_destroy(ctx, two.multimap));
}

/* Allocations fail from this many on. */
static int allocations_left;
static int64_t live_blocks;

static void *allocate_until_none(void *user, size_t bytes, void *stream) {
  (void)stream;
  void *memory = NULL;
  if (allocations_left-- > 0 && roost_alloc(user, bytes, &memory) == ROOST_OK && roost_sync(user) == ROOST_OK)
    live_blocks++;
  return memory;
}

static void release_counted(void *user, void *memory, void *stream) {
  (void)stream;
  live_blocks -= roost_free(user, memory) == ROOST_OK;
}

/* Its keys of 3 bytes need scratch memory at every step. */
static void a_change_without_memory_changes_nothing(void **state) {
  (void)state;

  enum { ROWS = 90000 };

  if (on_gpu()) skip(); /* the allocator above knows nothing of streams */
  roost_context_options options = variant_options();
  options.allocator =
      (roost_allocator){.allocate = allocate_until_none, .release = release_counted, .user = ctx};
  roost_context *roomy = ctx, *tight = open_context(options);
  uint64_t random = 3;
  allocations_left = INT32_MAX;
  both two = open_both(3, 4, 2 * (uint64_t)ROWS);
  insert(&random, &two, sequence(0, ROWS), ROWS, false);
  const guarded keys = keys_of(&two, sequence(ROWS / 2, ROWS), ROWS, false);
  for (int shrinks = 0; shrinks < 2; shrinks++) {
    for (int allowed = 0;; allowed++) {
      roost_multimap *copy;
      allocations_left = INT32_MAX;
      assert_ok(roost_multimap_clone(roomy, two.multimap, tight, &copy));
      assert_ok(roost_context_trim(tight));
      allocations_left = allowed;
      const roost_status status =
          shrinks ? roost_multimap_shrink(tight, copy)
                  : roost_multimap_insert(tight, copy, keys.data, sequence(0, ROWS), ROWS);
      both same = two;
      same.multimap = copy;
      if (status != ROOST_OK || shrinks) check_contents(&same);
      assert_ok(roost_multimap_destroy(tight, copy));
      if (status == ROOST_OK) break;
      assert_int_equal(status, ROOST_ERROR_NO_MEMORY);
    }
    insert(&random, &two, sequence(0, 10), 10, false);
  }
  guarded_finish(keys, NULL);
  assert_ok(roost_multimap_destroy(ctx, two.multimap));
  assert_ok(roost_context_destroy(tight));
  assert_int_equal(live_blocks, 0);
}

static void a_view_refuses_what_is_past_its_room(void **state) {
  (void)state;
  const roost_view_room rooms[] = {{700, 0}, {1000, 30}, {0, 0}};
  for (size_t i = 0; i < COUNT_OF(rooms); i++) {
    const both two = open_both(8, 8, 1);
    pair_args args = view_of(&two, rooms[i]);
    uint64_t *inserted = upload(NULL, 8), keys, pairs;
    args.keys = args.values = upload(sequence(0, 1000), 8000);
    const roost_status status = roost_parallel_reduce(ctx, &insert_rows, 0, 1000, &args, inserted);
    assert_status(status ? status : roost_sync(ctx), ROOST_ERROR_FULL, "view has refused");
    assert_ok(roost_multimap_size(ctx, two.multimap, &keys, &pairs));
    const uint64_t fit = rooms[i].keys ? rooms[i].keys : rooms[i].pairs;
    assert_memory_equal(((uint64_t[]){keys, pairs, *(uint64_t *)download(inserted, 8)}),
                        ((uint64_t[]){fit, fit, fit}), 24);
    assert_ok(roost_multimap_destroy(ctx, two.multimap));
  }
}

/* The file has the pairs (1, 10), (2, 20) and (1, 11), with 2-byte keys and values. */
static void a_saved_file_loads_on_any_back_end(void **state) {
  (void)state;
  const char *folder = getenv("SAVED_FILES");
  char path[4096];
  uint16_t values[3];
  int32_t offsets[4];
  roost_multimap *loaded, *copy;
  roost_map *map;
  roost_context *cpu = open_context(
      (roost_context_options){.struct_size = sizeof(roost_context_options), .backend = ROOST_BACKEND_CPU});
  (void)snprintf(path, sizeof path, "%s/multimap-1.roost", folder ? folder : SAVED_FILES);
  assert_status(roost_map_load(ctx, path, &map), ROOST_ERROR_DATA, "another kind");
  assert_ok(roost_multimap_load(ctx, path, &loaded));
  assert_ok(roost_multimap_clone(ctx, loaded, cpu, &copy));
  assert_ok(roost_multimap_retrieve(cpu, copy, (uint16_t[]){2, 3, 1}, 3,
                                    (roost_values){offsets, 4, values, 3}, NULL));
  assert_memory_equal(offsets, ((int32_t[]){0, 1, 1, 3}), sizeof offsets);
  assert_true(values[0] == 20 && values[1] * values[2] == 110);
  char saved[1000];
  size_t bytes;
  assert_ok(roost_multimap_save_buffer(cpu, copy, saved, sizeof saved, &bytes));
  assert_ok(roost_multimap_destroy(cpu, copy));
  for (size_t at = 0; at < bytes; saved[at++] ^= 1) {
    saved[at] ^= 1;
    assert_status(roost_multimap_load_buffer(ctx, saved, bytes, &copy), ROOST_ERROR_DATA, "");
  }
  assert_ok(roost_multimap_destroy(ctx, loaded));
  assert_ok(roost_context_destroy(cpu));
}

static void mistakes_are_refused(void **state) {
  (void)state;
  const both two = open_both(1, 1, 1), set = open_both(1, 0, 1);
  char values[] = "..";
  int32_t offsets[3];
  uint64_t total = 1;
  assert_ok(roost_multimap_insert(ctx, two.multimap, NULL, NULL, 0));
  assert_ok(roost_multimap_count(ctx, two.multimap, NULL, 0, NULL, 0, &total));
  assert_int_equal(total, 0);
  assert_ok(roost_multimap_retrieve(ctx, two.multimap, NULL, 0, (roost_values){.offset_size = 4}, NULL));
  assert_ok(roost_multimap_export(ctx, two.multimap, NULL, 0, (roost_values){.offset_size = 4}));
  assert_ok(roost_multimap_insert(ctx, two.multimap, "aab", "xyz", 3));
  assert_status(
      roost_multimap_retrieve(ctx, two.multimap, "ab", 2, (roost_values){offsets, 4, values, 2}, &total),
      ROOST_ERROR_SHORT, "3 values");
  assert_true(total == 3 && offsets[1] == 2);
  assert_status(roost_multimap_export(ctx, two.multimap, values, 1, (roost_values){offsets, 4, NULL, 0}),
                ROOST_ERROR_SHORT, "2 keys");
  assert_invalid(roost_multimap_retrieve_window(ctx, two.multimap, "ab", 2,
                                                (roost_values){(int32_t[]){0, 2, 3}, 4, values, 2}, 2),
                 "after the 3 values");
  assert_string_equal(values, "..");
  _Alignas(8) roost_value_run runs[2];
  assert_ok(roost_multimap_locate(ctx, two.multimap, "bc", 2, runs));
  assert_true(runs[0].count == 1 && runs[1].count == 0 &&
              roost_multimap_options_of(two.multimap).value_size == 1);
  assert_memory_equal(download((const char *)roost_multimap_values(two.multimap) + runs[0].first, 1), "z", 1);
  assert_invalid(roost_multimap_insert(ctx, two.multimap, "a", NULL, 1), "values is NULL");
  assert_invalid(roost_multimap_insert(ctx, set.multimap, "a", "x", 1), "multiset");
  assert_invalid(roost_multimap_count(ctx, two.multimap, "a", 1, offsets, 2, NULL), "count_size is 2");
  assert_invalid(roost_multimap_erase(ctx, NULL, "a", 1), "multimap is NULL");
  assert_status(roost_multimap_insert(ctx, two.multimap, "a", "x", UINT32_MAX), ROOST_ERROR_LIMIT,
                "2^32 - 1");
  assert_ok(roost_multimap_destroy(ctx, two.multimap));
  assert_ok(roost_multimap_destroy(ctx, set.multimap));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_sequences_agree_with_the_model),
      cmocka_unit_test(small_batches_join_the_runs),
      cmocka_unit_test(a_first_build_keeps_what_its_owners_leave_over),
      cmocka_unit_test(each_thread_gets_its_keys_whole_count),
      cmocka_unit_test(one_key_takes_a_million_values),
      cmocka_unit_test(memory_stays_within_four_values_a_pair),
      cmocka_unit_test(a_change_without_memory_changes_nothing),
      cmocka_unit_test(a_view_refuses_what_is_past_its_room),
      cmocka_unit_test(a_saved_file_loads_on_any_back_end),
      cmocka_unit_test(mistakes_are_refused),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_VARIANT);
}

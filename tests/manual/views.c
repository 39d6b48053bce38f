/* The snippets of views. On the CPU, the test's own thread can stand in for a kernel's. */
#include "manual.h"

#include <roost/kernel.h>

#include "views/intro.1.inc"
#include "views/intro.2.inc"

static void a_kernel_counts_words(void **state) {
  (void)state;
  roost_map *map = open_map(8, 8, 0);
  uint64_t words[] = {7, 9, 7, 7}, most_distinct_words = 2, counts[2];
  const int64_t n = COUNT_OF(words);
#include "views/intro.3.inc"
  assert_ok(roost_map_find(ctx, map, words, 2, counts, NULL));
  assert_items(counts, uint64_t, 3, 1);
  assert_ok(roost_map_destroy(ctx, map));
}

static void weights_are_added_where_they_are_stored(void **state) {
  (void)state;

  typedef struct voxel {
    int32_t x, y, z;
  } voxel;

  float sums[4];
  roost_map *map = open_map(sizeof(voxel), sizeof sums, 1);
  roost_map_view view;
  assert_ok(roost_map_view_of(ctx, map, ROOST_BACKEND_CPU, &view));
  for (int i = 0; i < 3; i++) {
    const int32_t x = 1, y = 2, z = 3, channel = 1 + i % 2;
    const float weight = 1.5F;
#include "views/operations.1.inc"
  }
  assert_ok(roost_map_find(ctx, map, &(voxel){1, 2, 3}, 1, sums, NULL));
  assert_items(sums, float, 0, 3, 1.5F, 0);
  assert_ok(roost_map_destroy(ctx, map));
}

typedef struct table {
  const char *rows[4];
} table;

/* All names of one length collide, so only the comparison tells them apart. */
static uint64_t hash_name(const table *names, uint64_t row) {
  return roost_mix(strlen(names->rows[row]));
}

static bool names_equal(const table *names, uint64_t a, uint64_t b) {
  return strcmp(names->rows[a], names->rows[b]) == 0;
}

#include "views/strings_and_composite_keys.1.inc"
#include "views/strings_and_composite_keys.2.inc"

static void the_first_row_stands_for_a_name(void **state) {
  (void)state;
  const table *names = &(table){{"hen", "owl", "hen", "owl"}};
  roost_map *map;
  roost_map_view view;
  assert_ok(roost_map_create(
      ctx, &(roost_map_options){sizeof(roost_map_options), 8, 0, 4, .key_type = ROOST_KEY_ROW}, &map));
  assert_ok(roost_map_view_of(ctx, map, ROOST_BACKEND_CPU, &view));
  for (uint64_t i = 0; i < COUNT_OF(names->rows); i++) {
#include "views/strings_and_composite_keys.3.inc"
    assert_int_equal(first.row, i % 2);
  }
  assert_int_equal(size_of_map(map), 2);
  assert_ok(roost_map_destroy(ctx, map));
}

typedef struct fill_args {
  uint64_t *sizes; /* of each team's table */
} fill_args;

/* Each team offers other keys, and more than fit. */
ROOST_INLINE void fill(const roost_team *team, const fill_args *args) {
#include "views/a_table_in_your_own_memory.2.inc"
  ROOST_TEAM_FOR (team, i, 0, 600)
    args->sizes[team->index] +=
        roost_map_view_insert_u32(local, (uint32_t)(team->index * 600 + i), 1) == ROOST_INSERTED;
}

ROOST_TEAM_KERNEL(filler, fill, fill_args);

static void a_table_in_scratch_holds_its_capacity(void **state) {
  (void)state;
  roost_league league = {.teams = 2};
  uint64_t sizes[2] = {0};
#include "views/a_table_in_your_own_memory.1.inc"
  assert_ok(roost_parallel_teams(ctx, &filler, league, &(fill_args){sizes}));
  assert_items(sizes, uint64_t, 500, 500);
}

static uint32_t visited;

static void visit(uint32_t target) {
  visited += target;
}

static void a_multimap_view_reads_what_it_added(void **state) {
  (void)state;
  const uint64_t n = 3;
  roost_multimap *edges;
  assert_ok(
      roost_multimap_create(ctx, &(roost_multimap_options){sizeof(roost_multimap_options), 4, 4}, &edges));
#include "multimap/views.1.inc"
  for (uint32_t i = 0; i < n; i++) {
    const uint32_t source = i % 2, target = 1U << i;
#include "multimap/views.2.inc"
  }
  uint32_t source = 0, target = 0;
#include "multimap/views.3.inc"
  assert_int_equal(degree, 2);
  assert_int_equal(visited, 1 + 4);
  assert_ok(roost_multimap_destroy(ctx, edges));
}

static roost_atomic *open_atomic(roost_atomic_view *view) {
  roost_atomic *atomic;
  assert_ok(roost_atomic_create(ctx, ROOST_U64, &atomic));
  assert_ok(roost_atomic_view_of(ctx, atomic, ROOST_BACKEND_CPU, view));
  return atomic;
}

static uint64_t close_atomic(roost_atomic *atomic) {
  uint64_t value;
  assert_ok(roost_atomic_load_value(ctx, atomic, &value));
  assert_ok(roost_atomic_destroy(ctx, atomic));
  return value;
}

typedef struct bitset_args {
  roost_bitset_view bits;
  roost_atomic_view new_bits;
  const uint64_t *numbers;
} bitset_args;

#include "bitsets/in_kernels.1.inc"

static void new_bits_are_counted(void **state) {
  (void)state;
  bitset_args args = {.numbers = (uint64_t[]){3, 99, 3, 64}};
  roost_atomic *new_bits = open_atomic(&args.new_bits);
  roost_bitset *bits;
  assert_ok(roost_bitset_create(ctx, 100, &bits));
  assert_ok(roost_bitset_view_of(ctx, bits, ROOST_BACKEND_CPU, &args.bits));
  for (int64_t i = 0; i < 4; i++)
    set_bit(i, &args);
  assert_int_equal(close_atomic(new_bits), 3);
  assert_ok(roost_bitset_destroy(ctx, bits));
}

typedef struct hit {
  int64_t index, score;
} hit;

typedef struct search_args {
  roost_vector_view hits;
  int64_t least;
} search_args;

ROOST_INLINE int64_t score(const search_args *args, int64_t i) {
  (void)args;
  return i * i;
}

#include "sequences/vectors_and_deques.1.inc"

ROOST_FOR_KERNEL(keep_hits, keep_hit, search_args);

static void a_vector_collects_hits(void **state) {
  (void)state;
  const int64_t n = 6;
  uint64_t most_hits = 4, count = 0;
  search_args args = {.least = 9};
  roost_vector *hits;
#include "sequences/vectors_and_deques.2.inc"
  assert_int_equal(count, 2);
  const bool swapped = on_device[0].index == 5;
  assert_items(&on_device[swapped], hit, {4, 16});
  assert_items(&on_device[!swapped], hit, {5, 25});
  assert_ok(roost_vector_destroy(ctx, hits));
}

static void atomics_count_add_and_keep_the_most(void **state) {
  (void)state;

  struct {
    roost_atomic_view hits, total, most;
  } views, *args = &views;

  roost_atomic *hits = open_atomic(&views.hits), *total = open_atomic(&views.total),
               *most = open_atomic(&views.most);
  const uint64_t counts[] = {2, 5, 4}, firsts[] = {0, 2, 7};
  for (size_t i = 0; i < COUNT_OF(counts); i++) {
    const uint64_t count = counts[i];
#include "sequences/atomics.1.inc"
    assert_int_equal(first, firsts[i]);
  }
  assert_int_equal(close_atomic(hits), 3);
  assert_int_equal(close_atomic(total), 11);
  assert_int_equal(close_atomic(most), 5);
}

static void transfers_give_their_locks_back(void **state) {
  (void)state;

  struct {
    roost_locks_view locks;
    int accounts[3];
  } bank = {.accounts = {10, 10, 10}}, *args = &bank;

  roost_locks *locks;
  assert_ok(roost_locks_create(ctx, 3, &locks));
  assert_ok(roost_locks_view_of(ctx, locks, ROOST_BACKEND_CPU, &bank.locks));
  /* One of these is from an account to itself. */
  for (uint64_t from = 0, to = 1, held; from < 3; from++) {
#include "sequences/locks.1.inc"
    assert_ok(roost_locks_held(ctx, locks, &held));
    assert_int_equal(held, 0);
  }
  assert_items(bank.accounts, int, 9, 12, 9);
  assert_ok(roost_locks_destroy(ctx, locks));
}

int run_views(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_kernel_counts_words),
                                     cmocka_unit_test(weights_are_added_where_they_are_stored),
                                     cmocka_unit_test(the_first_row_stands_for_a_name),
                                     cmocka_unit_test(a_table_in_scratch_holds_its_capacity),
                                     cmocka_unit_test(a_multimap_view_reads_what_it_added),
                                     cmocka_unit_test(new_bits_are_counted),
                                     cmocka_unit_test(a_vector_collects_hits),
                                     cmocka_unit_test(atomics_count_add_and_keep_the_most),
                                     cmocka_unit_test(transfers_give_their_locks_back)};
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_ONE_VARIANT);
}

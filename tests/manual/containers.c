/* The snippets of contexts, and of the containers' bulk calls. */
#include "README/intro.1.inc"

#include "manual.h"

static void the_readme_finds_what_it_inserts(void **state) {
  (void)state;
  const uint64_t keys[] = {7, 9}, n = COUNT_OF(keys), queries[] = {9, 8, 7}, m = COUNT_OF(queries);
  uint32_t values[] = {70, 90}, out_values[3] = {0};
  uint8_t out_found[3] = {0};
#include "README/intro.2.inc"
#include "README/intro.3.inc"
#include "README/intro.4.inc"
  assert_items(out_values, uint32_t, 90, 0, 70);
  assert_items(out_found, uint8_t, 1, 0, 1);
  assert_ok(roost_map_destroy(ctx, map));
  assert_ok(roost_context_destroy(ctx));
}

static void a_cuda_context_needs_only_a_gpu(void **state) {
  (void)state;
  void *my_stream = NULL;
#include "contexts/intro.1.inc"
  if (ctx)
    assert_int_equal(roost_context_backend(ctx), ROOST_BACKEND_CUDA);
  else /* The snippet keeps no status, so ask again. */
    assert_status(roost_context_create(&options, &ctx), ROOST_ERROR_NO_DEVICE, "");
  assert_ok(roost_context_destroy(ctx));
}

static void a_map_finds_what_it_inserts(void **state) {
  (void)state;
  const uint64_t keys[] = {7, 9}, n = COUNT_OF(keys), queries[] = {9, 8, 7}, m = COUNT_OF(queries);
  uint32_t values[] = {70, 90}, out_values[3] = {0};
  uint8_t out_found[3] = {0};
#include "map/intro.1.inc"
  assert_items(out_values, uint32_t, 90, 0, 70);
  assert_items(out_found, uint8_t, 1, 0, 1);
  assert_ok(roost_map_destroy(ctx, map));
}

static void a_map_counts_and_exports(void **state) {
  (void)state;
  roost_map *map = open_map(8, 4, 0);
  uint64_t keys[] = {7, 9, 7, 7}, n = COUNT_OF(keys), out_keys[2] = {0};
  uint32_t out_counts[2] = {0};
#include "map/calls.1.inc"
  const bool seven = out_keys[1] == 7;
  assert_int_equal(size, 2);
  assert_true(out_keys[seven] == 7 && out_counts[seven] == 3);
  assert_true(out_keys[!seven] == 9 && out_counts[!seven] == 1);
  assert_ok(roost_map_destroy(ctx, map));
}

static void a_mask_is_an_arrow_bitmap(void **state) {
  (void)state;

  /* These fields have the types of struct ArrowArray's. The slice's rows are valid, null and valid. */
  const struct {
    int64_t length, offset;
    const void **buffers;
  } slice = {3, 1, (const void *[]){(const uint8_t[]){0x1b}}}, *array = &slice;

  roost_map *map = open_map(8, 4, 0);
  const uint64_t keys[] = {10, 11, 12, 13, 14};
  uint32_t values[] = {1, 2, 3}, stored[5];
#include "map/masks.1.inc"
  assert_ok(roost_map_find(ctx, map, keys, 5, stored, NULL));
  assert_items(stored, uint32_t, 0, 1, 0, 3, 0);
  assert_ok(roost_map_destroy(ctx, map));
}

static void check_and_destroy_copy(roost_map *map) {
  uint32_t values[3];
  assert_ok(roost_map_find(ctx, map, (uint64_t[]){9, 8, 7}, 3, values, NULL));
  assert_items(values, uint32_t, 90, 0, 70);
  assert_ok(roost_map_destroy(ctx, map));
}

static void a_map_is_cloned_saved_and_loaded(void **state) {
  (void)state;
  roost_context *gpu = ctx, *cpu = open_context(variant_options());
  roost_map *map = open_map(8, 4, 0), *copy = NULL, *loaded = NULL;
  assert_ok(roost_map_insert(ctx, map, (uint64_t[]){7, 9}, (uint32_t[]){70, 90}, 2, NULL));
#include "files/intro.1.inc"
  assert_int_equal(remove("words.roost"), 0);
  assert_ok(roost_map_destroy(ctx, map));
  check_and_destroy_copy(copy);
  check_and_destroy_copy(loaded);
  assert_ok(roost_context_destroy(cpu));
}

/* On the CPU a process can attach to its own table. The keys come last, so they cannot be in a copy. */
static void a_map_is_shared(void **state) {
  (void)state;
  roost_context_options options = variant_options(), makers = options;
  makers.allocator = roost_shareable_allocator(makers.backend);
  roost_context *maker = open_context(makers);
  roost_map *made;
  assert_ok(roost_map_create(maker, &(roost_map_options){sizeof(roost_map_options), 8, 4, 10, .fixed = true},
                             &made));
  roost_map *map = made;
#include "mpi/one_table_in_several_processes.1.inc"
  assert_memory_equal(&options.allocator, &makers.allocator, sizeof options.allocator);
  map = NULL;
#include "mpi/one_table_in_several_processes.2.inc"
  assert_ok(roost_map_insert(maker, made, (uint64_t[]){7, 9}, (uint32_t[]){70, 90}, 2, NULL));
  check_and_destroy_copy(map);
  assert_ok(roost_map_destroy(maker, made));
  assert_ok(roost_context_destroy(maker));
}

static void rows_are_picked_by_a_map(void **state) {
  (void)state;
  roost_map *map = open_map(8, 0, 0);
  const uint64_t keys[] = {5, 7, 8, 9}, n = COUNT_OF(keys);
  double prices[] = {0.5, 1.5, 2.5, 3.5}, found_prices[4] = {0};
  uint32_t rows[4] = {0};
  uint8_t found[4] = {0};
  assert_ok(roost_map_insert(ctx, map, (uint64_t[]){7, 9}, NULL, 2, NULL));
#include "arrays/intro.1.inc"
  assert_int_equal(count, 2);
  assert_items(found_prices, double, 1.5, 3.5, 0, 0);
  assert_ok(roost_map_destroy(ctx, map));
}

static void a_bitset_counts_distinct_ids(void **state) {
  (void)state;
  const uint32_t ids[] = {3, 99, 3, 64}, n = COUNT_OF(ids), universe = 100;
#include "bitsets/intro.1.inc"
  assert_int_equal(distinct, 3);
  assert_ok(roost_bitset_destroy(ctx, seen));
}

static void a_filter_has_its_keys(void **state) {
  (void)state;

  enum { n = 100, m = 2 * n };

  const uint64_t *keys = sequence(0, n), *queries = sequence(0, m);
  uint8_t found[m] = {0};
#include "filters/intro.1.inc"
  assert_null(memchr(found, 0, n));
  /* Any one of the others may be a false positive. */
  assert_non_null(memchr(found + n, 0, m - n));
  assert_ok(roost_cuckoo_destroy(ctx, filter));
}

/* A key's values are in no particular order. */
static void check_neighbours(uint32_t *neighbours) {
  assert_ok(roost_sort(ctx, neighbours + 1, neighbours + 1, 2, (roost_ordering){ROOST_U32}));
  assert_items(neighbours, uint32_t, 20, 10, 11);
}

static void a_multimap_gives_values_whole_or_in_windows(void **state) {
  (void)state;
  const uint32_t sources[] = {1, 2, 1, 3}, targets[] = {10, 20, 11, 30}, frontier[] = {2, 4, 1};
  const uint64_t n = COUNT_OF(sources), m = COUNT_OF(frontier);
#include "multimap/intro.1.inc"
#include "multimap/intro.2.inc"
  assert_int_equal(total, 3);
  void *offsets = scratch(m + 1, sizeof(int32_t));
  uint32_t *neighbours = scratch(total, sizeof *neighbours);
#include "multimap/intro.3.inc"
  assert_items(offsets, int32_t, 0, 1, 1, 3);
  uint32_t whole[3];
  memcpy(whole, neighbours, sizeof whole);
  check_neighbours(neighbours);

  /* The last window is short, so the buffer ends with what the first one left. */
  uint32_t buffer[2] = {0};
  const uint64_t room = COUNT_OF(buffer);
  offsets = scratch(m + 1, sizeof(int64_t));
  total = 0;
#include "multimap/intro.4.inc"
  assert_items(offsets, int64_t, 0, 1, 1, 3);
  assert_items(buffer, uint32_t, whole[2], whole[1]);
  assert_ok(roost_multimap_destroy(ctx, edges));
}

int run_containers(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_readme_finds_what_it_inserts),
                                     cmocka_unit_test(a_cuda_context_needs_only_a_gpu),
                                     cmocka_unit_test(a_map_finds_what_it_inserts),
                                     cmocka_unit_test(a_map_counts_and_exports),
                                     cmocka_unit_test(a_mask_is_an_arrow_bitmap),
                                     cmocka_unit_test(a_map_is_cloned_saved_and_loaded),
                                     cmocka_unit_test(a_map_is_shared),
                                     cmocka_unit_test(rows_are_picked_by_a_map),
                                     cmocka_unit_test(a_bitset_counts_distinct_ids),
                                     cmocka_unit_test(a_filter_has_its_keys),
                                     cmocka_unit_test(a_multimap_gives_values_whole_or_in_windows)};
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_ONE_VARIANT);
}

/* Sharing needs no MPI, but MPI is an easy way to have several processes. */
#include "mpi_suite.h"

enum { ROWS = 50000 };

typedef struct tables {
  roost_map *map;
  roost_cuckoo *cuckoo;
  roost_bloom *bloom;
} tables;

static tables make_tables(roost_context *maker, roost_ticket *tickets) {
  tables made;
  assert_ok(roost_map_create(
      maker, &(roost_map_options){sizeof(roost_map_options), 8, 8, ROWS, .fixed = true}, &made.map));
  assert_ok(roost_cuckoo_create(
      maker, &(roost_cuckoo_options){sizeof(roost_cuckoo_options), 8, .capacity = ROWS}, &made.cuckoo));
  assert_ok(roost_bloom_create(
      maker, &(roost_bloom_options){sizeof(roost_bloom_options), 8, .capacity = ROWS}, &made.bloom));
  assert_ok(roost_map_share(maker, made.map, &tickets[0]));
  assert_ok(roost_cuckoo_share(maker, made.cuckoo, &tickets[1]));
  assert_ok(roost_bloom_share(maker, made.bloom, &tickets[2]));
  return made;
}

static void destroy_tables(tables all) {
  assert_ok(roost_map_destroy(ctx, all.map));
  assert_ok(roost_cuckoo_destroy(ctx, all.cuckoo));
  assert_ok(roost_bloom_destroy(ctx, all.bloom));
}

static void check_refusals(roost_ticket of_map) {
  tables other;
  assert_invalid(roost_bloom_attach(ctx, &of_map, &other.bloom), "another kind");
  of_map.words[3]++;
  assert_status(roost_map_attach(ctx, &of_map, &other.map), ROOST_ERROR_DATA, "damaged");
  for (int fixed = 0; fixed < 2; fixed++) {
    assert_ok(roost_map_create(ctx, &(roost_map_options){sizeof(roost_map_options), 8, 8, 10, .fixed = fixed},
                               &other.map));
    assert_invalid(roost_map_share(ctx, other.map, &of_map),
                   fixed ? "roost_shareable_allocator" : "not fixed");
    assert_ok(roost_map_destroy(ctx, other.map));
  }
}

/* The keys come after the others have attached, so they cannot be reading a copy. */
void processes_share_one_table(void **state) {
  (void)state;
  roost_context_options options = variant_options();
  options.allocator = roost_shareable_allocator(options.backend);
  roost_context *maker = open_context(options);
  roost_ticket tickets[3];
  tables all = rank ? (tables){0} : make_tables(maker, tickets);
  uint64_t *keys = sequence(0, ROWS), *values = scratch(ROWS, 8), size;
  uint8_t *found = scratch(ROWS, 2);
  MPI_Bcast(tickets, sizeof tickets, MPI_BYTE, 0, MPI_COMM_WORLD);
  if (rank) {
    assert_ok(roost_map_attach(ctx, &tickets[0], &all.map));
    assert_ok(roost_cuckoo_attach(ctx, &tickets[1], &all.cuckoo));
    assert_ok(roost_bloom_attach(ctx, &tickets[2], &all.bloom));
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == ranks - 1) assert_ok(roost_map_insert(ctx, all.map, keys, keys, ROWS, NULL));
  if (rank == 0) assert_ok(roost_cuckoo_insert(ctx, all.cuckoo, keys, ROWS, NULL));
  if (rank == 0) assert_ok(roost_bloom_insert(ctx, all.bloom, keys, ROWS));
  MPI_Barrier(MPI_COMM_WORLD);
  assert_ok(roost_map_find(ctx, all.map, keys, ROWS, values, NULL));
  assert_ok(roost_map_size(ctx, all.map, &size));
  assert_ok(roost_cuckoo_contains(ctx, all.cuckoo, keys, ROWS, found));
  assert_ok(roost_bloom_contains(ctx, all.bloom, keys, ROWS, found + ROWS));
  assert_int_equal(size, ROWS);
  assert_memory_equal(values, keys, ROWS * sizeof *keys);
  assert_null(memchr(found, 0, 2 * ROWS));
  check_refusals(tickets[0]);
  if (rank) destroy_tables(all);
  MPI_Barrier(MPI_COMM_WORLD);
  if (!rank) destroy_tables(all);
  assert_ok(roost_context_destroy(maker));
}

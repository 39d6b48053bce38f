/* The snippet that needs MPI, on one rank. */
#include "manual.h"

#include <glob.h>
#include <unistd.h>

#include "mpi/intro.1.inc"

static void remove_saved(void) {
  glob_t files;
  assert_int_equal(glob("counts/*", 0, NULL, &files), 0);
  for (size_t i = 0; i < files.gl_pathc; i++)
    assert_int_equal(remove(files.gl_pathv[i]), 0);
  globfree(&files);
  assert_int_equal(rmdir("counts"), 0);
}

static void a_sharded_map_counts_and_is_saved(void **state) {
  (void)state;
  const roost_map_options options = {sizeof options, .key_size = 8, .value_size = 8};
  const uint64_t keys[] = {7, 9, 7, 7}, n = COUNT_OF(keys), queries[] = {9, 8, 7}, m = COUNT_OF(queries);
  uint64_t counts[3] = {0}, saved_counts[3];
  uint8_t found[3] = {0};
#include "mpi/intro.2.inc"
  assert_items(counts, uint64_t, 1, 0, 3);
  assert_items(found, uint8_t, 1, 0, 1);

  assert_ok(roost_sharded_load(ctx, MPI_COMM_WORLD, "counts", &map));
  assert_ok(roost_sharded_find(ctx, map, queries, m, saved_counts, NULL));
  assert_memory_equal(saved_counts, counts, sizeof counts);
  assert_ok(roost_sharded_destroy(ctx, map));
  remove_saved();
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_sharded_map_counts_and_is_saved)};
  /* The snippet saves to the current folder. */
  char folder[] = "/tmp/roost-manual-XXXXXX";
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  if (!mkdtemp(folder) || chdir(folder)) return 1;
  const int result = run_suite(argc, argv, tests, COUNT_OF(tests), ON_ONE_VARIANT);
  MPI_Finalize();
  return rmdir(folder) ? 1 : result;
}

#include "mpi_suite.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ROWS = 6000, KINDS = 4 };

typedef struct folder {
  char path[64];
} folder;

static folder make_folder(void) {
  folder made = {"/tmp/roost-mpi-XXXXXX"};
  if (!rank) assert_non_null(mkdtemp(made.path));
  MPI_Bcast(&made, sizeof made, MPI_BYTE, 0, MPI_COMM_WORLD);
  return made;
}

/* Gives how many files match, once all ranks are here, and has rank 0 remove them if asked. */
static size_t files_in(folder at, const char *pattern, bool removes) {
  char path[128];
  glob_t found = {0};
  (void)snprintf(path, sizeof path, "%s/%s", at.path, pattern);
  MPI_Barrier(MPI_COMM_WORLD);
  const size_t count = glob(path, 0, NULL, &found) ? 0 : found.gl_pathc;
  MPI_Barrier(MPI_COMM_WORLD);
  for (size_t i = 0; removes && !rank && i < count; i++)
    assert_int_equal(unlink(found.gl_pathv[i]), 0);
  globfree(&found);
  MPI_Barrier(MPI_COMM_WORLD);
  return count;
}

static void remove_folder(folder at) {
  files_in(at, "*", true);
  if (!rank) assert_int_equal(rmdir(at.path), 0);
}

/* MPI_COMM_NULL on the other ranks. */
static MPI_Comm first_ranks(int count) {
  MPI_Comm comm;
  MPI_Comm_split(MPI_COMM_WORLD, rank < count ? 0 : MPI_UNDEFINED, rank, &comm);
  return comm;
}

/* A filter, a map, a fixed one, and a multimap that has each pair once from each rank. */
static void save_kind(int kind, MPI_Comm comm, folder at) {
  roost_sharded *made = kind == 0   ? open_cuckoo(comm, 2 * ROWS)
                        : kind == 3 ? open_multimap(comm)
                                    : open_map(comm, kind == 2 ? 2 * ROWS : 0);
  assert_ok(roost_sharded_insert(ctx, made, sequence(0, ROWS), kind ? sequence(5, ROWS) : NULL,
                                 kind || !rank ? ROWS : 0, NULL));
  assert_ok(roost_sharded_save(ctx, made, at.path));
  assert_ok(roost_sharded_destroy(ctx, made));
}

static void check_kind(int kind, MPI_Comm comm, folder at, uint64_t savers) {
  const uint64_t repeats = kind == 3 ? savers : 1, *keys = sequence(0, ROWS);
  uint64_t *values = scratch(ROWS, 8 * repeats);
  uint8_t *found = scratch(ROWS, 1);
  roost_sharded *loaded;
  assert_ok(roost_sharded_load(ctx, comm, at.path, &loaded));
  assert_int_equal(size_of_sharded(loaded), ROWS * repeats);
  roost_sharded_set_exchange(loaded, (roost_exchange){1000, kind % 2 == 0});
  assert_ok(roost_sharded_contains(ctx, loaded, keys, ROWS, found));
  assert_null(memchr(found, 0, ROWS));
  if (kind == 3)
    assert_ok(roost_sharded_retrieve(ctx, loaded, keys, ROWS,
                                     (roost_values){scratch(ROWS + 1, 8), 8, values, ROWS * repeats}, NULL));
  if (kind == 1 || kind == 2) assert_ok(roost_sharded_find(ctx, loaded, keys, ROWS, values, NULL));
  for (size_t i = 0; kind && i < ROWS * repeats; i++)
    assert_int_equal(values[i], i / repeats + 5);
  assert_ok(
      roost_sharded_insert(ctx, loaded, sequence(ROWS, ROWS), kind ? keys : NULL, rank ? 0 : ROWS, NULL));
  assert_int_equal(size_of_sharded(loaded), ROWS * repeats + ROWS);
  assert_ok(roost_sharded_destroy(ctx, loaded));
}

void a_save_loads_on_any_number_of_ranks(void **state) {
  (void)state;
  const folder at = make_folder();
  for (int kind = 0; kind < KINDS; kind++)
    for (int savers = 1; savers <= ranks; savers++)
      for (int loaders = 0; loaders <= ranks; loaders++) {
        MPI_Comm comm = first_ranks(loaders ? loaders : savers);
        if (comm != MPI_COMM_NULL)
          loaders ? check_kind(kind, comm, at, (uint64_t)savers) : save_kind(kind, comm, at);
        if (comm != MPI_COMM_NULL) MPI_Comm_free(&comm);
        assert_int_equal(files_in(at, "*", false), savers + 1);
      }
  remove_folder(at);
}

/* Two ranks saved the keys 0 to 99 in a filter, whose keys stay with the owners that they had then. */
void a_save_of_format_1_loads(void **state) {
  (void)state;

  enum { KEYS = 100 };

  uint8_t found[KEYS];
  roost_sharded *loaded;
  assert_ok(roost_sharded_load(ctx, MPI_COMM_WORLD, SAVED_FILES "/sharded-1", &loaded));
  assert_int_equal(size_of_sharded(loaded), KEYS);
  assert_ok(roost_sharded_contains(ctx, loaded, sequence(0, KEYS), KEYS, found));
  assert_null(memchr(found, 0, KEYS));
  assert_ok(roost_sharded_destroy(ctx, loaded));
}

/* The last rank's file is cut short by a limit on its size. */
void a_failed_save_leaves_the_last_one(void **state) {
  (void)state;
  const folder at = make_folder();
  roost_sharded *other = open_map(MPI_COMM_WORLD, 0), *loaded;
  struct rlimit usual;
  save_kind(1, MPI_COMM_WORLD, at);
  assert_ok(roost_sharded_insert(ctx, other, sequence(ROWS, ROWS), sequence(0, ROWS), ROWS, NULL));
  assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
  (void)signal(SIGXFSZ, SIG_IGN);
  if (rank == ranks - 1) assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max}), 0);
  const roost_status status = roost_sharded_save(ctx, other, at.path);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
  assert_status(status, ROOST_ERROR_IO, "shard-");
  assert_int_equal(files_in(at, "*", false), ranks + 1);
  check_kind(1, MPI_COMM_WORLD, at, (uint64_t)ranks);

  assert_int_equal(files_in(at, "shard-*-0.roost", true), 1);
  assert_status(roost_sharded_load(ctx, MPI_COMM_WORLD, at.path, &loaded), ROOST_ERROR_IO, "-0.roost");
  assert_null(loaded);
  assert_ok(roost_sharded_destroy(ctx, other));
  remove_folder(at);
  assert_status(roost_sharded_load(ctx, MPI_COMM_WORLD, at.path, &loaded), ROOST_ERROR_IO, "manifest");
}

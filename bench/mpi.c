/* roost-bench-mpi: times each sharded call beside its bare parts, which are the plain container's call on as
 * many rows and MPI_Alltoallv of the same bytes. It prints `case,backend,library,rate`, in 10^9 rows a second
 * of all ranks together. */
#include <getopt.h>
#include <roost/kernel/hash.h>
#include <roost/mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 5, REPEATS = 8 };

typedef enum job { INSERT, FIND, SUM, SUM_HOT, MULTI_INSERT, RETRIEVE, CUCKOO_INSERT, CONTAINS, JOBS } job;

/* With the bytes that go out and come back for each row. */
static const struct {
  const char *name;
  size_t out, back;
} jobs[JOBS] = {{"map.insert", 16, 0},         {"map.find", 8, 9},         {"map.accumulate", 16, 0},
                {"map.accumulate.hot", 16, 0}, {"multimap.insert", 16, 0}, {"multimap.retrieve", 1, 9},
                {"cuckoo.insert", 8, 0},       {"cuckoo.contains", 8, 1}};

static roost_context *ctx;
static int rank, ranks;
static uint64_t rows, chunk_rows;
static uint64_t *keys, *hot_keys, *repeated_keys, *values, *out, *offsets;
static uint8_t *found;

static void expect(bool holds, const char *what) {
  if (holds) return;
  (void)fprintf(stderr, "roost-bench-mpi: %s\n", what);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  abort();
}

static void check(roost_status status) {
  expect(status == ROOST_OK, roost_last_error());
}

/* Item i is a mix of this rank's number i % period. */
static uint64_t *column(uint64_t period, uint64_t first) {
  uint64_t *made = malloc((rows + 1) * sizeof *made), *on_device;
  expect(made, "no memory");
  for (uint64_t i = 0; i <= rows; i++)
    made[i] = roost_mix(first + i % period);
  check(roost_alloc(ctx, (rows + 1) * sizeof *made, (void **)&on_device));
  check(roost_copy(ctx, on_device, made, (rows + 1) * sizeof *made));
  free(made);
  return on_device;
}

/* Of both forms. The plain ones are used if there is no sharded one. */
typedef struct subject {
  roost_sharded *sharded;
  roost_map *map;
  roost_multimap *multimap;
  roost_cuckoo *cuckoo;
} subject;

static subject open_subject(job which, bool sharded) {
  const uint64_t capacity = rows * (sharded ? (uint64_t)ranks : 1);
  const roost_map_options map = {sizeof map, 8, 8, .capacity = which == SUM_HOT ? 0 : capacity};
  const roost_multimap_options multimap = {sizeof multimap, 8, 8, .capacity = capacity / REPEATS};
  const roost_cuckoo_options cuckoo = {sizeof cuckoo, 8, .capacity = capacity};
  subject it = {0};
  if (sharded)
    check(which < MULTI_INSERT    ? roost_sharded_map_create(ctx, MPI_COMM_WORLD, &map, &it.sharded)
          : which < CUCKOO_INSERT ? roost_sharded_multimap_create(ctx, MPI_COMM_WORLD, &multimap, &it.sharded)
                                  : roost_sharded_cuckoo_create(ctx, MPI_COMM_WORLD, &cuckoo, &it.sharded));
  else
    check(which < MULTI_INSERT    ? roost_map_create(ctx, &map, &it.map)
          : which < CUCKOO_INSERT ? roost_multimap_create(ctx, &multimap, &it.multimap)
                                  : roost_cuckoo_create(ctx, &cuckoo, &it.cuckoo));
  if (sharded) roost_sharded_set_exchange(it.sharded, (roost_exchange){chunk_rows, false});
  return it;
}

static roost_status run(job which, subject it) {
  const roost_values all = {offsets, 8, out, rows};
  const uint64_t *summed = which == SUM ? keys : hot_keys;
  roost_sharded *const sharded = it.sharded;
  switch (which) {
  case INSERT:
    return sharded ? roost_sharded_insert(ctx, sharded, keys, values, rows, NULL)
                   : roost_map_insert(ctx, it.map, keys, values, rows, NULL);
  case FIND:
    return sharded ? roost_sharded_find(ctx, sharded, keys, rows, out, found)
                   : roost_map_find(ctx, it.map, keys, rows, out, found);
  case MULTI_INSERT:
    return sharded ? roost_sharded_insert(ctx, sharded, repeated_keys, values, rows, NULL)
                   : roost_multimap_insert(ctx, it.multimap, repeated_keys, values, rows);
  case RETRIEVE:
    return sharded ? roost_sharded_retrieve(ctx, sharded, repeated_keys, rows / REPEATS, all, NULL)
                   : roost_multimap_retrieve(ctx, it.multimap, repeated_keys, rows / REPEATS, all, NULL);
  case CUCKOO_INSERT:
    return sharded ? roost_sharded_insert(ctx, sharded, keys, NULL, rows, NULL)
                   : roost_cuckoo_insert(ctx, it.cuckoo, keys, rows, NULL);
  case CONTAINS:
    return sharded ? roost_sharded_contains(ctx, sharded, keys, rows, found)
                   : roost_cuckoo_contains(ctx, it.cuckoo, keys, rows, found);
  default:
    return sharded ? roost_sharded_accumulate(ctx, sharded, summed, values, rows, ROOST_SUM, ROOST_U64)
                   : roost_map_accumulate(ctx, it.map, summed, values, rows, ROOST_SUM, ROOST_U64);
  }
}

static bool reads(job which) {
  return which == FIND || which == RETRIEVE || which == CONTAINS;
}

static void empty(subject it) {
  check(it.sharded    ? roost_sharded_clear(ctx, it.sharded)
        : it.map      ? roost_map_clear(ctx, it.map)
        : it.multimap ? roost_multimap_clear(ctx, it.multimap)
                      : roost_cuckoo_clear(ctx, it.cuckoo));
}

static void verify(job which, subject it) {
  uint64_t sums[2] = {0, 0};
  if (it.sharded) check(roost_sharded_size(ctx, it.sharded, sums));
  expect(!it.sharded || sums[0] == (which == SUM_HOT ? roost_min(rows, 256) : rows * (uint64_t)ranks),
         "the size is wrong");
  if (which == CONTAINS) check(roost_reduce(ctx, found, rows, ROOST_MIN, ROOST_U8, sums + 1));
  expect(which != CONTAINS || sums[1] == 1, "a key is missing");
  if (which != FIND && which != RETRIEVE) return;
  check(roost_reduce(ctx, values, rows, ROOST_SUM, ROOST_U64, sums));
  check(roost_reduce(ctx, out, rows, ROOST_SUM, ROOST_U64, sums + 1));
  expect(sums[0] == sums[1], "the values are wrong");
}

static double now_on_all(void) {
  check(roost_sync(ctx));
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Wtime();
}

static int compare(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The first is a warm-up. */
static double median(double *seconds) {
  qsort(seconds + 1, RUNS, sizeof *seconds, compare);
  return seconds[1 + RUNS / 2];
}

static double time_job(job which, bool sharded) {
  const subject it = open_subject(which, sharded);
  double seconds[RUNS + 1];
  if (reads(which)) check(run(which - 1, it));
  for (int i = 0; i <= RUNS; i++) {
    if (!reads(which)) empty(it);
    const double start = now_on_all();
    check(run(which, it));
    seconds[i] = now_on_all() - start;
  }
  verify(which, it);
  check(roost_sharded_destroy(ctx, it.sharded)), check(roost_map_destroy(ctx, it.map));
  check(roost_multimap_destroy(ctx, it.multimap)), check(roost_cuckoo_destroy(ctx, it.cuckoo));
  return median(seconds);
}

/* A GPU's bytes go through pinned memory. */
static double time_exchange(size_t row_bytes) {
  if (!row_bytes || ranks == 1) return 0;
  const size_t each = rows * row_bytes / (size_t)ranks / 8, bytes = 8 * each * (size_t)ranks;
  const bool staged = roost_context_backend(ctx) == ROOST_BACKEND_CUDA;
  int *counts = calloc(2 * (size_t)ranks, sizeof *counts);
  char *wire, *on_device;
  double seconds[RUNS + 1];
  expect(counts, "no memory");
  for (int i = 0; i < ranks; i++)
    counts[i] = (int)each, counts[ranks + i] = i * (int)each;
  check(roost_alloc_pinned(ctx, 2 * bytes, (void **)&wire)),
      check(roost_alloc(ctx, bytes, (void **)&on_device));
  memset(wire, 1, 2 * bytes);
  for (int i = 0; i <= RUNS; i++) {
    const double start = now_on_all();
    if (staged) check(roost_copy(ctx, wire, on_device, bytes)), check(roost_sync(ctx));
    MPI_Alltoallv(wire, counts, counts + ranks, MPI_UINT64_T, wire + bytes, counts, counts + ranks,
                  MPI_UINT64_T, MPI_COMM_WORLD);
    if (staged) check(roost_copy(ctx, on_device, wire + bytes, bytes));
    seconds[i] = now_on_all() - start;
  }
  check(roost_free_pinned(ctx, wire)), check(roost_free(ctx, on_device));
  free(counts);
  return median(seconds);
}

static void read_options(int argc, char **argv, roost_context_options *where) {
  static const struct option options[] = {{"backend", required_argument, NULL, 'b'},
                                          {"rows", required_argument, NULL, 'r'},
                                          {"chunk-rows", required_argument, NULL, 'c'},
                                          {"threads", required_argument, NULL, 't'},
                                          {0}};
  for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
    expect(option != '?' && (option != 'b' || !strcmp(optarg, "cpu") || !strcmp(optarg, "cuda")),
           "usage: roost-bench-mpi [--backend cpu|cuda] [--rows N] [--chunk-rows N] [--threads N] [CASE]; "
           "each N is for one rank");
    if (option == 'b') where->backend = strcmp(optarg, "cpu") ? ROOST_BACKEND_CUDA : ROOST_BACKEND_CPU;
    if (option == 'r') rows = strtoull(optarg, NULL, 10) / REPEATS * REPEATS;
    if (option == 'c') chunk_rows = strtoull(optarg, NULL, 10);
    if (option == 't') where->threads = (int)strtol(optarg, NULL, 10);
  }
}

int main(int argc, char **argv) {
  roost_context_options where = ROOST_CONTEXT_OPTIONS_INIT;
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  where.threads = 1;
  read_options(argc, argv, &where);
  check(roost_context_create(&where, &ctx));
  const bool on_gpu = roost_context_backend(ctx) == ROOST_BACKEND_CUDA;
  if (!rows) rows = on_gpu ? 1 << 26 : 1 << 23;
  const uint64_t first = 1 + (uint64_t)rank * rows;
  keys = column(rows, first), hot_keys = column(256, 1), repeated_keys = column(rows / REPEATS, first);
  values = column(rows, ~first), out = column(1, 0), offsets = column(1, 0), found = (uint8_t *)column(1, 0);
  for (job which = INSERT; which < JOBS; which++) {
    if (optind < argc && strncmp(jobs[which].name, argv[optind], strlen(argv[optind])) != 0) continue;
    const double seconds[] = {time_job(which, true), time_job(which, false) + time_exchange(jobs[which].out) +
                                                         time_exchange(jobs[which].back)};
    for (int i = 0; !rank && i < 2; i++)
      printf("mpi.%s.%d,%s,%s,%.4g\n", jobs[which].name, ranks, on_gpu ? "cuda" : "cpu", i ? "bare" : "roost",
             (double)rows * ranks / seconds[i] / 1e9);
  }
  check(roost_context_destroy(ctx));
  MPI_Finalize();
  return EXIT_SUCCESS;
}

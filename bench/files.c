/* Timing saves and loads beside plain writes and reads of as many bytes, in the current folder. */
#include "bench.h"

#include <err.h>
#include <fcntl.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PIECE_BYTES = 4 << 20 };

static int open_file(const char *path, int flags) {
  const int file = open(path, flags, 0600);
  if (file < 0) err(EXIT_FAILURE, "%s", path);
  return file;
}

/* So that a read comes from the disk. */
static void uncache(const char *path) {
  const int file = open_file(path, O_RDONLY);
  (void)posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
  (void)close(file);
}

static void move_plainly(const char *path, bool writes, size_t bytes) {
  static uint64_t piece[PIECE_BYTES / 8];
  const int file = open_file(path, writes ? O_WRONLY | O_CREAT : O_RDONLY);
  for (size_t i = 0; writes && i < PIECE_BYTES / 8; i++)
    piece[i] = roost_mix(i);
  for (ssize_t moved; bytes; bytes -= (size_t)moved) {
    moved = writes ? write(file, piece, roost_min(bytes, PIECE_BYTES)) : read(file, piece, PIECE_BYTES);
    if (moved <= 0) err(EXIT_FAILURE, "%s", path);
  }
  if (writes && fsync(file) != 0) err(EXIT_FAILURE, "%s", path);
  (void)close(file);
}

static double time_once(roost_context *ctx, const bench_case *task, const roost_map *map, const char *path,
                        bool plainly, roost_map **loaded) {
  const bool saves = task->op == BENCH_SAVE;
  size_t bytes;
  bench_must(roost_map_save_buffer(ctx, map, NULL, 0, &bytes));
  if (saves) (void)unlink(path);
  if (!saves) uncache(path);
  const double start = omp_get_wtime();
  if (plainly)
    move_plainly(path, saves, bytes);
  else
    bench_must(saves ? roost_map_save(ctx, map, path) : roost_map_load(ctx, path, loaded));
  return omp_get_wtime() - start;
}

double bench_file(roost_context *ctx, const bench_case *task, const bench_data *data, bool plainly) {
  char path[64];
  double seconds[BENCH_RUNS];
  roost_map *map = bench_make_map(ctx, task, data), *loaded = NULL;
  (void)snprintf(path, sizeof path, "roost-bench-%d.roost", (int)getpid());
  bench_must(roost_map_save(ctx, map, path));
  for (int run = 0; run < BENCH_RUNS; run++) {
    seconds[run] = time_once(ctx, task, map, path, plainly, &loaded);
    bench_must(roost_map_destroy(ctx, loaded));
  }
  if (!plainly) {
    bench_must(roost_map_load(ctx, path, &loaded));
    bench_must(roost_map_find(ctx, loaded, data->keys, task->rows, data->values, data->flags));
    bench_check_lookup(ctx, task, data);
    bench_must(roost_map_destroy(ctx, loaded));
  }
  (void)unlink(path);
  bench_must(roost_map_destroy(ctx, map));
  return bench_median(seconds, BENCH_RUNS);
}

#include "bench.h"

#include <omp.h>
#include <stdlib.h>

roost_path bench_path;

static double time_call(roost_context *ctx, const bench_case *task, bench_call *call, const void *state) {
  if (task->wall) {
    double start = omp_get_wtime();
    call(ctx, state);
    return omp_get_wtime() - start;
  }
  roost_event *start, *stop;
  double seconds;
  bench_must(roost_event_create(ctx, &start));
  bench_must(roost_event_create(ctx, &stop));
  bench_must(roost_event_record(ctx, start));
  call(ctx, state);
  bench_must(roost_event_record(ctx, stop));
  bench_must(roost_event_elapsed(ctx, start, stop, &seconds));
  bench_must(roost_event_destroy(ctx, start));
  bench_must(roost_event_destroy(ctx, stop));
  return seconds;
}

double bench_time(roost_context *ctx, const bench_case *task, bench_call *call, const void *state) {
  bench_must(roost_context_set_path(ctx, bench_path));
  const double seconds = time_call(ctx, task, call, state);
  bench_must(roost_context_set_path(ctx, ROOST_PATH_AUTO));
  return seconds;
}

static int compare(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

double bench_median(double *seconds, int count) {
  qsort(seconds, (size_t)count, sizeof *seconds, compare);
  return seconds[count / 2];
}

void bench_race(roost_context *ctx, const bench_case *task, const bench_contender *contenders, int count,
                const void *state, bench_score *scores) {
  const int runs = task->wall ? BENCH_WALL_RUNS : BENCH_RUNS;
  double seconds[BENCH_MAX_SCORES][1 + BENCH_WALL_RUNS];
  for (int run = 0; run <= runs; run++)
    for (int i = 0; i < count; i++)
      seconds[i][run] = bench_time(ctx, task, contenders[i].call, state);
  for (int i = 0; i < count; i++)
    scores[i] = (bench_score){contenders[i].library, bench_median(seconds[i] + 1, runs)};
}

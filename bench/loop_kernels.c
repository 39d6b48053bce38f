/* Roost's side of the loop cases, written as a user would write it. */
#include "../examples/collisions/workload.h"
#include "loops.h"

#include <roost/kernel.h>

ROOST_INLINE int32_t collisions(int64_t i, const bench_arrays *on) {
  (void)on;
  return collisions_of(i);
}

ROOST_INLINE double product(int64_t i, const bench_arrays *on) {
  return on->x[i] * on->y[i];
}

ROOST_INLINE void axpy(int64_t i, const bench_arrays *on) {
  on->y[i] += BENCH_AXPY_FACTOR * on->x[i];
}

ROOST_INLINE uint32_t item(int64_t i, const bench_arrays *on) {
  return on->in[i];
}

ROOST_INLINE void put_sum(int64_t i, uint32_t before, uint32_t through, const bench_arrays *on) {
  (void)before;
  on->out[i] = through;
}

ROOST_INLINE void transpose(int64_t row, int64_t column, const bench_arrays *on) {
  on->out[row * BENCH_COLUMNS + column] = on->in[column * (on->n / BENCH_COLUMNS) + row];
}

ROOST_INLINE void sum_row(const roost_team *team, const bench_arrays *on) {
  uint32_t sum = 0;
  ROOST_TEAM_FOR (team, column, 0, BENCH_COLUMNS)
    sum += on->in[team->index * BENCH_COLUMNS + column];
  sum = ROOST_TEAM_REDUCE(team, roost_sum_u32, sum);
  if (team->rank == 0) on->out[team->index] = sum;
}

ROOST_REDUCE_KERNEL(collisions_kernel, collisions, bench_arrays, roost_sum_i32);
ROOST_REDUCE_KERNEL(dot_kernel, product, bench_arrays, roost_sum_f64);
ROOST_SCAN_KERNEL(scan_kernel, item, put_sum, bench_arrays, roost_sum_u32);
ROOST_FOR_KERNEL(axpy_kernel, axpy, bench_arrays);
ROOST_FOR_KERNEL_2D(transpose_kernel, transpose, bench_arrays);
ROOST_TEAM_KERNEL(row_sums_kernel, sum_row, bench_arrays);

static roost_status run(roost_context *ctx, const bench_arrays *on) {
  const roost_box matrix = {{0, 0, 0}, {on->n / BENCH_COLUMNS, BENCH_COLUMNS, 0}};
  const roost_league rows = {on->n / BENCH_COLUMNS, 0, 0};
  const uint64_t n = (uint64_t)on->n;
  switch (on->op) {
  case BENCH_COLLISIONS: return roost_parallel_reduce(ctx, &collisions_kernel, 0, on->n, on, on->result);
  case BENCH_DOT: return roost_parallel_reduce(ctx, &dot_kernel, 0, on->n, on, on->result);
  case BENCH_USER_SCAN: return roost_parallel_scan(ctx, &scan_kernel, 0, on->n, on, NULL);
  case BENCH_AXPY: return roost_parallel_for(ctx, &axpy_kernel, 0, on->n, on);
  case BENCH_TRANSPOSE: return roost_parallel_for_box(ctx, &transpose_kernel, matrix, on);
  case BENCH_ROW_SUMS: return roost_parallel_teams(ctx, &row_sums_kernel, rows, on);
  case BENCH_REDUCE: return roost_reduce(ctx, on->in, n, ROOST_SUM, ROOST_I32, on->result);
  case BENCH_SCAN: return roost_inclusive_scan(ctx, on->out, on->in, n, ROOST_SUM, ROOST_I32, NULL);
  default: return roost_select(ctx, on->out, on->in, sizeof *on->in, on->flags, n, &on->result->wide);
  }
}

void bench_loop_roost(roost_context *ctx, const void *state) {
  bench_must(run(ctx, (const bench_arrays *)state));
}

ROOST_INLINE uint64_t is_wrong(int64_t i, const bench_arrays *on) {
  const int64_t rows = on->n / BENCH_COLUMNS;
  switch (on->op) {
  case BENCH_USER_SCAN:
  case BENCH_SCAN: return on->out[i] != (uint32_t)(i * (i + 1) / 2);
  case BENCH_AXPY: return on->y[i] != 0.5 + BENCH_AXPY_FACTOR * (double)(i + 1);
  case BENCH_TRANSPOSE:
    return i < rows * BENCH_COLUMNS && on->out[i] != i % BENCH_COLUMNS * rows + i / BENCH_COLUMNS;
  case BENCH_ROW_SUMS:
    return i < rows && on->out[i] != (uint32_t)(((2 * i + 1) * BENCH_COLUMNS - 1) * (BENCH_COLUMNS / 2));
  case BENCH_SELECT:
    return on->out[i] >= on->n || !on->flags[on->out[i]] || (i > 0 && on->out[i] <= on->out[i - 1]);
  default: return 0;
  }
}

ROOST_REDUCE_KERNEL(faults_kernel, is_wrong, bench_arrays, roost_sum_u64);

uint64_t bench_loop_faults(roost_context *ctx, const bench_arrays *arrays, uint64_t count) {
  uint64_t faults = 0;
  bench_must(roost_parallel_reduce(ctx, &faults_kernel, 0,
                                   arrays->op == BENCH_SELECT ? (int64_t)count : arrays->n, arrays, &faults));
  return faults;
}

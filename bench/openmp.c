/* The loop cases as one would write them by hand with OpenMP. */
#include "../examples/collisions/workload.h"
#include "loops.h"

/* A shorter loop is not worth the threads. */
enum { MIN_PARALLEL_ITEMS = 1 << 15, BLOCK = 64 };

static int threads_for(const bench_arrays *on) {
  return on->n < MIN_PARALLEL_ITEMS ? 1 : on->threads;
}

static uint32_t collisions(int64_t n, int threads) {
  int32_t sum = 0;
#pragma omp parallel for simd num_threads(threads) reduction(+ : sum)
  for (int64_t i = 0; i < n; i++)
    sum += collisions_of(i);
  return (uint32_t)sum;
}

static double dot(const double *x, const double *y, int64_t n, int threads) {
  double sum = 0;
#pragma omp parallel for simd num_threads(threads) reduction(+ : sum)
  for (int64_t i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}

static void axpy(const double *x, double *y, int64_t n, int threads) {
#pragma omp parallel for simd num_threads(threads)
  for (int64_t i = 0; i < n; i++)
    y[i] += BENCH_AXPY_FACTOR * x[i];
}

static void transpose(const uint32_t *in, uint32_t *out, int64_t rows, int threads) {
#pragma omp parallel for collapse(2) num_threads(threads)
  for (int64_t top = 0; top < rows; top += BLOCK)
    for (int64_t left = 0; left < BENCH_COLUMNS; left += BLOCK)
      for (int64_t row = top; row < top + BLOCK && row < rows; row++)
        for (int64_t column = left; column < left + BLOCK && column < BENCH_COLUMNS; column++)
          out[row * BENCH_COLUMNS + column] = in[column * rows + row];
}

static uint32_t sum_of(const uint32_t *in, int64_t begin, int64_t end) {
  uint32_t sum = 0;
  for (int64_t i = begin; i < end; i++)
    sum += in[i];
  return sum;
}

static void row_sums(const uint32_t *in, uint32_t *out, int64_t rows, int threads) {
#pragma omp parallel for num_threads(threads)
  for (int64_t row = 0; row < rows; row++)
    out[row] = sum_of(in, row * BENCH_COLUMNS, (row + 1) * BENCH_COLUMNS);
}

static uint32_t reduce(const uint32_t *in, int64_t n, int threads) {
  uint32_t sum = 0;
#pragma omp parallel for simd num_threads(threads) reduction(+ : sum)
  for (int64_t i = 0; i < n; i++)
    sum += in[i];
  return sum;
}

/* Every part but the last is summed first, so one thread takes one pass. */
static void scan(const uint32_t *in, uint32_t *out, int64_t n, int threads) {
  uint32_t before[ROOST_MAX_THREADS] = {0};
#pragma omp parallel for num_threads(threads)
  for (int part = 1; part < threads; part++)
    before[part] = sum_of(in, n * (part - 1) / threads, n * part / threads);
  for (int part = 1; part < threads; part++)
    before[part] += before[part - 1];
#pragma omp parallel for num_threads(threads)
  for (int part = 0; part < threads; part++) {
    uint32_t sum = before[part];
    for (int64_t i = n * part / threads, end = n * (part + 1) / threads; i < end; i++)
      out[i] = sum += in[i];
  }
}

/* Each part stops at its last flag, so that its branch-free loop never writes into the next one's room. */
static uint64_t select_flagged(const uint32_t *in, const uint8_t *flags, uint32_t *out, int64_t n,
                               int threads) {
  uint64_t before[ROOST_MAX_THREADS] = {0}, total = 0;
#pragma omp parallel for num_threads(threads)
  for (int part = 1; part < threads; part++) {
    uint32_t count = 0;
    for (int64_t i = n * (part - 1) / threads, end = n * part / threads; i < end; i++)
      count += flags[i] != 0;
    before[part] = count;
  }
  for (int part = 1; part < threads; part++)
    before[part] += before[part - 1];
#pragma omp parallel for num_threads(threads) reduction(max : total)
  for (int part = 0; part < threads; part++) {
    int64_t begin = n * part / threads, end = n * (part + 1) / threads;
    uint64_t at = before[part];
    while (end > begin && !flags[end - 1])
      end--;
    for (int64_t i = begin; i < end; i++) {
      out[at] = in[i];
      at += flags[i] != 0;
    }
    total = at;
  }
  return total;
}

void bench_loop_openmp(roost_context *ctx, const void *state) {
  (void)ctx;
  const bench_arrays *on = state;
  const int threads = threads_for(on);
  switch (on->op) {
  case BENCH_COLLISIONS: on->result->narrow = collisions(on->n, threads); break;
  case BENCH_DOT: on->result->real = dot(on->x, on->y, on->n, threads); break;
  case BENCH_AXPY: axpy(on->x, on->y, on->n, threads); break;
  case BENCH_TRANSPOSE: transpose(on->in, on->out, on->n / BENCH_COLUMNS, threads); break;
  case BENCH_ROW_SUMS: row_sums(on->in, on->out, on->n / BENCH_COLUMNS, threads); break;
  case BENCH_REDUCE: on->result->narrow = reduce(on->in, on->n, threads); break;
  case BENCH_SELECT: on->result->wide = select_flagged(on->in, on->flags, on->out, on->n, threads); break;
  default: scan(on->in, on->out, on->n, threads);
  }
}

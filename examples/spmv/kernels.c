#include "kernels.h"

#include <math.h>
#include <roost/kernel.h>

ROOST_INLINE double term(int64_t i, int64_t row, int64_t rank, const product *p) {
  (void)row, (void)rank;
  return p->entries[i] * p->x[p->columns[i]];
}

ROOST_SEGMENT_REDUCE_KERNEL(multiply, term, product, roost_sum_f64);

/* Half of the rows are empty, and a few are nearly full. */
ROOST_INLINE void draw_row(int64_t row, const product *p) {
  roost_random random = roost_random_start(1, (uint64_t)row);
  p->offsets[row] = (int64_t)fmin(1 / (1 - roost_random_f64(&random)) - 1, (double)p->rows);
  p->x[row] = (double)(row % 7) - 3;
}

ROOST_FOR_KERNEL(draw_rows, draw_row, product);

/* Small whole numbers, whose sums are exact in any order. */
ROOST_INLINE void draw_entry(int64_t i, int64_t row, int64_t rank, const product *p) {
  const int64_t stride = p->rows / (p->offsets[row + 1] - p->offsets[row]);
  roost_random random = roost_random_start(2, (uint64_t)i);
  p->columns[i] = (int32_t)(rank * stride + roost_random_u32(&random) % stride);
  p->entries[i] = 1 + roost_random_u32(&random) % 9;
}

ROOST_SEGMENT_FOR_KERNEL(draw_entries, draw_entry, product);

ROOST_INLINE int64_t is_wrong(int64_t row, const product *p) {
  double sum = 0;
  for (int64_t i = p->offsets[row]; i < p->offsets[row + 1]; i++)
    sum += p->entries[i] * p->x[p->columns[i]];
  return sum != p->y[row];
}

ROOST_REDUCE_KERNEL(count_wrong_rows, is_wrong, product, roost_sum_i64);

/* The data of the cases over segments, their checks, and the cases that are users' kernels. */
#include "segments.h"

#include <roost/kernel.h>

ROOST_INLINE void size_segment(int64_t s, const bench_segments *on) {
  const uint32_t draw = bench_mix32((uint32_t)s + 1);
  const int32_t halves = on->total / 2;
  int32_t size = 1;
  if (on->sizes == BENCH_TINY) size = (int32_t)(draw % 13);
  if (on->sizes == BENCH_LONG) size = (int32_t)(draw % 2001);
  if (on->sizes == BENCH_POWER) size = (int32_t)fmin(4194304.0, pow((draw + 1.0) / 4294967296.0, -1 / 1.1));
  if (on->sizes == BENCH_MOSTLY_EMPTY) size = s % 16 ? 0 : 16;
  if (on->sizes == BENCH_GAP) size = s == 0 ? on->total - halves : s + 1 == on->count ? halves : 0;
  if (on->sizes == BENCH_WHOLE) size = on->total;
  on->offsets[s] = size;
}

ROOST_FOR_KERNEL(bench_size_segments, size_segment, bench_segments);

ROOST_INLINE void fill_item(int64_t i, const bench_segments *on) {
  on->values[i] = i % 64 ? 0.0F : 1.0F;
  if (on->op == BENCH_SPMV) on->numbers[i] = (int32_t)(bench_mix32((uint32_t)i) % BENCH_SPARSE_COLUMNS);
}

ROOST_FOR_KERNEL(bench_fill_items, fill_item, bench_segments);

ROOST_INLINE void reverse_segment(int64_t s, const bench_segments *on) {
  on->starts[s] = on->total - on->offsets[s + 1];
}

ROOST_FOR_KERNEL(bench_reverse_segments, reverse_segment, bench_segments);

ROOST_INLINE int64_t sum_between(int64_t begin, int64_t end) {
  return (end + 63) / 64 - (begin + 63) / 64;
}

ROOST_INLINE uint64_t is_wrong(int64_t sample, const bench_segments *on) {
  const int64_t i = sample * BENCH_CHECK_STRIDE;
  const int32_t *whole = (const int32_t *)on->out;
  const float *real = (const float *)on->out;
  if (on->op == BENCH_INVERSE || on->op == BENCH_OFFSETS) return i <= on->count && whole[i] != on->offsets[i];
  if (on->op == BENCH_SEGMENT_SUM || on->op == BENCH_SPMV)
    return i < on->count &&
           real[i] != (float)(sum_between(on->offsets[i], on->offsets[i + 1]) << (on->op == BENCH_SPMV));
  if (i >= on->total) return 0;
  const roost_segments segments = {on->offsets, 4, (uint64_t)on->count, (uint64_t)on->total, false};
  const int64_t segment = roost_segment_of(segments, i), rank = i - on->offsets[segment];
  if (on->op == BENCH_MOVE) return whole[on->starts[segment] + rank] != i;
  if (on->op == BENCH_SEGMENT_SCAN) return real[i] != (float)sum_between(i - rank, i + 1);
  return whole[i] != segment + (on->op == BENCH_SEGMENT_KERNEL ? rank : 0);
}

ROOST_REDUCE_KERNEL(bench_count_wrong, is_wrong, bench_segments, roost_sum_u64);

ROOST_INLINE void add_places(int64_t i, int64_t segment, int64_t rank, const bench_segments *on) {
  ((int32_t *)on->out)[i] = (int32_t)(segment + rank);
}

ROOST_SEGMENT_FOR_KERNEL(bench_add_places, add_places, bench_segments);

ROOST_INLINE float multiply(int64_t i, int64_t row, int64_t rank, const bench_segments *on) {
  (void)row, (void)rank;
  return on->values[i] * on->vector[on->numbers[i]];
}

ROOST_SEGMENT_REDUCE_KERNEL(bench_multiply, multiply, bench_segments, roost_sum_f32);

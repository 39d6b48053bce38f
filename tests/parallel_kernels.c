#include "parallel_kernels.h"

#include <pthread.h>
#include <roost/kernel/hash.h>
#include <unistd.h>

ROOST_INLINE int64_t cell_1d(int64_t i, const cell_args *args) {
  return i - args->begin[0];
}

ROOST_INLINE int64_t cell_2d(int64_t i, int64_t j, const cell_args *args) {
  return cell_1d(i, args) * args->extent[1] + (j - args->begin[1]);
}

ROOST_INLINE int64_t cell_3d(int64_t i, int64_t j, int64_t k, const cell_args *args) {
  return cell_2d(i, j, args) * args->extent[2] + (k - args->begin[2]);
}

#define CELL_KERNELS(rank, FOR, REDUCE, indices, ...)                                                        \
  ROOST_INLINE void mark_##rank(__VA_ARGS__, const cell_args *args) {                                        \
    ((uint32_t *)args->out)[cell_##rank indices]++;                                                          \
  }                                                                                                          \
  ROOST_INLINE span cell_span_##rank(__VA_ARGS__, const cell_args *args) {                                   \
    return span_of(cell_##rank indices);                                                                     \
  }                                                                                                          \
  ROOST_INLINE int64_t ordinal_##rank(__VA_ARGS__, const cell_args *args) {                                  \
    return cell_##rank indices + 1;                                                                          \
  }                                                                                                          \
  FOR(visit_##rank, mark_##rank, cell_args);                                                                 \
  REDUCE(span_##rank, cell_span_##rank, cell_args, span);                                                    \
  REDUCE(sum_##rank, ordinal_##rank, cell_args, roost_sum_i64)

CELL_KERNELS(1d, ROOST_FOR_KERNEL, ROOST_REDUCE_KERNEL, (i, args), int64_t i);
CELL_KERNELS(2d, ROOST_FOR_KERNEL_2D, ROOST_REDUCE_KERNEL_2D, (i, j, args), int64_t i, int64_t j);
CELL_KERNELS(3d, ROOST_FOR_KERNEL_3D, ROOST_REDUCE_KERNEL_3D, (i, j, k, args), int64_t i, int64_t j,
             int64_t k);

ROOST_INLINE uint64_t one(int64_t i, const void *args) {
  (void)i, (void)args;
  return 1;
}

ROOST_REDUCE_KERNEL(count_indices, one, roost_no_args, roost_sum_u64);

ROOST_INLINE void put_last(int64_t i, uint64_t before, uint64_t through, const cell_args *args) {
  if (i + 1 == args->extent[0]) *(uint64_t *)args->out = before + through;
}

ROOST_SCAN_KERNEL(scan_ones, one, put_last, cell_args, roost_sum_u64);

#define PUT_BOTH(function, T)                                                                                \
  ROOST_INLINE void function(int64_t i, T before, T through, const cell_args *args) {                        \
    ((T *)args->out)[2 * cell_1d(i, args)] = before;                                                         \
    ((T *)args->out)[2 * cell_1d(i, args) + 1] = through;                                                    \
  }

PUT_BOTH(put_spans, span)
PUT_BOTH(put_floats, float)
PUT_BOTH(put_numbers, int64_t)

ROOST_INLINE float float_at(int64_t i, const cell_args *args) {
  return ((const float *)args->in)[i];
}

ROOST_SCAN_KERNEL(scan_spans, cell_span_1d, put_spans, cell_args, span);
ROOST_SCAN_KERNEL(scan_floats, float_at, put_floats, cell_args, roost_sum_f32);
ROOST_REDUCE_KERNEL(reduce_floats, float_at, cell_args, roost_sum_f32);

/* op(a, b) = a and op(a, b) = b, with 0 as the identity. */
ROOST_INLINE int64_t zero(void) {
  return 0;
}

ROOST_INLINE int64_t keep_left(int64_t a, int64_t b) {
  return a ? a : b;
}

ROOST_INLINE int64_t keep_right(int64_t a, int64_t b) {
  return b ? b : a;
}

ROOST_REDUCER(leftmost, int64_t, zero, keep_left, ROOST_ORDERED);
ROOST_REDUCER(rightmost, int64_t, zero, keep_right, ROOST_ORDERED);
ROOST_SCAN_KERNEL(scan_keeping_left, ordinal_1d, put_numbers, cell_args, leftmost);
ROOST_REDUCE_KERNEL(reduce_keeping_right, ordinal_1d, cell_args, rightmost);

ROOST_INLINE histogram count_of(int64_t i, const cell_args *args) {
  histogram counts = no_counts();
  counts.bins[cell_1d(i, args) % HISTOGRAM_BINS] = 1;
  return counts;
}

ROOST_INLINE void put_own_count(int64_t i, histogram before, histogram through, const cell_args *args) {
  ((uint32_t *)args->out)[i] = before.bins[i % HISTOGRAM_BINS] + through.bins[i % HISTOGRAM_BINS];
}

ROOST_REDUCE_KERNEL(reduce_histograms, count_of, cell_args, histogram);
ROOST_SCAN_KERNEL(scan_histograms, count_of, put_own_count, cell_args, histogram);

ROOST_INLINE roost_located_f32 located_float(int64_t i, const cell_args *args) {
  return roost_locate_f32(float_at(i, args), i);
}

ROOST_INLINE roost_located_i8 located_byte(int64_t i, const cell_args *args) {
  return roost_locate_i8(((const int8_t *)args->in)[i], i);
}

ROOST_REDUCE_KERNEL(locate_least_float, located_float, cell_args, roost_argmin_f32);
ROOST_REDUCE_KERNEL(locate_greatest_byte, located_byte, cell_args, roost_argmax_i8);

ROOST_INLINE bool keep_cell(int64_t i, int64_t *item, const cell_args *args) {
  *item = cell_1d(i, args);
  return roost_mix((uint64_t)*item) % 100 < args->keep_below;
}

ROOST_INLINE bool keep_triple(int64_t i, triple *item, const cell_args *args) {
  int64_t cell;
  if (!keep_cell(i, &cell, args)) return false;
  memcpy(item, &cell, sizeof *item);
  return true;
}

ROOST_SELECT_KERNEL(select_cells, keep_cell, cell_args, int64_t);
ROOST_SELECT_KERNEL(select_triples, keep_triple, cell_args, triple);

#define BOUNDED_KERNELS(threads)                                                                             \
  ROOST_FOR_KERNEL(visit_##threads, mark_1d, cell_args, ROOST_BOUNDS(threads, 0));                           \
  ROOST_REDUCE_KERNEL(sum_##threads, ordinal_1d, cell_args, roost_sum_i64, ROOST_BOUNDS(threads, 100));      \
  ROOST_REDUCE_KERNEL(span_##threads, cell_span_1d, cell_args, span, ROOST_BOUNDS(threads, 1));              \
  ROOST_SCAN_KERNEL(scan_##threads, cell_span_1d, put_spans, cell_args, span, ROOST_BOUNDS(threads, 1));     \
  ROOST_SELECT_KERNEL(select_##threads, keep_cell, cell_args, int64_t, ROOST_BOUNDS(threads, 1))
#define BOUNDED(threads)                                                                                     \
  {threads, &visit_##threads, &sum_##threads, &span_##threads, &scan_##threads, &select_##threads}

BOUNDED_KERNELS(1);
BOUNDED_KERNELS(7);
BOUNDED_KERNELS(31);
BOUNDED_KERNELS(32);
BOUNDED_KERNELS(33);
BOUNDED_KERNELS(128);
BOUNDED_KERNELS(1024);

const bounded_kernels bounded[BOUNDS] = {BOUNDED(1),  BOUNDED(7),   BOUNDED(31),  BOUNDED(32),
                                         BOUNDED(33), BOUNDED(128), BOUNDED(1024)};

/* `in` is the caller's thread, and `keep_below` the microseconds that an index takes. */
ROOST_INLINE int64_t is_stranger(int64_t i, const cell_args *args) {
  (void)i, (void)args;
#ifdef __CUDA_ARCH__
  return 1;
#else
  if (args->keep_below) (void)usleep((useconds_t)args->keep_below);
  return !pthread_equal(pthread_self(), *(const pthread_t *)args->in);
#endif
}

ROOST_REDUCE_KERNEL(count_strangers, is_stranger, cell_args, roost_sum_i64);

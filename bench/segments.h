/* The cases over segments, and the libraries that run them. */
#ifndef BENCH_SEGMENTS_H
#define BENCH_SEGMENTS_H

#include "bench.h"

/* Of a sparse matrix, whose vector then fits a GPU's L2 cache. */
enum { BENCH_SPARSE_COLUMNS = 1 << 22 };

/* On the device, where the case needs them. */
typedef struct bench_segments {
  bench_op op;
  bench_sizes sizes;
  int threads;
  int32_t count, total;
  int32_t *offsets;
  int32_t *starts;  /* of the segments in reverse order */
  int32_t *numbers; /* 0, 1, 2 and so on, or the items' ids, or their columns, or the segments' sizes */
  float *values;    /* 1 for every 64th item and else 0, so that sums are exact */
  float *vector;    /* of twos */
  void *out;
  void *peer;
} bench_segments;

ROOST_DECLARE_KERNEL(bench_size_segments);
ROOST_DECLARE_KERNEL(bench_fill_items);
ROOST_DECLARE_KERNEL(bench_reverse_segments);
ROOST_DECLARE_KERNEL(bench_count_wrong);
ROOST_DECLARE_KERNEL(bench_add_places);
ROOST_DECLARE_KERNEL(bench_multiply);

/* The check takes every this many outputs. */
enum { BENCH_CHECK_STRIDE = 13 };

/* Of segments with the given sizes, and about `rows` items. */
ROOST_EXTERN void bench_make_offsets(roost_context *ctx, bench_segments *on, uint64_t rows);

/* Gives the scores, and how many they are. It sets the case's rows to the true total. */
ROOST_EXTERN int bench_segment_case(roost_context *ctx, bench_case *task, int threads, bool with_peer,
                                    bench_score *scores);

/* Their state is a bench_segments. */
ROOST_EXTERN void bench_segments_openmp(roost_context *ctx, const void *state);
ROOST_EXTERN void bench_segments_cuda(roost_context *ctx, const void *state);

/* Sets up `peer` and returns the library's name, or NULL if none runs the case. */
ROOST_EXTERN const char *bench_segments_cuda_open(roost_context *ctx, bench_segments *on);
ROOST_EXTERN void bench_segments_cuda_close(roost_context *ctx, const bench_segments *on);

/* With no scratch memory, it only returns how much it needs. */
ROOST_EXTERN size_t bench_cub_segment_sum(const bench_segments *on, void *scratch, size_t bytes,
                                          void *stream);

#endif

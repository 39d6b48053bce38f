/* The cases that are loops over arrays, and the libraries that run them. */
#ifndef BENCH_LOOPS_H
#define BENCH_LOOPS_H

#include "bench.h"

/* The columns of a matrix, which has as many whole rows as fit a case's items. */
enum { BENCH_COLUMNS = 4000 };

#define BENCH_AXPY_FACTOR 3.0

typedef union bench_result {
  double real;
  uint64_t wide;
  uint32_t narrow;
} bench_result;

/* On the device, where the case needs them. x[i] is i + 1, y[i] starts as a half, and in[i] is i. */
typedef struct bench_arrays {
  bench_op op;
  int threads;
  int64_t n;
  double *x, *y;
  uint32_t *in, *out;
  uint8_t *flags;       /* half of them set, at random */
  bench_result *result; /* on the host in a case with `wall` */
  void *peer_scratch;
  size_t peer_scratch_bytes;
} bench_arrays;

/* Gives the median time of Roost and of its peer, if it has one, and returns how many that is. */
ROOST_EXTERN int bench_loops(roost_context *ctx, const bench_case *task, int threads, bool with_peer,
                             bench_score *scores);

/* Their state is a bench_arrays. */
ROOST_EXTERN void bench_loop_roost(roost_context *ctx, const void *state);
ROOST_EXTERN void bench_loop_openmp(roost_context *ctx, const void *state);
ROOST_EXTERN void bench_loop_cub(roost_context *ctx, const void *state);

/* The scratch memory that CUB needs, or 0 if it does not run the case. */
ROOST_EXTERN size_t bench_cub_scratch(const bench_arrays *arrays);

/* Counts the items of `out` or `y` that are wrong after one run. A selection has made `count` of them. */
ROOST_EXTERN uint64_t bench_loop_faults(roost_context *ctx, const bench_arrays *arrays, uint64_t count);

#endif

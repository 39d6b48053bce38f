/* The cases that sort, or work on sorted arrays, and the libraries that run them. */
#ifndef BENCH_SORTS_H
#define BENCH_SORTS_H

#include "segments.h"

/* On the device, where the case needs them. A case on two sorted arrays has them one after the other in
 * `keys`. */
typedef struct bench_sorts {
  bench_op op;
  roost_type type;
  uint32_t key_size;
  int64_t rows, first_rows; /* of all the keys, and of the first array */
  void *keys, *out;
  uint32_t *values,
      *out_values; /* the rows' numbers; a search gives bounds in the second, and a join right rows */
  bench_segments segments;
  void *peer_scratch;
  size_t peer_scratch_bytes;
} bench_sorts;

ROOST_DECLARE_KERNEL(bench_make_fractions);
ROOST_DECLARE_KERNEL(bench_count_missorted);
ROOST_DECLARE_KERNEL(bench_sort_words);

/* Gives the scores, and how many they are. It sets the case's rows to the true total. */
ROOST_EXTERN int bench_sort_case(roost_context *ctx, bench_case *task, int threads, bool with_peer,
                                 uint64_t seed, bench_score *scores);

/* Runs CUB or Thrust on a stream. With no scratch memory, it only returns how much it needs, or 0 if neither
 * has the call. */
ROOST_EXTERN size_t bench_cub_sort(const bench_sorts *on, void *handle);

/* Gives the seconds of libstdc++'s parallel mode, and leaves its result. */
ROOST_EXTERN double bench_gnu_sort(const bench_sorts *on, int threads);

#endif

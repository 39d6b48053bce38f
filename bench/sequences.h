/* The cases on bitsets, vectors and deques. */
#ifndef BENCH_SEQUENCES_H
#define BENCH_SEQUENCES_H

#include "bench.h"

#include <roost/kernel/atomic_view.h>
#include <roost/kernel/bitset_view.h>
#include <roost/kernel/deque_view.h>
#include <roost/kernel/vector_view.h>

/* On the device. Only the case's own containers are there. */
typedef struct bench_sequences {
  const bench_case *task;
  int threads;
  uint32_t *indices;
  uint8_t *flags;
  uint64_t *count;
  roost_bitset *bits, *other;
  roost_atomic *counter;
  roost_vector *vector;
  roost_deque *deque;
  roost_bitset_view bits_view;
  roost_atomic_view counter_view;
  roost_vector_view vector_view;
  roost_deque_view deque_view;
} bench_sequences;

ROOST_DECLARE_KERNEL(bench_set_counted);
ROOST_DECLARE_KERNEL(bench_vector_push);
ROOST_DECLARE_KERNEL(bench_vector_pop);
ROOST_DECLARE_KERNEL(bench_deque_push);
ROOST_DECLARE_KERNEL(bench_deque_pop);

/* Each gives the scores, and how many they are. */
int bench_bitset_case(roost_context *ctx, const bench_case *task, int threads, bool with_peer,
                      bench_score *scores);
int bench_ring_case(roost_context *ctx, const bench_case *task, bench_score *scores);

/* A count, or an `or`, as a plain loop. */
bench_call bench_bitset_openmp;

#endif

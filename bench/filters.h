/* The cases on filters and sketches, and the libraries that run them. */
#ifndef BENCH_FILTERS_H
#define BENCH_FILTERS_H

#include "bench.h"

#include <roost/kernel/bloom_view.h>
#include <roost/kernel/cuckoo_view.h>
#include <roost/kernel/hyperloglog_view.h>

/* On the device. Only the case's own container is there. */
typedef struct bench_filters {
  const bench_case *task;
  bench_op op;
  bench_filter kind;
  int threads;
  uint64_t rows;
  const uint64_t *keys;
  uint8_t *flags;
  roost_cuckoo *cuckoo;
  roost_bloom *bloom;
  roost_hyperloglog *sketch;
  roost_cuckoo_view cuckoo_view;
  roost_bloom_view bloom_view;
  roost_hyperloglog_view sketch_view;
} bench_filters;

ROOST_DECLARE_KERNEL(bench_cuckoo_insert);
ROOST_DECLARE_KERNEL(bench_cuckoo_contains);
ROOST_DECLARE_KERNEL(bench_bloom_insert);
ROOST_DECLARE_KERNEL(bench_bloom_contains);
ROOST_DECLARE_KERNEL(bench_sketch_insert);
/* To a uint64_t. It spoils the flags for the next run. */
ROOST_DECLARE_KERNEL(bench_count_flags);

/* Gives the scores, and how many they are. */
int bench_filter_case(roost_context *ctx, const bench_case *task, int threads, bool with_peer, uint64_t seed,
                      bench_score *scores);

/* Lookups, one key at a time through the view. */
bench_call bench_filters_openmp;

#endif

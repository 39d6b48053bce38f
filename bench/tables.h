/* The cases on multimaps and on columns of keys, and the libraries that run them. */
#ifndef BENCH_TABLES_H
#define BENCH_TABLES_H

#include "bench.h"

#include <roost/kernel/multimap_view.h>

/* The set of isin is the first of this many equal parts of its rows. */
enum { BENCH_BATCHES = 1024, BENCH_SET_SHARE = 8 };

/* On the device. Row i has the value i. */
typedef struct bench_tables {
  const bench_case *task;
  int threads;
  uint64_t rows, probe_count;
  uint32_t key_size;
  uint32_t side; /* of the cube that 12-byte keys are cells of */
  void *keys, *values;
  void *probes; /* each distinct key once, in another order */
  void *out, *inverse, *counts, *more;
  uint64_t *result; /* on the host: the size of the output */
  roost_multimap *multimap;
  roost_multimap_view view;
} bench_tables;

ROOST_DECLARE_KERNEL(bench_draw_cells);
ROOST_DECLARE_KERNEL(bench_insert_pairs);
ROOST_DECLARE_KERNEL(bench_count_pairs);
/* Over the rows, to a uint64_t. The first is for a retrieval of `probes`, and the second for groups. */
ROOST_DECLARE_KERNEL(bench_wrong_values);
ROOST_DECLARE_KERNEL(bench_wrong_groups);

/* Gives the scores, and how many they are. It sets the case's rows to the items that it counts. */
ROOST_EXTERN int bench_table_case(roost_context *ctx, bench_case *task, int threads, bool with_peer,
                                  uint64_t seed, bench_score *scores);

/* The median time. Its outputs are as Roost's. */
ROOST_EXTERN double bench_tables_boost(const bench_tables *on);

#endif

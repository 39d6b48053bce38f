#ifndef KMERS_KERNELS_H
#define KMERS_KERNELS_H

#include <roost/roost.h>

typedef struct kmer_stats {
  uint64_t unique, distinct, total, max_count;
} kmer_stats;

typedef struct summarise_args {
  const uint64_t *counts;
} summarise_args;

/* Reduces the k-mers' counts to a kmer_stats. */
ROOST_DECLARE_KERNEL(summarise_counts);

#endif

#ifndef KMERS_KERNELS_H
#define KMERS_KERNELS_H

#include "bases.h"

#include <roost/roost.h>

typedef struct extract_args {
  const uint8_t *bases; /* MAX_K - 1 more come before the first */
  unsigned k;
} extract_args;

/* Selects the canonical k-mers that end at each base, as uint64_t with two bits a base. */
ROOST_DECLARE_KERNEL(extract_kmers);

typedef struct kmer_stats {
  uint64_t unique, distinct, total, max_count;
} kmer_stats;

typedef struct summarise_args {
  const uint64_t *counts;
} summarise_args;

/* Reduces the k-mers' counts to a kmer_stats. */
ROOST_DECLARE_KERNEL(summarise_counts);

#endif

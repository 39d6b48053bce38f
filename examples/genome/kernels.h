#ifndef GENOME_KERNELS_H
#define GENOME_KERNELS_H

#include "bases.h"

#include <roost/roost.h>

typedef struct extract_args {
  const uint8_t *bases; /* MAX_K - 1 more come before the first */
  unsigned k;
} extract_args;

/* Selects the canonical k-mers that end at each base, as uint64_t with two bits a base. */
ROOST_DECLARE_KERNEL(extract_kmers);

#endif

/* Streaming passes over a bitset's words, which are compiled once for each instruction set and once for the
 * GPU. */
#ifndef ROOST_BITSET_SWEEP_H
#define ROOST_BITSET_SWEEP_H

#include "bitset/bitset.h"

typedef struct roost_sweep_args {
  uint64_t *words;
  const uint64_t *others;
  uint64_t invert; /* the others' words */
  roost_bit_change change;
  uint64_t first, last; /* the words of a range's first and last bits */
  uint64_t head, tail;  /* and the bits of each that are outside it */
  void *indices;
  uint32_t index_size;
} roost_sweep_args;

typedef struct roost_sweeps {
  const roost_kernel *change, *count; /* of a range */
  const roost_kernel *combine;        /* changes the bits that the others pick */
  const roost_kernel *list;           /* a scan */
  uint32_t unit_words;                /* that an index of the first three stands for */
  uint32_t listed_bits;               /* and one of the scan */
} roost_sweeps;

ROOST_ISA_DECLARE(const roost_sweeps, roost_sweeps);
ROOST_INTERNAL const roost_sweeps roost_sweeps_cuda;

/* The range may have spare bits too. */
roost_status roost_sweep_change(roost_context *ctx, const roost_flat *flat, uint64_t begin, uint64_t end,
                                roost_bit_change change);

#endif

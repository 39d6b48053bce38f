/* Counts the canonical k-mers of a stream of bases in a roost_map. */
#ifndef KMERS_COUNTER_H
#define KMERS_COUNTER_H

#include "kernels.h"

typedef struct kmer_counter {
  roost_context *ctx;
  roost_map *map;
  unsigned k;
  uint8_t *bases; /* pinned: the last MAX_K of the batch before, and then this batch */
  size_t batched;
  uint8_t *device_bases;
  uint64_t *kmers; /* on the device */
  double seconds;  /* spent in Roost */
} kmer_counter;

/* Close the counter even if this fails. */
roost_status counter_open(kmer_counter *counter, roost_backend backend, unsigned k);
void counter_close(kmer_counter *counter);

/* Takes bases as fasta_read gives them. */
roost_status counter_add(kmer_counter *counter, const uint8_t *bases, size_t count);
roost_status counter_finish(kmer_counter *counter, kmer_stats *stats);

/* A steady clock. */
double seconds_now(void);

#endif

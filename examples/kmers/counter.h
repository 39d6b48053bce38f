/* Counts the canonical k-mers of a stream of bases in a roost_map. */
#ifndef KMERS_COUNTER_H
#define KMERS_COUNTER_H

#include <roost/roost.h>

enum { MAX_K = 32 };

typedef struct kmer_counter {
  roost_context *ctx;
  roost_map *map;
  unsigned k;
  unsigned run;              /* bases since the last break, up to k */
  uint64_t forward, reverse; /* the last k bases, and their reverse complement, two bits each */
  uint64_t *batch;
  size_t batched;
  double map_seconds;
} kmer_counter;

typedef struct kmer_stats {
  uint64_t unique, distinct, total, max_count;
} kmer_stats;

/* Close the counter even if this fails. */
roost_status counter_open(kmer_counter *counter, roost_backend backend, unsigned k);
void counter_close(kmer_counter *counter);

/* Takes bases as fasta_read gives them. */
roost_status counter_add(kmer_counter *counter, const uint8_t *bases, size_t count);
roost_status counter_finish(kmer_counter *counter, kmer_stats *stats);

/* A steady clock. */
double seconds_now(void);

#endif

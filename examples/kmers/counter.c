#include "counter.h"
#include "fasta.h"

#include <time.h>

/* Large batches let Roost stream through the table instead of visiting it at random. */
enum { BATCH_KMERS = 1 << 23 };

double seconds_now(void) {
  struct timespec now;
  (void)clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

roost_status counter_open(kmer_counter *counter, roost_backend backend, unsigned k) {
  *counter = (kmer_counter){.k = k};
  roost_context_options where = ROOST_CONTEXT_OPTIONS_INIT;
  where.backend = backend;
  roost_map_options shape = ROOST_MAP_OPTIONS_INIT;
  shape.key_size = shape.value_size = sizeof(uint64_t);

  void *batch = NULL;
  roost_status status = roost_context_create(&where, &counter->ctx);
  if (!status) status = roost_map_create(counter->ctx, &shape, &counter->map);
  if (!status) status = roost_alloc_pinned(counter->ctx, BATCH_KMERS * sizeof *counter->batch, &batch);
  counter->batch = batch;
  return status;
}

void counter_close(kmer_counter *counter) {
  if (!counter->ctx) return;
  roost_free_pinned(counter->ctx, counter->batch);
  roost_map_destroy(counter->ctx, counter->map);
  roost_context_destroy(counter->ctx);
}

/* The batch is host memory, so the call waits, and the batch is free again afterwards. */
static roost_status flush(kmer_counter *counter) {
  double start = seconds_now();
  roost_status status = roost_map_accumulate(counter->ctx, counter->map, counter->batch, NULL,
                                             counter->batched, ROOST_COUNT, ROOST_U64);
  counter->map_seconds += seconds_now() - start;
  counter->batched = 0;
  return status;
}

roost_status counter_add(kmer_counter *counter, const uint8_t *bases, size_t count) {
  const unsigned k = counter->k;
  const uint64_t mask = UINT64_MAX >> 2 * (MAX_K - k);
  uint64_t forward = counter->forward, reverse = counter->reverse;
  unsigned run = counter->run;
  roost_status status = ROOST_OK;
  for (size_t i = 0; i < count && !status; i++) {
    uint64_t base = bases[i] & 3;
    forward = (forward << 2 | base) & mask;
    reverse = reverse >> 2 | (3 - base) << 2 * (k - 1);
    run = bases[i] == BASE_BREAK ? 0 : run + (run < k);
    if (run < k) continue;
    counter->batch[counter->batched++] = forward < reverse ? forward : reverse;
    if (counter->batched == BATCH_KMERS) status = flush(counter);
  }
  counter->forward = forward;
  counter->reverse = reverse;
  counter->run = run;
  return status;
}

static void summarise(const uint64_t *counts, kmer_stats *stats) {
  for (uint64_t i = 0; i < stats->distinct; i++) {
    stats->unique += counts[i] == 1;
    stats->total += counts[i];
    if (counts[i] > stats->max_count) stats->max_count = counts[i];
  }
}

roost_status counter_finish(kmer_counter *counter, kmer_stats *stats) {
  *stats = (kmer_stats){0};
  void *counts = NULL;
  roost_status status = flush(counter);
  if (!status) status = roost_map_size(counter->ctx, counter->map, &stats->distinct);
  if (!status) status = roost_alloc_pinned(counter->ctx, stats->distinct * sizeof(uint64_t), &counts);
  if (!status) status = roost_map_export(counter->ctx, counter->map, NULL, counts, stats->distinct, NULL);
  if (!status) summarise(counts, stats);
  if (counts) roost_free_pinned(counter->ctx, counts);
  return status;
}

#include "counter.h"

#include <string.h>
#include <time.h>

/* Large batches let Roost stream through the table instead of visiting it at random. */
enum { BATCH_BASES = 1 << 23 };

double seconds_now(void) {
  struct timespec now;
  (void)clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

roost_status counter_open(kmer_counter *counter, roost_backend backend, unsigned k) {
  *counter = (kmer_counter){.k = k};
  roost_context_options where = ROOST_CONTEXT_OPTIONS_INIT;
  where.backend = backend;
  where.kernel = &extract_kmers;
  roost_map_options shape = ROOST_MAP_OPTIONS_INIT;
  shape.key_size = shape.value_size = sizeof(uint64_t);

  void *bases = NULL, *device_bases = NULL, *kmers = NULL;
  roost_status status = roost_context_create(&where, &counter->ctx);
  if (!status) status = roost_map_create(counter->ctx, &shape, &counter->map);
  if (!status) status = roost_alloc_pinned(counter->ctx, MAX_K + BATCH_BASES, &bases);
  if (!status) status = roost_alloc(counter->ctx, MAX_K + BATCH_BASES, &device_bases);
  if (!status) status = roost_alloc(counter->ctx, BATCH_BASES * sizeof *counter->kmers, &kmers);
  if (!status) memset(bases, BASE_BREAK, MAX_K);
  counter->bases = bases;
  counter->device_bases = device_bases;
  counter->kmers = kmers;
  return status;
}

void counter_close(kmer_counter *counter) {
  if (!counter->ctx) return;
  roost_free_pinned(counter->ctx, counter->bases);
  roost_free(counter->ctx, counter->device_bases);
  roost_free(counter->ctx, counter->kmers);
  roost_map_destroy(counter->ctx, counter->map);
  roost_context_destroy(counter->ctx);
}

/* The selection waits for its count, so the pinned bases are free again afterwards. */
static roost_status flush(kmer_counter *counter) {
  roost_context *ctx = counter->ctx;
  double start = seconds_now();
  extract_args args = {counter->device_bases + MAX_K, counter->k};
  uint64_t count = 0;
  roost_status status = roost_copy(ctx, counter->device_bases, counter->bases, MAX_K + counter->batched);
  if (!status)
    status = roost_parallel_select(ctx, &extract_kmers, 0, (int64_t)counter->batched, &args, counter->kmers,
                                   &count);
  if (!status)
    status = roost_map_accumulate(ctx, counter->map, counter->kmers, NULL, count, ROOST_COUNT, ROOST_U64);
  memmove(counter->bases, counter->bases + counter->batched, MAX_K);
  counter->batched = 0;
  counter->seconds += seconds_now() - start;
  return status;
}

roost_status counter_add(kmer_counter *counter, const uint8_t *bases, size_t count) {
  roost_status status = ROOST_OK;
  while (count && !status) {
    size_t room = BATCH_BASES - counter->batched, taken = count < room ? count : room;
    memcpy(counter->bases + MAX_K + counter->batched, bases, taken);
    counter->batched += taken;
    bases += taken;
    count -= taken;
    if (taken == room) status = flush(counter);
  }
  return status;
}

roost_status counter_finish(kmer_counter *counter, kmer_stats *stats) {
  roost_context *ctx = counter->ctx;
  uint64_t distinct = 0;
  void *counts = NULL;
  roost_status status = flush(counter);
  double start = seconds_now();
  if (!status) status = roost_map_size(ctx, counter->map, &distinct);
  if (!status) status = roost_alloc(ctx, distinct * sizeof(uint64_t), &counts);
  if (!status) status = roost_map_export(ctx, counter->map, NULL, counts, distinct, NULL);
  if (!status)
    status =
        roost_parallel_reduce(ctx, &summarise_counts, 0, (int64_t)distinct, &(summarise_args){counts}, stats);
  if (counts) roost_free(ctx, counts);
  counter->seconds += seconds_now() - start;
  return status;
}

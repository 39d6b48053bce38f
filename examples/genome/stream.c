#include "stream.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

double seconds_now(void) {
  struct timespec now;
  (void)clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

roost_status stream_open(kmer_stream *stream, roost_backend backend, unsigned k) {
  *stream = (kmer_stream){.k = k, .parts = 1};
  roost_context_options where = ROOST_CONTEXT_OPTIONS_INIT;
  where.backend = backend;
  where.kernel = &extract_kmers;

  void *bases = NULL, *device_bases = NULL, *kmers = NULL;
  roost_status status = roost_context_create(&where, &stream->ctx);
  if (!status) (void)fprintf(stderr, "Device: %s\n", roost_context_name(stream->ctx));
  if (!status) status = roost_alloc_pinned(stream->ctx, MAX_K + BATCH_BASES, &bases);
  if (!status) status = roost_alloc(stream->ctx, MAX_K + BATCH_BASES, &device_bases);
  if (!status) status = roost_alloc(stream->ctx, BATCH_BASES * sizeof *stream->kmers, &kmers);
  if (!status) memset(bases, BASE_BREAK, MAX_K);
  stream->bases = bases;
  stream->device_bases = device_bases;
  stream->kmers = kmers;
  return status;
}

void stream_close(kmer_stream *stream) {
  if (!stream->ctx) return;
  roost_free_pinned(stream->ctx, stream->bases);
  roost_free(stream->ctx, stream->device_bases);
  roost_free(stream->ctx, stream->kmers);
  roost_context_destroy(stream->ctx);
}

/* The selection waits for its count, so the pinned bases are free again afterwards. */
static roost_status run_batch(kmer_stream *stream) {
  roost_context *ctx = stream->ctx;
  double start = seconds_now();
  extract_args args = {stream->device_bases + MAX_K, stream->k};
  uint64_t count = 0;
  roost_status status = roost_copy(ctx, stream->device_bases, stream->bases, MAX_K + stream->batched);
  if (!status)
    status = roost_parallel_select(
        ctx, &extract_kmers, (int64_t)(stream->batched * stream->part / stream->parts),
        (int64_t)(stream->batched * (stream->part + 1) / stream->parts), &args, stream->kmers, &count);
  if (!status) status = stream->sink(ctx, stream->kmers, count, stream->state);
  memmove(stream->bases, stream->bases + stream->batched, MAX_K);
  stream->batched = 0;
  stream->seconds += seconds_now() - start;
  return status;
}

roost_status stream_add(kmer_stream *stream, const uint8_t *bases, size_t count) {
  roost_status status = ROOST_OK;
  while (count && !status) {
    size_t room = BATCH_BASES - stream->batched, taken = count < room ? count : room;
    memcpy(stream->bases + MAX_K + stream->batched, bases, taken);
    stream->batched += taken;
    bases += taken;
    count -= taken;
    if (taken == room) status = run_batch(stream);
  }
  return status;
}

roost_status stream_flush(kmer_stream *stream) {
  const roost_status status = run_batch(stream);
  memset(stream->bases, BASE_BREAK, MAX_K);
  return status;
}

roost_status stream_file(kmer_stream *stream, base_reader *reader) {
  uint8_t bases[PIECE_BASES];
  roost_status status = ROOST_OK;
  for (size_t count; !status && (count = reader_read(reader, bases, sizeof bases));)
    status = stream_add(stream, bases, count);
  return status ? status : stream_flush(stream);
}

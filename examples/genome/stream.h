/* Turns a stream of bases into batches of canonical k-mers on a device, in bounded memory. */
#ifndef GENOME_STREAM_H
#define GENOME_STREAM_H

#include "kernels.h"
#include "reader.h"

/* `kmers` are on the device, and last until the next batch. */
typedef roost_status kmer_sink(roost_context *ctx, const uint64_t *kmers, uint64_t count, void *state);

/* Large batches let Roost stream through a table instead of visiting it at random. */
enum { BATCH_BASES = 1 << 23, PIECE_BASES = 1 << 16 };

typedef struct kmer_stream {
  roost_context *ctx;
  unsigned k;
  kmer_sink *sink;
  void *state;
  size_t part, parts; /* of each batch, that it takes; at first the one and only */
  uint8_t *bases;     /* pinned: the last MAX_K of the batch before, and then this batch */
  size_t batched;
  uint8_t *device_bases;
  uint64_t *kmers; /* on the device */
  double seconds;  /* spent on the batches */
} kmer_stream;

/* Makes a context, and says on standard error what it runs on. Close the stream even if this fails. */
roost_status stream_open(kmer_stream *stream, roost_backend backend, unsigned k);
void stream_close(kmer_stream *stream);

/* Takes bases as reader_read gives them. A flush ends the sequence. */
roost_status stream_add(kmer_stream *stream, const uint8_t *bases, size_t count);
roost_status stream_flush(kmer_stream *stream);

/* Adds a file up to its end or its first error, and flushes. */
roost_status stream_file(kmer_stream *stream, base_reader *reader);

/* A steady clock. */
double seconds_now(void);

#endif

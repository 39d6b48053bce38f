/* kmers: counts a stream's canonical k-mers in a roost_map. */
#include "../genome/arguments.h"
#include "../genome/stream.h"
#include "kernels.h"

#include <getopt.h>
#include <inttypes.h>
#include <roost/kernel/hash.h>
#include <stdio.h>
#include <stdlib.h>

enum { PIECE_BASES = 1 << 16, GENERATED_PIECES = 256 };

const char program_name[] = "kmers",
           program_usage[] = "usage: kmers [--backend cpu|cuda] [-k K] [FILE]\n"
                             "Counts the canonical k-mers of a FASTA or FASTQ file, plain or gzipped. A FILE "
                             "of - is standard input.\n"
                             "Without FILE it counts those of a generated sequence.\n"
                             "  --backend cpu|cuda   by default the GPU if there is one\n"
                             "  -k K                 the length of a k-mer, from 1 to 32; by default 31\n";

typedef struct settings {
  roost_backend backend;
  unsigned k;
  const char *path;
} settings;

static settings read_settings(int argc, char **argv) {
  static const struct option options[] = {
      {"backend", required_argument, NULL, 'b'}, {"help", no_argument, NULL, 'h'}, {0}};
  settings chosen = {.k = USUAL_K};
  for (int option; (option = getopt_long(argc, argv, "k:h", options, NULL)) != -1;) {
    switch (option) {
    case 'b': chosen.backend = backend_named(optarg); break;
    case 'k': chosen.k = length_named(optarg); break;
    default: explain(option);
    }
  }
  if (optind + 1 < argc) refuse("it takes one FILE, and there is also", argv[optind + 1]);
  chosen.path = argv[optind];
  return chosen;
}

/* Like a genome, the sequence has repeats: every sixteenth piece is the same. */
static roost_status add_generated(kmer_stream *stream) {
  (void)fprintf(stderr, "No FILE given: counting a generated sequence of %d bases.\n",
                GENERATED_PIECES * PIECE_BASES);
  uint8_t bases[PIECE_BASES];
  roost_status status = ROOST_OK;
  for (uint64_t piece = 0; piece < GENERATED_PIECES && !status; piece++) {
    uint64_t first = piece % 16 ? piece * PIECE_BASES : 0;
    for (size_t i = 0; i < PIECE_BASES; i++)
      bases[i] = (uint8_t)(roost_mix(first + i) >> 62);
    status = stream_add(stream, bases, PIECE_BASES);
  }
  return status ? status : stream_flush(stream);
}

static roost_status count_batch(roost_context *ctx, const uint64_t *kmers, uint64_t count, void *map) {
  return roost_map_accumulate(ctx, map, kmers, NULL, count, ROOST_COUNT, ROOST_U64);
}

static roost_status summarise(kmer_stream *stream, const roost_map *map, kmer_stats *stats) {
  roost_context *ctx = stream->ctx;
  uint64_t distinct = 0;
  void *counts = NULL;
  double start = seconds_now();
  roost_status status = roost_map_size(ctx, map, &distinct);
  if (!status) status = roost_alloc(ctx, distinct * sizeof(uint64_t), &counts);
  if (!status) status = roost_map_export(ctx, map, NULL, counts, distinct, NULL);
  if (!status)
    status =
        roost_parallel_reduce(ctx, &summarise_counts, 0, (int64_t)distinct, &(summarise_args){counts}, stats);
  if (counts) roost_free(ctx, counts);
  stream->seconds += seconds_now() - start;
  return status;
}

static bool print_stats(kmer_stats stats) {
  printf("Unique:    %" PRIu64 "\nDistinct:  %" PRIu64 "\nTotal:     %" PRIu64 "\nMax_count: %" PRIu64 "\n",
         stats.unique, stats.distinct, stats.total, stats.max_count);
  return finish_output();
}

/* Returns false if it fails. It says why, unless the error is the reader's. */
static bool count(const settings *chosen, base_reader *reader) {
  kmer_stream stream;
  kmer_stats stats = {0};
  roost_map *map = NULL;
  roost_map_options shape = ROOST_MAP_OPTIONS_INIT;
  shape.key_size = shape.value_size = sizeof(uint64_t);
  roost_status status = stream_open(&stream, chosen->backend, chosen->k);
  if (!status) status = roost_map_create(stream.ctx, &shape, &map);
  stream.sink = count_batch, stream.state = map;
  double start = seconds_now();
  if (!status) status = chosen->path ? stream_file(&stream, reader) : add_generated(&stream);
  if (!status && !*reader->error) status = summarise(&stream, map, &stats);
  bool counted = !status && !*reader->error;
  if (status) (void)fprintf(stderr, "kmers: %s\n", roost_last_error());
  if (counted)
    (void)fprintf(stderr, "Time: %.1f ms, of which %.1f ms counting in a map of %.1f MB\n",
                  (seconds_now() - start) * 1e3, stream.seconds * 1e3, (double)roost_map_memory(map) / 1e6);
  roost_map_destroy(stream.ctx, map);
  stream_close(&stream);
  return counted && print_stats(stats);
}

int main(int argc, char **argv) {
  settings chosen = read_settings(argc, argv);
  base_reader reader = chosen.path ? reader_open(chosen.path) : (base_reader){0};
  bool done = !*reader.error && count(&chosen, &reader);
  if (*reader.error) (void)fprintf(stderr, "kmers: %s: %s\n", chosen.path, reader.error);
  reader_close(&reader);
  return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

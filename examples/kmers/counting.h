/* What kmers and kmers_mpi share: their command line, their input and their results. */
#ifndef KMERS_COUNTING_H
#define KMERS_COUNTING_H

#include "../genome/arguments.h"
#include "../genome/stream.h"
#include "kernels.h"

#define KMERS_USAGE                                                                                          \
  " [--backend cpu|cuda] [-k K] [FILE]\n"                                                                    \
  "Counts the canonical k-mers of a FASTA or FASTQ file, plain or gzipped. A FILE of - is standard input.\n" \
  "Without FILE it counts those of a generated sequence.\n"                                                  \
  "  --backend cpu|cuda   by default the GPU if there is one\n"                                              \
  "  -k K                 the length of a k-mer, from 1 to 32; by default 31\n"

typedef struct settings {
  roost_backend backend;
  unsigned k;
  const char *path;
} settings;

settings read_settings(int argc, char **argv);

/* A file, or without a path a generated sequence. */
typedef struct base_source {
  const char *path;
  base_reader reader;
  uint64_t pieces;
} base_source;

base_source source_open(const char *path);
/* Writes up to PIECE_BASES, and returns how many: 0 at the end, or after an error. */
size_t source_read(base_source *source, uint8_t *bases);
/* Returns false, and says why, if there was an error. */
bool source_close(base_source *source);

/* Of a map from k-mers to their counts. */
roost_map_options counts_options(void);
roost_status summarise(kmer_stream *stream, const roost_map *map, kmer_stats *stats);
bool print_stats(kmer_stats stats);

#endif

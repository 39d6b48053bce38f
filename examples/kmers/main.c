/* kmers: the command line, and where the bases come from. */
#include "counter.h"
#include "fasta.h"

#include <getopt.h>
#include <inttypes.h>
#include <roost/kernel/hash.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { PIECE_BASES = 1 << 16, GENERATED_PIECES = 256 };

static const char usage[] =
    "usage: kmers [--backend cpu|cuda] [-k K] [FILE]\n"
    "Counts the canonical k-mers of a FASTA file, plain or gzipped. A FILE of - is standard input.\n"
    "Without FILE it counts those of a generated sequence.\n"
    "  --backend cpu|cuda   by default the GPU if there is one\n"
    "  -k K                 the length of a k-mer, from 1 to 32; by default 31\n";

typedef struct settings {
  roost_backend backend;
  unsigned k;
  const char *path;
} settings;

static _Noreturn void refuse(const char *what, const char *text) {
  (void)fprintf(stderr, "kmers: %s '%s'\n%s", what, text, usage);
  exit(2);
}

static roost_backend backend_named(const char *text) {
  if (strcasecmp(text, "cpu") == 0) return ROOST_BACKEND_CPU;
  if (strcasecmp(text, "cuda") == 0) return ROOST_BACKEND_CUDA;
  refuse("the back end is cpu or cuda, not", text);
}

static unsigned length_named(const char *text) {
  char *end;
  long k = strtol(text, &end, 10);
  if (*end || k < 1 || k > MAX_K) refuse("K is a number from 1 to 32, not", text);
  return (unsigned)k;
}

static settings read_settings(int argc, char **argv) {
  static const struct option options[] = {
      {"backend", required_argument, NULL, 'b'}, {"help", no_argument, NULL, 'h'}, {0}};
  settings chosen = {.k = 31};
  for (int option; (option = getopt_long(argc, argv, "k:h", options, NULL)) != -1;) {
    switch (option) {
    case 'b': chosen.backend = backend_named(optarg); break;
    case 'k': chosen.k = length_named(optarg); break;
    default: (void)fputs(usage, option == 'h' ? stdout : stderr); exit(option == 'h' ? 0 : 2);
    }
  }
  if (optind + 1 < argc) refuse("it takes one FILE, and there is also", argv[optind + 1]);
  chosen.path = argv[optind];
  return chosen;
}

/* Like a genome, the sequence has repeats: every sixteenth piece is the same. */
static roost_status add_generated(kmer_counter *counter) {
  (void)fprintf(stderr, "No FILE given: counting a generated sequence of %d bases.\n",
                GENERATED_PIECES * PIECE_BASES);
  uint8_t bases[PIECE_BASES];
  roost_status status = ROOST_OK;
  for (uint64_t piece = 0; piece < GENERATED_PIECES && !status; piece++) {
    uint64_t first = piece % 16 ? piece * PIECE_BASES : 0;
    for (size_t i = 0; i < PIECE_BASES; i++)
      bases[i] = (uint8_t)(roost_mix(first + i) >> 62);
    status = counter_add(counter, bases, PIECE_BASES);
  }
  return status;
}

static roost_status add_file(kmer_counter *counter, fasta_reader *reader) {
  uint8_t bases[PIECE_BASES];
  roost_status status = ROOST_OK;
  for (size_t count; !status && (count = fasta_read(reader, bases, sizeof bases));)
    status = counter_add(counter, bases, count);
  return status;
}

static bool print_stats(kmer_stats stats) {
  printf("Unique:    %" PRIu64 "\nDistinct:  %" PRIu64 "\nTotal:     %" PRIu64 "\nMax_count: %" PRIu64 "\n",
         stats.unique, stats.distinct, stats.total, stats.max_count);
  if (fflush(stdout) == 0) return true;
  perror("kmers: standard output");
  return false;
}

/* Returns false if it fails. It says why, unless the error is the reader's. */
static bool count(const settings *chosen, fasta_reader *reader) {
  kmer_counter counter;
  kmer_stats stats = {0};
  roost_status status = counter_open(&counter, chosen->backend, chosen->k);
  if (!status) (void)fprintf(stderr, "Device: %s\n", roost_context_name(counter.ctx));
  double start = seconds_now();
  if (!status) status = chosen->path ? add_file(&counter, reader) : add_generated(&counter);
  if (!status && !*reader->error) status = counter_finish(&counter, &stats);
  bool counted = !status && !*reader->error;
  if (status) (void)fprintf(stderr, "kmers: %s\n", roost_last_error());
  if (counted)
    (void)fprintf(stderr, "Time: %.1f ms, of which %.1f ms counting in a map of %.1f MB\n",
                  (seconds_now() - start) * 1e3, counter.seconds * 1e3,
                  (double)roost_map_memory(counter.map) / 1e6);
  counter_close(&counter);
  return counted && print_stats(stats);
}

int main(int argc, char **argv) {
  settings chosen = read_settings(argc, argv);
  fasta_reader reader = chosen.path ? fasta_open(chosen.path) : (fasta_reader){0};
  bool done = !*reader.error && count(&chosen, &reader);
  if (*reader.error) (void)fprintf(stderr, "kmers: %s: %s\n", chosen.path, reader.error);
  fasta_close(&reader);
  return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

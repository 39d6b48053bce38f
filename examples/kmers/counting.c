#include "counting.h"

#include <getopt.h>
#include <inttypes.h>
#include <roost/kernel/hash.h>
#include <stdio.h>

enum { GENERATED_PIECES = 256 };

settings read_settings(int argc, char **argv) {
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

base_source source_open(const char *path) {
  if (!path)
    (void)fprintf(stderr, "No FILE given: counting a generated sequence of %d bases.\n",
                  GENERATED_PIECES * PIECE_BASES);
  return (base_source){path, path ? reader_open(path) : (base_reader){0}, 0};
}

/* Like a genome, the generated sequence has repeats: every sixteenth piece is the same. */
size_t source_read(base_source *source, uint8_t *bases) {
  if (source->path) return *source->reader.error ? 0 : reader_read(&source->reader, bases, PIECE_BASES);
  if (source->pieces == GENERATED_PIECES) return 0;
  const uint64_t piece = source->pieces++, first = piece % 16 ? piece * PIECE_BASES : 0;
  for (size_t i = 0; i < PIECE_BASES; i++)
    bases[i] = (uint8_t)(roost_mix(first + i) >> 62);
  return PIECE_BASES;
}

bool source_close(base_source *source) {
  const bool sound = !*source->reader.error;
  if (!sound) (void)fprintf(stderr, "%s: %s: %s\n", program_name, source->path, source->reader.error);
  reader_close(&source->reader);
  return sound;
}

roost_map_options counts_options(void) {
  roost_map_options options = ROOST_MAP_OPTIONS_INIT;
  options.key_size = options.value_size = sizeof(uint64_t);
  return options;
}

roost_status summarise(kmer_stream *stream, const roost_map *map, kmer_stats *stats) {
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

bool print_stats(kmer_stats stats) {
  printf("Unique:    %" PRIu64 "\nDistinct:  %" PRIu64 "\nTotal:     %" PRIu64 "\nMax_count: %" PRIu64 "\n",
         stats.unique, stats.distinct, stats.total, stats.max_count);
  return finish_output();
}

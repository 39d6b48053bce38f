/* kmers: counts a stream's canonical k-mers in a roost_map. */
#include "counting.h"

#include <stdio.h>
#include <stdlib.h>

const char program_name[] = "kmers", program_usage[] = "usage: kmers" KMERS_USAGE;

static roost_status count_batch(roost_context *ctx, const uint64_t *kmers, uint64_t count, void *map) {
  return roost_map_accumulate(ctx, map, kmers, NULL, count, ROOST_COUNT, ROOST_U64);
}

/* Returns false if it fails. It says why, unless the error is the source's. */
static bool count(const settings *chosen, base_source *source) {
  kmer_stream stream;
  kmer_stats stats = {0};
  roost_map *map = NULL;
  const roost_map_options shape = counts_options();
  uint8_t bases[PIECE_BASES];
  roost_status status = stream_open(&stream, chosen->backend, chosen->k);
  if (!status) status = roost_map_create(stream.ctx, &shape, &map);
  stream.sink = count_batch, stream.state = map;
  double start = seconds_now();
  for (size_t read; !status && (read = source_read(source, bases));)
    status = stream_add(&stream, bases, read);
  if (!status) status = stream_flush(&stream);
  if (!status) status = summarise(&stream, map, &stats);
  bool counted = !status && !*source->reader.error;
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
  base_source source = source_open(chosen.path);
  bool done = !*source.reader.error && count(&chosen, &source);
  return source_close(&source) && done ? EXIT_SUCCESS : EXIT_FAILURE;
}

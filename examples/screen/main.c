/* screen: sizes a cuckoo filter with a HyperLogLog, fills it with one file's k-mers, and looks up another's.
 */
#include "../genome/arguments.h"
#include "../genome/stream.h"
#include "kernels.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The estimate has a standard error of 0.4%, and the filter gets room for six of those more. */
enum { PRECISION = 16, SPARE_SHARE = 40, SPARE_KEYS = 16 };

const char
    program_name[] = "screen",
    program_usage[] =
        "usage: screen [OPTION...] REFERENCE QUERY\n"
        "       screen [OPTION...] --load FILTER QUERY\n"
        "Counts the canonical k-mers of QUERY that are in REFERENCE, and a few that are not.\n"
        "Both are FASTA or FASTQ, plain or gzipped. A QUERY of - is standard input.\n"
        "  --backend cpu|cuda   by default the GPU if there is one\n"
        "  -k K                 the length of a k-mer, from 1 to 32; by default 31, or that of FILTER\n"
        "  --save FILTER        also write REFERENCE's filter to a file\n"
        "  --load FILTER        start from such a file\n";

typedef struct settings {
  roost_backend backend;
  unsigned k; /* 0 if none was given */
  const char *reference, *query, *save, *load;
} settings;

typedef struct screening {
  kmer_stream stream;
  roost_hyperloglog *sketch;
  roost_cuckoo *filter;
  uint8_t *flags; /* on the device, for a batch */
  uint64_t total, found;
} screening;

static bool are_one_file(const char *a, const char *b) {
  struct stat first, second;
  return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

static settings read_settings(int argc, char **argv) {
  static const struct option options[] = {{"backend", required_argument, NULL, 'b'},
                                          {"save", required_argument, NULL, 's'},
                                          {"load", required_argument, NULL, 'l'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  settings chosen = {0};
  struct stat file;
  for (int option; (option = getopt_long(argc, argv, "k:h", options, NULL)) != -1;) {
    switch (option) {
    case 'b': chosen.backend = backend_named(optarg); break;
    case 'k': chosen.k = length_named(optarg); break;
    case 's': chosen.save = optarg; break;
    case 'l': chosen.load = optarg; break;
    default: explain(option);
    }
  }
  if (argc - optind != (chosen.load ? 1 : 2))
    refuse("it takes these files:", chosen.load ? "--load FILTER QUERY" : "REFERENCE QUERY");
  chosen.reference = chosen.load ? NULL : argv[optind], chosen.query = argv[argc - 1];
  if (chosen.reference &&
      (strcmp(chosen.reference, "-") == 0 || (stat(chosen.reference, &file) == 0 && S_ISFIFO(file.st_mode))))
    refuse("REFERENCE is read twice, so it cannot be the pipe", chosen.reference);
  if (are_one_file(chosen.save, chosen.reference) || are_one_file(chosen.save, chosen.query))
    refuse("--save would replace the sequences in", chosen.save);
  return chosen;
}

static bool succeeds(roost_status status) {
  if (status) (void)fprintf(stderr, "screen: %s\n", roost_last_error());
  return !status;
}

static bool complain(const char *path, const char *cause) {
  (void)fprintf(stderr, "screen: %s: %s\n", path, cause);
  return false;
}

static bool read_kmers(screening *run, const char *path, kmer_sink *sink) {
  base_reader reader = reader_open(path);
  run->stream.sink = sink, run->stream.state = run;
  const bool done =
      !*reader.error && succeeds(stream_file(&run->stream, &reader)) && succeeds(roost_sync(run->stream.ctx));
  reader_close(&reader);
  return *reader.error ? complain(path, reader.error) : done;
}

static roost_status sketch_batch(roost_context *ctx, const uint64_t *kmers, uint64_t count, void *state) {
  return roost_hyperloglog_insert(ctx, ((screening *)state)->sketch, kmers, count);
}

static roost_status insert_batch(roost_context *ctx, const uint64_t *kmers, uint64_t count, void *state) {
  return roost_cuckoo_insert(ctx, ((screening *)state)->filter, kmers, count, NULL);
}

static roost_status look_up_batch(roost_context *ctx, const uint64_t *kmers, uint64_t count, void *state) {
  screening *run = state;
  uint64_t found = 0;
  roost_status status = roost_cuckoo_contains(ctx, run->filter, kmers, count, run->flags);
  if (!status)
    status = roost_parallel_reduce(ctx, &count_flags, 0, (int64_t)count, &(flag_args){run->flags}, &found);
  run->total += count, run->found += found;
  return status;
}

/* K-mers repeat, so the filter is a set. Its seed is k, which a saved one then remembers. */
static bool build(screening *run, const char *path) {
  roost_context *ctx = run->stream.ctx;
  roost_hyperloglog_options sketch = ROOST_HYPERLOGLOG_OPTIONS_INIT;
  roost_cuckoo_options filter = ROOST_CUCKOO_OPTIONS_INIT;
  uint64_t distinct;
  sketch.key_size = filter.key_size = sizeof(uint64_t), sketch.precision = PRECISION;
  if (!succeeds(roost_hyperloglog_create(ctx, &sketch, &run->sketch)) ||
      !read_kmers(run, path, sketch_batch) ||
      !succeeds(roost_hyperloglog_estimate(ctx, run->sketch, &distinct)))
    return false;
  (void)fprintf(stderr, "Reference: about %" PRIu64 " distinct k-mers\n", distinct);
  filter.capacity = distinct + distinct / SPARE_SHARE + SPARE_KEYS, filter.is_set = true,
  filter.seed = run->stream.k;
  return succeeds(roost_cuckoo_create(ctx, &filter, &run->filter)) && read_kmers(run, path, insert_batch);
}

static bool load(screening *run, const settings *chosen) {
  char cause[64];
  if (!succeeds(roost_cuckoo_load(run->stream.ctx, chosen->load, &run->filter))) return false;
  const roost_cuckoo_options saved = roost_cuckoo_options_of(run->filter);
  if (saved.key_size != sizeof(uint64_t) || saved.key_type != ROOST_KEY_BYTES || !saved.is_set ||
      saved.seed < 1 || saved.seed > MAX_K)
    return complain(chosen->load, "it is not a filter that screen has saved");
  run->stream.k = (unsigned)saved.seed;
  (void)snprintf(cause, sizeof cause, "its k-mers have %u bases, not %u", run->stream.k, chosen->k);
  return !chosen->k || chosen->k == run->stream.k || complain(chosen->load, cause);
}

static bool screen(screening *run, const settings *chosen) {
  if (!succeeds(stream_open(&run->stream, chosen->backend, chosen->k ? chosen->k : USUAL_K))) return false;
  roost_context *ctx = run->stream.ctx;
  void *flags = NULL;
  const bool ready = (chosen->load ? load(run, chosen) : build(run, chosen->reference)) &&
                     (!chosen->save || succeeds(roost_cuckoo_save(ctx, run->filter, chosen->save))) &&
                     succeeds(roost_alloc(ctx, BATCH_BASES, &flags));
  run->flags = flags;
  if (!ready || !read_kmers(run, chosen->query, look_up_batch)) return false;
  (void)fprintf(stderr, "Filter: %.1f MB\n", (double)roost_cuckoo_memory(run->filter) / 1e6);
  printf("Total:               %" PRIu64 "\nFound:               %" PRIu64 "\nFalse_positive_rate: %.6f\n",
         run->total, run->found, roost_cuckoo_options_of(run->filter).false_positive_rate);
  return finish_output();
}

int main(int argc, char **argv) {
  const settings chosen = read_settings(argc, argv);
  screening run = {0};
  const bool done = screen(&run, &chosen);
  if (run.flags) roost_free(run.stream.ctx, run.flags);
  roost_cuckoo_destroy(run.stream.ctx, run.filter);
  roost_hyperloglog_destroy(run.stream.ctx, run.sketch);
  stream_close(&run.stream);
  return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

#include "command.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>

static const command *running;

static _Noreturn void explain(int status) {
  FILE *const out = status ? stderr : stdout;
  (void)fprintf(out, "usage: %s [--backend cpu|cuda] %s\n%s\n", running->name, running->run ? "[N]" : "FILE",
                running->purpose);
  if (running->run)
    (void)fprintf(out, "  N                    from 0 to %" PRId64 ", by default %" PRId64 "\n",
                  running->most, running->usual);
  (void)fputs("  --backend cpu|cuda   by default the GPU if there is one\n", out);
  exit(status);
}

static _Noreturn void refuse(const char *what, const char *text) {
  (void)fprintf(stderr, "%s: %s '%s'\n", running->name, what, text);
  explain(2);
}

void command_fail(const char *message) {
  (void)fprintf(stderr, "%s: %s\n", running->name, message);
  exit(EXIT_FAILURE);
}

void must(roost_status status) {
  if (status) command_fail(roost_last_error());
}

void *allocate(roost_context *ctx, uint64_t count, size_t size) {
  void *array;
  must(roost_alloc(ctx, count * size, &array));
  return array;
}

double milliseconds(roost_context *ctx) {
  struct timespec now;
  must(roost_sync(ctx));
  (void)timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int64_t read_settings(int argc, char **argv, roost_backend *backend) {
  static const struct option options[] = {
      {"backend", required_argument, NULL, 'b'}, {"help", no_argument, NULL, 'h'}, {0}};
  for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
    if (option != 'b') explain(option == 'h' ? 0 : 2);
    if (strcasecmp(optarg, "cpu") != 0 && strcasecmp(optarg, "cuda") != 0)
      refuse("the back end is cpu or cuda, not", optarg);
    *backend = strcasecmp(optarg, "cpu") == 0 ? ROOST_BACKEND_CPU : ROOST_BACKEND_CUDA;
  }
  if (optind + 1 < argc) refuse("it takes one argument, and there is also", argv[optind + 1]);
  if (!running->run && optind == argc) explain(2);
  if (!running->run || optind == argc) return running->usual;
  char *end;
  errno = 0;
  const int64_t n = strtoll(argv[optind], &end, 10);
  if (errno || end == argv[optind] || *end || n < 0 || n > running->most) refuse("N cannot be", argv[optind]);
  return n;
}

int command_run(const command *example, int argc, char **argv) {
  running = example;
  roost_context_options options = ROOST_CONTEXT_OPTIONS_INIT;
  options.kernel = example->kernel;
  const int64_t n = read_settings(argc, argv, &options.backend);
  roost_context *ctx;
  if (roost_context_create(&options, &ctx)) command_fail(roost_last_error());
  (void)fprintf(stderr, "Device: %s\n", roost_context_name(ctx));
  must(example->run ? example->run(ctx, n) : example->run_on_file(ctx, argv[optind]));
  must(roost_context_destroy(ctx));
  return EXIT_SUCCESS;
}

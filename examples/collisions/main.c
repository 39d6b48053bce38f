/* collisions: one reduction, with and without launch bounds. */
#include <getopt.h>
#include <inttypes.h>
#include <roost/roost.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

ROOST_DECLARE_KERNEL(count_freely);
ROOST_DECLARE_KERNEL(count_within_bounds);

static const char usage[] =
    "usage: collisions [--backend cpu|cuda] [N]\n"
    "Counts hash collisions for N indices, by default 10000, with and without launch bounds.\n"
    "  --backend cpu|cuda   by default the GPU if there is one\n";

static _Noreturn void refuse(const char *what, const char *text) {
  (void)fprintf(stderr, "collisions: %s '%s'\n%s", what, text, usage);
  exit(2);
}

static int64_t read_settings(int argc, char **argv, roost_backend *backend) {
  static const struct option options[] = {
      {"backend", required_argument, NULL, 'b'}, {"help", no_argument, NULL, 'h'}, {0}};
  for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
    if (option != 'b') (void)fputs(usage, option == 'h' ? stdout : stderr), exit(option == 'h' ? 0 : 2);
    if (strcasecmp(optarg, "cpu") != 0 && strcasecmp(optarg, "cuda") != 0)
      refuse("the back end is cpu or cuda, not", optarg);
    *backend = strcasecmp(optarg, "cpu") == 0 ? ROOST_BACKEND_CPU : ROOST_BACKEND_CUDA;
  }
  if (optind + 1 < argc) refuse("it takes one N, and there is also", argv[optind + 1]);
  if (optind == argc) return 10000;
  char *end;
  int64_t n = strtoll(argv[optind], &end, 10);
  if (end == argv[optind] || *end || n < 0) refuse("N is a count, not", argv[optind]);
  return n;
}

static roost_status report(roost_context *ctx, const char *name, const roost_kernel *kernel, int64_t n) {
  roost_kernel_info info = ROOST_KERNEL_INFO_INIT;
  int64_t total;
  roost_status status = roost_kernel_query(ctx, kernel, &info);
  if (!status) status = roost_parallel_reduce(ctx, kernel, 0, n, NULL, &total);
  if (status) return status;
  printf("%-16s %" PRId64 " collisions", name, total);
  if (roost_context_backend(ctx) == ROOST_BACKEND_CUDA)
    printf(", %d registers, %d bytes of spills and stack, %.0f%% occupancy", info.registers, info.local_bytes,
           100 * info.occupancy);
  putchar('\n');
  return ROOST_OK;
}

int main(int argc, char **argv) {
  roost_context_options options = ROOST_CONTEXT_OPTIONS_INIT;
  options.kernel = &count_freely;
  int64_t n = read_settings(argc, argv, &options.backend);
  roost_context *ctx;
  roost_status status = roost_context_create(&options, &ctx);
  if (!status) (void)fprintf(stderr, "Device: %s\n", roost_context_name(ctx));
  if (!status) status = report(ctx, "No bounds:", &count_freely, n);
  if (!status) status = report(ctx, "Bounds (512, 4):", &count_within_bounds, n);
  if (status) (void)fprintf(stderr, "collisions: %s\n", roost_last_error());
  roost_context_destroy(ctx);
  return status ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* collisions: one reduction, with and without launch bounds. */
#include "../command.h"

#include <inttypes.h>
#include <stdio.h>

ROOST_DECLARE_KERNEL(count_freely);
ROOST_DECLARE_KERNEL(count_within_bounds);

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

static roost_status run(roost_context *ctx, int64_t n) {
  const roost_status status = report(ctx, "No bounds:", &count_freely, n);
  return status ? status : report(ctx, "Bounds (512, 4):", &count_within_bounds, n);
}

int main(int argc, char **argv) {
  const command collisions = {
      "collisions",  "Counts hash collisions for N indices, with and without launch bounds.",
      10000,         INT64_MAX,
      &count_freely, run,
      NULL};
  return command_run(&collisions, argc, argv);
}

/* multimap_kernel: one kernel fills a multimap through its view, and the next reads it. */
#include "../command.h"

#include <inttypes.h>
#include <roost/kernel/multimap_view.h>
#include <stdio.h>

ROOST_DECLARE_KERNEL(insert_pairs);
ROOST_DECLARE_KERNEL(check_keys);

static roost_status run(roost_context *ctx, int64_t n) {
  roost_multimap_options options = ROOST_MULTIMAP_OPTIONS_INIT;
  options.key_size = options.value_size = sizeof(int32_t);
  roost_multimap *multimap;
  roost_multimap_view view;
  int64_t right;
  must(roost_multimap_create(ctx, &options, &multimap));
  must(roost_multimap_view_of(ctx, multimap, ROOST_BACKEND_AUTO, (roost_view_room){.pairs = (uint64_t)n},
                              &view));
  must(roost_parallel_for(ctx, &insert_pairs, 0, n, &view));
  must(roost_parallel_reduce(ctx, &check_keys, 0, n, &view, &right));
  printf("%" PRId64 " of %" PRId64 " keys are there, each with a count of 1.\n", right, n);
  if (right != n) command_fail("some keys are wrong");
  return roost_multimap_destroy(ctx, multimap);
}

int main(int argc, char **argv) {
  const command example = {
      "multimap_kernel",
      "Inserts the pairs (i, i) for i below N in one kernel, and checks them in the next.",
      100000,
      INT32_MAX,
      &insert_pairs,
      run,
      NULL};
  return command_run(&example, argc, argv);
}

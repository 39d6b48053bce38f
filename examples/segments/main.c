/* segments: the load-balancing search, by one team in a kernel and by the whole device. */
#include "../command.h"
#include "kernels.h"

#include <roost/kernel/random.h>
#include <stdio.h>

static roost_status search_both_ways(roost_context *ctx, const int32_t *sizes, int32_t *memory,
                                     int32_t *by_team, int32_t *by_device) {
  const search_args args = {memory, memory + SEGMENTS + 1};
  const roost_segments segments = {args.offsets, sizeof(int32_t), SEGMENTS, ITEMS, false};
  const roost_league one_team = {1, THREADS, sizeof(search_scratch)};
  roost_status status =
      roost_offsets_from_counts(ctx, memory, sizeof(int32_t), SEGMENTS, sizes, sizeof *sizes, NULL);
  if (!status) status = roost_parallel_teams(ctx, &search_in_team, one_team, &args);
  if (!status) status = roost_copy(ctx, by_team, args.ids, sizeof(int32_t[ITEMS]));
  return status ? status : roost_segment_ids(ctx, segments, by_device, NULL, sizeof *by_device);
}

static roost_status run(roost_context *ctx, int64_t seed) {
  int32_t sizes[SEGMENTS] = {0}, by_team[ITEMS], by_device[ITEMS], *memory;
  roost_random random = roost_random_start((uint64_t)seed, 0);
  for (int i = 0; i < ITEMS; i++)
    sizes[roost_random_u32(&random) % SEGMENTS]++;
  roost_status status = roost_alloc(ctx, sizeof(search_scratch), (void **)&memory);
  if (!status) status = search_both_ways(ctx, sizes, memory, by_team, by_device);
  if (status) return status;
  if (memcmp(by_team, by_device, sizeof by_team) != 0) command_fail("the team and the device disagree");
  for (int i = 0; i < ITEMS; i++)
    printf("%3d%c", by_team[i], i % 24 == 23 ? '\n' : ' ');
  printf("One team and the whole device agree on %d items in %d segments.\n", ITEMS, SEGMENTS);
  return roost_free(ctx, memory);
}

int main(int argc, char **argv) {
  const command segments = {"segments",
                            "Finds the segments of 768 items in 128 segments, which the seed N picks.",
                            1,
                            INT64_MAX,
                            &search_in_team,
                            run,
                            NULL};
  return command_run(&segments, argc, argv);
}

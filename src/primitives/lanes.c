#include "primitives/lanes.h"

#include "primitives/run.h"

roost_status roost_lanes_count(roost_context *ctx, roost_lanes_args lanes, uint64_t bytes, const char *name,
                               uint64_t *count) {
  roost_run run = {.kernel = &roost_count_lanes};
  ROOST_TRY(roost_run_aim(ctx, &run, name, count));
  return roost_run_range(ctx, &run, roost_line(0, (int64_t)bytes / 8), &lanes, true);
}

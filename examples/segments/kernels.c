#include "kernels.h"

#include <roost/kernel.h>

ROOST_INLINE void search(const roost_team *team, const search_args *args) {
  search_scratch *near = (search_scratch *)team->scratch;
  ROOST_TEAM_FOR (team, i, 0, SEGMENTS + 1)
    near->offsets[i] = args->offsets[i];
  roost_team_barrier(team);
  const roost_segments segments = {near->offsets, sizeof(int32_t), SEGMENTS, ITEMS, false};
  roost_team_segment_ids(team, segments, 0, ITEMS, near->ids, NULL, sizeof(int32_t));
  ROOST_TEAM_FOR (team, i, 0, ITEMS)
    args->ids[i] = near->ids[i];
}

ROOST_TEAM_KERNEL(search_in_team, search, search_args, ROOST_BOUNDS(THREADS, 0));

/* When a map grows, and by how much. Both calls wait. */
#ifndef ROOST_MAP_GROWTH_H
#define ROOST_MAP_GROWTH_H

#include "map/map.h"

/* Scratch memory for the estimates. */
typedef struct roost_growth {
  roost_progress *progress;
  uint32_t *registers;
} roost_growth;

/* Before a large write: grows the map if the batch looks as if it needs that, which is cheaper than finding
 * out. Gives what the survey of `samples` rows found. */
roost_status roost_growth_foresee(roost_context *ctx, roost_map *map, const roost_write *job,
                                  roost_growth scratch, uint32_t samples, roost_findings *findings);

/* After a write that may have left rows pending: says whether it has, and if so grows the map. `*grown` is
 * false if there was no memory for that. */
roost_status roost_growth_catch_up(roost_context *ctx, roost_map *map, const roost_write *job,
                                   roost_growth scratch, bool *pending, bool *grown);

#endif

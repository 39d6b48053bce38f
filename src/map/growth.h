/* When a map grows, and by how much. The calls that take a context wait. */
#ifndef ROOST_MAP_GROWTH_H
#define ROOST_MAP_GROWTH_H

#include "map/map.h"

/* Scratch memory for the estimates. */
typedef struct roost_growth {
  roost_progress *progress;
  uint32_t *registers;
} roost_growth;

roost_growth roost_growth_take(roost_arena *arena);

/* Before a write of more than `samples` keys, which are in their stored form: grows the map if the batch
 * looks as if it needs that, which is cheaper than finding out. Gives what a survey found. It takes scratch
 * memory, and without that leaves the map and the findings as they are. */
roost_status roost_growth_foresee(roost_context *ctx, roost_map *map, const roost_write *job,
                                  uint32_t samples, roost_findings *findings);

/* After a write that may have left rows pending: says whether it has, and if so grows the map. `*grown` is
 * false if there was no memory for that. */
roost_status roost_growth_catch_up(roost_context *ctx, roost_map *map, const roost_write *job,
                                   roost_growth scratch, bool *pending, bool *grown);

#endif

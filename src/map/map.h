/* The inside of a map, and the jobs that its back ends do. */
#ifndef ROOST_MAP_INTERNAL_H
#define ROOST_MAP_INTERNAL_H

#include "map/survey.h"
#include "split/bins.h"
#include "split/tiles.h"

#include <math.h>
#include <roost/kernel/tally.h>
#include <roost/map.h>

/* What depends on a map's contents. It lives on the device, after the table's side lines. */
typedef struct roost_map_state {
  roost_tally tally;
  uint64_t deferred; /* rows of the write in progress that wait for the map to grow */
} roost_map_state;

struct roost_map {
  roost_table table;
  roost_shape shape;
  uint64_t capacity;
  uint64_t size_bound; /* no less than the size of a map that grows; a guess for a fixed one */
  double max_load;
  bool fixed;
  bool sized_by_caller; /* the capacity is the caller's forecast, and has held so far */
  roost_backend backend;
  int device;
  roost_allocator allocator;
};

typedef struct roost_write {
  roost_table table;
  roost_shape shape;
  roost_map_state *state;
  uint64_t capacity;
  bool known_empty; /* for the cost model alone */
  bool may_fill;    /* the batch may bring more keys than there is room for */
  roost_update update;
  uint64_t constant; /* the value of rows that have none */
  uint32_t count;
  /* The batch, and the list that each other route leaves for the direct pass that ends it. */
  roost_rows rows[ROOST_ROUTES];
  uint8_t *outcomes;
  roost_progress *progress; /* NULL if the route is direct */
  bool lists_only;          /* the route is not direct, so the direct pass seldom has much to do */
  uint32_t *pending;        /* a bit for each row of the direct pass */
  bool retry;               /* apply only the pending rows */
  uint32_t *fault;          /* raised by a row that finds no room; if NULL the row is left pending */
} roost_write;

/* How a write's rows are split: bins on a GPU, tiles on a CPU. */
typedef union roost_write_split {
  roost_bins_plan bins;
  roost_tiles tiles;
} roost_write_split;

typedef struct roost_lookup {
  roost_table table;
  roost_shape shape;
  const void *keys;
  uint32_t count;
  roost_results results;
} roost_lookup;

/* Copies the entries of some slots to the arrays, from the index that `cursor` holds on. */
typedef struct roost_export {
  roost_table table;
  roost_shape shape;
  const roost_map_state *state;
  uint64_t first_slot, slots;
  void *keys, *values;
  uint64_t room; /* if the map is larger, nothing is written and the fault is raised */
  uint64_t *cursor;
  uint32_t *fault;
} roost_export;

typedef struct roost_map_ops {
  /* The cost model. It does not see the keys, so skew is left to a survey. */
  roost_routing (*route_write)(const roost_context *ctx, const roost_write *job, const roost_split *split);
  roost_routing (*route_lookup)(const roost_context *ctx, const roost_lookup *job);
  /* The most bytes of table that lookups should work on at a time. */
  uint64_t (*window_bytes)(const roost_context *ctx);
  /* Lays out the split's scratch memory, and returns the list that it leaves. */
  roost_rows (*plan_split)(const roost_context *ctx, roost_split split, roost_write_split *plan,
                           roost_arena *arena);

  roost_status (*survey)(roost_context *ctx, const roost_survey *survey);
  /* Adds the keys of the direct pass, or with `retry` the pending ones, to zeroed registers. */
  roost_status (*sketch)(roost_context *ctx, const roost_write *job, uint32_t *registers);

  /* These two do nothing unless the survey has picked their route. */
  roost_status (*combine)(roost_context *ctx, const roost_write *job);
  roost_status (*split_and_own)(roost_context *ctx, const roost_write *job, const roost_write_split *plan);
  roost_status (*write_direct)(roost_context *ctx, const roost_write *job);

  roost_status (*lookup_direct)(roost_context *ctx, const roost_lookup *job);
  /* Goes direct if the tiles' gate is shut. `sorted` is for the results in the tiles' order. */
  roost_status (*lookup_split)(roost_context *ctx, const roost_lookup *job, const roost_tiles *tiles,
                               roost_results sorted);

  /* `to` is empty, and has room. */
  roost_status (*rehash)(roost_context *ctx, roost_shape shape, roost_table from, roost_table to);
  roost_status (*export_slots)(roost_context *ctx, const roost_export *job);
} roost_map_ops;

ROOST_INTERNAL const roost_map_ops roost_map_cpu_ops, roost_map_cuda_ops;

ROOST_INTERNAL const roost_map_ops *roost_map_ops_of(const roost_context *ctx);
ROOST_INTERNAL roost_status roost_map_check(const roost_context *ctx, const roost_map *map);

/* Moves the keys to a table for at least `capacity` of them. On failure the map is unchanged. */
ROOST_INTERNAL roost_status roost_map_resize(roost_context *ctx, roost_map *map, uint64_t capacity);

/* The routes that the cost model picks, bent to the context's path. */
ROOST_INTERNAL roost_routing roost_routing_force(const roost_context *ctx, roost_routing routing);

ROOST_INLINE roost_map_state *roost_map_state_of(roost_table table) {
  return (roost_map_state *)(table.slots + roost_table_bytes(table) + ROOST_SIDE_BYTES);
}

ROOST_INLINE uint32_t roost_write_route(const roost_write *job) {
  return job->progress ? job->progress->route : (uint32_t)ROOST_ROUTE_DIRECT;
}

/* The rows of the direct pass are job->rows[route]. */
ROOST_INLINE uint32_t roost_write_count(const roost_write *job, uint32_t route) {
  return route == ROOST_ROUTE_DIRECT ? job->count : job->progress->counters.listed;
}

ROOST_INLINE bool roost_write_is_due(const roost_write *job, uint32_t row) {
  return !job->retry || (job->pending[row / 32] >> row % 32 & 1);
}

ROOST_INLINE uint64_t roost_write_value(roost_shape shape, const roost_write *job, roost_rows rows,
                                        uint32_t row) {
  return shape.value_size && rows.values
             ? roost_word_get(rows.values, (uint64_t)row << rows.paired, shape.value_size)
             : job->constant;
}

/* The most keys that an owner may add to its regions when the batch may not all fit. Otherwise the first
 * owners would take all the room, and leave their regions too full to search. */
ROOST_INLINE uint64_t roost_write_share(const roost_write *job, uint32_t regions) {
  float mean =
      (float)(job->capacity - job->progress->size_before) * (float)regions / (float)job->table.regions;
  return (uint64_t)(mean + 4 * sqrtf(mean)) + 1;
}

ROOST_INLINE uint8_t roost_outcome_of(roost_put put) {
  return put == ROOST_PUT_ADDED ? ROOST_INSERTED : put == ROOST_PUT_UPDATED ? ROOST_PRESENT : ROOST_REFUSED;
}

#endif

/* The inside of a map, and the jobs that its back ends do. */
#ifndef ROOST_MAP_INTERNAL_H
#define ROOST_MAP_INTERNAL_H

#include "core/shapes.h"
#include "map/survey.h"
#include "split/bins.h"
#include "split/tiles.h"

#include <math.h>
#include <roost/kernel/map_view.h>
#include <roost/map.h>

struct roost_map {
  roost_table table;
  roost_shape shape;
  uint32_t key_size, value_size; /* the caller's, which `shape` pads */
  uint64_t capacity;
  uint64_t size_bound; /* no less than the size of a map that grows, unless it is viewed; a guess for a fixed
                          one */
  double max_load;
  bool fixed;
  bool sized_by_caller; /* the capacity is the caller's forecast, and has held so far */
  bool viewed;          /* a view or a graph may add or erase keys without the host's knowing */
  bool erased_from;     /* by a call, since the table was last free of erased marks */
  roost_backend backend;
  int device;
  roost_allocator allocator;
};

typedef struct roost_write {
  roost_table table;
  roost_shape shape;
  uint64_t capacity;
  bool known_empty;    /* for the cost model alone */
  bool may_have_marks; /* of erased keys */
  bool may_fill;       /* the batch may bring more keys than there is room for */
  roost_update update;
  uint32_t element_size; /* that the update works on */
  uint64_t constant;     /* the value of rows that have none */
  uint32_t count;
  const uint32_t *live; /* on a GPU, how many of the `count` rows there are; NULL for all */
  /* The batch, and the list that each other route leaves for the direct pass that ends it. */
  roost_rows rows[ROOST_ROUTES];
  uint8_t *outcomes;
  roost_progress *progress; /* NULL if the route is direct */
  bool lists_only;          /* the route is not direct, so the direct pass has only a list */
  bool merges;              /* on a GPU, the direct pass merges equal keys within each block */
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
  /* For plain tables whose values of 8 bytes are a count and a place. Words of 4 bytes get the high half. On
   * a GPU, the low half under a count of 1 is replaced by that item of `singles`, unless that is NULL: items
   * that lie in the table's order are then read from the cache. */
  roost_results results;
  const uint32_t *singles;
  float load; /* the host's bound, for a GPU's cost model alone */
} roost_lookup;

/* Copies the entries of some slots to the arrays, from the index that `cursor` holds on. */
typedef struct roost_export {
  roost_table table;
  roost_shape shape;
  const uint64_t *size; /* the map's */
  uint64_t first_slot, slots;
  void *keys, *values;
  uint64_t room; /* if the map is larger, nothing is written and the fault is raised */
  uint64_t *cursor;
  uint32_t *fault;
} roost_export;

typedef struct roost_map_ops {
  bool (*can_split)(const roost_context *ctx, const roost_write *job);
  /* The cost model. It does not see the keys, so skew is left to a survey. */
  roost_routing (*route_write)(const roost_context *ctx, const roost_write *job, const roost_split *split);
  /* Lays out the split's scratch memory, and returns the list that it leaves. */
  roost_rows (*plan_split)(const roost_context *ctx, roost_split split, roost_write_split *plan,
                           roost_arena *arena);

  roost_status (*survey)(roost_context *ctx, const roost_survey *survey);
  /* Adds the keys of the direct pass, or with `retry` the pending ones, to zeroed registers. */
  roost_status (*sketch)(roost_context *ctx, const roost_write *job, uint32_t *registers);

  /* These two do nothing unless the survey has picked a route of theirs. */
  roost_status (*combine)(roost_context *ctx, const roost_write *job, const roost_write_split *plan);
  roost_status (*split_and_own)(roost_context *ctx, const roost_write *job, const roost_write_split *plan);
  roost_status (*write_direct)(roost_context *ctx, const roost_write *job);

  /* Picks its own way, and goes direct if there is no scratch memory for another. */
  roost_status (*lookup)(roost_context *ctx, const roost_lookup *job, size_t scratch_budget);

  /* These two are for plain tables. `to` is empty, and has room. */
  roost_status (*rehash)(roost_context *ctx, roost_shape shape, roost_table from, roost_table to);
  roost_status (*export_slots)(roost_context *ctx, const roost_export *job);
} roost_map_ops;

ROOST_INTERNAL const roost_map_ops roost_map_cpu_ops, roost_map_cuda_ops;

ROOST_INTERNAL const roost_map_ops *roost_map_ops_of(const roost_context *ctx);
ROOST_INTERNAL roost_status roost_map_check(const roost_context *ctx, const roost_map *map);

/* Makes an empty map from options that have been read. */
ROOST_INTERNAL roost_status roost_map_make(roost_context *ctx, roost_map_options options, uint64_t seed,
                                           roost_map **out);
ROOST_INTERNAL roost_status roost_map_make_with(roost_context *ctx, const roost_allocator *allocator,
                                                roost_map_options options, uint64_t seed, roost_map **out);
/* A map like this one on the device of `to`, whose table is still to be copied. */
ROOST_INTERNAL roost_status roost_map_make_twin(roost_context *to, const roost_map *map, roost_map **out);
ROOST_INTERNAL void roost_map_free(roost_context *ctx, roost_map *map);

/* roost_map_clear and roost_map_shrink, within another call. */
ROOST_INTERNAL roost_status roost_map_empty(roost_context *ctx, roost_map *map);
ROOST_INTERNAL roost_status roost_map_fit(roost_context *ctx, roost_map *map);

ROOST_INTERNAL roost_map_view roost_view_of_map(const roost_context *ctx, const roost_map *map);

/* Check the options, and give a map that has no memory and no device yet, or the bytes that its table takes.
 */
ROOST_INTERNAL roost_status roost_map_describe(roost_map_options options, roost_map *map);
ROOST_INTERNAL roost_status roost_map_measure(roost_map_options options, uint64_t *bytes);

/* Gives a handle for such a map, or for a copy of one, on the context's device. */
ROOST_INTERNAL roost_status roost_map_handle(const roost_context *ctx, const roost_allocator *allocator,
                                             roost_map map, roost_map **out);

/* Moves the keys of a settled map to a table for at least `capacity` of them. On failure the map is
 * unchanged. */
ROOST_INTERNAL roost_status roost_map_resize(roost_context *ctx, roost_map *map, uint64_t capacity);

/* Also refuses to capture a change of a map that is not fixed. */
ROOST_INTERNAL roost_status roost_map_check_change(const roost_context *ctx, const roost_map *map);

/* Before a change: brings the tally and the bound on the size up to date with what views have done. */
ROOST_INTERNAL roost_status roost_map_settle(roost_context *ctx, roost_map *map);

/* The same before up to `rows` keys are added. It also tidies the table if erased marks would crowd them. */
ROOST_INTERNAL roost_status roost_map_settle_for(roost_context *ctx, roost_map *map, uint64_t rows);

ROOST_INTERNAL roost_status roost_map_tidy_now(roost_context *ctx, roost_map *map);

/* Waits. */
ROOST_INTERNAL roost_status roost_map_count(roost_context *ctx, const roost_map *map, uint64_t *size);

/* Writes the entries of `slots` slots from `first` on to arrays anywhere, and gives how many. Waits. */
ROOST_INTERNAL roost_status roost_map_export_range(roost_context *ctx, const roost_map *map, uint64_t first,
                                                   uint64_t slots, void *keys, void *values, uint64_t *made);

/* Writes all the entries to arrays on the device, which have room. */
ROOST_INTERNAL roost_status roost_map_export_all(roost_context *ctx, const roost_map *map, void *keys,
                                                 void *values);

/* The routes that the cost model picks, bent to the context's path. */
ROOST_INTERNAL roost_routing roost_routing_force(const roost_context *ctx, roost_routing routing);

/* Whether a write has more to it than a word for a key and at most one for a value. */
ROOST_INLINE bool roost_write_is_general(const roost_write *job) {
  return roost_is_tagged(job->shape) || job->element_size != job->shape.value_size;
}

/* Whether a row fits a GPU thread's registers, with a value that is updated as one word. */
ROOST_INLINE bool roost_write_is_fast(const roost_write *job) {
  return roost_shape_is_fast(job->shape) && job->element_size == job->shape.value_size;
}

ROOST_INLINE bool roost_write_can_combine(const roost_write *job) {
  return roost_write_is_fast(job) && !job->outcomes && job->update != ROOST_UPDATE_ERASE;
}

ROOST_INLINE uint32_t roost_write_route(const roost_write *job) {
  return job->progress ? job->progress->route : (uint32_t)ROOST_ROUTE_DIRECT;
}

/* The rows of the direct pass are job->rows[route]. */
ROOST_INLINE uint32_t roost_write_count(const roost_write *job, uint32_t route) {
  if (route != ROOST_ROUTE_DIRECT) return job->progress->counters.listed;
  return job->live ? *job->live : job->count;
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

/* Counts the keys that were added, or erased. An erase takes no tickets. */
ROOST_INLINE void roost_write_settle(const roost_write *job, uint64_t tickets, uint64_t keys) {
  const bool erases = job->update == ROOST_UPDATE_ERASE;
  roost_tally_settle(&job->table.state->tally, tickets, erases ? 0 - keys : keys);
  if (erases && keys) roost_word_add(&job->table.state->erased, 8, keys);
}

/* A row that erases its key reports ROOST_PUT_ADDED, since its outcome is also 1 and it is also counted. */
ROOST_INLINE roost_put roost_put_of_erase(bool erased) {
  return erased ? ROOST_PUT_ADDED : ROOST_PUT_UPDATED;
}

/* One row of a write other than an erase, in the way of a view. */
ROOST_INLINE roost_put roost_write_entry(roost_shape shape, const roost_write *job, const roost_quest *quest,
                                         const void *value, bool may_add) {
  char *slot;
  roost_put put = roost_entry_add(shape, job->table, quest, value, may_add, ROOST_UNCOUNTED, &slot);
  if (put == ROOST_PUT_UPDATED)
    roost_entry_update(shape, slot, value, job->update, shape.value_size == 4 ? 4 : job->element_size);
  return put;
}

/* For a row of a lookup in a tagged table. */
ROOST_INLINE void roost_lookup_answer(roost_shape shape, const roost_lookup *job, roost_seat seat,
                                      size_t row) {
  if (job->results.words)
    roost_entry_read(shape, seat, ROOST_QUIET, (char *)job->results.words + row * shape.value_size);
  if (job->results.flags) job->results.flags[row] = seat.found;
}

#endif

/* Between a caller's rows and the table's loops, which take only aligned rows of the stored sizes. Rows of
 * odd sizes, at odd addresses, with float keys or with a mask are packed into scratch memory first. */
#ifndef ROOST_MAP_BATCH_H
#define ROOST_MAP_BATCH_H

#include "core/arrays.h"
#include "map/map.h"

/* On the device. A lookup's values are its output. */
typedef struct roost_batch {
  roost_rows rows;
  uint8_t *flags; /* by the rows' ids */
  uint32_t count;
  const uint32_t *live; /* as in roost_write */
  size_t scratch_budget;
  roost_mask mask; /* for ROOST_BATCH_IDS, whose work applies it */
  roost_arena
      extra; /* with the call's `extra_row_bytes` for each row, in up to ROOST_MAX_EXTRA_ARRAYS arrays */
} roost_batch;

enum { ROOST_MAX_EXTRA_ARRAYS = 9 };

typedef enum roost_batch_kind { ROOST_BATCH_WRITE, ROOST_BATCH_LOOKUP, ROOST_BATCH_IDS } roost_batch_kind;

typedef struct roost_batch_call {
  const roost_map *map;
  roost_batch_kind kind;
  const void *keys;
  roost_array values, flags;
  uint64_t rows;
  roost_mask mask;
  uint32_t scratch_factor; /* as in roost_bulk_call */
  uint32_t extra_row_bytes;
  uint8_t skipped_flag; /* of a row that is masked out */
  roost_status (*work)(roost_context *ctx, const roost_batch *batch, void *state);
  void *state;
} roost_batch_call;

roost_status roost_batches_run(roost_context *ctx, const roost_batch_call *call);

/* A write, from one batch to the next. */
typedef struct roost_write_call {
  roost_map *map;
  roost_update update;
  uint32_t element_size; /* of the update */
  uint64_t constant;     /* if not 0, the value of every row */
  bool has_room;         /* the caller knows that every new key fits */
  bool starved;          /* the map could not grow, and acts as a fixed one for the rest of the call */
} roost_write_call;

/* The work of a write, whose state is a roost_write_call, and of a lookup, whose state is the map. */
roost_status roost_batch_write(roost_context *ctx, const roost_batch *batch, void *state);
roost_status roost_batch_look_up(roost_context *ctx, const roost_batch *batch, void *state);

/* A lookup with other outputs than the batch's, as a roost_lookup may have them. */
roost_status roost_batch_look_up_words(roost_context *ctx, const roost_map *map, const roost_batch *batch,
                                       roost_results results, const uint32_t *singles);

/* The work of roost_map_find_or_insert. Its state is a roost_write_call. */
roost_status roost_batch_give_ids(roost_context *ctx, const roost_batch *batch, void *state);
uint32_t roost_ids_row_bytes(roost_shape shape);

/* A whole write, after the checks of the map. */
roost_status roost_map_write_rows(roost_context *ctx, roost_write_call call, const void *keys,
                                  const void *values, uint64_t n, roost_mask mask, uint8_t *outcomes);

/* roost_map_find_masked, within another call. */
roost_status roost_map_look_up(roost_context *ctx, const roost_map *map, const void *keys, uint64_t n,
                               roost_mask mask, void *values, uint8_t *found);

#endif

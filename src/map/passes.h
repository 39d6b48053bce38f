/* The map's streaming passes. They are written as a user's kernels are, once for both back ends. */
#ifndef ROOST_MAP_PASSES_H
#define ROOST_MAP_PASSES_H

#include "core/column.h"
#include "map/map.h"

#include <roost/parallel.h>

ROOST_INLINE bool roost_mask_has(roost_mask mask, uint64_t row) {
  return !mask.bits || (mask.bits[(mask.offset + row) / 8] >> (mask.offset + row) % 8 & 1);
}

typedef struct roost_pack_args {
  roost_column keys, values;
  bool float_keys;
  roost_mask mask;
  uint32_t *ids;        /* may be NULL */
  uint8_t *flags;       /* may be NULL */
  uint8_t skipped_flag; /* of a row that is masked out */
} roost_pack_args;

/* Bring a caller's rows to their stored form: each in its place, or by a scan only those of the mask, with
 * their ids. */
ROOST_DECLARE_KERNEL(roost_pack_rows);
ROOST_DECLARE_KERNEL(roost_pack_masked_rows);
/* Moves the values, and gives the rows that are masked out zeros and their flag. */
ROOST_DECLARE_KERNEL(roost_unpack_rows);

/* For dense ids. A new row is one whose key the map did not have, and new rows are numbered in their order.
 */
typedef struct roost_id_args {
  const roost_table_state *state;
  uint32_t key_size, id_size, rows;
  roost_mask mask;
  const void *keys;
  void *ids;
  uint8_t *found;
  void *new_keys, *first_keys; /* of the new rows, and of those that are their key's first */
  void *numbers;               /* of the new rows, and later the ids of the first */
  void *firsts;                /* each new row's first, and later the ids of first_keys */
  uint32_t *origins;           /* each new row's place in the batch */
  uint32_t *new_count, *first_count;
  uint64_t *first_id;
  uint32_t *fault;
} roost_id_args;

ROOST_DECLARE_KERNEL(roost_gather_new_rows);
ROOST_DECLARE_KERNEL(roost_rank_first_rows);
ROOST_DECLARE_KERNEL(roost_spread_ids);
ROOST_DECLARE_KERNEL(roost_list_ids);

typedef enum roost_tidying { ROOST_TIDY_NEVER, ROOST_TIDY_IF_CROWDED, ROOST_TIDY_ALWAYS } roost_tidying;

typedef struct roost_table_args {
  roost_shape shape;
  roost_table table;
  uint64_t capacity;
  uint64_t rows; /* for a settle: that are about to be written */
  roost_tidying tidy;
  roost_table to; /* for a rehash */
} roost_table_args;

static inline roost_table_args roost_table_args_of(const roost_map *map) {
  const roost_table_args args = {map->shape, map->table, map->capacity, 0, ROOST_TIDY_NEVER, map->table};
  return args;
}

/* One team: folds the shards into the tally, and decides whether a tidy is due. */
ROOST_DECLARE_KERNEL(roost_settle_table);
/* Any number of teams, on a GPU with ROOST_TIDY_SCRATCH. Removes the erased marks if that is due. */
ROOST_DECLARE_KERNEL(roost_tidy_table);

enum { ROOST_TIDY_SCRATCH = 8 + ROOST_REGION_BYTES };

/* Reductions over the shards, to a uint64_t, and over the slots, to a roost_census. */
ROOST_DECLARE_KERNEL(roost_count_keys);
ROOST_DECLARE_KERNEL(roost_inspect_slots);

typedef enum roost_flaw {
  ROOST_NO_FLAW,
  ROOST_FLAW_EMPTY,
  ROOST_FLAW_BUSY,
  ROOST_FLAW_LOST,
  ROOST_FLAW_TWICE
} roost_flaw;

/* `stated_marks` is the bound that the table keeps. */
typedef struct roost_census {
  uint64_t keys, marks, stated_marks;
  uint64_t flaw;
} roost_census;

/* Over the slots of a tagged table. */
ROOST_DECLARE_KERNEL(roost_rehash_entries);

/* A scan over the slots of any table, for a caller's arrays of any width and alignment. */
typedef struct roost_export_args {
  roost_export job;
  uint32_t key_size, value_size;
} roost_export_args;

ROOST_DECLARE_KERNEL(roost_export_entries);

#endif

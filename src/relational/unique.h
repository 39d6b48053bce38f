/* Groups in order of first appearance. A map first gets each key's tally: its first row and its count. The
 * groups' numbers are then the ranks of those first rows. */
#ifndef ROOST_RELATIONAL_UNIQUE_H
#define ROOST_RELATIONAL_UNIQUE_H

#include "map/passes.h"

#include <roost/relational.h>

typedef struct roost_unique_args {
  const void *keys;
  uint32_t key_size;
  uint64_t rows;
  roost_mask valid;
  roost_groups groups;
  uint64_t *tallies; /* of the rows, or of the map's entries */
  /* For the entries. Each 32 rows have a word with a bit for each first row, and above it the first rows
   * before. */
  uint64_t *firsts;
  void *numbers; /* of the entries' groups */
} roost_unique_args;

/* Over the rows. */
ROOST_DECLARE_KERNEL(roost_start_tallies);
ROOST_DECLARE_KERNEL(roost_number_first_rows);
ROOST_DECLARE_KERNEL(roost_number_later_rows);
ROOST_DECLARE_KERNEL(roost_number_null_rows);

/* Over the entries, the words of `firsts`, and the entries again. */
ROOST_DECLARE_KERNEL(roost_mark_first_rows);
ROOST_DECLARE_KERNEL(roost_count_first_rows);
ROOST_DECLARE_KERNEL(roost_number_entries);

/* The groups of one call. */
typedef struct roost_grouping {
  roost_keys keys; /* on the device */
  roost_map *map;
  uint64_t *tallies;
  uint64_t count;
} roost_grouping;

/* Finds the number of groups. Whatever it returns, the grouping must be closed. */
ROOST_INTERNAL roost_status roost_grouping_open(roost_context *ctx, roost_grouping *grouping);
/* To arrays on the device, once. */
ROOST_INTERNAL roost_status roost_grouping_write(roost_context *ctx, roost_grouping *grouping,
                                                 roost_groups groups);
ROOST_INTERNAL void roost_grouping_close(roost_context *ctx, roost_grouping *grouping);

#endif

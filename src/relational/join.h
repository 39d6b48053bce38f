/* A join's table is runs of the right side's rows. Its null rows are one more run, after the others. If the
 * keys all differ there is no pool, and a place is its row. */
#ifndef ROOST_RELATIONAL_JOIN_H
#define ROOST_RELATIONAL_JOIN_H

#include "multimap/passes.h"

#include <roost/join.h>

/* A mark for each place in the pool. */
enum roost_run_mark { ROOST_WITHIN_RUN, ROOST_RUN_UNMATCHED, ROOST_RUN_MATCHED };

typedef struct roost_join_args {
  roost_join_kind kind;
  roost_mask valid;
  uint64_t null_word; /* of a null on the left */
  uint64_t *words;    /* of the left rows */
  int64_t *offsets;
  uint32_t *pool;
  uint8_t *marks;
  uint8_t mark;
  roost_join_rows rows;
  uint64_t first; /* of the rows that have no left one, or of the null rows in the pool */
} roost_join_args;

/* Over the right rows. The first fills the words, or if there are none the pool. */
ROOST_DECLARE_KERNEL(roost_number_rows);
ROOST_DECLARE_KERNEL(roost_list_null_rows);

/* A scan over the left rows, to a uint64_t, and a pass over their segments. */
ROOST_DECLARE_KERNEL(roost_offset_join);
ROOST_DECLARE_KERNEL(roost_write_pairs);

/* A reduction for the size alone, and a scan that writes the pairs if no left row is in more than one. */
ROOST_DECLARE_KERNEL(roost_size_join);
ROOST_DECLARE_KERNEL(roost_write_only_pairs);

/* For a full join: over words, and two scans over the pool. The last is to a uint64_t, and writes rows if it
 * has arrays. */
ROOST_DECLARE_KERNEL(roost_mark_runs);
ROOST_DECLARE_KERNEL(roost_spread_run_marks);
ROOST_DECLARE_KERNEL(roost_write_unmatched);

#endif

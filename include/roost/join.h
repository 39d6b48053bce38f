/* Hash joins: build a table of the right side's keys once, and probe it with any number of left sides. Arrays
 * are as in <roost/relational.h>. Probes may run at once from many contexts on the table's device. */
#ifndef ROOST_JOIN_H
#define ROOST_JOIN_H

#include <roost/relational.h>

typedef struct roost_join roost_join;

typedef enum roost_join_kind {
  ROOST_JOIN_INNER, /* each pair of a left and a right row with equal keys */
  ROOST_JOIN_LEFT,  /* those, and (left row, -1) for each left row in none */
  ROOST_JOIN_FULL,  /* those, and (-1, right row) for each right row in none */
  ROOST_JOIN_SEMI,  /* each left row that is in a pair */
  ROOST_JOIN_ANTI   /* each left row that is in none */
} roost_join_kind;

/* A null matches nothing, or with `nulls_equal` the other side's nulls. The right side has at most 2^32 - 1
 * rows. The table keeps the context's allocator, and needs the keys no longer. Waits, and sets *out to NULL
 * on failure. */
ROOST_API roost_status roost_join_create(roost_context *ctx, roost_keys right, bool nulls_equal,
                                         roost_join **out);

/* Frees it once the work queued on `ctx` so far is done. NULL is allowed. */
ROOST_API roost_status roost_join_destroy(roost_context *ctx, roost_join *join);

/* Row numbers. Either array may be NULL, and for a semi or an anti join `right` must be. */
typedef struct roost_join_rows {
  void *left, *right;
  size_t index_size; /* 4 for int32_t, which allows sides of 2^31 - 1 rows, or 8 for int64_t */
  uint64_t room;
} roost_join_rows;

/* Gives the result's exact size in `size`, which is on the host and may be NULL, and then its rows. Those are
 * in the order of their left rows, with any that have none last. With no arrays it gives only the size, as it
 * does with too little room, and then fails with ROOST_ERROR_SHORT. Waits. */
ROOST_API roost_status roost_join_probe(roost_context *ctx, const roost_join *join, roost_join_kind kind,
                                        roost_keys left, roost_join_rows rows, uint64_t *size);

#endif

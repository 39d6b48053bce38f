/* Taking rows to their owners and bringing the answers back, for every call of every kind. */
#ifndef ROOST_MPI_ROUTE_H
#define ROOST_MPI_ROUTE_H

#include "sharded.h"

/* The first two go to the owner, and the others come back. */
enum { ROOST_KEYS, ROOST_VALUES, ROOST_ANSWERS, ROOST_FLAGS, ROOST_COLUMNS };

typedef struct roost_table_rows {
  void *columns[ROOST_COLUMNS];
  uint64_t count;
} roost_table_rows;

typedef struct roost_errand roost_errand;

/* Does the work of some rows on their shard. */
typedef roost_status roost_server(roost_errand *errand, roost_local local, roost_table_rows rows);

/* Replaces the keys, the values and the count of the chunk that starts at row `first`. It may not grow. */
typedef void roost_supplier(roost_errand *errand, uint64_t first, roost_table_rows *chunk);

struct roost_errand {
  roost_call *call;
  roost_sharded *sharded;
  roost_table_rows rows; /* the caller's */
  /* Of each column's items, or 0. That of the keys is filled in. An answer comes back only if some rank has
   * an array for it, or there is a `deliver`. */
  size_t sizes[ROOST_COLUMNS];
  roost_term terms[2];
  roost_server *serve;
  /* These may be NULL. The second is called for a chunk that would swamp an owner. The third takes answers in
   * the owners' order. */
  roost_supplier *supply, *relieve;
  void (*deliver)(roost_errand *errand, uint64_t first, roost_table_rows answers, const uint32_t *places);
  uint64_t most_rows, chunk_rows; /* of any rank, and of any chunk; set before any of those is called */
};

/* Collective. */
void roost_route(roost_errand *errand);

#endif

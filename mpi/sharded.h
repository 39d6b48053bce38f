/* The inside of a sharded container. A key's owner is a shard, and a rank holds consecutive shards: one,
 * except in a filter that was saved from another number of ranks. */
#ifndef ROOST_MPI_SHARDED_H
#define ROOST_MPI_SHARDED_H

#include "call.h"

typedef enum roost_sharded_kind {
  ROOST_SHARDED_MAP = 1,
  ROOST_SHARDED_MULTIMAP,
  ROOST_SHARDED_CUCKOO
} roost_sharded_kind;

typedef union roost_local {
  roost_map *map;
  roost_multimap *multimap;
  roost_cuckoo *cuckoo;
} roost_local;

/* Calls roost_map_NAME, roost_multimap_NAME or roost_cuckoo_NAME. */
#define ROOST_ON_LOCAL(kind, name, ctx, local, ...)                                                          \
  ((kind) == ROOST_SHARDED_MAP        ? roost_map_##name(ctx, (local).map, ##__VA_ARGS__)                    \
   : (kind) == ROOST_SHARDED_MULTIMAP ? roost_multimap_##name(ctx, (local).multimap, ##__VA_ARGS__)          \
                                      : roost_cuckoo_##name(ctx, (local).cuckoo, ##__VA_ARGS__))

/* What all ranks know. A save has these words, so they only grow at the end. */
typedef struct roost_sharding {
  uint64_t kind, shards, seed;
  uint64_t key_size, key_type, value_size;
  uint64_t capacity, fixed; /* as the caller gave them */
  double max_load;
} roost_sharding;

struct roost_sharded {
  MPI_Comm comm;
  roost_sharding plan;
  uint32_t per_rank, first, held; /* shards */
  roost_local *locals;
  roost_exchange exchange;
  char *pinned; /* kept between calls, since it is slow to get */
  size_t pinned_bytes;
};

/* Collective. These give a container whose shards are still to be made, and an empty map or multimap. They
 * give NULL on all ranks or on none. */
roost_sharded *roost_sharded_open(roost_call *call, roost_sharding plan);
roost_sharded *roost_sharded_make(roost_call *call, roost_sharding plan, uint64_t table_seed);

/* Collective. Ends the call, and hands the container over or destroys it. */
roost_status roost_sharded_finish(roost_call *call, roost_sharded *sharded, roost_sharded **out);

/* Collective. */
uint64_t roost_sharded_total(roost_call *call, const roost_sharded *sharded);
void roost_sharded_put(roost_call *call, roost_sharded *sharded, const void *keys, const void *values,
                       uint64_t n, uint8_t *outcomes);

uint64_t roost_sharded_draw(void);

/* Starts a public call on a container. */
#define ROOST_SHARDED_CALL(call, ctx, sharded)                                                               \
  if (!(sharded)) return roost_call_refuse(__func__, "the container is NULL");                               \
  roost_call call = roost_call_start(__func__, ctx, (sharded)->comm)

#endif

/* Containers that are sharded over the ranks of an MPI communicator, one rank per device. Link to
 * libroost_mpi.
 *
 * Every call is collective unless it says otherwise: all ranks make it, in the same order, each with its own
 * context and rows. A rank may have no rows, and NULL arrays. Arrays are as for the plain container's call,
 * and may be on the device or on the host. Every call waits, and gives all ranks the same status and message.
 * The exception is a NULL container, which names no communicator. MPI's own failures go to the communicator's
 * error handler.
 *
 * A call with a wrong argument on any rank does nothing. After another error, each key has got some of its
 * rows, and the outputs are junk, except that ROOST_ERROR_FULL means just what it does for the plain
 * container. */
#ifndef ROOST_MPI_H
#define ROOST_MPI_H

#include <mpi.h>
#include <roost/roost.h>

/* A map, a multimap or a cuckoo filter. One thread of a rank uses it at a time. */
typedef struct roost_sharded roost_sharded;

/* The options are those of the whole container, and must be the same on all ranks. Each shard gets its share
 * of the capacity, and enough more that a container refuses keys below its capacity about once in 10^9 times
 * for each shard. These keep a duplicate of the communicator, which has at most ROOST_MAX_OWNERS ranks. They
 * set *out to NULL on failure. */
ROOST_API roost_status roost_sharded_map_create(roost_context *ctx, MPI_Comm comm,
                                                const roost_map_options *options, roost_sharded **out);
ROOST_API roost_status roost_sharded_multimap_create(roost_context *ctx, MPI_Comm comm,
                                                     const roost_multimap_options *options,
                                                     roost_sharded **out);
ROOST_API roost_status roost_sharded_cuckoo_create(roost_context *ctx, MPI_Comm comm,
                                                   const roost_cuckoo_options *options, roost_sharded **out);

/* Call it before MPI_Finalize. NULL is allowed. */
ROOST_API roost_status roost_sharded_destroy(roost_context *ctx, roost_sharded *sharded);

/* For any kind. `values` is NULL for a filter, and `outcomes` and `erased` for a multimap. Of the rows of all
 * ranks that bring one new key to a map, exactly one is ROOST_INSERTED. */
ROOST_API roost_status roost_sharded_insert(roost_context *ctx, roost_sharded *sharded, const void *keys,
                                            const void *values, uint64_t n, uint8_t *outcomes);
ROOST_API roost_status roost_sharded_contains(roost_context *ctx, roost_sharded *sharded, const void *keys,
                                              uint64_t n, uint8_t *found);
ROOST_API roost_status roost_sharded_erase(roost_context *ctx, roost_sharded *sharded, const void *keys,
                                           uint64_t n, uint8_t *erased);
ROOST_API roost_status roost_sharded_clear(roost_context *ctx, roost_sharded *sharded);

/* Gives every rank the number of a map's keys, a multimap's pairs or a filter's tags. `size` is on the host.
 */
ROOST_API roost_status roost_sharded_size(roost_context *ctx, roost_sharded *sharded, uint64_t *size);

/* For a map. An accumulation has the same op and type on all ranks. If a rank's keys repeat, it combines
 * their values before it sends them. */
ROOST_API roost_status roost_sharded_assign(roost_context *ctx, roost_sharded *sharded, const void *keys,
                                            const void *values, uint64_t n);
ROOST_API roost_status roost_sharded_accumulate(roost_context *ctx, roost_sharded *sharded, const void *keys,
                                                const void *values, uint64_t n, roost_op op, roost_type type);
ROOST_API roost_status roost_sharded_find(roost_context *ctx, roost_sharded *sharded, const void *keys,
                                          uint64_t n, void *values, uint8_t *found);

/* For a multimap. Each rank gets the `total` of its own keys. If any rank has too little room, all get
 * ROOST_ERROR_SHORT, and only their offsets and totals. */
ROOST_API roost_status roost_sharded_count(roost_context *ctx, roost_sharded *sharded, const void *keys,
                                           uint64_t n, uint64_t *counts);
ROOST_API roost_status roost_sharded_retrieve(roost_context *ctx, roost_sharded *sharded, const void *keys,
                                              uint64_t n, roost_values out, uint64_t *total);

/* Writes a folder, which all ranks must see at `path`. If the save fails or is cut short, an earlier one
 * there is whole. */
ROOST_API roost_status roost_sharded_save(roost_context *ctx, roost_sharded *sharded, const char *path);

/* On any number of ranks. A map or a multimap is dealt out anew. A filter has no keys to deal out, so it
 * keeps its shards: a rank gets several, or none. */
ROOST_API roost_status roost_sharded_load(roost_context *ctx, MPI_Comm comm, const char *path,
                                          roost_sharded **out);

/* How a rank sends its rows. Zero means the default. */
typedef struct roost_exchange {
  uint64_t chunk_rows; /* that it sends at a time; the least of all ranks' counts */
  bool staged;         /* go through pinned memory even if MPI is CUDA-aware */
} roost_exchange;

/* These are not collective. `sharded` must not be NULL. The last two give this rank's shard to read, as for
 * an export, or NULL for another kind. */
ROOST_API void roost_sharded_set_exchange(roost_sharded *sharded, roost_exchange exchange);
ROOST_API const roost_map *roost_sharded_local_map(const roost_sharded *sharded);
ROOST_API const roost_multimap *roost_sharded_local_multimap(const roost_sharded *sharded);

/* These leave every rank's filter or sketch with the keys of all. Those must have the same options. */
ROOST_API roost_status roost_bloom_union_all(roost_context *ctx, MPI_Comm comm, roost_bloom *filter);
ROOST_API roost_status roost_hyperloglog_merge_all(roost_context *ctx, MPI_Comm comm,
                                                   roost_hyperloglog *sketch);

#endif

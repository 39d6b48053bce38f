/* A hash map with bulk calls. Every bit pattern is a legal key and a legal value.
 *
 * Any context on the map's device may use it. Calls that take a const map may run at once from many contexts.
 * No other call may use the map until a call that changes it has finished on its stream.
 *
 * Arrays hold `n` items, aligned to the item's size, and may be NULL if `n` is 0. An output overlaps no other
 * array. A CUDA context also takes host arrays, and such a call waits. */
#ifndef ROOST_MAP_H
#define ROOST_MAP_H

#include <roost/context.h>

typedef struct roost_map roost_map;

#define ROOST_MAP_DEFAULT_LOAD 0.7
#define ROOST_MAP_MAX_LOAD 0.9
#define ROOST_MAP_MAX_BYTES ((uint64_t)1 << 39)

/* Start from ROOST_MAP_OPTIONS_INIT. Zero means the default. */
typedef struct roost_map_options {
  size_t struct_size;
  size_t key_size;   /* 4 or 8 */
  size_t value_size; /* 4 or 8; 0 makes a set */
  uint64_t capacity; /* this many keys fit without growing */
  double max_load;   /* the most keys per slot: lower is faster, higher is smaller */
  uint64_t seed;     /* of the hash; by default each map draws its own */
  bool fixed;        /* hold exactly `capacity` keys, and refuse more */
} roost_map_options;

#define ROOST_MAP_OPTIONS_INIT {sizeof(roost_map_options), 0, 0, 0, 0, 0, false}

/* What became of a row of roost_map_insert. Arrays of outcomes are uint8_t. */
enum roost_outcome {
  ROOST_PRESENT = 0,  /* the key was there already, or another row of the batch brought it */
  ROOST_INSERTED = 1, /* this row's key and value were stored */
  ROOST_REFUSED = 2   /* the key is not in the map, for lack of room */
};

/* The map keeps the context's allocator, which must outlive it. Sets *out to NULL on failure. */
ROOST_API roost_status roost_map_create(roost_context *ctx, const roost_map_options *options,
                                        roost_map **out);

/* Frees the map once the work queued on `ctx` so far is done. NULL is allowed. */
ROOST_API roost_status roost_map_destroy(roost_context *ctx, roost_map *map);

/* The three writes below wait if the map may have to grow, which a fixed map never does. Only writes to a
 * fixed map can be captured in a CUDA graph.
 *
 * A map runs out of room when it is fixed (the fault ROOST_ERROR_FULL) or cannot get the memory to grow
 * (ROOST_ERROR_NO_MEMORY). It then keeps all that it held. Each key that it holds afterwards got all of its
 * rows of the batch, and each other key got none. */

/* Adds each key that is absent; a key that is present keeps its value. If a batch repeats a new key, one of
 * its values is stored. `values` is NULL for a set. `outcomes` may be NULL. */
ROOST_API roost_status roost_map_insert(roost_context *ctx, roost_map *map, const void *keys,
                                        const void *values, uint64_t n, uint8_t *outcomes);

/* Adds each key that is absent, and replaces the value of each that is present. If a batch repeats a key, one
 * of its values is stored. */
ROOST_API roost_status roost_map_assign(roost_context *ctx, roost_map *map, const void *keys,
                                        const void *values, uint64_t n);

/* Combines each row's value with its key's by `op`; an absent key starts from its first value. `type` is as
 * wide as the map's values. ROOST_COUNT adds 1 per row, and `values` is NULL. Rows combine in any order, so
 * the last bits of a float sum vary. */
ROOST_API roost_status roost_map_accumulate(roost_context *ctx, roost_map *map, const void *keys,
                                            const void *values, uint64_t n, roost_op op, roost_type type);

/* Gives each key's value, or zero if it is absent, and whether it is present (1 or 0). Either output may be
 * NULL, and `values` is NULL for a set. */
ROOST_API roost_status roost_map_find(roost_context *ctx, const roost_map *map, const void *keys, uint64_t n,
                                      void *values, uint8_t *found);

/* Gives 1 for each key that is present, and 0 for the others. */
ROOST_API roost_status roost_map_contains(roost_context *ctx, const roost_map *map, const void *keys,
                                          uint64_t n, uint8_t *found);

/* Gives the number of keys. Waits unless `size` is device memory. */
ROOST_API roost_status roost_map_size(roost_context *ctx, const roost_map *map, uint64_t *size);

/* Writes every key and its value, in no particular order, to arrays with room for `room` items, and the
 * number of keys to `size`. Each of the three may be NULL. If an array has too little room it writes `size`
 * alone, and the fault is ROOST_ERROR_SHORT. Waits if any of the three is host memory. */
ROOST_API roost_status roost_map_export(roost_context *ctx, const roost_map *map, void *keys, void *values,
                                        uint64_t room, uint64_t *size);

/* Removes every key, and keeps the memory. */
ROOST_API roost_status roost_map_clear(roost_context *ctx, roost_map *map);

/* Makes room for `capacity` keys in all. It never shrinks a map, and a fixed map cannot be made larger. On
 * failure the map is unchanged. */
ROOST_API roost_status roost_map_reserve(roost_context *ctx, roost_map *map, uint64_t capacity);

/* The keys that fit without growing, and the bytes of device memory held. `map` must not be NULL. */
ROOST_API uint64_t roost_map_capacity(const roost_map *map);
ROOST_API uint64_t roost_map_memory(const roost_map *map);

#endif

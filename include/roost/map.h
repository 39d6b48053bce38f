/* A hash map with bulk calls. Every bit pattern is a legal key and a legal value.
 *
 * Any context on the map's device may use it. Calls that take a const map may run at once from many contexts.
 * No other call may use the map until a call that changes it has finished on its stream.
 *
 * Arrays hold `n` items, at any address, and may be NULL if `n` is 0. An output overlaps no other
 * array. A CUDA context also takes host arrays, and such a call waits. */
#ifndef ROOST_MAP_H
#define ROOST_MAP_H

#include <roost/context.h>

typedef struct roost_map roost_map;
struct roost_map_view;

#define ROOST_MAP_DEFAULT_LOAD 0.7
#define ROOST_MAP_MAX_LOAD 0.9
#define ROOST_MAP_MAX_BYTES ((uint64_t)1 << 39)

/* Start from ROOST_MAP_OPTIONS_INIT. Zero means the default. */
typedef struct roost_map_options {
  size_t struct_size;
  size_t key_size;   /* from 1 to ROOST_MAX_ITEM_BYTES */
  size_t value_size; /* likewise; 0 makes a set */
  uint64_t capacity; /* this many keys fit without growing */
  double max_load;   /* the most keys per slot: lower is faster, higher is smaller */
  uint64_t seed;     /* of the hash; by default each map draws its own */
  bool fixed;        /* hold exactly `capacity` keys, and refuse more */
  roost_key_type key_type;
} roost_map_options;

#define ROOST_MAP_OPTIONS_INIT {sizeof(roost_map_options), 0, 0, 0, 0, 0, false, ROOST_KEY_BYTES}

/* The map keeps the context's allocator, which must outlive it. Sets *out to NULL on failure. */
ROOST_API roost_status roost_map_create(roost_context *ctx, const roost_map_options *options,
                                        roost_map **out);

/* Frees the map once the work queued on `ctx` so far is done. NULL is allowed. */
ROOST_API roost_status roost_map_destroy(roost_context *ctx, roost_map *map);

/* The four writes below wait if the map may have to grow, which a fixed map never does. Only writes to a
 * fixed map can be captured in a CUDA graph.
 *
 * A map runs out of room when it is fixed (the fault ROOST_ERROR_FULL) or cannot get the memory to grow
 * (ROOST_ERROR_NO_MEMORY). It then keeps all that it held. Each key that it holds afterwards got all of its
 * rows of the batch, and each other key got none. */

/* Adds each key that is absent; a key that is present keeps its value. If a batch repeats a new key, one of
 * its values is stored. `values` is NULL for a set. `outcomes`, which may be NULL, gets a roost_outcome for
 * each row. */
ROOST_API roost_status roost_map_insert(roost_context *ctx, roost_map *map, const void *keys,
                                        const void *values, uint64_t n, uint8_t *outcomes);

/* Adds each key that is absent, and replaces the value of each that is present. If a batch repeats a key, one
 * of its values is stored. */
ROOST_API roost_status roost_map_assign(roost_context *ctx, roost_map *map, const void *keys,
                                        const void *values, uint64_t n);

/* Combines each row's value with its key's by `op`; an absent key starts from its first value. A value is one
 * or more elements of `type`, which has 32 or 64 bits, and each is combined by itself. ROOST_COUNT adds 1 per
 * row to a value of one element, and `values` is NULL. Rows combine in any order, so the last bits of a float
 * sum vary. */
ROOST_API roost_status roost_map_accumulate(roost_context *ctx, roost_map *map, const void *keys,
                                            const void *values, uint64_t n, roost_op op, roost_type type);

/* Gives each key's value, after adding the absent keys with dense ids as their values: 0, 1, 2 and so on in
 * order of first appearance. Values have 4 or 8 bytes. Ids go on from the last one given or from the map's
 * size, whichever is more, until the map is cleared. A refused key gets all ones. With 4 bytes, new keys are
 * refused once fewer ids are left below all ones than the batch has rows. Waits unless the map is fixed. */
ROOST_API roost_status roost_map_find_or_insert(roost_context *ctx, roost_map *map, const void *keys,
                                                uint64_t n, void *ids);

/* Removes each key that is present. `erased`, which may be NULL, gets 1 for exactly one row of each such key,
 * and 0 for the other rows. It never waits for device arrays, and keeps the memory. */
ROOST_API roost_status roost_map_erase(roost_context *ctx, roost_map *map, const void *keys, uint64_t n,
                                       uint8_t *erased);

/* Gives each key's value, or zero if it is absent, and whether it is present (1 or 0). Either output may be
 * NULL, and `values` is NULL for a set. */
ROOST_API roost_status roost_map_find(roost_context *ctx, const roost_map *map, const void *keys, uint64_t n,
                                      void *values, uint8_t *found);

/* Gives 1 for each key that is present, and 0 for the others. */
ROOST_API roost_status roost_map_contains(roost_context *ctx, const roost_map *map, const void *keys,
                                          uint64_t n, uint8_t *found);

/* The same calls on the rows that `mask` picks. The keys and values of the others may be anything, but are
 * read. Those rows get the outcome ROOST_SKIPPED, the id of all ones, and zeros in any other output. */
ROOST_API roost_status roost_map_insert_masked(roost_context *ctx, roost_map *map, const void *keys,
                                               const void *values, uint64_t n, roost_mask mask,
                                               uint8_t *outcomes);
ROOST_API roost_status roost_map_assign_masked(roost_context *ctx, roost_map *map, const void *keys,
                                               const void *values, uint64_t n, roost_mask mask);
ROOST_API roost_status roost_map_accumulate_masked(roost_context *ctx, roost_map *map, const void *keys,
                                                   const void *values, uint64_t n, roost_mask mask,
                                                   roost_op op, roost_type type);
ROOST_API roost_status roost_map_find_or_insert_masked(roost_context *ctx, roost_map *map, const void *keys,
                                                       uint64_t n, roost_mask mask, void *ids);
ROOST_API roost_status roost_map_erase_masked(roost_context *ctx, roost_map *map, const void *keys,
                                              uint64_t n, roost_mask mask, uint8_t *erased);
ROOST_API roost_status roost_map_find_masked(roost_context *ctx, const roost_map *map, const void *keys,
                                             uint64_t n, roost_mask mask, void *values, uint8_t *found);
ROOST_API roost_status roost_map_contains_masked(roost_context *ctx, const roost_map *map, const void *keys,
                                                 uint64_t n, roost_mask mask, uint8_t *found);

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

/* Frees the slots of erased keys, in place. Bulk writes and erases do so when it is due, so only a map that
 * views alone add to and erase from needs it. */
ROOST_API roost_status roost_map_tidy(roost_context *ctx, roost_map *map);

/* Tidies, and moves a map that is not fixed to the smallest table that holds its keys. Waits. On failure the
 * map is unchanged. */
ROOST_API roost_status roost_map_shrink(roost_context *ctx, roost_map *map);

/* Gives a view, for the operations of <roost/kernel/map_view.h>, which the caller includes. `where` says what
 * will use it: CPU threads, CUDA kernels, or with ROOST_BACKEND_AUTO whichever the map lives on. Its faults
 * go to `ctx`. It lasts until the map grows, shrinks or is destroyed, or `ctx` is. No call may use the map
 * while a view changes it, or change it while a view is in use. */
#define roost_map_view_of(ctx, map, where, view)                                                             \
  roost_map_view_with_layout(ctx, map, where, ROOST_VIEW_LAYOUT, view)
ROOST_API roost_status roost_map_view_with_layout(roost_context *ctx, roost_map *map, roost_backend where,
                                                  uint32_t layout, struct roost_map_view *view);

/* Makes a copy on the device of `to`, with its allocator. Waits unless `to` is `ctx`. Sets *out to NULL on
 * failure. */
ROOST_API roost_status roost_map_clone(roost_context *ctx, const roost_map *map, roost_context *to,
                                       roost_map **out);

/* Writes the map to a file, which any back end can load. If it fails, any old file is as it was. Waits, for
 * the disk too. */
ROOST_API roost_status roost_map_save(roost_context *ctx, const roost_map *map, const char *path);

/* Writes the same bytes to host memory, and their number to `bytes`. With a NULL `buffer` it gives only that,
 * as it does with too little `room`, and then fails with ROOST_ERROR_SHORT. Waits. */
ROOST_API roost_status roost_map_save_buffer(roost_context *ctx, const roost_map *map, void *buffer,
                                             size_t room, size_t *bytes);

/* Make a map with the saved options and entries. One that is not fixed gets the capacity that its keys need.
 * A file that is cut, damaged, foreign or too new is ROOST_ERROR_DATA. They wait, and set *out to NULL on
 * failure. */
ROOST_API roost_status roost_map_load(roost_context *ctx, const char *path, roost_map **out);
ROOST_API roost_status roost_map_load_buffer(roost_context *ctx, const void *buffer, size_t bytes,
                                             roost_map **out);

/* Checks that every key is there once and can be found, and that the counts are right. It fails with
 * ROOST_ERROR_DATA after a stray write, or a race that is not allowed. Waits. */
ROOST_API roost_status roost_map_validate(roost_context *ctx, const roost_map *map);

/* Options that would make such a map with a seed of its own, the keys that fit without growing, and the bytes
 * of device memory held. `map` must not be NULL. */
ROOST_API roost_map_options roost_map_options_of(const roost_map *map);
ROOST_API uint64_t roost_map_capacity(const roost_map *map);
ROOST_API uint64_t roost_map_memory(const roost_map *map);

#endif

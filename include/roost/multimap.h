/* A multimap: any number of values for a key. It stores each key once, with its count and a run of its
 * values, so no cost depends on how often a key repeats. Without values it is a multiset.
 *
 * Any context on its device may use it. Calls that take a const multimap may run at once from many contexts.
 * No other call may use it until a call that changes it has returned.
 *
 * Keys and values may be at any address. Arrays may be on the device or on the host, and a GPU copies a host
 * array whole. No call can be captured in a CUDA graph. Those that change the multimap wait, and on failure
 * leave it with the pairs that it had. A key's values are in no particular order. */
#ifndef ROOST_MULTIMAP_H
#define ROOST_MULTIMAP_H

#include <roost/context.h>

typedef struct roost_multimap roost_multimap;
struct roost_multimap_view;

#define ROOST_MULTIMAP_MAX_PAIRS 0xffffffffU

/* Start from ROOST_MULTIMAP_OPTIONS_INIT. The fields are as a map's, and `capacity` counts distinct keys. */
typedef struct roost_multimap_options {
  size_t struct_size;
  size_t key_size;
  size_t value_size; /* 0 makes a multiset */
  uint64_t capacity;
  double max_load;
  uint64_t seed;
  roost_key_type key_type; /* bytes or floats */
} roost_multimap_options;

#define ROOST_MULTIMAP_OPTIONS_INIT {sizeof(roost_multimap_options), 0, 0, 0, 0, 0, ROOST_KEY_BYTES}

/* It keeps the context's allocator, which must outlive it. Sets *out to NULL on failure. */
ROOST_API roost_status roost_multimap_create(roost_context *ctx, const roost_multimap_options *options,
                                             roost_multimap **out);

/* Frees it once the work queued on `ctx` so far is done. NULL is allowed. */
ROOST_API roost_status roost_multimap_destroy(roost_context *ctx, roost_multimap *multimap);

/* Adds every pair, in amortised linear time. `values` is NULL for a multiset. */
ROOST_API roost_status roost_multimap_insert(roost_context *ctx, roost_multimap *multimap, const void *keys,
                                             const void *values, uint64_t n);

/* Removes each key with all of its values. */
ROOST_API roost_status roost_multimap_erase(roost_context *ctx, roost_multimap *multimap, const void *keys,
                                            uint64_t n);

/* Gives each key's number of values, as a uint32_t or a uint64_t, and the sum of those. Either may be NULL.
 * Waits if `total` or an array is on the host. */
ROOST_API roost_status roost_multimap_count(roost_context *ctx, const roost_multimap *multimap,
                                            const void *keys, uint64_t n, void *counts, size_t count_size,
                                            uint64_t *total);

/* Gives 1 for each key that has a value, and 0 for the others. Waits if an array is on the host. */
ROOST_API roost_status roost_multimap_contains(roost_context *ctx, const roost_multimap *multimap,
                                               const void *keys, uint64_t n, uint8_t *found);

/* The values of some keys, as segments: key i has values[offsets[i]] to values[offsets[i + 1] - 1]. */
typedef struct roost_values {
  void *offsets;      /* one more than there are keys */
  size_t offset_size; /* 4 for int32_t, or 8 for int64_t */
  void *values;       /* may be NULL, for the offsets alone */
  uint64_t room;      /* of `values` */
} roost_values;

/* Gives the keys' values, and their number in `total`, which is on the host and may be NULL. If that is more
 * than the room, or than 4-byte offsets hold, it fails with ROOST_ERROR_SHORT, and writes only the offsets.
 * Waits. */
ROOST_API roost_status roost_multimap_retrieve(roost_context *ctx, const roost_multimap *multimap,
                                               const void *keys, uint64_t n, roost_values out,
                                               uint64_t *total);

/* Gives the `out.room` values from number `first` on, so that a huge result needs no huge array. It reads the
 * offsets, which a retrieval of the same keys from the same pairs has written. Windows fit together until the
 * next change. Pairs that views have added need a tidy first. Waits. */
ROOST_API roost_status roost_multimap_retrieve_window(roost_context *ctx, const roost_multimap *multimap,
                                                      const void *keys, uint64_t n, roost_values out,
                                                      uint64_t first);

/* Where a key's values are in the array that roost_multimap_values gives. */
typedef struct roost_value_run {
  uint32_t first, count;
} roost_value_run;

/* For reading values where they are, on the device, until the next change. `runs` is aligned to 8 bytes. A
 * multimap that has given a view room needs a tidy first. Waits if an array is on the host. `multimap` must
 * not be NULL for the second. */
ROOST_API roost_status roost_multimap_locate(roost_context *ctx, const roost_multimap *multimap,
                                             const void *keys, uint64_t n, roost_value_run *runs);
ROOST_API const void *roost_multimap_values(const roost_multimap *multimap);

/* Gives the numbers of distinct keys and of pairs, on the host. Either may be NULL. Waits. */
ROOST_API roost_status roost_multimap_size(roost_context *ctx, const roost_multimap *multimap, uint64_t *keys,
                                           uint64_t *pairs);

/* Writes each distinct key, in no particular order, and their values. `keys` has room for `key_room`, and the
 * offsets for one more. With too little of either room it fails with ROOST_ERROR_SHORT, and writes nothing.
 * Waits. */
ROOST_API roost_status roost_multimap_export(roost_context *ctx, const roost_multimap *multimap, void *keys,
                                             uint64_t key_room, roost_values out);

/* Removes every pair, and keeps the table's memory. */
ROOST_API roost_status roost_multimap_clear(roost_context *ctx, roost_multimap *multimap);

/* Moves the pairs that views have added into their keys' runs, where bulk calls read them faster. Every
 * change does so first. */
ROOST_API roost_status roost_multimap_tidy(roost_context *ctx, roost_multimap *multimap);

/* Tidies, and gives back all the memory that the keys and one value per pair do not need. */
ROOST_API roost_status roost_multimap_shrink(roost_context *ctx, roost_multimap *multimap);

/* What a view may add. */
typedef struct roost_view_room {
  uint64_t pairs;
  uint64_t keys; /* distinct ones among those pairs, new or not; 0 means as many as the pairs */
} roost_view_room;

/* roost_multimap_view_of(ctx, multimap, where, room, view) gives a view, for the operations of
 * <roost/kernel/multimap_view.h>, which the caller includes. `where` is as for a map. With room for pairs
 * this is a change, and tidies. With none the view shares what room earlier views have left. A view lasts
 * until the next change. No call may use the multimap while a view adds to it.
 */
#define roost_multimap_view_of(ctx, multimap, where, ...)                                                    \
  roost_multimap_view_with_layout(ctx, multimap, where, ROOST_VIEW_LAYOUT, __VA_ARGS__)
ROOST_API roost_status roost_multimap_view_with_layout(roost_context *ctx, roost_multimap *multimap,
                                                       roost_backend where, uint32_t layout,
                                                       roost_view_room room,
                                                       struct roost_multimap_view *view);

/* These are as a map's. A copy or a file has the pairs that views have added. They wait. */
ROOST_API roost_status roost_multimap_clone(roost_context *ctx, const roost_multimap *multimap,
                                            roost_context *to, roost_multimap **out);
ROOST_API roost_status roost_multimap_save(roost_context *ctx, const roost_multimap *multimap,
                                           const char *path);
ROOST_API roost_status roost_multimap_save_buffer(roost_context *ctx, const roost_multimap *multimap,
                                                  void *buffer, size_t room, size_t *bytes);
ROOST_API roost_status roost_multimap_load(roost_context *ctx, const char *path, roost_multimap **out);
ROOST_API roost_status roost_multimap_load_buffer(roost_context *ctx, const void *buffer, size_t bytes,
                                                  roost_multimap **out);

/* Options that would make such a multimap with a seed of its own, and the bytes of device memory held.
 * `multimap` must not be NULL. */
ROOST_API roost_multimap_options roost_multimap_options_of(const roost_multimap *multimap);
ROOST_API uint64_t roost_multimap_memory(const roost_multimap *multimap);

#endif

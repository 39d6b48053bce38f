/* A Bloom filter, which answers "perhaps" for every key that it holds and "no" for most others. It is never
 * full: more keys raise its false-positive rate. Its bits are those of Parquet's split-block filter.
 *
 * Any context on its device may use it. Calls that take it as const may run at once from many contexts. No
 * other call may use it until one that changes it has finished on its stream. Keys may be at any address.
 * Calls on keys wait only if an array is on the host, and can otherwise be captured in a CUDA graph. */
#ifndef ROOST_BLOOM_H
#define ROOST_BLOOM_H

#include <roost/context.h>

typedef struct roost_bloom roost_bloom;
struct roost_bloom_view;

/* Start from ROOST_BLOOM_OPTIONS_INIT. Give a capacity, or else the bytes. */
typedef struct roost_bloom_options {
  size_t struct_size;
  size_t key_size;            /* from 1 to ROOST_MAX_ITEM_BYTES */
  roost_key_type key_type;    /* not ROOST_KEY_ROW */
  uint64_t capacity;          /* of distinct keys */
  double false_positive_rate; /* at that capacity; 0 means 1% */
  uint64_t bytes;             /* a multiple of 32, below 64 GiB */
} roost_bloom_options;

#define ROOST_BLOOM_OPTIONS_INIT {sizeof(roost_bloom_options), 0, ROOST_KEY_BYTES, 0, 0, 0}

/* It keeps the context's allocator, which must outlive it. Sets *out to NULL on failure. */
ROOST_API roost_status roost_bloom_create(roost_context *ctx, const roost_bloom_options *options,
                                          roost_bloom **out);

/* Frees it once the work queued on `ctx` so far is done. NULL is allowed. */
ROOST_API roost_status roost_bloom_destroy(roost_context *ctx, roost_bloom *filter);

ROOST_API roost_status roost_bloom_clear(roost_context *ctx, roost_bloom *filter);

ROOST_API roost_status roost_bloom_insert(roost_context *ctx, roost_bloom *filter, const void *keys,
                                          uint64_t n);

/* Gives 1 for each key that it may hold, and 0 for each that it does not. */
ROOST_API roost_status roost_bloom_contains(roost_context *ctx, const roost_bloom *filter, const void *keys,
                                            uint64_t n, uint8_t *found);

/* Leave `filter` with the keys of either, or with at least those of both. They must agree in their keys' size
 * and type, and in their bytes. */
ROOST_API roost_status roost_bloom_union(roost_context *ctx, roost_bloom *filter, const roost_bloom *other);
ROOST_API roost_status roost_bloom_intersect(roost_context *ctx, roost_bloom *filter,
                                             const roost_bloom *other);

/* Copy the bitset to or from an array anywhere, as Parquet stores it after its header. `bytes` must be the
 * filter's. An import replaces what the filter held. They wait if the array is on the host. */
ROOST_API roost_status roost_bloom_export(roost_context *ctx, const roost_bloom *filter, void *bits,
                                          uint64_t bytes);
ROOST_API roost_status roost_bloom_import(roost_context *ctx, roost_bloom *filter, const void *bits,
                                          uint64_t bytes);

/* Gives a view, for the operations of <roost/kernel/bloom_view.h>, which the caller includes. `where` is as
 * for a map. Its faults go to `ctx`. It lasts until the filter or `ctx` is destroyed. */
#define roost_bloom_view_of(ctx, filter, where, view)                                                        \
  roost_bloom_view_with_layout(ctx, filter, where, ROOST_VIEW_LAYOUT, view)
ROOST_API roost_status roost_bloom_view_with_layout(roost_context *ctx, roost_bloom *filter,
                                                    roost_backend where, uint32_t layout,
                                                    struct roost_bloom_view *view);

/* These are as a map's. */
ROOST_API roost_status roost_bloom_clone(roost_context *ctx, const roost_bloom *filter, roost_context *to,
                                         roost_bloom **out);
ROOST_API roost_status roost_bloom_save(roost_context *ctx, const roost_bloom *filter, const char *path);
ROOST_API roost_status roost_bloom_save_buffer(roost_context *ctx, const roost_bloom *filter, void *buffer,
                                               size_t room, size_t *bytes);
ROOST_API roost_status roost_bloom_load(roost_context *ctx, const char *path, roost_bloom **out);
ROOST_API roost_status roost_bloom_load_buffer(roost_context *ctx, const void *buffer, size_t bytes,
                                               roost_bloom **out);

/* Options that would make such a filter, by its bytes, and the bytes of device memory held. `filter` must not
 * be NULL. */
ROOST_API roost_bloom_options roost_bloom_options_of(const roost_bloom *filter);
ROOST_API uint64_t roost_bloom_memory(const roost_bloom *filter);

#endif

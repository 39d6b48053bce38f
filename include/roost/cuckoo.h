/* A cuckoo filter: a set of short tags, which answers "perhaps" for every key that it holds, "no" for most
 * others, and can erase. It never grows.
 *
 * Any context on its device may use it. Calls that take it as const may run at once from many contexts. No
 * other call may use it until one that changes it has finished on its stream. Keys may be at any address.
 * Calls on keys wait only if an array is on the host, and can otherwise be captured in a CUDA graph. */
#ifndef ROOST_CUCKOO_H
#define ROOST_CUCKOO_H

#include <roost/context.h>

typedef struct roost_cuckoo roost_cuckoo;
struct roost_cuckoo_view;

/* Start from ROOST_CUCKOO_OPTIONS_INIT. Of the tags and the buckets, what is left 0 is chosen to take the
 * least memory at the rate. With no rate either, tags have 16 bits and buckets 16 slots, or 8 slots for tags
 * of 32 bits. */
typedef struct roost_cuckoo_options {
  size_t struct_size;
  size_t key_size;            /* from 1 to ROOST_MAX_ITEM_BYTES */
  roost_key_type key_type;    /* not ROOST_KEY_ROW */
  uint64_t capacity;          /* this many distinct keys fit */
  double false_positive_rate; /* the most, at that capacity */
  uint32_t tag_bits;          /* 8, 16 or 32 */
  uint32_t bucket_slots;      /* 4, 8, 16 or 32 */
  bool is_set;   /* repeats take no room, and nothing can be erased; by default each takes a slot */
  uint64_t seed; /* of the hash; 0 draws one */
} roost_cuckoo_options;

#define ROOST_CUCKOO_OPTIONS_INIT {sizeof(roost_cuckoo_options), 0, ROOST_KEY_BYTES, 0, 0, 0, 0, false, 0}

/* It keeps the context's allocator, which must outlive it. Sets *out to NULL on failure. */
ROOST_API roost_status roost_cuckoo_create(roost_context *ctx, const roost_cuckoo_options *options,
                                           roost_cuckoo **out);

/* Frees it once the work queued on `ctx` so far is done. NULL is allowed. */
ROOST_API roost_status roost_cuckoo_destroy(roost_context *ctx, roost_cuckoo *filter);

ROOST_API roost_status roost_cuckoo_clear(roost_context *ctx, roost_cuckoo *filter);

/* `outcomes` may be NULL. Each is ROOST_INSERTED, or ROOST_PRESENT if a set seems to have the key, or
 * ROOST_REFUSED. A key that is refused is the fault ROOST_ERROR_FULL, and no other key is lost. */
ROOST_API roost_status roost_cuckoo_insert(roost_context *ctx, roost_cuckoo *filter, const void *keys,
                                           uint64_t n, uint8_t *outcomes);

/* Gives 1 for each key that it may hold, and 0 for each that it does not. */
ROOST_API roost_status roost_cuckoo_contains(roost_context *ctx, const roost_cuckoo *filter, const void *keys,
                                             uint64_t n, uint8_t *found);

/* Undoes one insert of each key. Erase only keys that were inserted: any other may take the tag of one that
 * was, which is then lost. `erased` may be NULL, and gets 1 where a tag was removed. A set refuses the call.
 */
ROOST_API roost_status roost_cuckoo_erase(roost_context *ctx, roost_cuckoo *filter, const void *keys,
                                          uint64_t n, uint8_t *erased);

/* Counts the tags, in one pass over the filter. Waits unless `size` is device memory. */
ROOST_API roost_status roost_cuckoo_size(roost_context *ctx, const roost_cuckoo *filter, uint64_t *size);

/* `filter` must not be NULL. */
ROOST_API uint64_t roost_cuckoo_slots(const roost_cuckoo *filter);

/* Gives a view, for the operations of <roost/kernel/cuckoo_view.h>, which the caller includes. `where` is as
 * for a map. Its faults go to `ctx`. It lasts until the filter or `ctx` is destroyed. */
#define roost_cuckoo_view_of(ctx, filter, where, view)                                                       \
  roost_cuckoo_view_with_layout(ctx, filter, where, ROOST_VIEW_LAYOUT, view)
ROOST_API roost_status roost_cuckoo_view_with_layout(roost_context *ctx, roost_cuckoo *filter,
                                                     roost_backend where, uint32_t layout,
                                                     struct roost_cuckoo_view *view);

/* These are as a map's. */
ROOST_API roost_status roost_cuckoo_clone(roost_context *ctx, const roost_cuckoo *filter, roost_context *to,
                                          roost_cuckoo **out);
ROOST_API roost_status roost_cuckoo_save(roost_context *ctx, const roost_cuckoo *filter, const char *path);
ROOST_API roost_status roost_cuckoo_save_buffer(roost_context *ctx, const roost_cuckoo *filter, void *buffer,
                                                size_t room, size_t *bytes);
ROOST_API roost_status roost_cuckoo_load(roost_context *ctx, const char *path, roost_cuckoo **out);
ROOST_API roost_status roost_cuckoo_load_buffer(roost_context *ctx, const void *buffer, size_t bytes,
                                                roost_cuckoo **out);

/* Options that would make such a filter, with its true rate, and the bytes of device memory held. `filter`
 * must not be NULL. */
ROOST_API roost_cuckoo_options roost_cuckoo_options_of(const roost_cuckoo *filter);
ROOST_API uint64_t roost_cuckoo_memory(const roost_cuckoo *filter);

#endif

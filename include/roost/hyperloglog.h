/* A HyperLogLog: a small sketch that estimates how many distinct keys it has seen. The same keys give the
 * same registers, in any order and on any back end.
 *
 * Any context on its device may use it. Calls that take it as const may run at once from many contexts. No
 * other call may use it until one that changes it has finished on its stream. Keys may be at any address.
 * Calls on keys wait only if an array is on the host, and can otherwise be captured in a CUDA graph. */
#ifndef ROOST_HYPERLOGLOG_H
#define ROOST_HYPERLOGLOG_H

#include <roost/context.h>

typedef struct roost_hyperloglog roost_hyperloglog;
struct roost_hyperloglog_view;

/* Start from ROOST_HYPERLOGLOG_OPTIONS_INIT. */
typedef struct roost_hyperloglog_options {
  size_t struct_size;
  size_t key_size;         /* from 1 to ROOST_MAX_ITEM_BYTES */
  roost_key_type key_type; /* not ROOST_KEY_ROW */
  /* From 8 to 18; 0 means 14. There are 2^precision registers, and the standard error is 1.04 over the root
   * of that. */
  uint32_t precision;
  uint64_t seed; /* of the hash; 0 is a seed like any other, so that sketches can be merged */
} roost_hyperloglog_options;

#define ROOST_HYPERLOGLOG_OPTIONS_INIT {sizeof(roost_hyperloglog_options), 0, ROOST_KEY_BYTES, 0, 0}

/* It keeps the context's allocator, which must outlive it. Sets *out to NULL on failure. */
ROOST_API roost_status roost_hyperloglog_create(roost_context *ctx, const roost_hyperloglog_options *options,
                                                roost_hyperloglog **out);

/* Frees it once the work queued on `ctx` so far is done. NULL is allowed. */
ROOST_API roost_status roost_hyperloglog_destroy(roost_context *ctx, roost_hyperloglog *sketch);

ROOST_API roost_status roost_hyperloglog_clear(roost_context *ctx, roost_hyperloglog *sketch);

ROOST_API roost_status roost_hyperloglog_insert(roost_context *ctx, roost_hyperloglog *sketch,
                                                const void *keys, uint64_t n);

/* Leaves `sketch` as if it had seen the other's keys too. They must have the same options. */
ROOST_API roost_status roost_hyperloglog_merge(roost_context *ctx, roost_hyperloglog *sketch,
                                               const roost_hyperloglog *other);

/* `estimate` is on the host. Waits. */
ROOST_API roost_status roost_hyperloglog_estimate(roost_context *ctx, const roost_hyperloglog *sketch,
                                                  uint64_t *estimate);

/* Gives a view, for the operations of <roost/kernel/hyperloglog_view.h>, which the caller includes. `where`
 * is as for a map. Its faults go to `ctx`. It lasts until the sketch or `ctx` is destroyed. */
#define roost_hyperloglog_view_of(ctx, sketch, where, view)                                                  \
  roost_hyperloglog_view_with_layout(ctx, sketch, where, ROOST_VIEW_LAYOUT, view)
ROOST_API roost_status roost_hyperloglog_view_with_layout(roost_context *ctx, roost_hyperloglog *sketch,
                                                          roost_backend where, uint32_t layout,
                                                          struct roost_hyperloglog_view *view);

/* These are as a map's. */
ROOST_API roost_status roost_hyperloglog_clone(roost_context *ctx, const roost_hyperloglog *sketch,
                                               roost_context *to, roost_hyperloglog **out);
ROOST_API roost_status roost_hyperloglog_save(roost_context *ctx, const roost_hyperloglog *sketch,
                                              const char *path);
ROOST_API roost_status roost_hyperloglog_save_buffer(roost_context *ctx, const roost_hyperloglog *sketch,
                                                     void *buffer, size_t room, size_t *bytes);
ROOST_API roost_status roost_hyperloglog_load(roost_context *ctx, const char *path, roost_hyperloglog **out);
ROOST_API roost_status roost_hyperloglog_load_buffer(roost_context *ctx, const void *buffer, size_t bytes,
                                                     roost_hyperloglog **out);

/* Options that would make such a sketch, and the bytes of device memory held. `sketch` must not be NULL. */
ROOST_API roost_hyperloglog_options roost_hyperloglog_options_of(const roost_hyperloglog *sketch);
ROOST_API uint64_t roost_hyperloglog_memory(const roost_hyperloglog *sketch);

#endif

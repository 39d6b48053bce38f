/* One number on a device, which the host loads and stores, and kernels update through a view. Any context on
 * its device may use it. The host's calls take their turn on the stream, and must not race with kernels. */
#ifndef ROOST_ATOMIC_H
#define ROOST_ATOMIC_H

#include <roost/context.h>

typedef struct roost_atomic roost_atomic;
struct roost_atomic_view;

/* It starts as 0. `type` has 4 or 8 bytes. It keeps the context's allocator, which must outlive it. Sets *out
 * to NULL on failure. */
ROOST_API roost_status roost_atomic_create(roost_context *ctx, roost_type type, roost_atomic **out);

/* Frees it once the work queued on `ctx` so far is done. NULL is allowed. */
ROOST_API roost_status roost_atomic_destroy(roost_context *ctx, roost_atomic *atomic);

/* Sets it to 0. */
ROOST_API roost_status roost_atomic_clear(roost_context *ctx, roost_atomic *atomic);

/* `value` has the atomic's type. It may be on the device, or on the host, in which case a load waits. */
ROOST_API roost_status roost_atomic_load_value(roost_context *ctx, const roost_atomic *atomic, void *value);
ROOST_API roost_status roost_atomic_store_value(roost_context *ctx, roost_atomic *atomic, const void *value);

/* Gives a view, for the operations of <roost/kernel/atomic_view.h>, which the caller includes. `where` is as
 * for a map. Its faults go to `ctx`. It lasts until the atomic or `ctx` is destroyed. */
#define roost_atomic_view_of(ctx, atomic, where, view)                                                       \
  roost_atomic_view_with_layout(ctx, atomic, where, ROOST_VIEW_LAYOUT, view)
ROOST_API roost_status roost_atomic_view_with_layout(roost_context *ctx, roost_atomic *atomic,
                                                     roost_backend where, uint32_t layout,
                                                     struct roost_atomic_view *view);

/* These are as a map's. */
ROOST_API roost_status roost_atomic_clone(roost_context *ctx, const roost_atomic *atomic, roost_context *to,
                                          roost_atomic **out);
ROOST_API roost_status roost_atomic_save(roost_context *ctx, const roost_atomic *atomic, const char *path);
ROOST_API roost_status roost_atomic_save_buffer(roost_context *ctx, const roost_atomic *atomic, void *buffer,
                                                size_t room, size_t *bytes);
ROOST_API roost_status roost_atomic_load(roost_context *ctx, const char *path, roost_atomic **out);
ROOST_API roost_status roost_atomic_load_buffer(roost_context *ctx, const void *buffer, size_t bytes,
                                                roost_atomic **out);

/* Its type, and the bytes of device memory held. `atomic` must not be NULL. */
ROOST_API roost_type roost_atomic_type(const roost_atomic *atomic);
ROOST_API uint64_t roost_atomic_memory(const roost_atomic *atomic);

#endif

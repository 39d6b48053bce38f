/* An array of try-locks, which kernels take through a view. Any context on its device may use it. The host's
 * calls take their turn on the stream, and must not race with kernels. */
#ifndef ROOST_LOCKS_H
#define ROOST_LOCKS_H

#include <roost/context.h>

typedef struct roost_locks roost_locks;
struct roost_locks_view;

/* All start free, and each takes 4 bytes. It keeps the context's allocator, which must outlive it. Sets *out
 * to NULL on failure. */
ROOST_API roost_status roost_locks_create(roost_context *ctx, uint64_t size, roost_locks **out);

/* Frees it once the work queued on `ctx` so far is done. NULL is allowed. */
ROOST_API roost_status roost_locks_destroy(roost_context *ctx, roost_locks *locks);

/* Frees every lock. */
ROOST_API roost_status roost_locks_clear(roost_context *ctx, roost_locks *locks);

/* Counts those that are held. `count` may be on the device, or on the host, in which case the call waits. */
ROOST_API roost_status roost_locks_held(roost_context *ctx, const roost_locks *locks, uint64_t *count);

/* Gives a view, for the operations of <roost/kernel/locks_view.h>, which the caller includes. `where` is as
 * for a map. Its faults go to `ctx`. It lasts until the locks or `ctx` are destroyed. */
#define roost_locks_view_of(ctx, locks, where, view)                                                         \
  roost_locks_view_with_layout(ctx, locks, where, ROOST_VIEW_LAYOUT, view)
ROOST_API roost_status roost_locks_view_with_layout(roost_context *ctx, roost_locks *locks,
                                                    roost_backend where, uint32_t layout,
                                                    struct roost_locks_view *view);

/* These are as a map's. */
ROOST_API roost_status roost_locks_clone(roost_context *ctx, const roost_locks *locks, roost_context *to,
                                         roost_locks **out);
ROOST_API roost_status roost_locks_save(roost_context *ctx, const roost_locks *locks, const char *path);
ROOST_API roost_status roost_locks_save_buffer(roost_context *ctx, const roost_locks *locks, void *buffer,
                                               size_t room, size_t *bytes);
ROOST_API roost_status roost_locks_load(roost_context *ctx, const char *path, roost_locks **out);
ROOST_API roost_status roost_locks_load_buffer(roost_context *ctx, const void *buffer, size_t bytes,
                                               roost_locks **out);

/* Their number, and the bytes of device memory held. `locks` must not be NULL. */
ROOST_API uint64_t roost_locks_size(const roost_locks *locks);
ROOST_API uint64_t roost_locks_memory(const roost_locks *locks);

#endif

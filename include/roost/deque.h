/* A ring of elements that the threads of a kernel push to and pop from at both ends, as a queue or a stack,
 * and that the host can grow. Each slot takes 4 bytes besides its element.
 *
 * Any context on its device may use it. Calls that take it as const may run at once from many contexts. No
 * other call may use it until one that changes it has finished on its stream. Its size is on the device, so
 * every call that needs it waits. Arrays may be on the device or on the host, at any address. */
#ifndef ROOST_DEQUE_H
#define ROOST_DEQUE_H

#include <roost/context.h>

typedef struct roost_deque roost_deque;
struct roost_deque_view;

/* It starts empty, with room for `capacity` elements of 1 to 2^30 bytes. It keeps the context's allocator,
 * which must outlive it. Sets *out to NULL on failure. */
ROOST_API roost_status roost_deque_create(roost_context *ctx, size_t item_size, uint64_t capacity,
                                          roost_deque **out);

/* Frees it once the work queued on `ctx` so far is done. NULL is allowed. */
ROOST_API roost_status roost_deque_destroy(roost_context *ctx, roost_deque *deque);

/* Does not wait, and can be captured in a CUDA graph. */
ROOST_API roost_status roost_deque_clear(roost_context *ctx, roost_deque *deque);

/* `size` is on the host. */
ROOST_API roost_status roost_deque_size(roost_context *ctx, const roost_deque *deque, uint64_t *size);

/* Grows to room for `capacity` elements, unless it has that. */
ROOST_API roost_status roost_deque_reserve(roost_context *ctx, roost_deque *deque, uint64_t capacity);

/* Adds `n` elements at one end, where they keep their order. It grows as needed. */
ROOST_API roost_status roost_deque_push(roost_context *ctx, roost_deque *deque, roost_end end,
                                        const void *items, uint64_t n);

/* Moves the `n` elements at one end to `items` in their order, or drops them if that is NULL. If there are
 * fewer it gives ROOST_ERROR_RANGE, and changes nothing. */
ROOST_API roost_status roost_deque_pop(roost_context *ctx, roost_deque *deque, roost_end end, void *items,
                                       uint64_t n);

/* Copies `n` elements, from number `first` on. If there are fewer it gives ROOST_ERROR_RANGE, and copies
 * none. */
ROOST_API roost_status roost_deque_read(roost_context *ctx, const roost_deque *deque, uint64_t first,
                                        void *items, uint64_t n);

/* Gives a view, for the operations of <roost/kernel/deque_view.h>, which the caller includes. `where` is as
 * for a map. Its faults go to `ctx`. It lasts until the deque grows, or it or `ctx` is destroyed. */
#define roost_deque_view_of(ctx, deque, where, view)                                                         \
  roost_deque_view_with_layout(ctx, deque, where, ROOST_VIEW_LAYOUT, view)
ROOST_API roost_status roost_deque_view_with_layout(roost_context *ctx, roost_deque *deque,
                                                    roost_backend where, uint32_t layout,
                                                    struct roost_deque_view *view);

/* These are as a map's. */
ROOST_API roost_status roost_deque_clone(roost_context *ctx, const roost_deque *deque, roost_context *to,
                                         roost_deque **out);
ROOST_API roost_status roost_deque_save(roost_context *ctx, const roost_deque *deque, const char *path);
ROOST_API roost_status roost_deque_save_buffer(roost_context *ctx, const roost_deque *deque, void *buffer,
                                               size_t room, size_t *bytes);
ROOST_API roost_status roost_deque_load(roost_context *ctx, const char *path, roost_deque **out);
ROOST_API roost_status roost_deque_load_buffer(roost_context *ctx, const void *buffer, size_t bytes,
                                               roost_deque **out);

/* The bytes of an element, the room for elements, and the bytes of device memory held. `deque` must not be
 * NULL. */
ROOST_API size_t roost_deque_item_size(const roost_deque *deque);
ROOST_API uint64_t roost_deque_capacity(const roost_deque *deque);
ROOST_API uint64_t roost_deque_memory(const roost_deque *deque);

#endif

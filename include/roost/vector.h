/* An array that the threads of a kernel push to or pop from, and that the host can grow.
 *
 * Any context on its device may use it. Calls that take it as const may run at once from many contexts. No
 * other call may use it until one that changes it has finished on its stream. Its size is on the device, so
 * every call that needs it waits. Arrays may be on the device or on the host, at any address. */
#ifndef ROOST_VECTOR_H
#define ROOST_VECTOR_H

#include <roost/context.h>

typedef struct roost_vector roost_vector;
struct roost_vector_view;

/* It starts empty, with room for `capacity` elements of 1 to 2^30 bytes. It keeps the context's allocator,
 * which must outlive it. Sets *out to NULL on failure. */
ROOST_API roost_status roost_vector_create(roost_context *ctx, size_t item_size, uint64_t capacity,
                                           roost_vector **out);

/* Frees it once the work queued on `ctx` so far is done. NULL is allowed. */
ROOST_API roost_status roost_vector_destroy(roost_context *ctx, roost_vector *vector);

/* Does not wait, and can be captured in a CUDA graph. */
ROOST_API roost_status roost_vector_clear(roost_context *ctx, roost_vector *vector);

/* `size` is on the host. */
ROOST_API roost_status roost_vector_size(roost_context *ctx, const roost_vector *vector, uint64_t *size);

/* Grows to room for `capacity` elements, unless it has that. */
ROOST_API roost_status roost_vector_reserve(roost_context *ctx, roost_vector *vector, uint64_t capacity);

/* Drops the elements from `size` on, or adds ones that are all zeros. It grows as needed. */
ROOST_API roost_status roost_vector_resize(roost_context *ctx, roost_vector *vector, uint64_t size);

/* Adds `n` elements in their order. It grows as needed, and they may be its own. */
ROOST_API roost_status roost_vector_append(roost_context *ctx, roost_vector *vector, const void *items,
                                           uint64_t n);

/* Moves the last `n` elements to `items` in their order, or drops them if that is NULL. If there are fewer it
 * gives ROOST_ERROR_RANGE, and changes nothing. */
ROOST_API roost_status roost_vector_pop(roost_context *ctx, roost_vector *vector, void *items, uint64_t n);

/* The elements as a plain array on the device, aligned to 256 bytes, until the vector grows. `vector` must
 * not be NULL. */
ROOST_API void *roost_vector_data(const roost_vector *vector);

/* Gives a view, for the operations of <roost/kernel/vector_view.h>, which the caller includes. `where` is as
 * for a map. Its faults go to `ctx`. It lasts until the vector grows, or it or `ctx` is destroyed. */
#define roost_vector_view_of(ctx, vector, where, view)                                                       \
  roost_vector_view_with_layout(ctx, vector, where, ROOST_VIEW_LAYOUT, view)
ROOST_API roost_status roost_vector_view_with_layout(roost_context *ctx, roost_vector *vector,
                                                     roost_backend where, uint32_t layout,
                                                     struct roost_vector_view *view);

/* These are as a map's. */
ROOST_API roost_status roost_vector_clone(roost_context *ctx, const roost_vector *vector, roost_context *to,
                                          roost_vector **out);
ROOST_API roost_status roost_vector_save(roost_context *ctx, const roost_vector *vector, const char *path);
ROOST_API roost_status roost_vector_save_buffer(roost_context *ctx, const roost_vector *vector, void *buffer,
                                                size_t room, size_t *bytes);
ROOST_API roost_status roost_vector_load(roost_context *ctx, const char *path, roost_vector **out);
ROOST_API roost_status roost_vector_load_buffer(roost_context *ctx, const void *buffer, size_t bytes,
                                                roost_vector **out);

/* The bytes of an element, the room for elements, and the bytes of device memory held. `vector` must not be
 * NULL. */
ROOST_API size_t roost_vector_item_size(const roost_vector *vector);
ROOST_API uint64_t roost_vector_capacity(const roost_vector *vector);
ROOST_API uint64_t roost_vector_memory(const roost_vector *vector);

#endif

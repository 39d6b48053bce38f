/* Memory on a context's device, and pinned memory on the host. */
#ifndef ROOST_MEMORY_H
#define ROOST_MEMORY_H

#include <roost/context.h>

/* Takes memory, aligned to 256 bytes, from the context's allocator. It is ready for work queued later on the
 * context's stream. Zero bytes, or a failure, give NULL. */
ROOST_API roost_status roost_alloc(roost_context *ctx, size_t bytes, void **out);

/* Frees memory from roost_alloc once the work queued so far is done. `ctx` must have the allocator and the
 * device that it came from. NULL is allowed. */
ROOST_API roost_status roost_free(roost_context *ctx, void *memory);

/* Host memory that a GPU copies at full speed and without a wait. On a GPU both calls may wait for the whole
 * device, so keep such memory and reuse it. */
ROOST_API roost_status roost_alloc_pinned(roost_context *ctx, size_t bytes, void **out);
ROOST_API roost_status roost_free_pinned(roost_context *ctx, void *memory);

/* The number of the GPU that has this address, or -1 for the host's memory. */
ROOST_API int roost_device_of(const void *address);

/* Copies between any two arrays that do not overlap. Waits if either is host memory that is not pinned. */
ROOST_API roost_status roost_copy(roost_context *ctx, void *to, const void *from, size_t bytes);

/* Sets `count` items to the one at `item`, a host address. `item_size` is 1, 2, 4 or 8. Waits if `array` is
 * host memory. */
ROOST_API roost_status roost_fill(roost_context *ctx, void *array, uint64_t count, const void *item,
                                  size_t item_size);

#endif

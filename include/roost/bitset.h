/* A fixed number of bits.
 *
 * Any context on its device may use it. Calls that take it as const may run at once from many contexts. No
 * other call may use it until one that changes it has finished on its stream. Calls wait only if an array or
 * a result is on the host, and can otherwise be captured in a CUDA graph. */
#ifndef ROOST_BITSET_H
#define ROOST_BITSET_H

#include <roost/context.h>

typedef struct roost_bitset roost_bitset;
struct roost_bitset_view;

/* All bits start as 0. `size` is below 2^39. It keeps the context's allocator, which must outlive it. Sets
 * *out to NULL on failure. */
ROOST_API roost_status roost_bitset_create(roost_context *ctx, uint64_t size, roost_bitset **out);

/* Frees it once the work queued on `ctx` so far is done. NULL is allowed. */
ROOST_API roost_status roost_bitset_destroy(roost_context *ctx, roost_bitset *bits);

ROOST_API roost_status roost_bitset_clear(roost_context *ctx, roost_bitset *bits);

/* These four take `n` unsigned indices of 4 or 8 bytes, in any order. `old` gets each index's bit before the
 * change, and may be NULL. The rows of an index that repeats take turns, in no fixed order. An index that is
 * out of range changes nothing and gets 0, with the fault ROOST_ERROR_RANGE. */
ROOST_API roost_status roost_bitset_set(roost_context *ctx, roost_bitset *bits, const void *indices,
                                        uint64_t n, size_t index_size, uint8_t *old);
ROOST_API roost_status roost_bitset_reset(roost_context *ctx, roost_bitset *bits, const void *indices,
                                          uint64_t n, size_t index_size, uint8_t *old);
ROOST_API roost_status roost_bitset_flip(roost_context *ctx, roost_bitset *bits, const void *indices,
                                         uint64_t n, size_t index_size, uint8_t *old);
ROOST_API roost_status roost_bitset_test(roost_context *ctx, const roost_bitset *bits, const void *indices,
                                         uint64_t n, size_t index_size, uint8_t *found);

/* For the bits `begin` to `end - 1`, which must all be there. */
ROOST_API roost_status roost_bitset_set_range(roost_context *ctx, roost_bitset *bits, uint64_t begin,
                                              uint64_t end);
ROOST_API roost_status roost_bitset_reset_range(roost_context *ctx, roost_bitset *bits, uint64_t begin,
                                                uint64_t end);
ROOST_API roost_status roost_bitset_flip_range(roost_context *ctx, roost_bitset *bits, uint64_t begin,
                                               uint64_t end);

/* Of the bits that are 1. `count` may be on the device or on the host. */
ROOST_API roost_status roost_bitset_count(roost_context *ctx, const roost_bitset *bits, uint64_t *count);
ROOST_API roost_status roost_bitset_count_range(roost_context *ctx, const roost_bitset *bits, uint64_t begin,
                                                uint64_t end, uint64_t *count);

/* Whether any, all or none of the bits are 1. `answer` is on the host. */
ROOST_API roost_status roost_bitset_any(roost_context *ctx, const roost_bitset *bits, bool *answer);
ROOST_API roost_status roost_bitset_all(roost_context *ctx, const roost_bitset *bits, bool *answer);
ROOST_API roost_status roost_bitset_none(roost_context *ctx, const roost_bitset *bits, bool *answer);

/* Leave the result in `bits`. The two must have one size, and may be one bitset. */
ROOST_API roost_status roost_bitset_and(roost_context *ctx, roost_bitset *bits, const roost_bitset *other);
ROOST_API roost_status roost_bitset_or(roost_context *ctx, roost_bitset *bits, const roost_bitset *other);
ROOST_API roost_status roost_bitset_xor(roost_context *ctx, roost_bitset *bits, const roost_bitset *other);
ROOST_API roost_status roost_bitset_and_not(roost_context *ctx, roost_bitset *bits,
                                            const roost_bitset *other);

/* Gives the indices of the bits that are 1 in order, and their number to `count`, which is on the host. If
 * that is more than `room`, it gives only the number, and ROOST_ERROR_SHORT. With an `index_size` of 4, the
 * bitset has at most 2^32 bits. */
ROOST_API roost_status roost_bitset_export(roost_context *ctx, const roost_bitset *bits, void *indices,
                                           size_t index_size, uint64_t room, uint64_t *count);

/* Gives a view, for the operations of <roost/kernel/bitset_view.h>, which the caller includes. `where` is as
 * for a map. Its faults go to `ctx`. It lasts until the bitset or `ctx` is destroyed. */
#define roost_bitset_view_of(ctx, bits, where, view)                                                         \
  roost_bitset_view_with_layout(ctx, bits, where, ROOST_VIEW_LAYOUT, view)
ROOST_API roost_status roost_bitset_view_with_layout(roost_context *ctx, roost_bitset *bits,
                                                     roost_backend where, uint32_t layout,
                                                     struct roost_bitset_view *view);

/* These are as a map's. */
ROOST_API roost_status roost_bitset_clone(roost_context *ctx, const roost_bitset *bits, roost_context *to,
                                          roost_bitset **out);
ROOST_API roost_status roost_bitset_save(roost_context *ctx, const roost_bitset *bits, const char *path);
ROOST_API roost_status roost_bitset_save_buffer(roost_context *ctx, const roost_bitset *bits, void *buffer,
                                                size_t room, size_t *bytes);
ROOST_API roost_status roost_bitset_load(roost_context *ctx, const char *path, roost_bitset **out);
ROOST_API roost_status roost_bitset_load_buffer(roost_context *ctx, const void *buffer, size_t bytes,
                                                roost_bitset **out);

/* Its bits where they are on the device, for calls that take a mask; their number; and the bytes of device
 * memory held. `bits` must not be NULL. */
ROOST_API roost_mask roost_bitset_mask(const roost_bitset *bits);
ROOST_API uint64_t roost_bitset_size(const roost_bitset *bits);
ROOST_API uint64_t roost_bitset_memory(const roost_bitset *bits);

#endif

/* Ready-made operations on arrays, which may be on the device or on the host. A call waits if any array or
 * result is on the host. Outputs must not overlap inputs, except in a scan. On a GPU, a host array that
 * indices point into is copied whole, whatever the scratch limit.
 *
 * An `item_size` is 1, 2, 4 or 8, except in a gather, and an `index_size` 4 or 8. Indices are unsigned. An
 * `op` is any but ROOST_COUNT and ROOST_MEAN, and for floats not a bitwise one. Results have the type of the
 * items. Floats get the same bits on every run on one device, except that a GPU groups a host array's by the
 * pieces that it has memory to copy. */
#ifndef ROOST_ARRAY_H
#define ROOST_ARRAY_H

#include <roost/context.h>

/* array[i] = first + i * step. `first` and `step` are host addresses of the type; NULL means 0 and 1.
 * Integers wrap, and floats are worked out as doubles. */
ROOST_API roost_status roost_sequence(roost_context *ctx, void *array, uint64_t n, roost_type type,
                                      const void *first, const void *step);

/* to[i] = from[indices[i]] for i below `n`. Its items may have 1 to ROOST_MAX_ITEM_BYTES bytes, at any
 * address. An index of `from_count` or more gives zeros and the fault ROOST_ERROR_RANGE. */
ROOST_API roost_status roost_gather(roost_context *ctx, void *to, const void *from, uint64_t from_count,
                                    size_t item_size, const void *indices, uint64_t n, size_t index_size);

/* to[indices[i]] = from[i] for i below `n`. If an index repeats, one of its items is stored. An index of
 * `to_count` or more is skipped, with the fault ROOST_ERROR_RANGE. */
ROOST_API roost_status roost_scatter(roost_context *ctx, void *to, uint64_t to_count, const void *from,
                                     size_t item_size, const void *indices, uint64_t n, size_t index_size);

/* With no items the result is the op's identity, such as 0 for a sum and the type's largest value for a
 * minimum. */
ROOST_API roost_status roost_reduce(roost_context *ctx, const void *from, uint64_t n, roost_op op,
                                    roost_type type, void *result);

/* to[i] combines the items up to i, or those before it. `to` may be `from`. `total` may be NULL. */
ROOST_API roost_status roost_inclusive_scan(roost_context *ctx, void *to, const void *from, uint64_t n,
                                            roost_op op, roost_type type, void *total);
ROOST_API roost_status roost_exclusive_scan(roost_context *ctx, void *to, const void *from, uint64_t n,
                                            roost_op op, roost_type type, void *total);

/* Copies the items whose flag is not 0, in order. `to` needs room for those alone, but is NULL only if `n` is
 * 0. `count` may be NULL. */
ROOST_API roost_status roost_select(roost_context *ctx, void *to, const void *from, size_t item_size,
                                    const uint8_t *flags, uint64_t n, uint64_t *count);

/* Likewise gives their indices. With 4-byte indices, `n` is at most 2^32. */
ROOST_API roost_status roost_select_indices(roost_context *ctx, void *to, size_t index_size,
                                            const uint8_t *flags, uint64_t n, uint64_t *count);

#endif

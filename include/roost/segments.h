/* Ready-made operations on segments, whose time follows the number of items and segments and not their shape.
 *
 * Arrays may be on the device or on the host. A call waits if any is on the host, and a GPU then copies it
 * whole, whatever the scratch limit. Outputs must not overlap inputs unless a call says so. An array of items
 * has `segments.total` of them. Offsets, ids, ranks, counts and starts are int32_t or int64_t, as their size
 * says.
 *
 * Offsets that are unsound give the fault ROOST_ERROR_SEGMENTS, whose message names one bad position. The
 * outputs are then junk, but nothing outside the arrays has been touched. More items than `at_most` allows
 * give the fault ROOST_ERROR_SHORT, and no output. */
#ifndef ROOST_SEGMENTS_H
#define ROOST_SEGMENTS_H

#include <roost/context.h>

/* Gives each item its segment, and its rank in that segment. One of the outputs may be NULL. With an
 * `index_size` of 4, `ids` allows 2^31 segments, and `ranks` 2^31 items. */
ROOST_API roost_status roost_segment_ids(roost_context *ctx, roost_segments segments, void *ids, void *ranks,
                                         size_t index_size);

/* Likewise for the `n` items from `first` on, whose outputs start at place 0. It checks only the offsets that
 * it needs. With `at_most` it ignores `segments.total`, and the window ends where the items do. */
ROOST_API roost_status roost_segment_ids_window(roost_context *ctx, roost_segments segments, uint64_t first,
                                                uint64_t n, void *ids, void *ranks, size_t index_size);

/* The inverse: writes the `count + 1` offsets of `n` sorted ids, which are from 0 to `count - 1`. Others give
 * the fault ROOST_ERROR_SEGMENTS. */
ROOST_API roost_status roost_offsets_from_ids(roost_context *ctx, void *offsets, size_t offset_size,
                                              uint64_t count, const void *ids, size_t id_size, uint64_t n);

/* Writes the `count + 1` offsets of segments with these sizes. `offsets` may be `counts` if the two have one
 * size. `total` may be NULL, on the device, or on the host. A count that is negative, or that takes the total
 * past what the offsets hold or past 2^62, gives the fault ROOST_ERROR_SEGMENTS, and junk for a total. */
ROOST_API roost_status roost_offsets_from_counts(roost_context *ctx, void *offsets, size_t offset_size,
                                                 uint64_t count, const void *counts, size_t count_size,
                                                 uint64_t *total);

/* The next four take items of 1 to 2^30 bytes, at any address. */

/* to[index] = from[segment] */
ROOST_API roost_status roost_segment_expand(roost_context *ctx, roost_segments segments, void *to,
                                            const void *from, size_t item_size);

/* An array in which each segment has an interval of its own length. `starts` has one item per segment, of the
 * offsets' size. An item whose place is not below `count` is not moved, and gives the fault
 * ROOST_ERROR_RANGE. So does each item of a segment whose start is negative. */
typedef struct roost_intervals {
  const void *starts;
  uint64_t count; /* of the array's items */
} roost_intervals;

/* to[index] = from[source.starts[segment] + rank] */
ROOST_API roost_status roost_segment_gather(roost_context *ctx, roost_segments segments, void *to,
                                            const void *from, roost_intervals source, size_t item_size);

/* to[target.starts[segment] + rank] = from[index]. Where intervals overlap, each byte is from one of the
 * items. */
ROOST_API roost_status roost_segment_scatter(roost_context *ctx, roost_segments segments, void *to,
                                             roost_intervals target, const void *from, size_t item_size);

/* Both at once. */
ROOST_API roost_status roost_segment_move(roost_context *ctx, roost_segments segments, void *to,
                                          roost_intervals target, const void *from, roost_intervals source,
                                          size_t item_size);

/* These take the ops and types of <roost/array.h>. The same call gives floats the same bits on every run on
 * one device, whatever the number of CPU threads. */

/* Writes one result per segment, which for an empty one is the op's identity. */
ROOST_API roost_status roost_segment_reduce(roost_context *ctx, roost_segments segments, void *results,
                                            const void *from, roost_op op, roost_type type);

/* to[index] combines its segment's items up to that one, or those before it. `to` may be `from`. */
ROOST_API roost_status roost_segment_inclusive_scan(roost_context *ctx, roost_segments segments, void *to,
                                                    const void *from, roost_op op, roost_type type);
ROOST_API roost_status roost_segment_exclusive_scan(roost_context *ctx, roost_segments segments, void *to,
                                                    const void *from, roost_op op, roost_type type);

#endif

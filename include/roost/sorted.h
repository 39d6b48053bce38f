/* Operations on sorted arrays of numbers.
 *
 * Arrays may be on the device or on the host. A call waits if any is on the host, and a GPU then copies it
 * whole. Outputs overlap no other array. Indices are int32_t or int64_t, as their size says. Keys that are
 * out of order give junk, but never a hang or an access outside the arrays. Working memory is borrowed from
 * the context's allocator, whatever the scratch limit. */
#ifndef ROOST_SORTED_H
#define ROOST_SORTED_H

#include <roost/join.h>

typedef struct roost_sorted {
  const void *keys;
  uint64_t count;
} roost_sorted;

/* Gives how many keys are in order, from the first on. That is all of them just if the array is sorted.
 * `count` may be on the device. */
ROOST_API roost_status roost_count_sorted(roost_context *ctx, const void *keys, uint64_t n,
                                          roost_ordering order, uint64_t *count);

/* Of equal keys, those of `a` come first. */
ROOST_API roost_status roost_merge(roost_context *ctx, void *to, roost_sorted a, roost_sorted b,
                                   roost_ordering order);

/* Each value goes with its key. Values have 1 to ROOST_MAX_ITEM_BYTES bytes, at any address. */
ROOST_API roost_status roost_merge_pairs(roost_context *ctx, void *to, roost_sorted a, roost_sorted b,
                                         roost_ordering order, void *values_to, const void *a_values,
                                         const void *b_values, size_t value_size);

typedef enum roost_bound {
  ROOST_LOWER_BOUND, /* how many keys come before the needle */
  ROOST_UPPER_BOUND  /* how many do not come after it */
} roost_bound;

/* Gives each of `n` needles, which are in any order, its bound in the haystack. */
ROOST_API roost_status roost_search_each(roost_context *ctx, roost_sorted haystack, const void *needles,
                                         uint64_t n, roost_ordering order, roost_bound bound, void *indices,
                                         size_t index_size);

/* The same for sorted needles, in one pass over both arrays. */
ROOST_API roost_status roost_search_sorted(roost_context *ctx, roost_sorted haystack, roost_sorted needles,
                                           roost_ordering order, roost_bound bound, void *indices,
                                           size_t index_size);

/* Gives each pair of a left and a right row with equal keys, in the order of the left rows and then of the
 * right ones. `rows` and `size` are as in roost_join_probe. Waits. */
ROOST_API roost_status roost_join_sorted(roost_context *ctx, roost_sorted left, roost_sorted right,
                                         roost_ordering order, roost_join_rows rows, uint64_t *size);

/* As roost_unique, but a group is a run of equal neighbours. The keys need not be sorted. Waits. */
ROOST_API roost_status roost_run_length_encode(roost_context *ctx, const void *keys, uint64_t n,
                                               roost_type type, roost_groups groups, uint64_t *count);

/* Also combines each run's values, as roost_segment_reduce does. `results` has `groups.room` items. */
ROOST_API roost_status roost_reduce_by_key(roost_context *ctx, const void *keys, uint64_t n, roost_type type,
                                           roost_groups groups, void *results, const void *values,
                                           roost_op op, roost_type value_type, uint64_t *count);

/* Places in an array. Any that are out of order or outside it give the fault ROOST_ERROR_RANGE, whose message
 * names one, and junk in the output. */
typedef struct roost_positions {
  const void *indices;
  size_t index_size;
  uint64_t count;
} roost_positions;

/* These copy `n` items of 1 to ROOST_MAX_ITEM_BYTES bytes, at any address. The first puts each of `items`
 * before its position. Positions never decrease, and may be `n`. The second leaves out the items at the
 * positions, which increase. */
ROOST_API roost_status roost_insert_at(roost_context *ctx, void *to, const void *from, uint64_t n,
                                       size_t item_size, roost_positions positions, const void *items);
ROOST_API roost_status roost_remove_at(roost_context *ctx, void *to, const void *from, uint64_t n,
                                       size_t item_size, roost_positions positions);

#endif

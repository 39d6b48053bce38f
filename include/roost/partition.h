/* Grouping rows by the owner of their key, to send them to other devices, and putting the answers back.
 *
 * Arrays may be on the device or on the host, and keys, values and answers at any address. A call waits if
 * any is on the host, and a GPU then copies it whole. Outputs overlap no other array. */
#ifndef ROOST_PARTITION_H
#define ROOST_PARTITION_H

#include <roost/context.h>

#define ROOST_MAX_OWNERS 8192
#define ROOST_MAX_PARTITION_ROWS 0xffffffffU

/* A key's owner follows from its bytes, the count and the seed, alike on every back end and in every release.
 * It is independent of where any container puts the key, even one with the same seed. */
typedef struct roost_owners {
  uint32_t count;
  uint64_t seed;
} roost_owners;

/* Owner i has the rows offsets[i] to offsets[i + 1] - 1, in no particular order. */
typedef struct roost_parts {
  void *keys, *values;
  int64_t *offsets; /* one more than there are owners */
  uint32_t *places; /* where each of the caller's rows went; may be NULL */
} roost_parts;

/* The keys have no nulls. With a `value_size` of 0 there are no values. */
ROOST_API roost_status roost_partition(roost_context *ctx, roost_owners owners, roost_keys keys,
                                       const void *values, size_t value_size, roost_parts parts);

/* to[i] = answers[places[i]], for `n` answers, as roost_gather does it. */
ROOST_API roost_status roost_unpartition(roost_context *ctx, void *to, const void *answers,
                                         size_t answer_size, const uint32_t *places, uint64_t n);

#endif

/* Aggregates by dense ids. A group's sums, extremes and counts are 8-byte words in a row, so that one access
 * to memory serves them all. Each team keeps the groups that it meets first in its scratch memory, which
 * takes the hot ones. */
#ifndef ROOST_RELATIONAL_AGGREGATE_H
#define ROOST_RELATIONAL_AGGREGATE_H

#include "map/passes.h"

#include <roost/relational.h>

/* Of one pass. A mean has two words. */
enum { ROOST_MAX_AGGREGATES = 16, ROOST_MAX_AGGREGATE_WORDS = 2 * ROOST_MAX_AGGREGATES };

/* What a word takes from each row. */
typedef struct roost_word_source {
  const void *values; /* NULL for a count */
  roost_mask valid;
  roost_type type;
  roost_update update;
} roost_word_source;

typedef struct roost_aggregate_args {
  const void *ids;
  uint32_t id_size;
  int64_t rows, groups;
  uint64_t *table;
  uint32_t *fault;
  uint32_t words, aggregate_count;
  uint32_t cache_bits; /* of the groups in a team's scratch memory */
  uint32_t copy_bits;  /* of the copies that it keeps of each, among which a GPU's lanes spread */
  bool shared;         /* there are several teams */
  roost_word_source sources[ROOST_MAX_AGGREGATE_WORDS];
  roost_aggregate aggregates[ROOST_MAX_AGGREGATES];
} roost_aggregate_args;

/* For an aggregate that has been checked. */
ROOST_INLINE uint32_t roost_result_size_of(roost_aggregate aggregate) {
  const bool keeps_type = aggregate.op == ROOST_MIN || aggregate.op == ROOST_MAX ||
                          (aggregate.op == ROOST_SUM && aggregate.type >= ROOST_F32);
  return keeps_type ? roost_type_size(aggregate.type) : 8;
}

/* Over the table's words, by teams, and over the groups. */
ROOST_DECLARE_KERNEL(roost_start_aggregates);
ROOST_DECLARE_KERNEL(roost_aggregate_rows);
ROOST_DECLARE_KERNEL(roost_finish_aggregates);

ROOST_INTERNAL roost_status roost_aggregates_check(const roost_aggregate *aggregates, size_t count,
                                                   uint64_t rows, uint64_t groups);

/* For aggregates that have been checked, whose arrays are anywhere, and ids on the device. */
ROOST_INTERNAL roost_status roost_aggregates_run(roost_context *ctx, const void *ids, size_t id_size,
                                                 uint64_t rows, uint64_t groups,
                                                 const roost_aggregate *aggregates, size_t count);

#endif

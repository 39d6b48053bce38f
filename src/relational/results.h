/* The outputs of joins and of groupings, whether by hashing or of sorted keys. */
#ifndef ROOST_RELATIONAL_RESULTS_H
#define ROOST_RELATIONAL_RESULTS_H

#include "core/whole.h"

#include <roost/join.h>

/* For sides of these sizes. */
roost_status roost_join_rows_check(const roost_context *ctx, roost_join_rows rows, uint64_t left,
                                   uint64_t right, const uint64_t *size);

/* Tells the caller the size. If the rows are wanted and have room, it hands their two arrays to `write`, and
 * waits. They must not overlap the caller's two `inputs`. */
roost_status roost_join_rows_write(roost_context *ctx, const roost_whole *inputs, roost_join_rows rows,
                                   uint64_t size, uint64_t *told, roost_whole_work *write, void *state);

enum { ROOST_GROUP_KEYS, ROOST_GROUP_FIRST, ROOST_GROUP_COUNTS, ROOST_GROUP_INVERSE, ROOST_GROUP_ARRAYS };

/* Also chooses an index size for groups that have no indices. */
roost_status roost_groups_check(const roost_context *ctx, roost_groups *groups, uint64_t rows,
                                const uint64_t *count);

/* Tells the caller the count, and checks the room. `with_results` says that another array needs it too. */
roost_status roost_groups_tell(roost_groups groups, bool with_results, uint64_t count, uint64_t *told);

void roost_groups_outputs(roost_groups groups, size_t key_size, uint64_t rows, uint64_t count,
                          roost_whole *arrays);

static inline roost_groups roost_groups_at(roost_groups groups, void *const *arrays) {
  return (roost_groups){groups.room,
                        arrays[ROOST_GROUP_KEYS],
                        arrays[ROOST_GROUP_FIRST],
                        arrays[ROOST_GROUP_COUNTS],
                        arrays[ROOST_GROUP_INVERSE],
                        groups.index_size};
}

#endif

#include "relational/results.h"

#include <inttypes.h>

static roost_whole optional(const char *name, void *data, size_t item_size, uint64_t count) {
  return roost_whole_output(name, data, data ? item_size : 0, count);
}

roost_status roost_join_rows_check(const roost_context *ctx, roost_join_rows rows, uint64_t left,
                                   uint64_t right, const uint64_t *size) {
  uint64_t most_pairs;
  if (rows.left || rows.right) ROOST_TRY(roost_index_size_check("rows.index_size", rows.index_size));
  if (rows.index_size == 4 && ((rows.left && left > INT32_MAX) || (rows.right && right > INT32_MAX)))
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "a side has more rows than 4-byte indices allow, 2^31 - 1");
  if (__builtin_mul_overflow(left + 1, right + 1, &most_pairs))
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "the product of the sides' rows is past the limit of 2^64");
  return roost_host_check(ctx, "size", size);
}

roost_status roost_join_rows_write(roost_context *ctx, const roost_whole *inputs, roost_join_rows rows,
                                   uint64_t size, uint64_t *told, roost_whole_work *write, void *state) {
  if (told) *told = size;
  if (!rows.left && !rows.right) return ROOST_OK;
  if (size > rows.room)
    return ROOST_FAIL(ROOST_ERROR_SHORT, "the join has %" PRIu64 " rows, and there is room for %" PRIu64,
                      size, rows.room);
  const roost_whole arrays[] = {optional("rows.left", rows.left, rows.index_size, size),
                                optional("rows.right", rows.right, rows.index_size, size), inputs[0],
                                inputs[1]};
  ROOST_TRY(roost_whole_check_apart(arrays, 4, false));
  ROOST_TRY(roost_whole_run(ctx, arrays, 2, write, state));
  return roost_wait(ctx);
}

roost_status roost_groups_check(const roost_context *ctx, roost_groups *groups, uint64_t rows,
                                const uint64_t *count) {
  if (groups->first || groups->counts || groups->inverse)
    ROOST_TRY(roost_index_size_check("groups.index_size", groups->index_size));
  else
    groups->index_size = rows > INT32_MAX ? 8 : 4;
  if (groups->index_size == 4 && rows > INT32_MAX)
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "%" PRIu64 " rows are past the limit of 4-byte indices, 2^31 - 1",
                      rows);
  ROOST_TRY(roost_host_check(ctx, "count", count));
  return roost_refuse_capture(ctx, "waits");
}

roost_status roost_groups_tell(roost_groups groups, bool with_results, uint64_t count, uint64_t *told) {
  if (told) *told = count;
  if (count > groups.room && (groups.keys || groups.first || groups.counts || with_results))
    return ROOST_FAIL(ROOST_ERROR_SHORT, "there are %" PRIu64 " groups, and room for %" PRIu64, count,
                      groups.room);
  return ROOST_OK;
}

void roost_groups_outputs(roost_groups groups, size_t key_size, uint64_t rows, uint64_t count,
                          roost_whole *arrays) {
  arrays[ROOST_GROUP_KEYS] = roost_whole_unaligned(optional("groups.keys", groups.keys, key_size, count));
  arrays[ROOST_GROUP_FIRST] = optional("groups.first", groups.first, groups.index_size, count);
  arrays[ROOST_GROUP_COUNTS] = optional("groups.counts", groups.counts, groups.index_size, count);
  arrays[ROOST_GROUP_INVERSE] = optional("groups.inverse", groups.inverse, groups.index_size, rows);
}

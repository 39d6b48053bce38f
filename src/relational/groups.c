/* The calls that group rows, and their checks. */
#include "map/keys.h"
#include "relational/aggregate.h"
#include "relational/unique.h"

#include <inttypes.h>

enum { KEYS, FIRST, COUNTS, INVERSE, OUTPUTS };

typedef struct group_call {
  roost_grouping grouping;
  roost_groups groups;
  const roost_aggregate *aggregates;
  size_t aggregate_count;
  uint64_t *count;
} group_call;

static void outputs_of(const group_call *call, uint64_t groups, roost_whole *arrays) {
  const roost_groups given = call->groups;
  const uint32_t size = (uint32_t)given.index_size;
  const roost_keys keys = call->grouping.keys;
  arrays[KEYS] = (roost_whole){
      {"groups.keys", given.keys, given.keys ? (uint32_t)keys.size : 0, ROOST_OUTPUT}, groups, 1, false};
  arrays[FIRST] = (roost_whole){.array = {"groups.first", given.first, given.first ? size : 0, ROOST_OUTPUT},
                                .count = groups};
  arrays[COUNTS] = (roost_whole){
      .array = {"groups.counts", given.counts, given.counts ? size : 0, ROOST_OUTPUT}, .count = groups};
  arrays[INVERSE] =
      (roost_whole){.array = {"groups.inverse", given.inverse, given.inverse ? size : 0, ROOST_OUTPUT},
                    .count = keys.count};
}

/* Aggregates need the inverse, whether the caller does or not. */
static roost_status write_outputs(roost_context *ctx, void *const *arrays, void *state) {
  group_call *call = state;
  const uint64_t rows = call->grouping.keys.count;
  roost_groups groups = {
      0, arrays[KEYS], arrays[FIRST], arrays[COUNTS], arrays[INVERSE], call->groups.index_size};
  void *own_inverse = NULL;
  if (call->aggregate_count && rows && !groups.inverse) {
    ROOST_TRY(
        roost_allocate(ctx, &ctx->allocator, rows * groups.index_size, "the rows' groups", &own_inverse));
    groups.inverse = own_inverse;
  }
  roost_status status = roost_grouping_write(ctx, &call->grouping, groups);
  roost_grouping_close(ctx, &call->grouping);
  if (status == ROOST_OK)
    status = roost_aggregates_run(ctx, groups.inverse, groups.index_size, rows, call->grouping.count,
                                  call->aggregates, call->aggregate_count);
  roost_release(ctx, &ctx->allocator, own_inverse);
  return status;
}

static roost_status find_groups(roost_context *ctx, void *const *arrays, void *state) {
  group_call *call = state;
  const roost_groups groups = call->groups;
  roost_whole outputs[OUTPUTS];
  call->grouping.keys = roost_keys_at(call->grouping.keys, arrays);
  ROOST_TRY(roost_grouping_open(ctx, &call->grouping));
  const uint64_t count = call->grouping.count;
  if (call->count) *call->count = count;
  if (count > groups.room && (groups.keys || groups.first || groups.counts || call->aggregate_count))
    return ROOST_FAIL(ROOST_ERROR_SHORT, "there are %" PRIu64 " groups, and room for %" PRIu64, count,
                      groups.room);
  outputs_of(call, count, outputs);
  ROOST_TRY(roost_whole_run(ctx, outputs, OUTPUTS, write_outputs, call));
  return roost_wait(ctx);
}

static roost_status group(roost_context *ctx, roost_keys keys, roost_groups groups,
                          const roost_aggregate *aggregates, size_t aggregate_count, uint64_t *count) {
  roost_whole inputs[2];
  const bool indexed = groups.first || groups.counts || groups.inverse;
  ROOST_TRY(roost_keys_check(keys, "keys", inputs));
  if (indexed) ROOST_TRY(roost_index_size_check("groups.index_size", groups.index_size));
  if (!indexed) groups.index_size = keys.count > INT32_MAX ? 8 : 4;
  if (keys.count > (groups.index_size == 4 ? INT32_MAX : ROOST_MAX_GROUPED_ROWS))
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "%" PRIu64 " rows are past the limit of %s", keys.count,
                      groups.index_size == 4 ? "4-byte indices, 2^31 - 1" : "2^32 - 1");
  ROOST_TRY(
      roost_aggregates_check(aggregates, aggregate_count, keys.count, roost_min(groups.room, keys.count)));
  ROOST_TRY(roost_host_check(ctx, "count", count));
  ROOST_TRY(roost_refuse_capture(ctx, "waits"));
  group_call call = {{.keys = keys}, groups, aggregates, aggregate_count, count};
  const roost_status status = roost_whole_run(ctx, inputs, 2, find_groups, &call);
  roost_grouping_close(ctx, &call.grouping);
  return status;
}

roost_status roost_unique(roost_context *ctx, roost_keys keys, roost_groups groups, uint64_t *count) {
  ROOST_CALL(ctx, group(ctx, keys, groups, NULL, 0, count));
}

roost_status roost_group_by(roost_context *ctx, roost_keys keys, roost_groups groups,
                            const roost_aggregate *aggregates, size_t aggregate_count, uint64_t *count) {
  ROOST_CALL(ctx, group(ctx, keys, groups, aggregates, aggregate_count, count));
}

typedef struct ids_call {
  roost_whole ids;
  uint64_t groups;
  const roost_aggregate *aggregates;
  size_t aggregate_count;
} ids_call;

static roost_status aggregate_by_ids(roost_context *ctx, void *const *arrays, void *state) {
  const ids_call *call = state;
  return roost_aggregates_run(ctx, arrays[0], call->ids.array.item_size, call->ids.count, call->groups,
                              call->aggregates, call->aggregate_count);
}

static roost_status group_by_ids(roost_context *ctx, const void *ids, size_t id_size, uint64_t n,
                                 uint64_t groups, const roost_aggregate *aggregates, size_t aggregate_count) {
  ROOST_TRY(roost_index_size_check("id_size", id_size));
  if (groups > ROOST_MAX_BYTES / sizeof(uint64_t[ROOST_MAX_AGGREGATE_WORDS]))
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "%" PRIu64 " groups are past the limit of 2^48", groups);
  ROOST_TRY(roost_aggregates_check(aggregates, aggregate_count, n, groups));
  ids_call call = {{.array = {"ids", (void *)ids, (uint32_t)id_size, ROOST_INPUT}, .count = n},
                   groups,
                   aggregates,
                   aggregate_count};
  return roost_whole_run(ctx, &call.ids, 1, aggregate_by_ids, &call);
}

roost_status roost_group_by_ids(roost_context *ctx, const void *ids, size_t id_size, uint64_t n,
                                uint64_t group_count, const roost_aggregate *aggregates,
                                size_t aggregate_count) {
  ROOST_CALL(ctx, group_by_ids(ctx, ids, id_size, n, group_count, aggregates, aggregate_count));
}

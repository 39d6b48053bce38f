/* The calls on arrays. Indices and offsets have 8 bytes. */
#include "calls.h"
#include "array_kernels.h"

/* Keys are five words: the address, the size, the count, the type and the mask. */
static roost_keys keys_at(const call_frame *call, int at) {
  return (roost_keys){P(at), N(at + 1), N(at + 2), AS(roost_key_type, at + 3), {P(at + 4), 0}};
}

#define SEGMENTS(at) ((roost_segments){P(at), 8, N(at + 1), N(at + 2), false})
#define SORTED(at) ((roost_sorted){P(at), N(at + 1)})
#define ORDER(at) ((roost_ordering){AS(roost_type, at), N(at + 1)})

static roost_status follow(roost_context *ctx, roost_context *earlier) {
  roost_event *event;
  roost_status status = roost_event_create(ctx, &event);
  if (status != ROOST_OK) return status;
  status = roost_event_record(earlier, event);
  if (status == ROOST_OK) status = roost_event_follow(ctx, event);
  (void)roost_event_destroy(ctx, event);
  return status;
}

/* After the ids, their count and that of the groups: the values, their type, the op and the results. Each of
 * those arrays is several columns, whose number and sizes in bytes come last. */
static roost_status aggregate(call_frame *call) {
  roost_aggregate *columns = calloc(N(7) + 1, sizeof *columns);
  if (!columns) return ROOST_ERROR_NO_MEMORY;
  for (uint64_t i = 0; i < N(7); i++)
    columns[i] = (roost_aggregate){(const char *)P(3) + i * N(8),
                                   AS(roost_type, 4),
                                   AS(roost_op, 5),
                                   (char *)P(6) + i * N(9),
                                   {NULL, 0}};
  const roost_status status = roost_group_by_ids(call->ctx, P(0), 8, N(1), N(2), columns, N(7));
  free(columns);
  return status;
}

/* clang-format off */
#define ARRAY_CALLS(CALL)                                                                                    \
  CALL(sync, 0, roost_sync(ctx))                                                                             \
  CALL(sync_device, 0, roost_sync_device(ctx))                                                               \
  CALL(is_idle, 0, roost_poll(ctx, (bool *)&call->number))                                                   \
  CALL(follow, 1, follow(ctx, P(0)))                                                                         \
  CALL(report_faults, 1, roost_sync_device(P(0)))                                                            \
  CALL(copy, 3, roost_copy(ctx, P(0), P(1), N(2)))                                                           \
  CALL(fill_bytes, 3, roost_fill(ctx, P(0), N(1), &N(2), 1))                                                 \
  CALL(multiples, 3, roost_sequence(ctx, P(0), N(1), ROOST_I64, NULL, &N(2)))                                \
  CALL(gather, 6, roost_gather(ctx, P(0), P(1), N(2), N(3), P(4), N(5), 8))                                  \
  CALL(reduce, 5, roost_reduce(ctx, P(0), N(1), AS(roost_op, 2), AS(roost_type, 3), P(4)))                   \
  CALL(convert, 2, roost_parallel_for(ctx, &convert_elements, 0, AS(int64_t, 0), P(1)))                      \
  CALL(count_misfits, 2, roost_parallel_reduce(ctx, &convert_and_count, 0, AS(int64_t, 0), P(1),             \
                                               &call->number))                                               \
  CALL(flag_below, 3, roost_parallel_for(ctx, &flag_bytes_below, 0, AS(int64_t, 1),                          \
                                         &(below_args){P(0), N(2)}))                                         \
  CALL(flag_new_ids, 5, roost_parallel_scan(ctx, &flag_new_ids, 0, AS(int64_t, 2),                           \
                                            &(firsts_args){P(0), P(1), P(3), AS(int64_t, 4)}, NULL))         \
  CALL(unique, 9, roost_unique(ctx, keys_at(call, 0), (roost_groups){N(2), P(5), P(6), P(7), P(8), 8},       \
                               &call->number))                                                               \
  CALL(isin, 11, roost_isin(ctx, keys_at(call, 0), keys_at(call, 5), P(10)))                                 \
  CALL(aggregate, 10, aggregate(call))                                                                       \
  CALL(join_create, 5, (call->destroy = destroy_join,                                                        \
                        roost_join_create(ctx, keys_at(call, 0), false, (roost_join **)&call->made)))        \
  CALL(join_probe, 10, even_if_short(roost_join_probe(ctx, P(0), AS(roost_join_kind, 1), keys_at(call, 2),   \
                                     (roost_join_rows){P(7), P(8), 8, N(9)}, &call->number)))                \
  CALL(offsets_from_counts, 4, roost_offsets_from_counts(ctx, P(0), 8, N(1), P(2), N(3), &call->number))     \
  CALL(segment_ids, 5, roost_segment_ids(ctx, SEGMENTS(0), P(3), P(4), 8))                                   \
  CALL(segment_expand, 6, roost_segment_expand(ctx, SEGMENTS(0), P(3), P(4), N(5)))                          \
  CALL(segment_reduce, 7, roost_segment_reduce(ctx, SEGMENTS(0), P(3), P(4), AS(roost_op, 5),                \
                                               AS(roost_type, 6)))                                           \
  CALL(sort, 5, roost_sort(ctx, P(0), P(1), N(2), ORDER(3)))                                                 \
  CALL(argsort, 6, roost_argsort(ctx, P(0), P(1), N(2), ORDER(3), P(5), 8))                                  \
  CALL(segment_sort, 7, roost_segment_sort(ctx, SEGMENTS(0), P(3), P(4), ORDER(5)))                          \
  CALL(segment_argsort, 8, roost_segment_argsort(ctx, SEGMENTS(0), P(3), P(4), ORDER(5), P(7), 8))           \
  CALL(segment_sort_pairs, 9, roost_segment_sort_pairs(ctx, SEGMENTS(0), P(3), P(4), ORDER(5), P(7), P(8),   \
                                                       8))                                                   \
  CALL(merge, 7, roost_merge(ctx, P(0), SORTED(1), SORTED(3), ORDER(5)))                                     \
  CALL(search, 8, roost_search_each(ctx, SORTED(0), P(2), N(3), ORDER(4), AS(roost_bound, 6), P(7), 8))
/* clang-format on */

static roost_status destroy_join(roost_context *ctx, void *join) {
  return roost_join_destroy(ctx, join);
}

ARRAY_CALLS(DEFINE_CALL)

call_spec array_calls[] = {ARRAY_CALLS(LIST_CALL){.run = NULL}};

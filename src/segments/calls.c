/* The ready-made calls that walk segments, and their checks. */
#include "segments/builtin.h"
#include "segments/move.h"
#include "segments/walk.h"

#include <inttypes.h>
#include <roost/memory.h>
#include <roost/segments.h>

enum { TO = ROOST_OFFSETS + 1, FROM, TO_STARTS, FROM_STARTS, RANKS, ARRAYS };

#define MAX_ITEM_BYTES ((size_t)1 << 30)

typedef struct segment_call {
  roost_segment_task task;
  roost_segment_job job;
  roost_segment_args args;
  roost_whole arrays[ARRAYS];
} segment_call;

static roost_segment_picker *picker(const roost_context *ctx, roost_segment_task task) {
  const bool folds = task >= ROOST_TASK_REDUCE;
#ifdef ROOST_WITH_CUDA
  if (ctx->backend == ROOST_BACKEND_CUDA) return folds ? roost_pick_folder_cuda : roost_pick_mover_cuda;
#endif
  return folds ? ROOST_ISA_PICK(ctx, roost_pick_folder) : ROOST_ISA_PICK(ctx, roost_pick_mover);
}

static roost_status walk(roost_context *ctx, segment_call *call) {
  const roost_kernel *kernel = picker(ctx, call->task)(call->task, &call->args, &call->job);
  return roost_walk_run(ctx, kernel, &call->job, &call->args);
}

/* A side of a move that has no starts has the offsets for them. */
static roost_status walk_offsets(roost_context *ctx, void *const *arrays, void *state) {
  segment_call *call = state;
  roost_walk_point_at(&call->job, arrays[ROOST_OFFSETS]);
  call->args.to = arrays[TO];
  call->args.from = arrays[FROM];
  call->args.ranks = arrays[RANKS];
  call->args.to_starts = arrays[arrays[TO_STARTS] ? TO_STARTS : ROOST_OFFSETS];
  call->args.from_starts = arrays[arrays[FROM_STARTS] ? FROM_STARTS : ROOST_OFFSETS];
  call->args.to_count = call->arrays[TO].count;
  call->args.from_count = call->arrays[FROM].count;
  if (call->task == ROOST_TASK_REDUCE) call->job.results = arrays[TO];
  return walk(ctx, call);
}

static roost_status run(roost_context *ctx, segment_call *call) {
  return call->job.cuts.count ? roost_whole_run(ctx, call->arrays, ARRAYS, walk_offsets, call) : ROOST_OK;
}

static roost_status prepare(const roost_context *ctx, roost_segment_task task, roost_segments segments,
                            segment_call *call) {
  *call = (segment_call){.task = task};
  return roost_walk_prepare(ctx, segments, &call->job, &call->arrays[ROOST_OFFSETS]);
}

static roost_whole input(const segment_call *call, const char *name, const void *data, uint64_t count) {
  return (roost_whole){.array = {name, (void *)data, call->args.item_size, ROOST_INPUT}, .count = count};
}

static roost_whole output(const segment_call *call, const char *name, void *data, uint64_t count) {
  return (roost_whole){.array = {name, data, call->args.item_size, ROOST_OUTPUT},
                       .count = count,
                       .sparse = call->job.kind == ROOST_CUTS_AT_MOST};
}

static roost_status write_ids(roost_context *ctx, roost_segments segments, bool windowed, uint64_t first,
                              uint64_t n, void *ids, void *ranks, size_t index_size) {
  segment_call call;
  if (windowed && segments.at_most) segments.total = ROOST_ANY_TOTAL;
  ROOST_TRY(prepare(ctx, ROOST_TASK_IDS, segments, &call));
  ROOST_TRY(roost_index_size_check("index_size", index_size));
  ROOST_REQUIRE(segments.at_most || (first <= segments.total && n <= segments.total - first),
                "a window of %" PRIu64 " items from %" PRIu64 " on ends after the total, %" PRIu64, n, first,
                segments.total);
  ROOST_REQUIRE(ids || ranks || !n, "ids and ranks are both NULL");
  call.job.windowed = windowed;
  call.job.first = (int64_t)roost_min(first, (uint64_t)call.job.end);
  call.job.end = call.job.first + (int64_t)roost_min(n, (uint64_t)(call.job.end - call.job.first));
  const uint64_t most = roost_index_limit(index_size) + 1;
  if (ids && segments.count > most)
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "the ids of %" PRIu64 " segments do not fit 4 bytes",
                      segments.count);
  if (ranks && (uint64_t)call.job.end > most)
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "the ranks of items up to %" PRId64 " might not fit 4 bytes",
                      call.job.end - 1);
  call.args.item_size = (uint32_t)index_size;
  if (ids) call.arrays[TO] = output(&call, "ids", ids, n);
  if (ranks) call.arrays[RANKS] = output(&call, "ranks", ranks, n);
  return windowed && call.job.first == call.job.end ? ROOST_OK : run(ctx, &call);
}

roost_status roost_segment_ids(roost_context *ctx, roost_segments segments, void *ids, void *ranks,
                               size_t index_size) {
  ROOST_CALL(ctx, write_ids(ctx, segments, false, 0, segments.total, ids, ranks, index_size));
}

roost_status roost_segment_ids_window(roost_context *ctx, roost_segments segments, uint64_t first, uint64_t n,
                                      void *ids, void *ranks, size_t index_size) {
  ROOST_CALL(ctx, write_ids(ctx, segments, true, first, n, ids, ranks, index_size));
}

/* The ids cut the range of segments into `n + 1` parts. A segment's part is the number of ids up to its own,
 * which is its end. */
static roost_status walk_ids(roost_context *ctx, void *const *arrays, void *state) {
  segment_call *call = state;
  if (!arrays[TO]) return ROOST_OK;
  call->job.cuts.at = arrays[FROM];
  call->args.to = (char *)arrays[TO] + call->args.item_size;
  ROOST_TRY(ctx->ops->fill(ctx, arrays[TO], 1, 0, call->args.item_size));
  return walk(ctx, call);
}

static roost_status offsets_from_ids(roost_context *ctx, void *offsets, size_t offset_size, uint64_t count,
                                     const void *ids, size_t id_size, uint64_t n) {
  ROOST_TRY(roost_index_size_check("offset_size", offset_size));
  ROOST_TRY(roost_index_size_check("id_size", id_size));
  if (n > roost_index_limit(offset_size) || count > ROOST_MAX_INDICES)
    return ROOST_FAIL(ROOST_ERROR_LIMIT,
                      "%" PRIu64 " ids of %" PRIu64 " segments are past the limit of %zu-byte offsets", n,
                      count, offset_size);
  segment_call call = {
      .task = ROOST_TASK_IDS,
      .job = {.cuts = {NULL, (int64_t)n + 1, (int64_t)count, (uint32_t)id_size, 1},
              .kind = ROOST_CUTS_IDS,
              .end = (int64_t)count,
              .defect = &ctx->mailbox->defect},
      .args.item_size = (uint32_t)offset_size,
      .arrays[FROM] = {.array = {"ids", (void *)ids, (uint32_t)id_size, ROOST_INPUT}, .count = n}};
  call.arrays[TO] = output(&call, "offsets", offsets, offsets || count || n ? count + 1 : 0);
  return roost_whole_run(ctx, call.arrays, ARRAYS, walk_ids, &call);
}

roost_status roost_offsets_from_ids(roost_context *ctx, void *offsets, size_t offset_size, uint64_t count,
                                    const void *ids, size_t id_size, uint64_t n) {
  ROOST_CALL(ctx, offsets_from_ids(ctx, offsets, offset_size, count, ids, id_size, n));
}

static roost_whole starts_of(roost_segments segments, const char *name, const roost_intervals *intervals) {
  if (!intervals) return (roost_whole){0};
  return (roost_whole){
      .array = {name, (void *)intervals->starts, (uint32_t)segments.offset_size, ROOST_INPUT},
      .count = segments.count};
}

roost_status roost_intervals_move(roost_context *ctx, roost_segments segments, void *to,
                                  const roost_intervals *target, const void *from,
                                  const roost_intervals *source, size_t item_size) {
  segment_call call;
  const bool expands = !target && !source;
  ROOST_TRY(prepare(ctx, expands ? ROOST_TASK_EXPAND : ROOST_TASK_MOVE, segments, &call));
  ROOST_REQUIRE(item_size, "item_size is 0");
  if (item_size > MAX_ITEM_BYTES)
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "item_size is %zu; the limit is 2^30", item_size);
  if (!expands && (uint64_t)call.job.end > ROOST_MAX_INDICES / item_size) {
    if (!segments.at_most) return ROOST_FAIL(ROOST_ERROR_LIMIT, "the move is past the limit of 2^62 bytes");
    call.job.end = call.job.cuts.total = (int64_t)(ROOST_MAX_INDICES / item_size);
  }
  call.args.item_size = (uint32_t)item_size;
  call.arrays[TO] = output(&call, "to", to, target ? target->count : segments.total);
  call.arrays[FROM] = input(&call, "from", from,
                            source    ? source->count
                            : expands ? segments.count
                                      : segments.total);
  call.arrays[TO].alignment = call.arrays[FROM].alignment = 1;
  call.arrays[TO].sparse |= !expands;
  call.arrays[TO_STARTS] = starts_of(segments, "target.starts", target);
  call.arrays[FROM_STARTS] = starts_of(segments, "source.starts", source);
  return run(ctx, &call);
}

roost_status roost_intervals_gather(roost_context *ctx, roost_segment_job job, void *to, const void *from,
                                    roost_intervals source, uint32_t item_size) {
  const roost_segment_args args = {.to = (char *)to - job.first * item_size,
                                   .from = from,
                                   .to_starts = (const char *)job.cuts.at - job.cuts.size,
                                   .from_starts = source.starts,
                                   .to_count = (uint64_t)job.end,
                                   .from_count = source.count,
                                   .item_size = item_size};
  return walk(ctx, &(segment_call){.task = ROOST_TASK_MOVE, .job = job, .args = args});
}

roost_status roost_segment_expand(roost_context *ctx, roost_segments segments, void *to, const void *from,
                                  size_t item_size) {
  ROOST_CALL(ctx, roost_intervals_move(ctx, segments, to, NULL, from, NULL, item_size));
}

roost_status roost_segment_gather(roost_context *ctx, roost_segments segments, void *to, const void *from,
                                  roost_intervals source, size_t item_size) {
  ROOST_CALL(ctx, roost_intervals_move(ctx, segments, to, NULL, from, &source, item_size));
}

roost_status roost_segment_scatter(roost_context *ctx, roost_segments segments, void *to,
                                   roost_intervals target, const void *from, size_t item_size) {
  ROOST_CALL(ctx, roost_intervals_move(ctx, segments, to, &target, from, NULL, item_size));
}

roost_status roost_segment_move(roost_context *ctx, roost_segments segments, void *to, roost_intervals target,
                                const void *from, roost_intervals source, size_t item_size) {
  ROOST_CALL(ctx, roost_intervals_move(ctx, segments, to, &target, from, &source, item_size));
}

static roost_status fold(roost_context *ctx, roost_segment_task task, bool inclusive, roost_segments segments,
                         void *to, const void *from, roost_op op, roost_type type) {
  segment_call call;
  ROOST_TRY(prepare(ctx, task, segments, &call));
  ROOST_TRY(roost_arithmetic_pick(op, type, &call.args.arithmetic, &call.args.item_size));
  call.args.inclusive = inclusive;
  call.arrays[TO] = task == ROOST_TASK_REDUCE ? output(&call, "results", to, segments.count)
                                              : output(&call, "to", to, segments.total);
  call.arrays[FROM] = input(&call, "from", from, segments.total);
  return run(ctx, &call);
}

roost_status roost_segments_fold(roost_context *ctx, roost_segments segments, void *results, const void *from,
                                 roost_op op, roost_type type) {
  return fold(ctx, ROOST_TASK_REDUCE, false, segments, results, from, op, type);
}

roost_status roost_segment_reduce(roost_context *ctx, roost_segments segments, void *results,
                                  const void *from, roost_op op, roost_type type) {
  ROOST_CALL(ctx, roost_segments_fold(ctx, segments, results, from, op, type));
}

roost_status roost_segment_inclusive_scan(roost_context *ctx, roost_segments segments, void *to,
                                          const void *from, roost_op op, roost_type type) {
  ROOST_CALL(ctx, fold(ctx, ROOST_TASK_SCAN, true, segments, to, from, op, type));
}

roost_status roost_segment_exclusive_scan(roost_context *ctx, roost_segments segments, void *to,
                                          const void *from, roost_op op, roost_type type) {
  ROOST_CALL(ctx, fold(ctx, ROOST_TASK_SCAN, false, segments, to, from, op, type));
}

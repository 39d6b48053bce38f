#include "parallel_segments_kernels.h"

ROOST_INLINE bool is_misplaced(int64_t i, int64_t segment, int64_t rank, const item_args *args) {
  return (uint64_t)segment >= args->segments.count || rank < 0 ||
         roost_segment_begin(args->segments, segment) != i - rank ||
         roost_segment_begin(args->segments, segment + 1) <= i;
}

ROOST_INLINE void visit(int64_t i, int64_t segment, int64_t rank, const item_args *args) {
  roost_atomic_add_u64((uint64_t *)args->out + i, is_misplaced(i, segment, rank, args) ? 1 << 30 : 1,
                       ROOST_RELAXED);
}

ROOST_INLINE span item_span(int64_t i, int64_t segment, int64_t rank, const item_args *args) {
  span one = span_of(i);
  one.faults = is_misplaced(i, segment, rank, args);
  return one;
}

ROOST_INLINE void put_spans(int64_t i, int64_t segment, int64_t rank, span before, span through,
                            const item_args *args) {
  through.faults += is_misplaced(i, segment, rank, args);
  ((span *)args->out)[2 * i] = before;
  ((span *)args->out)[2 * i + 1] = through;
}

#define BOUNDED(threads)                                                                                     \
  ROOST_SEGMENT_FOR_KERNEL(visit_##threads, visit, item_args, ROOST_BOUNDS(threads, 0));                     \
  ROOST_SEGMENT_REDUCE_KERNEL(reduce_##threads, item_span, item_args, span, ROOST_BOUNDS(threads, 0));       \
  ROOST_SEGMENT_SCAN_KERNEL(scan_##threads, item_span, put_spans, item_args, span, ROOST_BOUNDS(threads, 0))
#define KERNELS(threads) {&visit_##threads, &reduce_##threads, &scan_##threads}

BOUNDED(0);
BOUNDED(1);
BOUNDED(7);
BOUNDED(33);

const segment_kernels bounded_segments[SEGMENT_BOUNDS] = {KERNELS(0), KERNELS(1), KERNELS(7), KERNELS(33)};

ROOST_INLINE histogram count_rank(int64_t i, int64_t segment, int64_t rank, const item_args *args) {
  (void)i, (void)segment, (void)args;
  histogram counts = no_counts();
  counts.bins[rank % HISTOGRAM_BINS] = 1;
  return counts;
}

ROOST_INLINE void put_count(int64_t i, int64_t segment, int64_t rank, histogram before, histogram through,
                            const item_args *args) {
  (void)segment, (void)through;
  ((uint64_t *)args->out)[i] = before.bins[rank % HISTOGRAM_BINS];
}

ROOST_SEGMENT_REDUCE_KERNEL(reduce_ranks, count_rank, item_args, histogram);
ROOST_SEGMENT_SCAN_KERNEL(scan_ranks, count_rank, put_count, item_args, histogram);

ROOST_INLINE uint64_t rank_of(int64_t i, int64_t segment, int64_t rank, const roost_no_args *args) {
  (void)i, (void)segment, (void)args;
  return (uint64_t)rank;
}

ROOST_SEGMENT_REDUCE_KERNEL(sum_ranks, rank_of, roost_no_args, roost_sum_u64, ROOST_BOUNDS(1024, 1));

ROOST_INLINE int64_t work_of(int64_t i, int64_t segment, int64_t rank, const item_args *args) {
  (void)i, (void)segment;
  return rank % 3 * args->number;
}

ROOST_SPAWN_KERNEL(spawn_by_rank, work_of, item_args);

ROOST_INLINE void search_window(const roost_team *team, const item_args *args) {
  const int64_t first = team->index * args->number, total = (int64_t)args->segments.total;
  int64_t *ids = (int64_t *)args->out + first;
  roost_team_segment_ids(team, args->segments, first,
                         total - first < args->number ? total - first : args->number, ids, ids + total,
                         sizeof *ids);
}

ROOST_TEAM_KERNEL(search_by_teams, search_window, item_args);

ROOST_INLINE void search_item(int64_t i, const item_args *args) {
  ((int64_t *)args->out)[i] = roost_segment_of(args->segments, i);
}

ROOST_FOR_KERNEL(search_alone, search_item, item_args);

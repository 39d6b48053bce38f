/* Lists a sort's first pieces: the array, or the segments that start in each window. */
#include "sort/list.cuh"

static __global__ void __launch_bounds__(ROOST_SEED_THREADS)
    seed_kernel(const __grid_constant__ roost_sort_plan plan) {
  const roost_sort_job &job = plan.job;
  const roost_range any = {0, roost_key_ones(job.order.size)};
  roost_take_turn();
  if (!job.segments.cuts.count) {
    if (threadIdx.x == 0) roost_list_piece(plan, 0, 0, (uint32_t)job.count, ROOST_SHELF_FROM, any);
    return;
  }
  if (*job.unsound) return;
  const roost_cuts cuts = roost_sort_cuts(&job);
  const int64_t from = (int64_t)(roost_grid_thread() / ROOST_SEED_WAYS) * roost_window_rows(&plan),
                to = min(from + roost_window_rows(&plan), cuts.total);
  if (from >= to) return;
  const roost_span span = roost_span_of_items(cuts, ROOST_SEED_WAYS, from, to);
  const int64_t first = span.from.segment + (roost_cuts_begin(cuts, span.from.segment) < from),
                last = span.to.segment;
  if (first > last || roost_way(ROOST_SEED_WAYS)) return;
  const roost_leaf leaf = {(uint32_t)roost_cuts_begin(cuts, first), 0, ROOST_SHELF_FROM,
                           (uint32_t)roost_min(last - first, ROOST_MANY_CUTS), (uint64_t)first};
  roost_list_window(plan, 0, leaf, (uint32_t)roost_cuts_begin(cuts, last),
                    (uint32_t)roost_cuts_end(cuts, last), any);
}

const void *roost_seed_kernel(void) {
  return (const void *)seed_kernel;
}

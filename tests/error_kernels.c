/* The kernels of test_parallel_errors. They count what they are run on, which should be nothing. */
#include <roost/kernel.h>

typedef uint64_t *counter;

ROOST_INLINE void count(const counter *calls) {
  roost_atomic_add_u64(*calls, 1, ROOST_RELAXED);
}

ROOST_INLINE void visit_index(int64_t i, const counter *calls) {
  (void)i, count(calls);
}

ROOST_INLINE void visit_cell(int64_t i, int64_t j, const counter *calls) {
  (void)i, (void)j, count(calls);
}

ROOST_INLINE void visit_team(const roost_team *team, const counter *calls) {
  (void)team, count(calls);
}

ROOST_INLINE int64_t give_index(int64_t i, const counter *calls) {
  return count(calls), i;
}

ROOST_INLINE bool keep_index(int64_t i, int64_t *item, const counter *calls) {
  return (*item = give_index(i, calls)) != 0;
}

ROOST_FOR_KERNEL(line_kernel, visit_index, counter);
ROOST_FOR_KERNEL_2D(plane_kernel, visit_cell, counter);
ROOST_REDUCE_KERNEL(sum_kernel, give_index, counter, roost_sum_i64);
ROOST_SELECT_KERNEL(select_kernel, keep_index, counter, int64_t);
ROOST_TEAM_KERNEL(team_kernel, visit_team, counter, ROOST_BOUNDS(64, 0));

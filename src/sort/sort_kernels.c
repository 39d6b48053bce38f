#include "sort/sort.h"

#include <roost/kernel.h>

ROOST_INLINE void check_offsets(int64_t segment, const roost_sort_job *job) {
  roost_cuts cuts = job->segments.cuts;
  const bool rises =
      roost_index_get(cuts.at, segment - 1, cuts.size) <= roost_index_get(cuts.at, segment, cuts.size);
  if (rises && segment > 0) return;
  const roost_span around = {{segment, 0}, {segment + 1, 0}};
  const bool opens = roost_span_steps(roost_job_open(&job->segments, 1, 1, &cuts));
  if (opens && !rises) roost_job_blame(&job->segments, cuts, 1, around);
  if (!opens || !rises) roost_fault_raise(job->unsound);
}

ROOST_FOR_KERNEL(roost_check_sort_offsets, check_offsets, roost_sort_job);

ROOST_INLINE void number_row(int64_t row, const roost_sort_job *job) {
  if (!job->segments.cuts.count || (!*job->unsound && row < roost_sort_cuts(job).total))
    roost_index_set(job->values[ROOST_SHELF_TO], row, job->cargo.size, row);
}

ROOST_FOR_KERNEL(roost_number_sort_rows, number_row, roost_sort_job);

/* The kernels behind the ready-made calls on segments. */
#ifndef ROOST_SEGMENTS_BUILTIN_H
#define ROOST_SEGMENTS_BUILTIN_H

#include "core/isa.h"
#include "primitives/arithmetic.h"

#include <roost/kernel/segment_job.h>

typedef enum roost_segment_task {
  ROOST_TASK_IDS,
  ROOST_TASK_EXPAND,
  ROOST_TASK_MOVE,
  ROOST_TASK_REDUCE,
  ROOST_TASK_SCAN
} roost_segment_task;

typedef struct roost_segment_args {
  void *to, *ranks; /* for ids, either may be NULL */
  const void *from;
  const void *to_starts, *from_starts;
  uint64_t to_count, from_count;
  uint32_t item_size;
  roost_arithmetic arithmetic;
  bool inclusive;
} roost_segment_args;

/* Gives the kernel, and may shape the job for it. */
typedef const roost_kernel *roost_segment_picker(roost_segment_task task, const roost_segment_args *args,
                                                 roost_segment_job *job);

/* The CPU has one for the tasks that move items, and one for those that combine them. */
ROOST_ISA_DECLARE(roost_segment_picker, roost_pick_mover);
ROOST_ISA_DECLARE(roost_segment_picker, roost_pick_folder);
ROOST_INTERNAL roost_segment_picker roost_pick_mover_cuda;
ROOST_INTERNAL roost_segment_picker roost_pick_folder_cuda;

typedef struct roost_counts_args {
  void *offsets;
  const void *counts;
  int64_t count;
  uint32_t offset_size, count_size;
  uint64_t limit; /* of the total */
  uint64_t *defect;
} roost_counts_args;

/* A scan over `count + 1` indices. */
ROOST_INTERNAL const roost_kernel roost_sum_counts;

#endif

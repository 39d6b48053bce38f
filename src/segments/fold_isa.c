/* The CPU's ready-made reductions and scans.
 *
 * A reduction first brings each segment down to a row of cells, with the identity in those that it does not
 * fill. It then halves a group of rows until each has one cell, in loops that vectorise whatever the
 * segments' lengths. */
#include "segments/bounds.h"
#include "segments/builtin.h"

#define ROOST_KERNEL_LINKAGE(name) static

#include <roost/kernel.h>

enum { CELLS = 16, ROWS = 16 };

/* Keeps a compiler from writing out a short loop before it has vectorised it. */
#define ROLLED _Pragma("GCC unroll 1")

#define HALVE(R, to, from, count)                                                                            \
  R to[count];                                                                                               \
  ROLLED for (int i = 0; i < (count); i++) to[i] = ROOST_JOIN(R, from[2 * i], from[2 * i + 1])

#define REDUCE(name, R)                                                                                      \
  /* `room` items may be read from `items` on. */                                                            \
  ROOST_INLINE void fill_##name(R *restrict row, const R *restrict items, int32_t count, int64_t room) {     \
    const int32_t rest = count & (CELLS - 1), even = count - rest;                                           \
    R spare[CELLS], cells[CELLS];                                                                            \
    const R *last = items + even;                                                                            \
    if (ROOST_UNLIKELY(even + CELLS > room))                                                                 \
      last = pad(spare, sizeof spare, last, (size_t)rest * sizeof(R));                                       \
    ROLLED for (int32_t i = 0; i < CELLS; i++) {                                                             \
      const R item = last[i];                                                                                \
      cells[i] = i < rest ? item : ROOST_IDENTITY(R);                                                        \
    }                                                                                                        \
    for (int64_t at = 0; at < even; at += CELLS)                                                             \
      ROLLED for (int32_t i = 0; i < CELLS; i++) cells[i] = ROOST_JOIN(R, cells[i], items[at + i]);          \
    memcpy(row, cells, sizeof cells);                                                                        \
  }                                                                                                          \
  static void reduce_##name##_roost_run(const roost_piece *piece_) {                                         \
    ROOST_CPU_STRETCH(roost_segment_args);                                                                   \
    const R *items = (const R *)args_.from + stretch_.item;                                                  \
    for (int32_t first = 0; first <= stretch_.ended; first += ROWS) {                                        \
      const int32_t *bounds = stretch_.bounds + first, ended = stretch_.ended - first;                       \
      _Alignas(64) R rows[ROWS * CELLS];                                                                     \
      for (int row = 0; row < ROWS; row++)                                                                   \
        fill_##name(rows + row * CELLS, items + bounds[row], bounds[row + 1] - bounds[row],                  \
                    stretch_.all_items - stretch_.item - bounds[row]);                                       \
      HALVE(R, eights, rows, 8 * ROWS);                                                                      \
      HALVE(R, fours, eights, 4 * ROWS);                                                                     \
      HALVE(R, twos, fours, 2 * ROWS);                                                                       \
      HALVE(R, joined, twos, ROWS);                                                                          \
      if (ended >= ROWS)                                                                                     \
        memcpy((R *)stretch_.job->results + stretch_.segment + first, joined, sizeof joined);                \
      else if (ended)                                                                                        \
        memcpy((R *)stretch_.job->results + stretch_.segment + first, joined, (size_t)ended * sizeof(R));    \
      if (ended < ROWS) *(R *)piece_->result = joined[ended];                                                \
    }                                                                                                        \
  }

static __attribute__((noinline)) const void *pad(void *spare, size_t room, const void *items, size_t bytes) {
  memset(spare, 0, room);
  return bytes ? memcpy(spare, items, bytes) : spare;
}

#define FOLDS_OF(name, R)                                                                                    \
  ROOST_INLINE R get_##name(int64_t i, int64_t segment, int64_t rank, const roost_segment_args *args) {      \
    return (void)segment, (void)rank, ((const R *)args->from)[i];                                            \
  }                                                                                                          \
  ROOST_INLINE void put_##name(int64_t i, int64_t segment, int64_t rank, R before, R through,                \
                               const roost_segment_args *args) {                                             \
    (void)segment, (void)rank, ((R *)args->to)[i] = args->inclusive ? through : before;                      \
  }                                                                                                          \
  REDUCE(name, R)                                                                                            \
  ROOST_CPU_REDUCER(name, R)                                                                                 \
  ROOST_CPU_SEGMENT_SCAN(scan_##name##_roost_run, get_##name, put_##name, roost_segment_args, R)             \
  ROOST_RECORD(reduce_##name, ROOST_PATTERN_SEGMENT_REDUCE, 1, roost_segment_args, R, true, 0, NULL,         \
               name##_roost_start, name##_roost_merge);                                                      \
  ROOST_RECORD(scan_##name, ROOST_PATTERN_SEGMENT_SCAN, 1, roost_segment_args, R, true, 0,                   \
               reduce_##name##_roost_run, name##_roost_start, name##_roost_merge);
#define FOLDS(name) FOLDS_OF(name, roost_##name)

ROOST_EACH_ARITHMETIC(FOLDS)

#define KERNELS(name) {&reduce_##name, &scan_##name},

const roost_kernel *ROOST_ISA_NAME(roost_pick_folder)(roost_segment_task task, const roost_segment_args *args,
                                                      roost_segment_job *job) {
  static const roost_kernel *const kernels[ROOST_ARITHMETICS][2] = {ROOST_EACH_ARITHMETIC(KERNELS)};
  (void)job;
  return kernels[args->arithmetic][task == ROOST_TASK_SCAN];
}

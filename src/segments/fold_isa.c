/* The CPU's ready-made reductions and scans.
 *
 * A reduction first brings each segment down to a row of cells, with the identity in those that it does not
 * fill. It then halves a group of rows until each has one cell, in loops that vectorise whatever the
 * segments' lengths. */
#include "primitives/own_kernels.h"
#include "segments/bounds.h"
#include "segments/builtin.h"

enum {
  CELLS = 16,
  ROWS = 16,
  /* From this mean size on, segments are read in turn, which suits the hardware's prefetching. */
  LONG_ROW = 64,
  AHEAD_BYTES = 2048
};

/* Keeps a compiler from writing out a short loop before it has vectorised it. */
#define ROLLED _Pragma("GCC unroll 1")

#define HALVE(R, to, from, count)                                                                            \
  R to[count];                                                                                               \
  ROLLED for (int i = 0; i < (count); i++) to[i] = ROOST_JOIN(R, from[2 * i], from[2 * i + 1])

#define REDUCE(name, R)                                                                                      \
  /* Reads CELLS items, and keeps the first `count`. */                                                      \
  ROOST_INLINE void start_row_##name(R *restrict row, const R *restrict items, int32_t count) {              \
    ROLLED for (int32_t i = 0; i < CELLS; i++) {                                                             \
      const R item = items[i];                                                                               \
      row[i] = i < count ? item : ROOST_IDENTITY(R);                                                         \
    }                                                                                                        \
  }                                                                                                          \
  /* Joins the others of more than CELLS items to the row. */                                                \
  static __attribute__((noinline)) void finish_row_##name(R *restrict row, const R *restrict items,          \
                                                          int32_t count) {                                   \
    R cells[CELLS];                                                                                          \
    int32_t at = CELLS;                                                                                      \
    memcpy(cells, row, sizeof cells);                                                                        \
    for (; at + CELLS < count; at += CELLS) {                                                                \
      __builtin_prefetch((const char *)(items + at) + AHEAD_BYTES);                                          \
      ROLLED for (int64_t i = 0; i < CELLS; i++) cells[i] = ROOST_JOIN(R, cells[i], items[at + i]);          \
    }                                                                                                        \
    items += count - CELLS;                                                                                  \
    ROLLED for (int32_t i = 0; i < CELLS; i++) {                                                             \
      const R item = items[i];                                                                               \
      row[i] = ROOST_JOIN(R, cells[i], i >= at + CELLS - count ? item : ROOST_IDENTITY(R));                  \
    }                                                                                                        \
  }                                                                                                          \
  /* `room` items may be read from `items` on. */                                                            \
  ROOST_INLINE void join_rows_##name(R *restrict joined, const R *restrict items, const int32_t *bounds,     \
                                     int64_t room) {                                                         \
    _Alignas(64) R rows[ROWS * CELLS], spare[CELLS];                                                         \
    int32_t counts[ROWS];                                                                                    \
    ROLLED for (int row = 0; row < ROWS; row++) counts[row] = bounds[row + 1] - bounds[row];                 \
    if (bounds[ROWS] + CELLS > room || bounds[ROWS] - bounds[0] > LONG_ROW * ROWS) {                         \
      for (int row = 0; row < ROWS; row++) {                                                                 \
        const R *first = items + bounds[row];                                                                \
        start_row_##name(rows + row * CELLS,                                                                 \
                         bounds[row] + CELLS > room                                                          \
                             ? pad(spare, sizeof spare, first, (size_t)counts[row] * sizeof(R))              \
                             : first,                                                                        \
                         counts[row]);                                                                       \
        if (counts[row] > CELLS) finish_row_##name(rows + row * CELLS, first, counts[row]);                  \
      }                                                                                                      \
    } else {                                                                                                 \
      _Pragma("GCC unroll 4") for (int row = 0; row < ROWS; row++) {                                         \
        __builtin_prefetch((const char *)(items + bounds[row]) + AHEAD_BYTES);                               \
        start_row_##name(rows + row * CELLS, items + bounds[row], counts[row]);                              \
      }                                                                                                      \
      for (uint64_t left = roost_segments_over(bounds, ROWS, CELLS); left; left &= left - 1) {               \
        const int row = __builtin_ctzll(left);                                                               \
        finish_row_##name(rows + row * CELLS, items + bounds[row], counts[row]);                             \
      }                                                                                                      \
    }                                                                                                        \
    HALVE(R, eights, rows, 8 * ROWS);                                                                        \
    HALVE(R, fours, eights, 4 * ROWS);                                                                       \
    HALVE(R, twos, fours, 2 * ROWS);                                                                         \
    HALVE(R, ones, twos, ROWS);                                                                              \
    memcpy(joined, ones, sizeof ones);                                                                       \
  }                                                                                                          \
  static void reduce_##name##_roost_run(const roost_piece *piece_) {                                         \
    ROOST_CPU_STRETCH(roost_segment_args);                                                                   \
    for (int32_t first = 0; first <= stretch_.ended; first += ROWS) {                                        \
      const int32_t *bounds = stretch_.bounds + first, ended = stretch_.ended - first;                       \
      R last[ROWS], *results = ended ? (R *)stretch_.job->results + stretch_.segment + first : NULL,         \
                    *joined = ended >= ROWS ? results : last;                                                \
      roost_prefetch_cuts(stretch_, first, ROWS);                                                            \
      if (bounds[ROWS] > bounds[0])                                                                          \
        join_rows_##name(joined, (const R *)args_.from + stretch_.item, bounds,                              \
                         stretch_.all_items - stretch_.item);                                                \
      else                                                                                                   \
        for (int row = 0; row < ROWS; row++)                                                                 \
          joined[row] = ROOST_IDENTITY(R);                                                                   \
      if (ended >= ROWS) continue;                                                                           \
      if (ended) memcpy(results, last, (size_t)ended * sizeof(R));                                           \
      *(R *)piece_->result = last[ended];                                                                    \
    }                                                                                                        \
  }

static __attribute__((noinline)) const void *pad(void *spare, size_t room, const void *items, size_t bytes) {
  memset(spare, 0, room);
  return memcpy(spare, items, bytes);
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

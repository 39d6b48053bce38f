/* The CPU's loop of each pattern. They are macros so that the user's types and functions are in the loop's
 * own text, and it is inlined and vectorised as a hand-written one is. */
#ifndef ROOST_KERNEL_CPU_LOOPS_H
#define ROOST_KERNEL_CPU_LOOPS_H

#include <roost/kernel/record.h>
#include <roost/kernel/reducer.h>

#define ROOST_CPU_FUNCTION static __attribute__((unused))

/* A copy of the arguments is one that no store of the kernel's can change. */
#define ROOST_CPU_LOCALS(Args)                                                                               \
  const Args args_ = *(const Args *)piece_->args;                                                            \
  const roost_box box_ = piece_->box

#define ROOST_CPU_ROWS(rank)                                                                                 \
  for (int64_t i_ = (rank) > 2 ? box_.begin[0] : 0; i_ < ((rank) > 2 ? box_.end[0] : 1); i_++)               \
    for (int64_t j_ = (rank) > 1 ? box_.begin[1] : 0; j_ < ((rank) > 1 ? box_.end[1] : 1); j_++)

#define ROOST_CPU_ROW(from) for (int64_t k_ = from; k_ < box_.end[2]; k_++)

/* For a loop that cannot be vectorised, and whose own instructions would show. */
#define ROOST_CPU_CHAIN(from) _Pragma("GCC unroll 4") ROOST_CPU_ROW (from)

#define ROOST_CPU_REDUCER(name, R)                                                                           \
  ROOST_CPU_FUNCTION void name##_roost_start(void *value_) {                                                 \
    *(R *)value_ = ROOST_IDENTITY(R);                                                                        \
  }                                                                                                          \
  ROOST_CPU_FUNCTION void name##_roost_merge(void *left_, const void *right_) {                              \
    *(R *)left_ = ROOST_JOIN(R, *(R *)left_, *(const R *)right_);                                            \
  }

#define ROOST_CPU_FOR(name, rank, call, Args)                                                                \
  ROOST_CPU_FUNCTION void name##_roost_run(const roost_piece *piece_) {                                      \
    ROOST_CPU_LOCALS(Args);                                                                                  \
    ROOST_CPU_ROWS (rank)                                                                                    \
      ROOST_CPU_ROW (box_.begin[2])                                                                          \
        call;                                                                                                \
  }

/* A compiler may not regroup a float sum to vectorise it, so a commutative reducer's values go to lanes in
 * turn. They span a cache line: longer strides are prefetched less well. */
#define ROOST_CPU_LANES(R)                                                                                   \
  (!R##_roost_commutes || sizeof(R) > 8 ? 1 : sizeof(R) > 4 ? 8 : sizeof(R) > 2 ? 16 : 64 / sizeof(R))

#define ROOST_CPU_REDUCE(name, rank, call, Args, R)                                                          \
  ROOST_CPU_REDUCER(name, R)                                                                                 \
  ROOST_CPU_FUNCTION void name##_roost_run(const roost_piece *piece_) {                                      \
    ROOST_CPU_LOCALS(Args);                                                                                  \
    R lanes_[ROOST_CPU_LANES(R)], rest_ = ROOST_IDENTITY(R);                                                 \
    const int64_t width_ = ROOST_CPU_LANES(R);                                                               \
    const int64_t even_end_ =                                                                                \
        width_ > 1 ? box_.end[2] - (box_.end[2] - box_.begin[2]) % width_ : box_.begin[2];                   \
    for (int64_t lane_ = 0; lane_ < width_; lane_++)                                                         \
      lanes_[lane_] = rest_;                                                                                 \
    ROOST_CPU_ROWS (rank) {                                                                                  \
      for (int64_t first_ = box_.begin[2]; first_ < even_end_; first_ += width_)                             \
        for (int64_t lane_ = 0; lane_ < width_; lane_++) {                                                   \
          const int64_t k_ = first_ + lane_;                                                                 \
          lanes_[lane_] = ROOST_JOIN(R, lanes_[lane_], call);                                                \
        }                                                                                                    \
      ROOST_CPU_ROW (even_end_)                                                                              \
        rest_ = ROOST_JOIN(R, rest_, call);                                                                  \
    }                                                                                                        \
    for (int64_t half_ = width_ / 2; half_ > 0; half_ /= 2)                                                  \
      for (int64_t lane_ = 0; lane_ < half_; lane_++)                                                        \
        lanes_[lane_] = ROOST_JOIN(R, lanes_[lane_], lanes_[lane_ + half_]);                                 \
    *(R *)piece_->result = ROOST_JOIN(R, lanes_[0], rest_);                                                  \
  }

/* GCC would fuse products and sums differently in a scan's two ways. Clang fuses them only within an
 * expression. */
#ifdef __clang__
#define ROOST_CPU_UNFUSED ROOST_CPU_FUNCTION
#else
#define ROOST_CPU_UNFUSED ROOST_CPU_FUNCTION __attribute__((optimize("fp-contract=off")))
#endif

/* `next` gives each index's value. */
#define ROOST_CPU_EMIT(next, emit, R)                                                                        \
  const R before_ = *(const R *)piece_->before;                                                              \
  R running_ = ROOST_IDENTITY(R), below_ = ROOST_JOIN(R, before_, running_);                                 \
  ROOST_CPU_CHAIN (box_.begin[2]) {                                                                          \
    running_ = ROOST_JOIN(R, running_, next);                                                                \
    const R through_ = ROOST_JOIN(R, before_, running_);                                                     \
    emit(k_, below_, through_, &args_);                                                                      \
    below_ = through_;                                                                                       \
  }                                                                                                          \
  *(R *)piece_->result = running_

/* With `before` known a scan takes one pass. Otherwise it joins the values and keeps them in the buffer, to
 * finish later. Both ways group them alike. */
#define ROOST_CPU_SCAN(name, value, emit, Args, R)                                                           \
  ROOST_CPU_REDUCER(name, R)                                                                                 \
  ROOST_CPU_UNFUSED void name##_roost_run(const roost_piece *piece_) {                                       \
    ROOST_CPU_LOCALS(Args);                                                                                  \
    if (piece_->before) {                                                                                    \
      ROOST_CPU_EMIT(value(k_, &args_), emit, R);                                                            \
      return;                                                                                                \
    }                                                                                                        \
    R *next_ = (R *)piece_->buffer, total_ = ROOST_IDENTITY(R);                                              \
    ROOST_CPU_ROW (box_.begin[2]) {                                                                          \
      total_ = ROOST_JOIN(R, total_, *next_++ = value(k_, &args_));                                          \
    }                                                                                                        \
    *(R *)piece_->result = total_;                                                                           \
  }                                                                                                          \
  ROOST_CPU_UNFUSED void name##_roost_finish(const roost_piece *piece_) {                                    \
    ROOST_CPU_LOCALS(Args);                                                                                  \
    const R *next_ = (const R *)piece_->buffer;                                                              \
    ROOST_CPU_EMIT(*next_++, emit, R);                                                                       \
  }

/* No store's place depends on an earlier answer, so the loop can be vectorised. The library packs the items.
 */
#define ROOST_CPU_SELECT(name, keep, Args, T)                                                                \
  ROOST_CPU_FUNCTION void name##_roost_run(const roost_piece *piece_) {                                      \
    ROOST_CPU_LOCALS(Args);                                                                                  \
    T *item_ = (T *)piece_->buffer;                                                                          \
    bool *flag_ = piece_->flags;                                                                             \
    ROOST_CPU_ROW (box_.begin[2]) {                                                                          \
      *flag_++ = keep(k_, item_++, &args_);                                                                  \
    }                                                                                                        \
  }

#define ROOST_CPU_TEAM(name, function, Args)                                                                 \
  ROOST_CPU_FUNCTION void name##_roost_run(const roost_piece *piece_) {                                      \
    ROOST_CPU_LOCALS(Args);                                                                                  \
    ROOST_CPU_ROW (box_.begin[2]) {                                                                          \
      const roost_team team_ = {k_, piece_->teams, 0, 1, piece_->buffer};                                    \
      function(&team_, &args_);                                                                              \
    }                                                                                                        \
  }

#endif

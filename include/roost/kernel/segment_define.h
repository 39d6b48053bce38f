/* What the macros of <roost/kernel.h> for segments expand to. */
#ifndef ROOST_KERNEL_SEGMENT_DEFINE_H
#define ROOST_KERNEL_SEGMENT_DEFINE_H

#include <roost/kernel/define.h>

#ifdef __CUDACC__
#include <roost/kernel/segment_fold.cuh>
#endif

#define ROOST_CPU_STRETCH(Args)                                                                              \
  const Args args_ = *(const Args *)piece_->args;                                                            \
  const roost_stretch stretch_ = *piece_->stretch

/* Each segment's items are from `k_` to `end_ - 1`, and its rank 0 is at `origin_`. */
#define ROOST_CPU_SEGMENTS                                                                                   \
  for (int64_t s_ = 0, k_ = stretch_.item, origin_ = k_ - stretch_.rank, end_;                               \
       s_ <= stretch_.ended && (end_ = stretch_.item + stretch_.bounds[s_ + 1], true);                       \
       s_++, origin_ = k_ = end_)

#define ROOST_AT_ITEM(function, index) function(index, stretch_.segment + s_, (index) - origin_, &args_)

#define ROOST_CPU_SEGMENT_FOR(name, statement, Args)                                                         \
  ROOST_CPU_FUNCTION void name##_roost_run(const roost_piece *piece_) {                                      \
    ROOST_CPU_STRETCH(Args);                                                                                 \
    const roost_segment_job job_ __attribute__((unused)) = *stretch_.job;                                    \
    ROOST_CPU_SEGMENTS                                                                                       \
    for (; k_ < end_; k_++)                                                                                  \
      statement;                                                                                             \
  }

/* Joins each segment's values in the stretch. A long one's go to lanes, as in a plain reduction. */
#define ROOST_CPU_SEGMENT_JOIN(function, value, Args, R)                                                     \
  ROOST_CPU_FUNCTION void function(const roost_piece *piece_) {                                              \
    ROOST_CPU_STRETCH(Args);                                                                                 \
    R *const results_ = (R *)stretch_.job->results, *const open_ = (R *)piece_->result;                      \
    const int64_t width_ = ROOST_CPU_LANES(R);                                                               \
    ROOST_CPU_SEGMENTS {                                                                                     \
      R joined_ = ROOST_IDENTITY(R);                                                                         \
      if (width_ > 1 && end_ - k_ >= 4 * width_) {                                                           \
        R lanes_[ROOST_CPU_LANES(R)];                                                                        \
        for (int64_t lane_ = 0; lane_ < width_; lane_++)                                                     \
          lanes_[lane_] = joined_;                                                                           \
        for (; k_ + width_ <= end_; k_ += width_)                                                            \
          for (int64_t lane_ = 0; lane_ < width_; lane_++)                                                   \
            lanes_[lane_] = ROOST_JOIN(R, lanes_[lane_], ROOST_AT_ITEM(value, k_ + lane_));                  \
        for (int64_t lane_ = 0; lane_ < width_; lane_++)                                                     \
          joined_ = ROOST_JOIN(R, joined_, lanes_[lane_]);                                                   \
      }                                                                                                      \
      for (; k_ < end_; k_++)                                                                                \
        joined_ = ROOST_JOIN(R, joined_, ROOST_AT_ITEM(value, k_));                                          \
      *(s_ < stretch_.ended ? results_ + stretch_.segment + s_ : open_) = joined_;                           \
    }                                                                                                        \
  }

#define ROOST_CPU_SEGMENT_SCAN(function, value, emit, Args, R)                                               \
  ROOST_CPU_FUNCTION void function(const roost_piece *piece_) {                                              \
    ROOST_CPU_STRETCH(Args);                                                                                 \
    R running_ = *(const R *)piece_->before;                                                                 \
    ROOST_CPU_SEGMENTS {                                                                                     \
      if (s_) running_ = ROOST_IDENTITY(R);                                                                  \
      for (; k_ < end_; k_++) {                                                                              \
        const R before_ = running_;                                                                          \
        running_ = ROOST_JOIN(R, before_, ROOST_AT_ITEM(value, k_));                                         \
        emit(k_, stretch_.segment + s_, k_ - origin_, before_, running_, &args_);                            \
      }                                                                                                      \
    }                                                                                                        \
    *(R *)piece_->result = running_;                                                                         \
  }

#define ROOST_GPU_ITEM(function) function(item_.index, item_.segment, item_.rank, &args_)
#define ROOST_GPU_FOLDER(R)                                                                                  \
  roost_folder_of(ROOST_IDENTITY(R), R##_roost_join, [](auto use_) { use_(R##_roost_join); })

#define ROOST_DEFINE_SEGMENT_FOR(name, function, Args, max_threads, min_blocks, ...)                         \
  ROOST_CPU_SEGMENT_FOR(name, ROOST_AT_ITEM(function, k_), Args)                                             \
  ROOST_GPU_FUNCTION(name, ROOST_PATTERN_SEGMENT_FOR, Args, char, max_threads, min_blocks,                   \
                     roost_gpu_segment_for<shape_.threads, shape_.items, ROOST_GROUP_ITEMS / 2>(             \
                         job_.segments, 1, [](roost_item) { return 0; },                                     \
                         [&](roost_item item_, int) { ROOST_GPU_ITEM(function); }))                          \
  ROOST_RECORD(name, ROOST_PATTERN_SEGMENT_FOR, 1, Args, char, true, max_threads, NULL, NULL, NULL)

#define ROOST_DEFINE_SPAWN(name, function, Args, max_threads, min_blocks, ...)                               \
  ROOST_CPU_SEGMENT_FOR(                                                                                     \
      name, roost_job_count(job_.results, job_.result_size, k_, ROOST_AT_ITEM(function, k_)), Args)          \
  ROOST_GPU_FUNCTION(                                                                                        \
      name, ROOST_PATTERN_SPAWN, Args, char, max_threads, min_blocks,                                        \
      roost_gpu_segment_for<shape_.threads, shape_.items, ROOST_GROUP_ITEMS / 2>(                            \
          job_.segments, 1, [&](roost_item item_) -> int64_t { return ROOST_GPU_ITEM(function); },           \
          [&](roost_item item_, int64_t count_) {                                                            \
            roost_job_count(job_.segments.results, job_.segments.result_size, item_.index, count_);          \
          }))                                                                                                \
  ROOST_RECORD(name, ROOST_PATTERN_SPAWN, 1, Args, char, true, max_threads, NULL, NULL, NULL)

#define ROOST_DEFINE_SEGMENT_REDUCE(name, value, Args, R, max_threads, min_blocks, ...)                      \
  ROOST_CPU_REDUCER(name, R)                                                                                 \
  ROOST_CPU_SEGMENT_JOIN(name##_roost_run, value, Args, R)                                                   \
  ROOST_GPU_FUNCTION(name, ROOST_PATTERN_SEGMENT_REDUCE, Args, R, max_threads, min_blocks,                   \
                     roost_gpu_segment_reduce<shape_.threads, shape_.items, roost_segment_mark>(             \
                         job_.segments, job_.board, ROOST_GPU_FOLDER(R),                                     \
                         [&](roost_item item_) -> R { return ROOST_GPU_ITEM(value); }))                      \
  ROOST_RECORD(name, ROOST_PATTERN_SEGMENT_REDUCE, 1, Args, R, R##_roost_commutes, max_threads, NULL,        \
               name##_roost_start, name##_roost_merge)

#define ROOST_DEFINE_SEGMENT_SCAN(name, value, emit, Args, R, max_threads, min_blocks, ...)                  \
  ROOST_CPU_REDUCER(name, R)                                                                                 \
  ROOST_CPU_SEGMENT_JOIN(name##_roost_finish, value, Args, R)                                                \
  ROOST_CPU_SEGMENT_SCAN(name##_roost_run, value, emit, Args, R)                                             \
  ROOST_GPU_FUNCTION(name, ROOST_PATTERN_SEGMENT_SCAN, Args, R, max_threads, min_blocks,                     \
                     roost_gpu_segment_scan<shape_.threads, shape_.items, roost_segment_mark>(               \
                         job_.segments, job_.board, ROOST_GPU_FOLDER(R),                                     \
                         [&](roost_item item_) -> R { return ROOST_GPU_ITEM(value); },                       \
                         [&](roost_item item_, R before_, R through_) {                                      \
                           emit(item_.index, item_.segment, item_.rank, before_, through_, &args_);          \
                         }))                                                                                 \
  ROOST_RECORD(name, ROOST_PATTERN_SEGMENT_SCAN, 1, Args, R, R##_roost_commutes, max_threads,                \
               name##_roost_finish, name##_roost_start, name##_roost_merge)

#endif

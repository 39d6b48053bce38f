/* What ROOST_SORT_KERNEL expands to. The library's own merges leave out the code that `sorts`. */
#ifndef ROOST_KERNEL_MERGE_DEFINE_H
#define ROOST_KERNEL_MERGE_DEFINE_H

#include <roost/kernel/define.h>
#include <roost/kernel/merge_loops.h>

#ifdef __CUDACC__
#include <roost/kernel/merge_tile.cuh>
#endif

#define ROOST_DEFINE_MERGE(name, sorts, less, Args, T, max_threads, min_blocks, ...)                         \
  ROOST_INLINE bool name##_roost_less(const void *a_, const void *b_, const void *args_) {                   \
    return less((const T *)a_, (const T *)b_, (const Args *)args_);                                          \
  }                                                                                                          \
  ROOST_CPU_FUNCTION void name##_roost_run(const roost_piece *piece_) {                                      \
    const Args args_ = *(const Args *)piece_->args;                                                          \
    const roost_comparer items_ = {sizeof(T), name##_roost_less, &args_};                                    \
    roost_cpu_merge(items_, piece_, sorts);                                                                  \
  }                                                                                                          \
  ROOST_GPU_FUNCTION(name, ROOST_PATTERN_SORT, Args, T,                                                      \
                     ((max_threads) ? (max_threads) : (int)ROOST_MERGE_THREADS), min_blocks,                 \
                     roost_gpu_merge<shape_.threads, shape_.items, T, sorts>(                                \
                         {sizeof(T), name##_roost_less, &args_}, job_.merge))                                \
  ROOST_RECORD(name, ROOST_PATTERN_SORT, 1, Args, T, false, max_threads, NULL, NULL, NULL)

#endif

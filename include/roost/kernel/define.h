/* What the macros of <roost/kernel.h> expand to: a loop for each back end, and the record that names them. */
#ifndef ROOST_KERNEL_DEFINE_H
#define ROOST_KERNEL_DEFINE_H

#include <roost/kernel/cpu_loops.h>

#ifdef __cplusplus
#define ROOST_STATIC_ASSERT static_assert
#else
#define ROOST_STATIC_ASSERT _Static_assert
#endif

/* The library redefines these two for its own kernels. */
#ifndef ROOST_KERNEL_LINKAGE
#define ROOST_KERNEL_LINKAGE(name) ROOST_DECLARE_KERNEL(name);
#endif
#ifndef ROOST_CPU_CODE
#define ROOST_CPU_CODE(...) {__VA_ARGS__}
#endif

#ifdef __CUDACC__
#include <roost/kernel/gpu_loops.cuh>

/* nvcc would only warn of a call to a function without ROOST_INLINE, and leave a kernel that does nothing. */
#ifdef __NVCC__
#pragma nv_diag_error 20011, 20013, 20014, 20015
#endif

#define ROOST_GPU_CODE(name) name##_roost_locate
#define ROOST_GPU_FUNCTION(name, pattern, Args, T, max_threads, min_blocks, ...)                             \
  static __global__ void __launch_bounds__(max_threads, roost_gpu_blocks_within(max_threads, min_blocks))    \
      name##_roost_gpu(const __grid_constant__ roost_gpu_job job_, const __grid_constant__ Args args_) {     \
    [[maybe_unused]] constexpr roost_gpu_shape shape_ = roost_gpu_shape_of(pattern, max_threads, sizeof(T)); \
    __VA_ARGS__;                                                                                             \
  }                                                                                                          \
  static int name##_roost_locate(roost_gpu_code *code_) {                                                    \
    constexpr roost_gpu_shape shape_ = roost_gpu_shape_of(pattern, max_threads, sizeof(T));                  \
    *code_ = {NULL, shape_.threads, shape_.items};                                                           \
    return cudaGetKernel((cudaKernel_t *)&code_->handle, (const void *)name##_roost_gpu);                    \
  }
#else
#define ROOST_GPU_CODE(name) NULL
#define ROOST_GPU_FUNCTION(...)
#endif

#define ROOST_RECORD(name, pattern, rank, Args, T, commutes, max_threads, ...)                               \
  ROOST_STATIC_ASSERT((max_threads) >= 0 && (max_threads) <= ROOST_MAX_TEAM_THREADS,                         \
                      "a block has at most 1024 threads");                                                   \
  ROOST_STATIC_ASSERT(sizeof(Args) <= ROOST_MAX_ARGS_BYTES, "an argument struct has at most 3840 bytes");    \
  ROOST_STATIC_ASSERT(sizeof(T) <= ROOST_MAX_VALUE_BYTES && __alignof__(T) <= 64,                            \
                      "a value has at most 512 bytes, and is aligned to at most 64");                        \
  ROOST_KERNEL_LINKAGE(name)                                                                                 \
  const roost_kernel name = {ROOST_KERNEL_LAYOUT,                                                            \
                             pattern,                                                                        \
                             #name,                                                                          \
                             #Args,                                                                          \
                             rank,                                                                           \
                             sizeof(T),                                                                      \
                             __alignof__(T),                                                                 \
                             max_threads,                                                                    \
                             commutes,                                                                       \
                             ROOST_CPU_CODE(name##_roost_run, __VA_ARGS__),                                  \
                             ROOST_GPU_CODE(name)}

#define ROOST_AT_1(function) function(k_, &args_)
#define ROOST_AT_2(function) function(j_, k_, &args_)
#define ROOST_AT_3(function) function(i_, j_, k_, &args_)
#define ROOST_AT_CELL(rank, function)                                                                        \
  [&]([[maybe_unused]] int64_t i_, [[maybe_unused]] int64_t j_, int64_t k_) {                                \
    return ROOST_AT_##rank(function);                                                                        \
  }

#define ROOST_DEFINE_FOR(name, rank, function, Args, max_threads, min_blocks, ...)                           \
  ROOST_CPU_FOR(name, rank, ROOST_AT_##rank(function), Args)                                                 \
  ROOST_GPU_FUNCTION(name, ROOST_PATTERN_FOR, Args, char, max_threads, min_blocks,                           \
                     roost_gpu_for<shape_.threads>(job_.tiling, rank, ROOST_AT_CELL(rank, function)))        \
  ROOST_RECORD(name, ROOST_PATTERN_FOR, rank, Args, char, true, max_threads, NULL, NULL, NULL)

#define ROOST_DEFINE_REDUCE(name, rank, function, Args, R, max_threads, min_blocks, ...)                     \
  ROOST_CPU_REDUCE(name, rank, ROOST_AT_##rank(function), Args, R)                                           \
  ROOST_GPU_FUNCTION(name, ROOST_PATTERN_REDUCE, Args, R, max_threads, min_blocks,                           \
                     roost_gpu_reduce<shape_.threads>(job_, rank, R##_roost_commutes, ROOST_IDENTITY(R),     \
                                                      R##_roost_join, ROOST_AT_CELL(rank, function)))        \
  ROOST_RECORD(name, ROOST_PATTERN_REDUCE, rank, Args, R, R##_roost_commutes, max_threads, NULL,             \
               name##_roost_start, name##_roost_merge)

#define ROOST_DEFINE_SCAN(name, value, emit, Args, R, max_threads, min_blocks, ...)                          \
  ROOST_CPU_SCAN(name, value, emit, Args, R)                                                                 \
  ROOST_GPU_FUNCTION(name, ROOST_PATTERN_SCAN, Args, R, max_threads, min_blocks,                             \
                     roost_gpu_scan<shape_.threads, shape_.items>(                                           \
                         job_, ROOST_IDENTITY(R), R##_roost_join,                                            \
                         [&](int64_t k_) { return value(k_, &args_); },                                      \
                         [&](int64_t k_, R before_, R through_) { emit(k_, before_, through_, &args_); }))   \
  ROOST_RECORD(name, ROOST_PATTERN_SCAN, 1, Args, R, false, max_threads, name##_roost_finish,                \
               name##_roost_start, name##_roost_merge)

#define ROOST_DEFINE_SELECT(name, keep, Args, T, max_threads, min_blocks, ...)                               \
  ROOST_CPU_SELECT(name, keep, Args, T)                                                                      \
  ROOST_GPU_FUNCTION(name, ROOST_PATTERN_SELECT, Args, T, max_threads, min_blocks,                           \
                     roost_gpu_select<shape_.threads, shape_.items, T>(                                      \
                         job_, [&](int64_t k_, T *item_) { return keep(k_, item_, &args_); }))               \
  ROOST_RECORD(name, ROOST_PATTERN_SELECT, 1, Args, T, false, max_threads, NULL, NULL, NULL)

#define ROOST_DEFINE_TEAM(name, function, Args, max_threads, min_blocks, ...)                                \
  ROOST_CPU_TEAM(name, function, Args)                                                                       \
  ROOST_GPU_FUNCTION(name, ROOST_PATTERN_TEAM, Args, char, max_threads, min_blocks,                          \
                     roost_gpu_teams(job_, [&](const roost_team *team_) { function(team_, &args_); }))       \
  ROOST_RECORD(name, ROOST_PATTERN_TEAM, 1, Args, char, true, max_threads, NULL, NULL, NULL)

#endif

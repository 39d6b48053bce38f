/* Defines a ready-made kernel over segments that has code for the GPU alone. */
#ifndef ROOST_SEGMENTS_BUILTIN_CUDA_CUH
#define ROOST_SEGMENTS_BUILTIN_CUDA_CUH

#include "primitives/own_kernels.h"
#include "segments/builtin.h"

/* Its body is `function<threads, items, Word, ...>(job, args)`. `Value` is what it keeps in shared memory. */
#define ROOST_GPU_BUILTIN(name, pattern, Value, blocks, function, ...)                                       \
  ROOST_GPU_FUNCTION(name, pattern, roost_segment_args, Value, 256, blocks,                                  \
                     function<shape_.threads, shape_.items, __VA_ARGS__>(job_, args_))                       \
  ROOST_RECORD(name, pattern, 1, roost_segment_args, Value, true, 256, NULL)

#endif

/* The CUDA runtime's errors, and kernel launches. */
#ifndef ROOST_CORE_CUDA_H
#define ROOST_CORE_CUDA_H

#include "core/context.h"

#include <cuda_runtime_api.h>

enum {
  ROOST_EARLY_LAUNCH_ARCHITECTURE = 90,
  /* What a kernel may declare itself, beside the shared memory that its launch asks for. */
  ROOST_MAX_STATIC_SHARED_BYTES = 1 << 10
};

ROOST_INTERNAL roost_status roost_cuda_check(cudaError_t error);

/* For a query, which may answer "not ready". */
ROOST_INTERNAL roost_status roost_cuda_check_ready(cudaError_t error, bool *ready);

typedef struct roost_grid {
  uint64_t blocks;
  uint32_t threads;
  uint32_t shared_bytes;
  uint32_t outer[2]; /* the grid's second and third dimensions, if it has them */
} roost_grid;

/* Every kernel takes one struct, by value. */
ROOST_INTERNAL roost_status roost_launch(roost_context *ctx, const void *kernel, roost_grid grid,
                                         const void *argument);

/* For a kernel that starts with roost_take_turn. Its launch overlaps the kernel before it, where the GPU
 * allows. */
ROOST_INTERNAL roost_status roost_launch_early(roost_context *ctx, const void *kernel, roost_grid grid,
                                               const void *argument);

/* For a kernel that roost_cuda_load has loaded. */
ROOST_INTERNAL roost_status roost_launch_with(roost_context *ctx, const void *kernel, roost_grid grid,
                                              void **arguments, bool early);

ROOST_INTERNAL roost_status roost_cuda_load(roost_context *ctx, const roost_kernel *kernel,
                                            roost_loaded *loaded);

/* For a kernel that strides over its `pieces` of work: at most `waves` times the blocks that the device
 * holds. */
ROOST_INTERNAL roost_grid roost_grid_of(const roost_context *ctx, uint64_t pieces, uint32_t threads,
                                        uint32_t shared_bytes, uint32_t waves);

/* The compute capability, such as 90, that the current device's kernels were written for. Fails if it has
 * none. */
ROOST_INTERNAL cudaError_t roost_cuda_code_version(int *version);

ROOST_INTERNAL roost_status roost_cuda_fill(roost_context *ctx, void *array, uint64_t count, uint64_t item,
                                            uint32_t item_size);

#endif

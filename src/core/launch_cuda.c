#include "core/cuda.h"

/* A kernel gets more shared memory than this only on request. */
enum { DEFAULT_SHARED_BYTES = 48 << 10 };

roost_status roost_cuda_check(cudaError_t error) {
  if (error == cudaSuccess) return ROOST_OK;
  return ROOST_FAIL(error == cudaErrorMemoryAllocation ? ROOST_ERROR_NO_MEMORY : ROOST_ERROR_DEVICE,
                    "CUDA says: %s (%s)", cudaGetErrorString(error), cudaGetErrorName(error));
}

roost_status roost_cuda_check_ready(cudaError_t error, bool *ready) {
  *ready = error != cudaErrorNotReady;
  return *ready ? roost_cuda_check(error) : ROOST_OK;
}

roost_status roost_launch_with(roost_context *ctx, const void *kernel, roost_grid grid, void **arguments,
                               bool early) {
  cudaLaunchAttribute overlap = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                 .val.programmaticStreamSerializationAllowed = 1};
  cudaLaunchConfig_t config = {
      .gridDim = {(unsigned)grid.blocks, grid.outer[0] ? grid.outer[0] : 1,
                  grid.outer[1] ? grid.outer[1] : 1},
      .blockDim = {grid.threads, 1, 1},
      .dynamicSmemBytes = grid.shared_bytes,
      .stream = ctx->stream,
      .attrs = &overlap,
      .numAttrs = early,
  };
  return roost_cuda_check(cudaLaunchKernelExC(&config, kernel, arguments));
}

/* Asking for the most keeps threads that launch one kernel with different sizes out of each other's way. */
static roost_status widen(roost_context *ctx, const void *kernel) {
  const void **const known = &ctx->widened[(uintptr_t)kernel % ROOST_WIDENED_KERNELS];
  if (*known == kernel) return ROOST_OK;
  ROOST_TRY(roost_cuda_check(
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                           (int)ctx->hardware.shared_bytes - ROOST_MAX_STATIC_SHARED_BYTES)));
  *known = kernel;
  return ROOST_OK;
}

static roost_status launch(roost_context *ctx, const void *kernel, roost_grid grid, const void *argument,
                           bool early) {
  if (grid.shared_bytes > DEFAULT_SHARED_BYTES - ROOST_MAX_STATIC_SHARED_BYTES) ROOST_TRY(widen(ctx, kernel));

  void *arguments[] = {(void *)argument};
  return roost_launch_with(ctx, kernel, grid, arguments, early);
}

roost_status roost_launch(roost_context *ctx, const void *kernel, roost_grid grid, const void *argument) {
  return launch(ctx, kernel, grid, argument, false);
}

roost_status roost_launch_early(roost_context *ctx, const void *kernel, roost_grid grid,
                                const void *argument) {
  return launch(ctx, kernel, grid, argument, ctx->hardware.starts_early);
}

roost_grid roost_grid_of(const roost_context *ctx, uint64_t pieces, uint32_t threads, uint32_t shared_bytes,
                         uint32_t waves) {
  const roost_hardware *hardware = &ctx->hardware;
  uint64_t per_unit = roost_min(hardware->unit_threads / threads,
                                hardware->shared_bytes / (shared_bytes + ROOST_MAX_STATIC_SHARED_BYTES));
  uint64_t resident = hardware->units * roost_max(per_unit, 1);
  return (roost_grid){roost_max(1, roost_min(pieces, resident * waves)), threads, shared_bytes, {0}};
}

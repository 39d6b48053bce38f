/* Finds a kernel's code for the context's GPU, and learns how it runs there. */
#include "core/cuda.h"

#include <roost/kernel/hash.h>
#include <roost/kernel/record.h>

static cudaError_t measure(const roost_context *ctx, const roost_kernel *kernel, roost_gpu_code code,
                           roost_loaded *loaded) {
  struct cudaFuncAttributes attributes;
  cudaError_t error = cudaFuncGetAttributes(&attributes, code.handle);
  if (error) return error;
  *loaded =
      (roost_loaded){.kernel = kernel,
                     .handle = code.handle,
                     .threads = code.threads,
                     .items = code.items,
                     .registers = (uint32_t)attributes.numRegs,
                     .local_bytes = (uint32_t)attributes.localSizeBytes,
                     .shared_bytes = (uint32_t)attributes.sharedSizeBytes,
                     .max_threads = (uint32_t)attributes.maxThreadsPerBlock,
                     .max_scratch_bytes = ctx->hardware.shared_bytes - (uint32_t)attributes.sharedSizeBytes,
                     .starts_early = attributes.ptxVersion >= ROOST_EARLY_LAUNCH_ARCHITECTURE};
  if (kernel->pattern == ROOST_PATTERN_TEAM)
    error = cudaFuncSetAttribute(code.handle, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 (int)loaded->max_scratch_bytes);
  int blocks = 0;
  if (!error)
    error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, code.handle, (int)code.threads, 0);
  loaded->blocks = (uint32_t)blocks;
  return error || blocks ? error : cudaErrorLaunchOutOfResources;
}

roost_status roost_cuda_load(roost_context *ctx, const roost_kernel *kernel, roost_loaded *loaded) {
  ROOST_REQUIRE(kernel->gpu, "kernel %s has no GPU code; compile its file with nvcc, or use a CPU context",
                kernel->name);
  roost_gpu_code code;
  cudaError_t error = (cudaError_t)kernel->gpu(&code);
  /* The handle tells a kernel from another that an unloaded library had at the same address. */
  roost_loaded *known = &ctx->kernels[roost_mix((uintptr_t)kernel) % ROOST_KNOWN_KERNELS];
  *loaded = *known;
  if (!error && (known->kernel != kernel || known->handle != code.handle))
    error = measure(ctx, kernel, code, loaded);
  if (!error) {
    *known = *loaded;
    return ROOST_OK;
  }
  (void)cudaGetLastError();
  return ROOST_FAIL(ROOST_ERROR_DEVICE, "kernel %s cannot run on %s: %s", kernel->name, ctx->name,
                    cudaGetErrorString(error));
}

/* CUDA IPC takes memory from cudaMalloc, and none from a pool. */
#include "core/cuda.h"
#include "core/share.h"

_Static_assert(sizeof(cudaIpcMemHandle_t) == sizeof(roost_memory_name), "a name is a handle");

static void *allocate(void *user, size_t bytes, void *stream) {
  void *memory;
  (void)user, (void)stream;
  if (cudaMalloc(&memory, bytes) == cudaSuccess) return memory;
  (void)cudaGetLastError();
  return NULL;
}

static void release(void *user, void *memory, void *stream) {
  (void)user;
  (void)cudaStreamSynchronize(stream);
  (void)cudaFree(memory);
}

static void unmap(void *user, void *memory, void *stream) {
  (void)user;
  (void)cudaStreamSynchronize(stream);
  (void)cudaIpcCloseMemHandle(memory);
}

static roost_status name_memory(void *memory, roost_memory_name *name) {
  return roost_cuda_check(cudaIpcGetMemHandle((cudaIpcMemHandle_t *)name, memory));
}

static roost_status map_memory(const roost_memory_name *name, uint64_t bytes, void **memory) {
  cudaIpcMemHandle_t handle;
  (void)bytes;
  memcpy(&handle, name, sizeof handle);
  return roost_cuda_check(cudaIpcOpenMemHandle(memory, handle, cudaIpcMemLazyEnablePeerAccess));
}

const roost_share_ops roost_cuda_share_ops = {{allocate, release, NULL}, name_memory, map_memory, unmap};

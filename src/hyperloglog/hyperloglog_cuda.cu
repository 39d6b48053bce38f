/* Each block works on a copy of the registers in shared memory, if they fit. */
#include "filter/cuda.cuh"
#include "hyperloglog/hyperloglog.h"

#include <roost/kernel.h>

enum { THREADS = 1024, ITEMS = 4, BLOCKS = 2 };

ROOST_DEVICE void add_keys(roost_coder coder, const roost_filter_job &job, uint32_t *registers) {
  const uint32_t precision = job.filter.region_shift, tile = THREADS * ITEMS,
                 whole_end = job.count / tile * tile;
  for (uint32_t first = blockIdx.x * tile; first < whole_end; first += gridDim.x * tile) {
    uint64_t keys[ITEMS];
#pragma unroll
    for (uint32_t i = 0; i < ITEMS; i++)
      keys[i] = roost_stream_get((const char *)job.keys + (size_t)(first + threadIdx.x) * coder.key_size,
                                 i * THREADS, coder.key_size);
#pragma unroll
    for (uint32_t i = 0; i < ITEMS; i++)
      roost_registers_add(registers, precision, roost_hash_of_word(coder, keys[i]));
  }
  for (uint64_t row = whole_end + roost_grid_thread(); row < job.count; row += roost_grid_threads())
    roost_registers_add(registers, precision,
                        roost_hash_of_word(coder, roost_stream_get(job.keys, row, coder.key_size)));
}

template <bool Copies>
static __global__ void __launch_bounds__(THREADS, roost_gpu_blocks_within(THREADS, BLOCKS))
    insert_kernel(const __grid_constant__ roost_filter_job job) {
  roost_take_turn();
  uint32_t *const registers = (uint32_t *)job.filter.memory, *const copy = (uint32_t *)roost_shared();
  for (uint32_t i = threadIdx.x; Copies && i < job.filter.coder.cells; i += THREADS)
    copy[i] = (uint32_t)roost_word_peek(registers + i, 4);
  __syncthreads();
  roost_coder coder = job.filter.coder;
  coder.as_parquet = coder.by_index = false;
  ROOST_WITH_CODER(add_keys, coder, job, Copies ? copy : registers);
  __syncthreads();
  for (uint32_t i = threadIdx.x; Copies && i < job.filter.coder.cells; i += THREADS)
    if (copy[i] > roost_load_through(registers + i)) atomicMax(registers + i, copy[i]);
}

roost_filter_kernels roost_hyperloglog_kernels(const roost_context *ctx, roost_filter filter) {
  const uint32_t bytes = (uint32_t)roost_filter_bytes(filter);
  if (bytes >= ctx->hardware.shared_bytes)
    return {(const void *)insert_kernel<false>, THREADS, THREADS * ITEMS, 0, 1};
  return {(const void *)insert_kernel<true>, THREADS,
          (uint32_t)roost_max((uint64_t)THREADS * ITEMS, filter.coder.cells), bytes, 1};
}

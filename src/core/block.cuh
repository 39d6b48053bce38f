/* What the threads of a warp or a block do together. All of them must make these calls. */
#ifndef ROOST_CORE_BLOCK_CUH
#define ROOST_CORE_BLOCK_CUH

#include "core/cuda.h"
#include "core/shapes.h"

#include <roost/kernel/reducer.h>

#define ROOST_WHOLE_WARP 0xffffffffU

/* A word that stays in registers across branches. As a uint64_t, a 4-byte word would be copied into a
 * register pair at once, and so wait for its load. */
struct roost_held {
  uint32_t low, high;
};

ROOST_DEVICE roost_held roost_hold(uint64_t word) {
  return {(uint32_t)word, (uint32_t)(word >> 32)};
}

ROOST_DEVICE uint64_t roost_held_word(roost_held held, uint32_t size) {
  return size == 8 ? (uint64_t)held.high << 32 | held.low : held.low;
}

/* The cache hints exist in device code alone. */
#ifdef __CUDA_ARCH__
#define ROOST_HINTED(hinted, plain) hinted
#else
#define ROOST_HINTED(hinted, plain) plain
#endif

/* For arrays that are used once, and should be the first to leave the cache. */
template <class Word> ROOST_DEVICE Word roost_load_once(const Word *from) {
  return ROOST_HINTED(__ldcs(from), *from);
}

template <class Word> ROOST_DEVICE void roost_store_once(Word *to, Word word) {
  ROOST_HINTED(__stcs(to, word), *to = word);
}

/* Keeps the word in the L2 cache, and out of the L1. */
template <class Word> ROOST_DEVICE Word roost_load_through(const Word *from) {
  return ROOST_HINTED(__ldcg(from), *from);
}

ROOST_DEVICE uint64_t roost_stream_get(const void *array, uint64_t index, uint32_t size) {
  return size == 4 ? roost_load_once((const uint32_t *)array + index)
                   : roost_load_once((const uint64_t *)array + index);
}

/* `size` may also be 1. */
ROOST_DEVICE void roost_stream_set(void *array, uint64_t index, uint32_t size, uint64_t word) {
  if (size == 1) roost_store_once((uint8_t *)array + index, (uint8_t)word);
  if (size == 4) roost_store_once((uint32_t *)array + index, (uint32_t)word);
  if (size == 8) roost_store_once((uint64_t *)array + index, word);
}

ROOST_DEVICE void roost_prefetch(const void *address) {
  asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
}

ROOST_DEVICE uint64_t roost_grid_thread(void) {
  return (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

ROOST_DEVICE uint64_t roost_grid_threads(void) {
  return (uint64_t)gridDim.x * blockDim.x;
}

ROOST_DEVICE uint32_t roost_warp_sum(uint32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(ROOST_WHOLE_WARP, value);
#else
  for (uint32_t distance = 1; distance < ROOST_WARP; distance *= 2)
    value += __shfl_xor_sync(ROOST_WHOLE_WARP, value, (int)distance);
  return value;
#endif
}

/* The sum over the threads before this one, and over all. It passes a barrier, and needs one between calls.
 */
ROOST_DEVICE uint32_t roost_block_scan(uint32_t value, uint32_t *total) {
  __shared__ uint32_t warp_sums[ROOST_WARP];
  uint32_t through = roost_warp_join(ROOST_WARP, value, roost_sum_u32_roost_join);
  if (roost_lane() == ROOST_WARP - 1) warp_sums[roost_warp()] = through;
  __syncthreads();
  uint32_t sum = roost_lane() < blockDim.x / ROOST_WARP ? warp_sums[roost_lane()] : 0;
  *total = roost_warp_sum(sum);
  return roost_warp_sum(roost_lane() < roost_warp() ? sum : 0) + through - value;
}

/* Passes a barrier, and needs one between calls. */
ROOST_DEVICE uint32_t roost_block_sum(uint32_t value) {
  uint32_t total;
  roost_block_scan(value, &total);
  return total;
}

/* Gives thread 0's value to all. It passes a barrier, and needs one between calls. */
ROOST_DEVICE uint64_t roost_block_broadcast(uint64_t value) {
  __shared__ uint64_t passed;
  if (threadIdx.x == 0) passed = value;
  __syncthreads();
  return passed;
}

/* Reserves `count` places for this warp at the end of a list, and returns the first. */
ROOST_DEVICE uint32_t roost_warp_reserve(uint32_t *length, uint32_t count) {
  return __shfl_sync(ROOST_WHOLE_WARP, roost_lane() == 0 && count ? atomicAdd(length, count) : 0, 0);
}

/* The same with one atomic add per block. `length` is a word of `length_size` bytes. It passes barriers, and
 * needs none between calls. */
ROOST_DEVICE uint64_t roost_block_reserve(void *length, uint32_t length_size, uint32_t count) {
  uint32_t total, before = roost_block_scan(roost_lane() == ROOST_WARP - 1 ? count : 0, &total);
  return before +
         roost_block_broadcast(threadIdx.x == 0 && total ? roost_word_add(length, length_size, total) : 0);
}

/* `bytes` is a multiple of 16, to which both arrays are aligned. */
ROOST_DEVICE void roost_block_copy(void *to, const void *from, uint32_t bytes) {
#pragma unroll 4
  for (uint32_t i = threadIdx.x; i < bytes / 16; i += blockDim.x)
    ((uint4 *)to)[i] = ((const uint4 *)from)[i];
}

/* These go from device memory to shared memory, without registers in between where the GPU allows. */
ROOST_DEVICE void roost_vector_load_start(void *shared, const void *from) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((uint32_t)__cvta_generic_to_shared(shared)),
               "l"(from)
               : "memory");
#else
  *(uint4 *)shared = *(const uint4 *)from;
#endif
}

ROOST_DEVICE void roost_block_load_start(void *shared, const void *from, uint32_t bytes) {
  for (uint32_t at = 16 * threadIdx.x; at < bytes; at += 16 * blockDim.x)
    roost_vector_load_start((char *)shared + at, (const char *)from + at);
}

ROOST_DEVICE void roost_block_set(void *to, uint32_t bytes, uint32_t word) {
  for (uint32_t i = threadIdx.x; i < bytes / 16; i += blockDim.x)
    ((uint4 *)to)[i] = make_uint4(word, word, word, word);
}

#endif

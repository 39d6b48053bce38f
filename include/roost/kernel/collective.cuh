/* Joining values of any type across a warp, a block, and the blocks of a grid. Every thread of the warp or
 * block must make these calls. Values are joined in the order of their threads, and grouped alike on every
 * run. */
#ifndef ROOST_KERNEL_COLLECTIVE_CUH
#define ROOST_KERNEL_COLLECTIVE_CUH

#include <roost/kernel/base.h>

#define ROOST_DEVICE static __device__ __forceinline__
#define ROOST_WARP 32U
#define ROOST_MAX_BLOCK_THREADS 1024U

/* Waits for the kernel before this one and its writes. No kernel lets the next one start before its own
 * blocks have ended: the next one's would crowd onto whichever multiprocessors were idle first. */
ROOST_DEVICE void roost_take_turn(void) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/* The block's dynamic shared memory. */
ROOST_DEVICE char *roost_shared(void) {
  extern __shared__ __align__(128) char roost_shared_bytes[];
  return roost_shared_bytes;
}

ROOST_DEVICE uint32_t roost_lane(void) {
  return threadIdx.x % ROOST_WARP;
}

ROOST_DEVICE uint32_t roost_warp(void) {
  return threadIdx.x / ROOST_WARP;
}

/* A bit for each of a warp's first `lanes` lanes, of which there is at least one. */
ROOST_DEVICE uint32_t roost_first_lanes(uint32_t lanes) {
  return 0xffffffffU >> (ROOST_WARP - lanes);
}

template <class T> struct roost_words {
  static constexpr uint32_t count = (sizeof(T) + 3) / 4;
  uint32_t words[count];
};

/* The value of the lane `distance` below, in a warp of `lanes` threads. */
template <class T> ROOST_DEVICE T roost_from_below(uint32_t lanes, T value, uint32_t distance) {
  roost_words<T> parts = {};
  memcpy(&parts, &value, sizeof value);
#pragma unroll
  for (uint32_t &word : parts.words)
    word = __shfl_up_sync(roost_first_lanes(lanes), word, distance);
  memcpy(&value, &parts, sizeof value);
  return value;
}

/* Joins the values of the lanes up to this one. */
template <class T, class Join> ROOST_DEVICE T roost_warp_join(uint32_t lanes, T value, Join join) {
#pragma unroll(sizeof(T) <= 16 ? 5 : 1)
  for (uint32_t step = 0; step < 5; step++) {
    T below = roost_from_below(lanes, value, 1U << step);
    if (roost_lane() >= 1U << step) value = join(below, value);
  }
  return value;
}

/* Joins the values of the threads before this one, and those of all `threads`. Passes barriers. */
template <uint32_t MOST_THREADS, class T, class Join>
ROOST_DEVICE T roost_block_join(uint32_t threads, T value, T identity, Join join, T *total) {
  __shared__ T warp_totals[(MOST_THREADS + ROOST_WARP - 1) / ROOST_WARP];
  const uint32_t lanes =
      threads % ROOST_WARP ? min(threads - roost_warp() * ROOST_WARP, ROOST_WARP) : ROOST_WARP;
  value = roost_warp_join(lanes, value, join);
  if (roost_lane() == lanes - 1) warp_totals[roost_warp()] = value;
  T in_warp = roost_from_below(lanes, value, 1), before = identity, all = identity;
  __syncthreads();
#pragma unroll(sizeof(T) <= 16 ? 8 : 1)
  for (uint32_t warp = 0; warp * ROOST_WARP < threads; warp++) {
    if (warp == roost_warp()) before = all;
    all = join(all, warp_totals[warp]);
  }
  __syncthreads();
  *total = all;
  return roost_lane() ? join(before, in_warp) : before;
}

/* What a block has told the later ones. Each 4 bytes of a value travel in one word with the news, so a reader
 * that finds the same news in all the words has a whole value, and nobody needs a fence. */
enum roost_news { ROOST_NO_NEWS, ROOST_OWN_TOTAL, ROOST_RUNNING_TOTAL };

template <class T> ROOST_DEVICE void roost_news_post(void *board, uint32_t block, roost_news news, T value) {
  roost_words<T> parts = {};
  memcpy(&parts, &value, sizeof value);
#pragma unroll
  for (uint32_t i = 0; i < parts.count; i++)
    ((volatile roost_word64 *)board)[block * parts.count + i] = (uint64_t)news << 32 | parts.words[i];
}

template <class T> ROOST_DEVICE roost_news roost_news_await(const void *board, uint32_t block, T *value) {
  for (roost_words<T> parts;;) {
    uint32_t in_all = ~0U;
#pragma unroll
    for (uint32_t i = 0; i < parts.count; i++) {
      uint64_t word = ((const volatile roost_word64 *)board)[block * parts.count + i];
      parts.words[i] = (uint32_t)word;
      in_all &= (uint32_t)(word >> 32);
    }
    if (in_all != ROOST_NO_NEWS) {
      memcpy(value, &parts, sizeof *value);
      return (roost_news)in_all;
    }
#ifdef SLEEP
    __nanosleep(SLEEP);
#endif
  }
}

/* The blocks of a grid, in a row. */
struct roost_chain {
  void *board;        /* a zeroed word for every 4 bytes of each block's value; unused by a single block */
  const void *before; /* what comes before the first block, or NULL */
  void *total;        /* gets the join of everything, or is NULL; it may be `before` */
};

/* Joins all that comes before this block, whose `own` total is thread 0's. Blocks start in order, so those
 * that it waits for are running. Passes barriers.
 *
 * A thread watches each of the last few blocks. The join goes from left to right, from the nearest running
 * total on, so its bits do not depend on which one that is. */
template <uint32_t THREADS, class T, class Join>
ROOST_DEVICE T roost_chain_join(const roost_chain &chain, T own, T identity, Join join) {
#ifndef WINDOW_BYTES
#define WINDOW_BYTES 2048
#endif
  constexpr uint32_t WINDOW = THREADS * sizeof(T) <= WINDOW_BYTES ? THREADS : WINDOW_BYTES / sizeof(T);
  __shared__ T seen[WINDOW];
  __shared__ uint32_t nearest;
  const uint32_t block = blockIdx.x;
  if (threadIdx.x == 0) {
    nearest = WINDOW - 1;
    if (block > 0) roost_news_post(chain.board, block, ROOST_OWN_TOTAL, own);
  }
  __syncthreads();
  for (bool found = block == 0; !found; found = __syncthreads_or(found)) {
    found = threadIdx.x < min(WINDOW, block) &&
            roost_news_await(chain.board, block - 1 - threadIdx.x, &seen[threadIdx.x]) == ROOST_RUNNING_TOTAL;
    if (found) atomicMin(&nearest, threadIdx.x);
  }
  if (threadIdx.x == 0) {
    T before = block > 0 ? seen[nearest] : chain.before ? *(const T *)chain.before : identity;
#pragma unroll(sizeof(T) <= 16 ? 8 : 1)
    for (uint32_t back = block > 0 ? nearest : 0; back > 0; back--)
      before = join(before, seen[back - 1]);
    own = join(before, own);
    if (block + 1 < gridDim.x) roost_news_post(chain.board, block, ROOST_RUNNING_TOTAL, own);
    if (block + 1 == gridDim.x && chain.total) *(T *)chain.total = own;
    seen[0] = before;
  }
  __syncthreads();
  return seen[0];
}

#endif

/* Joining values of any type across a warp or a block. Every thread of the warp or
 * block must make these calls. Values are joined in the order of their threads, and grouped alike on every
 * run. */
#ifndef ROOST_KERNEL_COLLECTIVE_CUH
#define ROOST_KERNEL_COLLECTIVE_CUH

#include <roost/kernel/base.h>

#define ROOST_DEVICE static __device__ __forceinline__
#define ROOST_WARP 32U
#define ROOST_MAX_BLOCK_THREADS 1024U

/* Code for larger values is kept short rather than fast. */
static constexpr uint32_t ROOST_SMALL_BYTES = 16;

static constexpr __host__ __device__ uint32_t roost_pow2_within(uint64_t wanted, uint32_t most) {
  return most > 1 && most > wanted ? roost_pow2_within(wanted, most / 2) : most;
}

static constexpr __host__ __device__ uint32_t roost_lanes_of(uint32_t threads) {
  return threads < ROOST_WARP ? threads : ROOST_WARP;
}

/* The indices that a thread asks about at once. More keep memory busier, and take more registers and code. */
static constexpr uint32_t ROOST_GROUP_ITEMS = 8;

/* Waits for the kernel before this one and its writes. No kernel lets the next one start before its own
 * blocks have ended: the next one's would crowd onto whichever multiprocessors were idle first. */
ROOST_DEVICE void roost_take_turn(void) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/* Puts a word in a register, and hides from the compiler where it came from. The compiler then neither works
 * the word out again at each use, nor keeps what it has worked out from it before. */
ROOST_DEVICE uint32_t roost_pin(uint32_t word) {
  asm volatile("" : "+r"(word));
  return word;
}

ROOST_DEVICE char *roost_pin_shared(char *address) {
  return (char *)__cvta_shared_to_generic(roost_pin((uint32_t)__cvta_generic_to_shared(address)));
}

template <class Item> ROOST_DEVICE Item *roost_pin_global(Item *address) {
  size_t word = __cvta_generic_to_global(address);
  asm volatile("" : "+l"(word));
  return (Item *)__cvta_global_to_generic(word);
}

/* Asks for a line to be brought into the L2 cache. */
ROOST_DEVICE void roost_prefetch_far(const void *address) {
  asm volatile("prefetch.L2 [%0];" ::"l"(address));
}

/* Waits for the copies to shared memory that have been started. Passes a barrier. */
ROOST_DEVICE void roost_block_load_finish(void) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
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

ROOST_DEVICE uint32_t roost_ones(uint32_t bits) {
  return (uint32_t)__popc(bits);
}

/* The lanes of a ballot that come before this one. */
ROOST_DEVICE uint32_t roost_lanes_before(uint32_t ballot) {
  return roost_ones(ballot & ((1U << roost_lane()) - 1));
}

/* A bit for each of a warp's first `lanes` lanes, of which there is at least one. */
ROOST_DEVICE uint32_t roost_first_lanes(uint32_t lanes) {
  return 0xffffffffU >> (ROOST_WARP - lanes);
}

template <class T> struct roost_words {
  static constexpr uint32_t count = (sizeof(T) + 3) / 4;
  uint32_t words[count];
};

/* The value of lane `source`, in a warp of `lanes` threads. */
template <class T> ROOST_DEVICE T roost_from_lane(uint32_t lanes, T value, uint32_t source) {
  roost_words<T> parts = {};
  memcpy(&parts, &value, sizeof value);
#pragma unroll
  for (uint32_t &word : parts.words)
    word = __shfl_sync(roost_first_lanes(lanes), word, (int)source);
  memcpy(&value, &parts, sizeof value);
  return value;
}

/* The lowest lanes get lane 0's. */
template <class T> ROOST_DEVICE T roost_from_below(uint32_t lanes, T value, uint32_t distance) {
  return roost_from_lane(lanes, value, roost_lane() - min(distance, roost_lane()));
}

/* Joins the values of the lanes up to this one. */
template <class T, class Join> ROOST_DEVICE T roost_warp_join(uint32_t lanes, T value, Join join) {
#pragma unroll(sizeof(T) <= ROOST_SMALL_BYTES ? 5 : 1)
  for (uint32_t step = 0; step < 5; step++) {
    T below = roost_from_below(lanes, value, 1U << step);
    if (roost_lane() >= 1U << step) value = join(below, value);
  }
  return value;
}

/* Joins the values of the threads before this one, and those of all `threads`. Passes barriers. */
template <uint32_t MostThreads, class T, class Join>
ROOST_DEVICE T roost_block_join(uint32_t threads, T value, T identity, Join join, T *total) {
  __shared__ T warp_totals[(MostThreads + ROOST_WARP - 1) / ROOST_WARP];
  const uint32_t lanes =
      threads % ROOST_WARP ? min(threads - roost_warp() * ROOST_WARP, ROOST_WARP) : ROOST_WARP;
  value = roost_warp_join(lanes, value, join);
  if (roost_lane() == lanes - 1) warp_totals[roost_warp()] = value;
  T in_warp = roost_from_below(lanes, value, 1), before = identity, all = identity;
  __syncthreads();
#pragma unroll(sizeof(T) <= ROOST_SMALL_BYTES ? 8 : 1)
  for (uint32_t warp = 0; warp * ROOST_WARP < threads; warp++) {
    if (warp == roost_warp()) before = all;
    all = join(all, warp_totals[warp]);
  }
  __syncthreads();
  *total = all;
  return roost_lane() ? join(before, in_warp) : before;
}

#endif

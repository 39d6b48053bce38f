/* Atomic operations on words, among all the threads of one device. Those without an order are relaxed. */
#ifndef ROOST_KERNEL_ATOMIC_WORD_H
#define ROOST_KERNEL_ATOMIC_WORD_H

#include <roost/kernel/base.h>

/* As in C11, with its numbers. A load ignores the release in an order, and a store the acquire. */
typedef enum roost_order {
  ROOST_RELAXED = 0,
  ROOST_ACQUIRE = 2,
  ROOST_RELEASE = 3,
  ROOST_ACQ_REL = 4,
  ROOST_SEQ_CST = 5
} roost_order;

ROOST_INLINE roost_order roost_order_of_load(roost_order order) {
  return order == ROOST_RELEASE ? ROOST_RELAXED : order == ROOST_ACQ_REL ? ROOST_ACQUIRE : order;
}

ROOST_INLINE roost_order roost_order_of_store(roost_order order) {
  return order == ROOST_ACQUIRE ? ROOST_RELAXED : order == ROOST_ACQ_REL ? ROOST_RELEASE : order;
}

#ifdef __CUDA_ARCH__
/* A GPU's atomics are relaxed. These two fences go around one to give it an order. */
static __device__ __forceinline__ void roost_fence_before(roost_order order) {
  if (roost_order_of_store(order) != ROOST_RELAXED) __threadfence();
}

static __device__ __forceinline__ uint64_t roost_fence_after(roost_order order, uint64_t result) {
  if (roost_order_of_load(order) != ROOST_RELAXED) __threadfence();
  return result;
}

/* Cheaper than a load and a fence. */
static __device__ __forceinline__ uint64_t roost_word_acquire(const void *word, uint32_t size) {
  uint32_t narrow = 0;
  uint64_t wide = 0;
  if (size == 4)
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(narrow) : "l"(word) : "memory");
  else
    asm volatile("ld.acquire.gpu.u64 %0, [%1];" : "=l"(wide) : "l"(word) : "memory");
  return size == 4 ? narrow : wide;
}

/* A relaxed load and a relaxed store of 16 aligned bytes, which are never torn. */
static __device__ __forceinline__ ulonglong2 roost_pair_load(const void *pair) {
  ulonglong2 words;
  asm volatile("{ .reg .b128 t; ld.relaxed.gpu.b128 t, [%2]; mov.b128 {%0, %1}, t; }"
               : "=l"(words.x), "=l"(words.y)
               : "l"(pair)
               : "memory");
  return words;
}

static __device__ __forceinline__ void roost_pair_store(void *pair, uint64_t low, uint64_t high) {
  asm volatile("{ .reg .b128 t; mov.b128 t, {%1, %2}; st.relaxed.gpu.b128 [%0], t; }" ::"l"(pair), "l"(low),
               "l"(high)
               : "memory");
}

#define ROOST_WORD_CHANGE(on_gpu, on_cpu, word, size, value, order)                                          \
  (roost_fence_before(order),                                                                                \
   roost_fence_after(order, (size) == 4 ? on_gpu((roost_word32 *)(word), (uint32_t)(value))                  \
                                        : on_gpu((roost_word64 *)(word), value)))
#else
#define ROOST_WORD_CHANGE(on_gpu, on_cpu, word, size, value, order)                                          \
  ((size) == 4 ? on_cpu((roost_word32 *)(word), (uint32_t)(value), (int)(order))                             \
               : on_cpu((roost_word64 *)(word), value, (int)(order)))
#endif

ROOST_INLINE uint64_t roost_word_load_in(const void *word, uint32_t size, roost_order order) {
  order = roost_order_of_load(order);
#ifdef __CUDA_ARCH__
  if (order == ROOST_ACQUIRE) return roost_word_acquire(word, size);
  roost_fence_before(order);
  return roost_fence_after(order, size == 4 ? *(const volatile roost_word32 *)word
                                            : *(const volatile roost_word64 *)word);
#else
  if (size == 4) return __atomic_load_n((const roost_word32 *)word, (int)order);
  return __atomic_load_n((const roost_word64 *)word, (int)order);
#endif
}

/* These return what the word was. */
ROOST_INLINE uint64_t roost_word_exchange_in(void *word, uint32_t size, uint64_t value, roost_order order) {
  return ROOST_WORD_CHANGE(atomicExch, __atomic_exchange_n, word, size, value, order);
}

ROOST_INLINE uint64_t roost_word_add_in(void *word, uint32_t size, uint64_t value, roost_order order) {
  return ROOST_WORD_CHANGE(atomicAdd, __atomic_fetch_add, word, size, value, order);
}

ROOST_INLINE uint64_t roost_word_and_in(void *word, uint32_t size, uint64_t value, roost_order order) {
  return ROOST_WORD_CHANGE(atomicAnd, __atomic_fetch_and, word, size, value, order);
}

ROOST_INLINE uint64_t roost_word_or_in(void *word, uint32_t size, uint64_t value, roost_order order) {
  return ROOST_WORD_CHANGE(atomicOr, __atomic_fetch_or, word, size, value, order);
}

ROOST_INLINE uint64_t roost_word_xor_in(void *word, uint32_t size, uint64_t value, roost_order order) {
  return ROOST_WORD_CHANGE(atomicXor, __atomic_fetch_xor, word, size, value, order);
}

/* Stores `desired` if the word is `expected`. Returns what the word was. */
ROOST_INLINE uint64_t roost_word_swap_if_in(void *word, uint32_t size, uint64_t expected, uint64_t desired,
                                            roost_order order) {
#ifdef __CUDA_ARCH__
  roost_fence_before(order);
  return roost_fence_after(order, size == 4
                                      ? atomicCAS((roost_word32 *)word, (uint32_t)expected, (uint32_t)desired)
                                      : atomicCAS((roost_word64 *)word, expected, desired));
#else
  roost_word32 narrow = (uint32_t)expected;
  roost_word64 wide = expected;
  int failed = (int)roost_order_of_load(order);
  if (size == 4)
    (void)__atomic_compare_exchange_n((roost_word32 *)word, &narrow, (uint32_t)desired, false, (int)order,
                                      failed);
  else
    (void)__atomic_compare_exchange_n((roost_word64 *)word, &wide, desired, false, (int)order, failed);
  return size == 4 ? narrow : wide;
#endif
}

/* `size` may be 0. */
ROOST_INLINE void roost_word_store_in(void *word, uint32_t size, uint64_t value, roost_order order) {
  order = roost_order_of_store(order);
#ifdef __CUDA_ARCH__
  if (size) roost_word_exchange_in(word, size, value, order);
#else
  if (size == 4) __atomic_store_n((roost_word32 *)word, (uint32_t)value, (int)order);
  if (size == 8) __atomic_store_n((roost_word64 *)word, value, (int)order);
#endif
}

ROOST_INLINE uint64_t roost_word_load(const void *word, uint32_t size) {
  return roost_word_load_in(word, size, ROOST_RELAXED);
}

/* A GPU serves this from the multiprocessor's own cache, so it may be old until the next barrier with its
 * writer. */
ROOST_INLINE uint64_t roost_word_peek(const void *word, uint32_t size) {
#ifdef __CUDA_ARCH__
  uint32_t narrow = 0;
  uint64_t wide = 0;
  if (size == 4)
    asm volatile("ld.relaxed.cta.u32 %0, [%1];" : "=r"(narrow) : "l"(word) : "memory");
  else
    asm volatile("ld.relaxed.cta.u64 %0, [%1];" : "=l"(wide) : "l"(word) : "memory");
  return size == 4 ? narrow : wide;
#else
  return roost_word_load(word, size);
#endif
}

ROOST_INLINE void roost_word_store(void *word, uint32_t size, uint64_t value) {
  roost_word_store_in(word, size, value, ROOST_RELAXED);
}

ROOST_INLINE uint64_t roost_word_swap_if(void *word, uint32_t size, uint64_t expected, uint64_t desired) {
  return roost_word_swap_if_in(word, size, expected, desired, ROOST_RELAXED);
}

ROOST_INLINE uint64_t roost_word_add(void *word, uint32_t size, uint64_t amount) {
  return roost_word_add_in(word, size, amount, ROOST_RELAXED);
}

/* A bit for this thread's lane. A CPU's thread is alone. */
ROOST_INLINE uint32_t roost_own_lane(void) {
  uint32_t own = 1;
#ifdef __CUDA_ARCH__
  asm("mov.u32 %0, %%lanemask_eq;" : "=r"(own));
#endif
  return own;
}

/* The same word, which CUDA's assembler must now keep for each lane. In a loop of atomic loads, the one of
 * CUDA 13.0 may keep a kernel's parameter in a register that the warp shares while it lets other lanes run,
 * and they overwrite it. scripts/check_yields.py finds such code. */
ROOST_INLINE uint32_t roost_own_copy(uint32_t word) {
  return roost_own_lane() ? word : 0;
}

/* The lanes of a warp that run this code together.
 *
 * The lane's own bit keeps CUDA's assembler from taking the mask for the same in all lanes. It would then
 * test one lane's mask for all, though groups with different masks can merge on their way to a vote, and a
 * lane could pass a vote at which the rest of its group waits for ever. */
ROOST_INLINE uint32_t roost_lanes_here(void) {
#ifdef __CUDA_ARCH__
  return __activemask() | roost_own_lane();
#else
  return 1;
#endif
}

/* Waits for those lanes, and returns whether all of them say yes. */
ROOST_INLINE bool roost_lanes_agree(uint32_t lanes, bool yes) {
#ifdef __CUDA_ARCH__
  return __all_sync(lanes, yes);
#else
  (void)lanes;
  return yes;
#endif
}

/* In a loop that waits for another thread. A GPU's warps take turns in any case. */
ROOST_INLINE void roost_pause(void) {
#ifndef __CUDA_ARCH__
  (void)sched_yield();
#endif
}

/* Sets a word in the host's memory to 1. Not every bus carries a GPU's atomics, so there it is a store. */
ROOST_INLINE void roost_fault_raise(uint32_t *fault) {
#ifdef __CUDA_ARCH__
  *(volatile uint32_t *)fault = 1;
#else
  roost_word_store(fault, 4, 1);
#endif
}

#endif

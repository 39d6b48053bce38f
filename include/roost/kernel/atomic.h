/* Atomic operations on words, among all the threads of one device. They are relaxed unless named otherwise.
 */
#ifndef ROOST_KERNEL_ATOMIC_H
#define ROOST_KERNEL_ATOMIC_H

#include <roost/kernel/base.h>

ROOST_INLINE uint64_t roost_word_load(const void *word, uint32_t size) {
#ifdef __CUDA_ARCH__
  if (size == 4) return *(const volatile roost_word32 *)word;
  return *(const volatile roost_word64 *)word;
#else
  if (size == 4) return __atomic_load_n((const roost_word32 *)word, __ATOMIC_RELAXED);
  return __atomic_load_n((const roost_word64 *)word, __ATOMIC_RELAXED);
#endif
}

ROOST_INLINE uint64_t roost_word_load_acquire(const void *word, uint32_t size) {
#ifdef __CUDA_ARCH__
  uint64_t seen = roost_word_load(word, size);
  __threadfence();
  return seen;
#else
  if (size == 4) return __atomic_load_n((const roost_word32 *)word, __ATOMIC_ACQUIRE);
  return __atomic_load_n((const roost_word64 *)word, __ATOMIC_ACQUIRE);
#endif
}

ROOST_INLINE void roost_word_store(void *word, uint32_t size, uint64_t value) {
#ifdef __CUDA_ARCH__
  if (size == 4) atomicExch((roost_word32 *)word, (uint32_t)value);
  if (size == 8) atomicExch((roost_word64 *)word, value);
#else
  if (size == 4) __atomic_store_n((roost_word32 *)word, (uint32_t)value, __ATOMIC_RELAXED);
  if (size == 8) __atomic_store_n((roost_word64 *)word, value, __ATOMIC_RELAXED);
#endif
}

ROOST_INLINE void roost_word_store_release(void *word, uint32_t size, uint64_t value) {
#ifdef __CUDA_ARCH__
  __threadfence();
  roost_word_store(word, size, value);
#else
  if (size == 4) __atomic_store_n((roost_word32 *)word, (uint32_t)value, __ATOMIC_RELEASE);
  if (size == 8) __atomic_store_n((roost_word64 *)word, value, __ATOMIC_RELEASE);
#endif
}

/* Stores `desired` if the word is `expected`. Returns what the word was. */
ROOST_INLINE uint64_t roost_word_swap_if(void *word, uint32_t size, uint64_t expected, uint64_t desired) {
#ifdef __CUDA_ARCH__
  if (size == 4) return atomicCAS((roost_word32 *)word, (uint32_t)expected, (uint32_t)desired);
  return atomicCAS((roost_word64 *)word, expected, desired);
#else
  if (size == 4)
    return __sync_val_compare_and_swap((roost_word32 *)word, (uint32_t)expected, (uint32_t)desired);
  return __sync_val_compare_and_swap((roost_word64 *)word, expected, desired);
#endif
}

/* Returns what the word was. */
ROOST_INLINE uint64_t roost_word_add(void *word, uint32_t size, uint64_t amount) {
#ifdef __CUDA_ARCH__
  if (size == 4) return atomicAdd((roost_word32 *)word, (uint32_t)amount);
  return atomicAdd((roost_word64 *)word, amount);
#else
  if (size == 4) return __atomic_fetch_add((roost_word32 *)word, (uint32_t)amount, __ATOMIC_RELAXED);
  return __atomic_fetch_add((roost_word64 *)word, amount, __ATOMIC_RELAXED);
#endif
}

ROOST_INLINE uint64_t roost_word_add_release(void *word, uint32_t size, uint64_t amount) {
#ifdef __CUDA_ARCH__
  __threadfence();
  return roost_word_add(word, size, amount);
#else
  if (size == 4) return __atomic_fetch_add((roost_word32 *)word, (uint32_t)amount, __ATOMIC_RELEASE);
  return __atomic_fetch_add((roost_word64 *)word, amount, __ATOMIC_RELEASE);
#endif
}

#endif

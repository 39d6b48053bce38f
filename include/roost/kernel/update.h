/* The ways in which a new value combines with a stored one. */
#ifndef ROOST_KERNEL_UPDATE_H
#define ROOST_KERNEL_UPDATE_H

#include <roost/kernel/atomic_word.h>
#include <roost/types.h>

typedef enum roost_update {
  ROOST_UPDATE_KEEP,
  ROOST_UPDATE_ASSIGN,
  ROOST_UPDATE_ADD,
  ROOST_UPDATE_ADD_FLOAT,
  ROOST_UPDATE_MIN_UNSIGNED,
  ROOST_UPDATE_MAX_UNSIGNED,
  ROOST_UPDATE_MIN_SIGNED,
  ROOST_UPDATE_MAX_SIGNED,
  ROOST_UPDATE_MIN_FLOAT,
  ROOST_UPDATE_MAX_FLOAT,
  ROOST_UPDATE_TALLY, /* of 8 bytes: the least of the high halves, and the sum of the low ones */
  ROOST_UPDATE_ERASE  /* for bulk writes: the key goes instead */
} roost_update;

ROOST_INLINE uint32_t roost_type_size(roost_type type) {
  return type == ROOST_F32 ? 4 : type == ROOST_F64 ? 8 : 1U << (type - ROOST_I8) / 2;
}

/* For a minimum, a maximum, or else a sum. */
ROOST_INLINE roost_update roost_update_of(roost_op op, roost_type type) {
  const bool real = type == ROOST_F32 || type == ROOST_F64, has_sign = (type - ROOST_I8) % 2 == 0;
  if (op == ROOST_MIN)
    return real ? ROOST_UPDATE_MIN_FLOAT : has_sign ? ROOST_UPDATE_MIN_SIGNED : ROOST_UPDATE_MIN_UNSIGNED;
  if (op == ROOST_MAX)
    return real ? ROOST_UPDATE_MAX_FLOAT : has_sign ? ROOST_UPDATE_MAX_SIGNED : ROOST_UPDATE_MAX_UNSIGNED;
  return real ? ROOST_UPDATE_ADD_FLOAT : ROOST_UPDATE_ADD;
}

ROOST_INLINE uint64_t roost_word_sign(uint32_t size) {
  return (uint64_t)1 << (8 * size - 1);
}

/* A float's bits as an unsigned number in the same order, with -0 below +0. */
ROOST_INLINE uint64_t roost_float_rank(uint64_t word, uint32_t size) {
  return word ^ (word & roost_word_sign(size) ? roost_word_ones(size) : roost_word_sign(size));
}

ROOST_INLINE uint64_t roost_float_infinity(uint32_t size) {
  return size == 4 ? 0x7f800000U : 0x7ff0000000000000U;
}

ROOST_INLINE bool roost_float_is_nan(uint64_t word, uint32_t size) {
  return (word & ~roost_word_sign(size)) > roost_float_infinity(size);
}

/* As a key: +0 for either zero, and the positive quiet NaN for any NaN. */
ROOST_INLINE uint64_t roost_float_key(uint64_t word, uint32_t size) {
  if (roost_float_is_nan(word, size)) return size == 4 ? 0x7fc00000U : 0x7ff8000000000000U;
  return word == roost_word_sign(size) ? 0 : word;
}

ROOST_INLINE uint64_t roost_float_extreme(uint64_t a, uint64_t b, uint32_t size, bool least) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  float extreme = 0;
  if (size == 4 && least)
    asm("min.NaN.f32 %0, %1, %2;" : "=f"(extreme) : "f"(roost_f32_of_bits(a)), "f"(roost_f32_of_bits(b)));
  if (size == 4 && !least)
    asm("max.NaN.f32 %0, %1, %2;" : "=f"(extreme) : "f"(roost_f32_of_bits(a)), "f"(roost_f32_of_bits(b)));
  /* The instruction gives a NaN of its own, where other devices keep the operand's bits. */
  if (size == 4) return !isnan(extreme) ? roost_bits_of_f32(extreme) : isnan(roost_f32_of_bits(a)) ? a : b;
#endif
  const int a_is_nan = roost_float_is_nan(a, size), b_is_nan = roost_float_is_nan(b, size);
  return a_is_nan | (~b_is_nan & ((roost_float_rank(a, size) < roost_float_rank(b, size)) == least)) ? a : b;
}

/* What to start from, so that the first value is the result. Keeping a value has no such start. */
ROOST_INLINE uint64_t roost_update_identity(roost_update update, uint32_t size) {
  switch (update) {
  case ROOST_UPDATE_ADD_FLOAT:
  case ROOST_UPDATE_MAX_SIGNED: return roost_word_sign(size);
  case ROOST_UPDATE_MIN_UNSIGNED: return roost_word_ones(size);
  case ROOST_UPDATE_MIN_SIGNED: return roost_word_sign(size) - 1;
  case ROOST_UPDATE_MIN_FLOAT: return roost_float_infinity(size);
  case ROOST_UPDATE_MAX_FLOAT: return roost_float_infinity(size) | roost_word_sign(size);
  case ROOST_UPDATE_TALLY: return ~(uint64_t)0 << 32;
  default: return 0;
  }
}

ROOST_INLINE uint64_t roost_update_apply(roost_update update, uint32_t size, uint64_t stored,
                                         uint64_t value) {
  uint64_t sign = roost_word_sign(size);
  switch (update) {
  case ROOST_UPDATE_ASSIGN: return value;
  case ROOST_UPDATE_ADD: return (stored + value) & roost_word_ones(size);
  case ROOST_UPDATE_ADD_FLOAT:
    return roost_word_from_real(roost_word_to_real(stored, size) + roost_word_to_real(value, size), size);
  case ROOST_UPDATE_MIN_UNSIGNED: return roost_min(stored, value);
  case ROOST_UPDATE_MAX_UNSIGNED: return roost_max(stored, value);
  case ROOST_UPDATE_MIN_SIGNED: return roost_min(stored ^ sign, value ^ sign) ^ sign;
  case ROOST_UPDATE_MAX_SIGNED: return roost_max(stored ^ sign, value ^ sign) ^ sign;
  case ROOST_UPDATE_MIN_FLOAT: return roost_float_extreme(stored, value, size, true);
  case ROOST_UPDATE_MAX_FLOAT: return roost_float_extreme(stored, value, size, false);
  case ROOST_UPDATE_TALLY: return roost_min(stored, value) >> 32 << 32 | (uint32_t)(stored + value);
  default: return stored;
  }
}

#ifdef __CUDA_ARCH__
/* Returns false if the GPU has no instruction for the update. */
static __device__ __forceinline__ bool roost_update_native(roost_update update, uint32_t size, void *word,
                                                           uint64_t value, uint64_t *was) {
  /* The float instruction flushes subnormals to zero, which cannot matter beside 2^-100 or more. */
  const uint32_t least_safe_float = 0x0d800000;
  uint32_t low = (uint32_t)value;
  switch (update) {
  case ROOST_UPDATE_ADD_FLOAT:
    if (size == 4 && (low & 0x7fffffff) < least_safe_float) return false;
    *was = size == 4 ? __float_as_uint(atomicAdd((float *)word, __uint_as_float(low)))
                     : (uint64_t)__double_as_longlong(
                           atomicAdd((double *)word, __longlong_as_double((long long)value)));
    return true;
  case ROOST_UPDATE_MIN_UNSIGNED:
    *was = size == 4 ? atomicMin((roost_word32 *)word, low) : atomicMin((roost_word64 *)word, value);
    return true;
  case ROOST_UPDATE_MAX_UNSIGNED:
    *was = size == 4 ? atomicMax((roost_word32 *)word, low) : atomicMax((roost_word64 *)word, value);
    return true;
  case ROOST_UPDATE_MIN_SIGNED:
    *was = size == 4 ? (uint32_t)atomicMin((int *)word, (int)low)
                     : (uint64_t)atomicMin((long long *)word, (long long)value);
    return true;
  case ROOST_UPDATE_MAX_SIGNED:
    *was = size == 4 ? (uint32_t)atomicMax((int *)word, (int)low)
                     : (uint64_t)atomicMax((long long *)word, (long long)value);
    return true;
  default: return false;
  }
}
#endif

/* Returns what the word was. */
ROOST_INLINE uint64_t roost_update_in(roost_update update, uint32_t size, void *word, uint64_t value,
                                      roost_order order) {
  if (update == ROOST_UPDATE_ADD) return roost_word_add_in(word, size, value, order);
#ifdef __CUDA_ARCH__
  uint64_t was;
  roost_fence_before(order);
  if (roost_update_native(update, size, word, value, &was)) return roost_fence_after(order, was);
#endif
  for (uint64_t stored = roost_word_load(word, size);;) {
    uint64_t next = roost_update_apply(update, size, stored, value);
    if (next == stored && order == ROOST_RELAXED) return stored;
    uint64_t seen = roost_word_swap_if_in(word, size, stored, next, order);
    if (seen == stored) return stored;
    stored = seen;
  }
}

ROOST_INLINE void roost_update_atomic(roost_update update, uint32_t size, void *word, uint64_t value) {
  if (size == 0 || update == ROOST_UPDATE_KEEP) return;
#ifdef __CUDA_ARCH__
  if (size == 8 && update == ROOST_UPDATE_TALLY) {
    atomicAdd((roost_word32 *)word, (uint32_t)value);
    atomicMin((roost_word32 *)word + 1, (uint32_t)(value >> 32));
    return;
  }
#endif
  if (update == ROOST_UPDATE_ASSIGN)
    roost_word_store(word, size, value);
  else
    roost_update_in(update, size, word, value, ROOST_RELAXED);
}

/* For a GPU's shared memory. That has no 64-bit add, but nobody reads a sum before the next barrier, so it
 * can go in halves. */
ROOST_INLINE void roost_shared_update(roost_update update, uint32_t size, void *word, uint64_t value) {
  if (size != 8 || update != ROOST_UPDATE_ADD) {
    roost_update_atomic(update, size, word, value);
    return;
  }
  const uint32_t carried = (uint32_t)((roost_word_add(word, 4, value) + value) >> 32);
  if (carried) roost_word_add((uint32_t *)word + 1, 4, carried);
}

#endif

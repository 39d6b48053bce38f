/* Atomic operations for kernels, among all the threads of one device. On a GPU they also work on a team's
 * scratch memory. S is i32, u32, i64, u64, f32 or f64, and T its type.
 *
 *   T roost_atomic_load_S(const T *at, roost_order order)
 *   void roost_atomic_store_S(T *at, T value, roost_order order)
 *   bool roost_atomic_compare_swap_S(T *at, T *expected, T desired, roost_order order)
 *   T roost_atomic_OP_S(T *at, T value, roost_order order)
 *
 * OP is exchange, add, min or max, and for integers also and, or or xor. It returns the old value. A
 * compare-and-swap compares bits, fails only if they differ, and leaves the old value in `*expected`. */
#ifndef ROOST_KERNEL_ATOMIC_H
#define ROOST_KERNEL_ATOMIC_H

#include <roost/kernel/update.h>

#define ROOST_ATOMIC_WORD(name, S, T, change)                                                                \
  ROOST_INLINE T name##S(T *at, T value, roost_order order) {                                                \
    return roost_##S##_of_bits(change(at, sizeof(T), roost_bits_of_##S(value), order));                      \
  }

#define ROOST_ATOMIC_UPDATE(name, S, T, update)                                                              \
  ROOST_INLINE T name##S(T *at, T value, roost_order order) {                                                \
    return roost_##S##_of_bits(roost_update_in(update, sizeof(T), at, roost_bits_of_##S(value), order));     \
  }

#define ROOST_ATOMICS(S, T, kind)                                                                            \
  ROOST_INLINE T roost_atomic_load_##S(const T *at, roost_order order) {                                     \
    return roost_##S##_of_bits(roost_word_load_in(at, sizeof(T), order));                                    \
  }                                                                                                          \
  ROOST_INLINE void roost_atomic_store_##S(T *at, T value, roost_order order) {                              \
    roost_word_store_in(at, sizeof(T), roost_bits_of_##S(value), order);                                     \
  }                                                                                                          \
  ROOST_INLINE bool roost_atomic_compare_swap_##S(T *at, T *expected, T desired, roost_order order) {        \
    const uint64_t wanted = roost_bits_of_##S(*expected);                                                    \
    const uint64_t seen = roost_word_swap_if_in(at, sizeof(T), wanted, roost_bits_of_##S(desired), order);   \
    *expected = roost_##S##_of_bits(seen);                                                                   \
    return seen == wanted;                                                                                   \
  }                                                                                                          \
  ROOST_ATOMIC_WORD(roost_atomic_exchange_, S, T, roost_word_exchange_in)                                    \
  ROOST_ATOMIC_UPDATE(roost_atomic_min_, S, T, ROOST_UPDATE_MIN_##kind)                                      \
  ROOST_ATOMIC_UPDATE(roost_atomic_max_, S, T, ROOST_UPDATE_MAX_##kind)

#define ROOST_INTEGER_ATOMICS(S, T, kind)                                                                    \
  ROOST_ATOMICS(S, T, kind)                                                                                  \
  ROOST_ATOMIC_WORD(roost_atomic_add_, S, T, roost_word_add_in)                                              \
  ROOST_ATOMIC_WORD(roost_atomic_and_, S, T, roost_word_and_in)                                              \
  ROOST_ATOMIC_WORD(roost_atomic_or_, S, T, roost_word_or_in)                                                \
  ROOST_ATOMIC_WORD(roost_atomic_xor_, S, T, roost_word_xor_in)

ROOST_INTEGER_ATOMICS(i32, int32_t, SIGNED)
ROOST_INTEGER_ATOMICS(u32, uint32_t, UNSIGNED)
ROOST_INTEGER_ATOMICS(i64, int64_t, SIGNED)
ROOST_INTEGER_ATOMICS(u64, uint64_t, UNSIGNED)
ROOST_ATOMICS(f32, float, FLOAT)
ROOST_ATOMICS(f64, double, FLOAT)
ROOST_ATOMIC_UPDATE(roost_atomic_add_, f32, float, ROOST_UPDATE_ADD_FLOAT)
ROOST_ATOMIC_UPDATE(roost_atomic_add_, f64, double, ROOST_UPDATE_ADD_FLOAT)

#endif

/* Reducers: how the values of a reduction or a scan combine. A reducer's name is also its value's type.
 *
 * With S one of i8, u8, i16, u16, i32, u32, i64, u64, f32 and f64, there are roost_sum_S, roost_product_S,
 * roost_min_S and roost_max_S, and for integers roost_and_S and roost_or_S. They act as roost_op's do.
 *
 * roost_argmin_S and roost_argmax_S take roost_locate_S(value, index). Of equal values the one with the
 * lowest index wins, and a NaN beats any number. With no values the index is ROOST_NOWHERE. */
#ifndef ROOST_KERNEL_REDUCER_H
#define ROOST_KERNEL_REDUCER_H

#include <roost/kernel/team.h>
#include <roost/kernel/update.h>

#define ROOST_MAX_VALUE_BYTES 512
#define ROOST_NOWHERE 0x7fffffffffffffff

/* An ordered reducer's left operand always comes from lower indices than its right one. */
enum { ROOST_ORDERED, ROOST_COMMUTATIVE };

/* Defines a reducer from `type identity(void)` and an associative `type join(type left, type right)`. */
#define ROOST_REDUCER(name, type, identity, join, commutes)                                                  \
  ROOST_REDUCER_OF(name, type, identity(), join(a_, b_), commutes)

#define ROOST_IDENTITY(reducer) reducer##_roost_identity()
#define ROOST_JOIN(reducer, left, right) reducer##_roost_join(left, right)

/* From two expressions, the second in terms of `a_` and `b_`. */
#define ROOST_REDUCER_OF(name, type, identity, joined, commutes)                                             \
  typedef type name;                                                                                         \
  ROOST_INLINE name name##_roost_identity(void) {                                                            \
    return identity;                                                                                         \
  }                                                                                                          \
  ROOST_INLINE name name##_roost_join(name a_, name b_) {                                                    \
    return joined;                                                                                           \
  }                                                                                                          \
  ROOST_TEAM_FUNCTIONS(name)                                                                                 \
  enum { name##_roost_commutes = (int)(commutes) }

#define ROOST_LOCATED_REDUCERS(S, T)                                                                         \
  typedef struct roost_located_##S {                                                                         \
    T value;                                                                                                 \
    int64_t index;                                                                                           \
  } roost_located_##S;                                                                                       \
  ROOST_INLINE roost_located_##S roost_locate_##S(T value, int64_t index) {                                  \
    roost_located_##S located = {value, index};                                                              \
    return located;                                                                                          \
  }                                                                                                          \
  ROOST_INLINE roost_located_##S roost_pick_##S(roost_located_##S a, roost_located_##S b, bool least) {      \
    const bool a_is_nan = roost_is_nan_##S(a.value), b_is_nan = roost_is_nan_##S(b.value);                   \
    if (a.value < b.value || a.value > b.value) return (a.value < b.value) == least ? a : b;                 \
    return (a_is_nan == b_is_nan ? a.index < b.index : a_is_nan) ? a : b;                                    \
  }                                                                                                          \
  ROOST_REDUCER_OF(roost_argmin_##S, roost_located_##S,                                                      \
                   roost_locate_##S(roost_min_##S##_roost_identity(), ROOST_NOWHERE),                        \
                   roost_pick_##S(a_, b_, true), ROOST_COMMUTATIVE);                                         \
  ROOST_REDUCER_OF(roost_argmax_##S, roost_located_##S,                                                      \
                   roost_locate_##S(roost_max_##S##_roost_identity(), ROOST_NOWHERE),                        \
                   roost_pick_##S(a_, b_, false), ROOST_COMMUTATIVE)

/* Arithmetic is in the unsigned type U, where it wraps. */
#define ROOST_INTEGER_REDUCERS(S, T, U, most)                                                                \
  ROOST_REDUCER_OF(roost_sum_##S, T, 0, (T)((U)a_ + (U)b_), ROOST_COMMUTATIVE);                              \
  ROOST_REDUCER_OF(roost_product_##S, T, 1, (T)((U)a_ * (U)b_), ROOST_COMMUTATIVE);                          \
  ROOST_REDUCER_OF(roost_min_##S, T, most, a_ < b_ ? a_ : b_, ROOST_COMMUTATIVE);                            \
  ROOST_REDUCER_OF(roost_max_##S, T, (T) ~(U)(most), a_ > b_ ? a_ : b_, ROOST_COMMUTATIVE);                  \
  ROOST_REDUCER_OF(roost_and_##S, T, (T) ~(U)0, (T)(a_ & b_), ROOST_COMMUTATIVE);                            \
  ROOST_REDUCER_OF(roost_or_##S, T, 0, (T)(a_ | b_), ROOST_COMMUTATIVE);                                     \
  ROOST_INLINE bool roost_is_nan_##S(T value) {                                                              \
    (void)value;                                                                                             \
    return false;                                                                                            \
  }                                                                                                          \
  ROOST_LOCATED_REDUCERS(S, T)

#define ROOST_FLOAT_EXTREME(name, S, T, update)                                                              \
  ROOST_REDUCER_OF(name, T, roost_##S##_of_bits(roost_update_identity(update, sizeof(T))),                   \
                   roost_##S##_of_bits(                                                                      \
                       roost_update_apply(update, sizeof(T), roost_bits_of_##S(a_), roost_bits_of_##S(b_))), \
                   ROOST_COMMUTATIVE)

#define ROOST_FLOAT_REDUCERS(S, T)                                                                           \
  ROOST_REDUCER_OF(roost_sum_##S, T, 0, a_ + b_, ROOST_COMMUTATIVE);                                         \
  ROOST_REDUCER_OF(roost_product_##S, T, 1, (a_) * (b_), ROOST_COMMUTATIVE);                                 \
  ROOST_FLOAT_EXTREME(roost_min_##S, S, T, ROOST_UPDATE_MIN_FLOAT);                                          \
  ROOST_FLOAT_EXTREME(roost_max_##S, S, T, ROOST_UPDATE_MAX_FLOAT);                                          \
  ROOST_INLINE bool roost_is_nan_##S(T value) {                                                              \
    return roost_float_is_nan(roost_bits_of_##S(value), sizeof(T));                                          \
  }                                                                                                          \
  ROOST_LOCATED_REDUCERS(S, T)

ROOST_INTEGER_REDUCERS(i8, int8_t, uint32_t, 0x7f);
ROOST_INTEGER_REDUCERS(u8, uint8_t, uint32_t, 0xff);
ROOST_INTEGER_REDUCERS(i16, int16_t, uint32_t, 0x7fff);
ROOST_INTEGER_REDUCERS(u16, uint16_t, uint32_t, 0xffff);
ROOST_INTEGER_REDUCERS(i32, int32_t, uint32_t, 0x7fffffff);
ROOST_INTEGER_REDUCERS(u32, uint32_t, uint32_t, 0xffffffff);
ROOST_INTEGER_REDUCERS(i64, int64_t, uint64_t, 0x7fffffffffffffff);
ROOST_INTEGER_REDUCERS(u64, uint64_t, uint64_t, 0xffffffffffffffff);
ROOST_FLOAT_REDUCERS(f32, float);
ROOST_FLOAT_REDUCERS(f64, double);

#endif

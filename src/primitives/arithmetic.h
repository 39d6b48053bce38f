/* The reducers behind the ready-made calls. Signed integers share all but the extremes with unsigned ones. */
#ifndef ROOST_PRIMITIVES_ARITHMETIC_H
#define ROOST_PRIMITIVES_ARITHMETIC_H

#include "core/error.h"

/* ROOST_EACH_ARITHMETIC(X) has an X(sum_u32) for roost_sum_u32, and so on. */
#define ROOST_EACH_ON_NUMBERS(X, S) X(sum_##S) X(product_##S) X(min_##S) X(max_##S)
#define ROOST_EACH_ON_INTEGERS(X, bits)                                                                      \
  ROOST_EACH_ON_NUMBERS(X, u##bits) X(min_i##bits) X(max_i##bits) X(and_u##bits) X(or_u##bits)
#define ROOST_EACH_ARITHMETIC(X)                                                                             \
  ROOST_EACH_ON_INTEGERS(X, 8)                                                                               \
  ROOST_EACH_ON_INTEGERS(X, 16)                                                                              \
  ROOST_EACH_ON_INTEGERS(X, 32)                                                                              \
  ROOST_EACH_ON_INTEGERS(X, 64) ROOST_EACH_ON_NUMBERS(X, f32) ROOST_EACH_ON_NUMBERS(X, f64)

#define ROOST_NAME_ARITHMETIC(name) ROOST_ARITHMETIC_##name,

typedef enum roost_arithmetic {
  ROOST_EACH_ARITHMETIC(ROOST_NAME_ARITHMETIC) ROOST_ARITHMETICS
} roost_arithmetic;

ROOST_INTERNAL roost_status roost_type_check(roost_type type, uint32_t *size);
ROOST_INTERNAL roost_status roost_arithmetic_pick(roost_op op, roost_type type, roost_arithmetic *arithmetic,
                                                  uint32_t *size);

#endif

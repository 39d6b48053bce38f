#include "arithmetic.h"

#include <math.h>
#include <roost/kernel/base.h>

const roost_op ops[OPS] = {ROOST_SUM, ROOST_MIN, ROOST_MAX, ROOST_PRODUCT, ROOST_AND, ROOST_OR};
const uint32_t type_sizes[] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};

uint64_t ones(size_t size) {
  return UINT64_MAX >> (64 - 8 * size);
}

uint64_t model_identity(roost_op op, roost_type type) {
  uint32_t size = type_sizes[type];
  if (type >= ROOST_F32)
    return roost_word_from_real(op == ROOST_SUM       ? 0
                                : op == ROOST_PRODUCT ? 1
                                : op == ROOST_MIN     ? INFINITY
                                                      : -INFINITY,
                                size);
  uint64_t sign = type % 2 ? ones(size) / 2 + 1 : 0;
  return op == ROOST_PRODUCT ? 1
         : op == ROOST_AND   ? ones(size)
         : op == ROOST_MIN   ? ones(size) ^ sign
         : op == ROOST_MAX   ? sign
                             : 0;
}

uint64_t model_join(roost_op op, roost_type type, uint64_t a, uint64_t b) {
  uint32_t size = type_sizes[type];
  if (type >= ROOST_F32) {
    double x = roost_word_to_real(a, size), y = roost_word_to_real(b, size);
    return roost_word_from_real(op == ROOST_SUM       ? x + y
                                : op == ROOST_PRODUCT ? x * y
                                : op == ROOST_MIN     ? fmin(x, y)
                                                      : fmax(x, y),
                                size);
  }
  uint64_t sign = type % 2 ? ones(size) / 2 + 1 : 0;
  if (op == ROOST_MIN || op == ROOST_MAX) return ((a ^ sign) < (b ^ sign)) == (op == ROOST_MIN) ? a : b;
  return (op == ROOST_SUM       ? a + b
          : op == ROOST_PRODUCT ? a * b
          : op == ROOST_AND     ? a & b
                                : a | b) &
         ones(size);
}

uint64_t random_item(uint64_t *random, roost_op op, roost_type type, size_t n) {
  uint32_t size = type_sizes[type];
  uint64_t word = random_next(random),
           bit = random_below(random, n) < 4 ? (uint64_t)1 << word % (8 * size) : 0;
  if (type >= ROOST_F32)
    return roost_word_from_real(op == ROOST_PRODUCT ? (bit        ? 2
                                                       : word % 2 ? 1
                                                                  : -1)
                                                    : (double)(word % 200) - 99.5,
                                size);
  return (op == ROOST_PRODUCT ? word | 1 : op == ROOST_AND ? ~bit : op == ROOST_OR ? bit : word) & ones(size);
}

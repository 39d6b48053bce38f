/* A key's image is an unsigned number of its size. Images compare as their keys do. */
#ifndef ROOST_SORT_ORDER_H
#define ROOST_SORT_ORDER_H

#include "core/error.h"

#include <roost/kernel/base.h>
#include <roost/types.h>

typedef struct roost_key_order {
  uint32_t size;
  bool is_float;
  uint64_t flip; /* bits that change: an integer's image has no other difference from it */
} roost_key_order;

ROOST_INTERNAL roost_status roost_key_order_of(roost_ordering ordering, roost_key_order *order);

ROOST_INLINE roost_key_order roost_integer_order(roost_key_order order, uint32_t size) {
  order.size = size, order.is_float = false;
  return order;
}

/* Calls the inline `function` with the order, which is made of literals if it is a usual one, followed by the
 * other arguments. */
#define ROOST_WITH_ORDER(function, order, ...)                                                               \
  ((order).is_float || (order).size < 4 ? function(order, __VA_ARGS__)                                       \
   : (order).size == 4                  ? function(roost_integer_order(order, 4), __VA_ARGS__)               \
                                        : function(roost_integer_order(order, 8), __VA_ARGS__))

ROOST_INLINE uint64_t roost_key_ones(uint32_t size) {
  return ~(uint64_t)0 >> (64 - 8 * size);
}

ROOST_INLINE uint64_t roost_key_get(const void *keys, uint64_t index, uint32_t size) {
  return size >= 4   ? roost_word_get(keys, index, size)
         : size == 2 ? ((const uint16_t *)keys)[index]
                     : ((const uint8_t *)keys)[index];
}

ROOST_INLINE void roost_key_set(void *keys, uint64_t index, uint32_t size, uint64_t key) {
  if (size == 1) ((uint8_t *)keys)[index] = (uint8_t)key;
  if (size == 2) ((uint16_t *)keys)[index] = (uint16_t)key;
  roost_word_set(keys, index, size, key);
}

#define ROOST_F32_INFINITY 0x7f800000U
#define ROOST_F64_INFINITY 0x7ff0000000000000U

/* The two zeros have one image, and so have all NaNs. */
#define ROOST_FLOAT_IMAGE(name, Word, infinity)                                                              \
  ROOST_INLINE Word name(Word key, Word flip) {                                                              \
    const Word sign = (Word)1 << (8 * sizeof key - 1), magnitude = key & ~sign;                              \
    return magnitude > (infinity) ? sign + (infinity) + 1                                                    \
           : (key ^ flip) & sign  ? sign - magnitude                                                         \
                                  : sign + magnitude;                                                        \
  }

ROOST_FLOAT_IMAGE(roost_f32_image, uint32_t, ROOST_F32_INFINITY)
ROOST_FLOAT_IMAGE(roost_f64_image, uint64_t, ROOST_F64_INFINITY)

ROOST_INLINE uint64_t roost_image_of(roost_key_order order, uint64_t key) {
  if (!order.is_float) return key ^ order.flip;
  return order.size == 8 ? roost_f64_image(key, order.flip)
                         : roost_f32_image((uint32_t)key, (uint32_t)order.flip);
}

ROOST_INLINE uint64_t roost_sign_of(roost_key_order order) {
  return order.size == 8 ? (uint64_t)1 << 63 : 1U << 31;
}

ROOST_INLINE uint64_t roost_infinity_of(roost_key_order order) {
  return order.size == 8 ? ROOST_F64_INFINITY : ROOST_F32_INFINITY;
}

/* Whether keys with different bits may have one of these images. */
ROOST_INLINE bool roost_range_is_ambiguous(roost_key_order order, uint64_t least, uint64_t most) {
  const uint64_t zero = roost_sign_of(order);
  return order.is_float && ((least <= zero && zero <= most) || most > zero + roost_infinity_of(order));
}

/* Of any two such keys, one is odd: -0, or a NaN. */
ROOST_INLINE bool roost_key_is_odd(roost_key_order order, uint64_t key) {
  return order.is_float &&
         (key == roost_sign_of(order) || (key & ~roost_sign_of(order)) > roost_infinity_of(order));
}

/* The key of this image that is not odd. */
ROOST_INLINE uint64_t roost_key_of(roost_key_order order, uint64_t image) {
  const uint64_t sign = roost_sign_of(order);
  if (!order.is_float) return image ^ order.flip;
  if (image == sign) return 0;
  return (image & sign ? image - sign : sign | (sign - image)) ^ (order.flip & sign);
}

ROOST_INLINE uint64_t roost_image_at(roost_key_order order, const void *keys, uint64_t index) {
  return roost_image_of(order, roost_key_get(keys, index, order.size));
}

#endif

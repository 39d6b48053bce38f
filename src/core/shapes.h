/* Turning a roost_shape into literals, once per bulk call. */
#ifndef ROOST_CORE_SHAPES_H
#define ROOST_CORE_SHAPES_H

#include <roost/kernel/slot.h>

/* Plain shapes have code of their own, and so have these keys with such values. */
ROOST_INLINE bool roost_shape_is_fast(roost_shape shape) {
  return shape.key_size <= 16 && shape.value_size <= 8;
}

/* Expands `pick(key_size, value_size, ...)` with the literals of a plain shape, or of a fast one. */
#define ROOST_PICK_VALUE(pick, key_size, shape, ...)                                                         \
  ((shape).value_size == 0   ? pick(key_size, 0, __VA_ARGS__)                                                \
   : (shape).value_size == 4 ? pick(key_size, 4, __VA_ARGS__)                                                \
                             : pick(key_size, 8, __VA_ARGS__))
#define ROOST_PICK_KEY(pick, small, large, shape, ...)                                                       \
  ((shape).key_size == (small) ? ROOST_PICK_VALUE(pick, small, shape, __VA_ARGS__)                           \
                               : ROOST_PICK_VALUE(pick, large, shape, __VA_ARGS__))

/* Calls the inline `function` with a plain shape, or a fast one, as a literal, followed by the other
 * arguments. */
#define ROOST_CALL_WITH(key_size, value_size, function, ...)                                                 \
  function(roost_shape_of(key_size, value_size), __VA_ARGS__)
#define ROOST_WITH_SHAPE(function, shape, ...)                                                               \
  ROOST_PICK_KEY(ROOST_CALL_WITH, 4, 8, shape, function, __VA_ARGS__)

#define ROOST_WITH_FAST_SHAPE(function, shape, ...)                                                          \
  (roost_is_tagged(shape) ? ROOST_PICK_KEY(ROOST_CALL_WITH, 12, 16, shape, function, __VA_ARGS__)            \
                          : ROOST_WITH_SHAPE(function, shape, __VA_ARGS__))

/* The same, but a tagged shape is passed as it is. */
#define ROOST_WITH_ANY_SHAPE(function, shape, ...)                                                           \
  (roost_is_tagged(shape) ? function(shape, __VA_ARGS__) : ROOST_WITH_SHAPE(function, shape, __VA_ARGS__))

/* For a tagged shape, which is a literal if it is fast. */
#define ROOST_WITH_TAGGED_SHAPE(function, shape, ...)                                                        \
  (!roost_is_tagged(shape)      ? __builtin_unreachable()                                                    \
   : roost_shape_is_fast(shape) ? ROOST_PICK_KEY(ROOST_CALL_WITH, 12, 16, shape, function, __VA_ARGS__)      \
                                : function(shape, __VA_ARGS__))

#ifdef __CUDACC__
/* The instance of `kernel<key_size, value_size>` for a plain shape, or for a fast one. The last two take any
 * shape, and give `kernel<0, 0>` for one that is not plain, or not fast. */
#define ROOST_INSTANCE(key_size, value_size, kernel) (const void *)kernel<key_size, value_size>
#define ROOST_KERNEL_FOR(kernel, shape) ROOST_PICK_KEY(ROOST_INSTANCE, 4, 8, shape, kernel)
#define ROOST_KERNEL_FOR_FAST(kernel, shape)                                                                 \
  (roost_is_tagged(shape) ? ROOST_PICK_KEY(ROOST_INSTANCE, 12, 16, shape, kernel)                            \
                          : ROOST_KERNEL_FOR(kernel, shape))
#define ROOST_KERNEL_FOR_ANY(kernel, shape)                                                                  \
  (roost_is_tagged(shape) ? ROOST_INSTANCE(0, 0, kernel) : ROOST_KERNEL_FOR(kernel, shape))
#define ROOST_KERNEL_FOR_ALL(kernel, shape)                                                                  \
  (roost_shape_is_fast(shape) ? ROOST_KERNEL_FOR_FAST(kernel, shape) : ROOST_INSTANCE(0, 0, kernel))

/* An instance's shape: its own sizes, or for `kernel<0, 0>` the tagged shape of its job. */
static __device__ __forceinline__ roost_shape roost_shape_or(uint32_t key_size, uint32_t value_size,
                                                             roost_shape tagged) {
  if (key_size) return roost_shape_of(key_size, value_size);
  __builtin_assume(roost_is_tagged(tagged));
  return tagged;
}
#endif

#endif

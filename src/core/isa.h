/* For a file that the build compiles once per instruction set, with ROOST_ISA set to its name. Each copy
 * defines the same names with its own suffix, and callers pick among them by the context's isa. */
#ifndef ROOST_CORE_ISA_H
#define ROOST_CORE_ISA_H

#include "core/context.h"

#define ROOST_PASTE_EXPANDED(a, b) a##_##b
#define ROOST_PASTE(a, b) ROOST_PASTE_EXPANDED(a, b)
#define ROOST_ISA_NAME(name) ROOST_PASTE(name, ROOST_ISA)

#define ROOST_ISA_DECLARE(type, name) extern type name##_portable, name##_avx2, name##_avx512

#ifdef __x86_64__
#define ROOST_ISA_PICK(ctx, name)                                                                            \
  ((ctx)->isa == ROOST_ISA_AVX512 ? &name##_avx512                                                           \
   : (ctx)->isa == ROOST_ISA_AVX2 ? &name##_avx2                                                             \
                                  : &name##_portable)
#else
#define ROOST_ISA_PICK(ctx, name) ((void)(ctx), &name##_portable)
#endif

/* Calls the inline `function` with a roost_shape that is a literal, followed by the other arguments. */
#define ROOST_WITH_VALUE_SIZE(function, key_size, shape, ...)                                                \
  ((shape).value_size == 0   ? function(roost_shape_of(key_size, 0), __VA_ARGS__)                            \
   : (shape).value_size == 4 ? function(roost_shape_of(key_size, 4), __VA_ARGS__)                            \
                             : function(roost_shape_of(key_size, 8), __VA_ARGS__))
#define ROOST_WITH_SHAPE(function, shape, ...)                                                               \
  ((shape).key_size == 4 ? ROOST_WITH_VALUE_SIZE(function, 4, shape, __VA_ARGS__)                            \
                         : ROOST_WITH_VALUE_SIZE(function, 8, shape, __VA_ARGS__))

/* Asks for an array to be brought into the core's L2 cache. */
static inline void roost_prefetch_range(const void *array, size_t bytes) {
  for (size_t at = 0; at < bytes; at += 64)
    __builtin_prefetch((const char *)array + at, 0, 2);
}

#endif

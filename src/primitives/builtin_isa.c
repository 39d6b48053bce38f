#include "primitives/builtin.h"

#define ROOST_KERNEL_LINKAGE(name) static
#ifdef __CUDACC__
#define ROOST_ISA cuda
#define ROOST_CPU_CODE(...)                                                                                  \
  {                                                                                                          \
  }
#endif

#include <roost/kernel.h>

typedef roost_builtin_args args_type;

/* `from[i]` and `to[i]` for one type. */
#define ACCESSORS(S, T)                                                                                      \
  ROOST_INLINE T get_##S(int64_t i, const args_type *args) {                                                 \
    return ((const T *)args->from)[i];                                                                       \
  }                                                                                                          \
  ROOST_INLINE void put_##S(int64_t i, T before, T through, const args_type *args) {                         \
    ((T *)args->to)[i] = args->inclusive ? through : before;                                                 \
  }

#define ARITHMETIC(op, S)                                                                                    \
  ROOST_REDUCE_KERNEL(reduce_##op##S, get_##S, args_type, roost_##op##S);                                    \
  ROOST_SCAN_KERNEL(scan_##op##S, get_##S, put_##S, args_type, roost_##op##S)

/* Signed integers share all but these two with unsigned ones. */
#define EXTREMES(S, T)                                                                                       \
  ACCESSORS(S, T) ARITHMETIC(min_, S);                                                                       \
  ARITHMETIC(max_, S)
#define NUMBERS(S, T)                                                                                        \
  EXTREMES(S, T);                                                                                            \
  ARITHMETIC(sum_, S);                                                                                       \
  ARITHMETIC(product_, S)
#define INTEGERS(bits)                                                                                       \
  EXTREMES(i##bits, int##bits##_t);                                                                          \
  NUMBERS(u##bits, uint##bits##_t);                                                                          \
  ARITHMETIC(and_, u##bits);                                                                                 \
  ARITHMETIC(or_, u##bits)

INTEGERS(8);
INTEGERS(16);
INTEGERS(32);
INTEGERS(64);
NUMBERS(f32, float);
NUMBERS(f64, double);

/* Returns false, and raises the fault, if row i's index is out of range. */
ROOST_INLINE bool index_of(int64_t i, const args_type *args, uint64_t *index) {
  *index = roost_word_get(args->indices, (uint64_t)i, args->index_size);
  if (ROOST_UNLIKELY(*index >= args->limit)) roost_fault_raise(args->fault);
  return *index < args->limit;
}

/* Shared memory allows no more blocks. Knowing that, the compiler finds registers for all of a group's loads.
 */
#define SELECT_BOUNDS ROOST_BOUNDS(256, 6)

#define MOVERS(S, T)                                                                                         \
  ROOST_INLINE void count_##S(int64_t i, const args_type *args) {                                            \
    ((T *)args->to)[i] = (T)(args->first + (args->offset + (uint64_t)i) * args->step);                       \
  }                                                                                                          \
  ROOST_INLINE void pull_##S(int64_t i, const args_type *args) {                                             \
    uint64_t index;                                                                                          \
    ((T *)args->to)[i] = index_of(i, args, &index) ? ((const T *)args->from)[index] : 0;                     \
  }                                                                                                          \
  ROOST_INLINE void push_##S(int64_t i, const args_type *args) {                                             \
    uint64_t index;                                                                                          \
    if (index_of(i, args, &index)) ((T *)args->to)[index] = get_##S(i, args);                                \
  }                                                                                                          \
  ROOST_INLINE bool keep_##S(int64_t i, T *item, const args_type *args) {                                    \
    *item = get_##S(i, args);                                                                                \
    return args->flags[i];                                                                                   \
  }                                                                                                          \
  ROOST_FOR_KERNEL(sequence_##S, count_##S, args_type);                                                      \
  ROOST_FOR_KERNEL(gather_##S, pull_##S, args_type);                                                         \
  ROOST_FOR_KERNEL(scatter_##S, push_##S, args_type);                                                        \
  ROOST_SELECT_KERNEL(select_##S, keep_##S, args_type, T, SELECT_BOUNDS)

/* The build keeps the product and the sum apart, so that every back end rounds alike. */
#define WIDE_MOVERS(S, T, Float)                                                                             \
  MOVERS(S, T);                                                                                              \
  ROOST_INLINE void count_float_##S(int64_t i, const args_type *args) {                                      \
    ((Float *)args->to)[i] = (Float)(roost_f64_of_bits(args->first) +                                        \
                                     (double)((int64_t)args->offset + i) * roost_f64_of_bits(args->step));   \
  }                                                                                                          \
  ROOST_INLINE bool keep_index_##S(int64_t i, T *item, const args_type *args) {                              \
    *item = (T)(args->offset + (uint64_t)i);                                                                 \
    return args->flags[i];                                                                                   \
  }                                                                                                          \
  ROOST_FOR_KERNEL(float_sequence_##S, count_float_##S, args_type);                                          \
  ROOST_SELECT_KERNEL(select_indices_##S, keep_index_##S, args_type, T)

MOVERS(u8, uint8_t);
MOVERS(u16, uint16_t);
WIDE_MOVERS(u32, uint32_t, float);
WIDE_MOVERS(u64, uint64_t, double);

#define OP(op, S) {&reduce_##op##S, &scan_##op##S}
#define NO_OP {NULL, NULL}
#define INTEGER_OPS(S, U)                                                                                    \
  {OP(sum_, U), OP(min_, S), OP(max_, S), NO_OP, OP(product_, U), OP(and_, U), OP(or_, U)}
#define FLOAT_OPS(S) {OP(sum_, S), OP(min_, S), OP(max_, S), NO_OP, OP(product_, S), NO_OP, NO_OP}
#define MOVES(S) &sequence_##S, &gather_##S, &scatter_##S, &select_##S

const roost_builtins ROOST_ISA_NAME(roost_builtins) = {
    {INTEGER_OPS(i8, u8), INTEGER_OPS(u8, u8), INTEGER_OPS(i16, u16), INTEGER_OPS(u16, u16),
     INTEGER_OPS(i32, u32), INTEGER_OPS(u32, u32), INTEGER_OPS(i64, u64), INTEGER_OPS(u64, u64),
     FLOAT_OPS(f32), FLOAT_OPS(f64)},
    {{MOVES(u8), NULL, NULL},
     {MOVES(u16), NULL, NULL},
     {MOVES(u32), &float_sequence_u32, &select_indices_u32},
     {MOVES(u64), &float_sequence_u64, &select_indices_u64}}};

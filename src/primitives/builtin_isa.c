#include "primitives/builtin.h"

#include "core/column.h"
#include "primitives/own_kernels.h"

typedef roost_builtin_args args_type;

#define COMBINERS(name)                                                                                      \
  ROOST_INLINE roost_##name get_##name(int64_t i, const args_type *args) {                                   \
    return ((const roost_##name *)args->from)[i];                                                            \
  }                                                                                                          \
  ROOST_INLINE void put_##name(int64_t i, roost_##name before, roost_##name through,                         \
                               const args_type *args) {                                                      \
    ((roost_##name *)args->to)[i] = args->inclusive ? through : before;                                      \
  }                                                                                                          \
  ROOST_REDUCE_KERNEL(reduce_##name, get_##name, args_type, roost_##name);                                   \
  ROOST_SCAN_KERNEL(scan_##name, get_##name, put_##name, args_type, roost_##name);

ROOST_EACH_ARITHMETIC(COMBINERS)

/* Returns false, and raises the fault, if row i's index is out of range. */
ROOST_INLINE bool index_of(int64_t i, const args_type *args, uint64_t *index) {
  *index = roost_word_get(args->indices, (uint64_t)i, args->index_size);
  if (ROOST_UNLIKELY(*index >= args->limit)) roost_fault_raise(args->fault);
  return *index < args->limit;
}

ROOST_INLINE void pull_any(int64_t i, const args_type *args) {
  uint64_t index;
  const bool inside = index_of(i, args, &index);
  const roost_column items = {args->from, args->to, inside ? args->item_size : 0, args->item_size};
  roost_column_move(items, (uint64_t)i, index);
}

ROOST_FOR_KERNEL(gather_any, pull_any, args_type);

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
    if (index_of(i, args, &index)) ((T *)args->to)[index] = ((const T *)args->from)[i];                      \
  }                                                                                                          \
  ROOST_INLINE bool keep_##S(int64_t i, T *item, const args_type *args) {                                    \
    *item = ((const T *)args->from)[i];                                                                      \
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

#define COMBINES(name) {&reduce_##name, &scan_##name},
#define MOVES(S) &sequence_##S, &gather_##S, &scatter_##S, &select_##S

const roost_builtins ROOST_ISA_NAME(roost_builtins) = {
    {ROOST_EACH_ARITHMETIC(COMBINES)},
    {{MOVES(u8), NULL, NULL},
     {MOVES(u16), NULL, NULL},
     {MOVES(u32), &float_sequence_u32, &select_indices_u32},
     {MOVES(u64), &float_sequence_u64, &select_indices_u64}},
    &gather_any};

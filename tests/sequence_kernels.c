#include "sequence_kernels.h"

ROOST_INLINE void use_bit(int64_t i, const bit_args *args) {
  const uint64_t index = args->indices[i];
  args->flags[i] = args->change == ROOST_BIT_SET     ? roost_bitset_view_set(args->bits, index)
                   : args->change == ROOST_BIT_RESET ? roost_bitset_view_reset(args->bits, index)
                   : args->change == ROOST_BIT_FLIP  ? roost_bitset_view_flip(args->bits, index)
                                                     : roost_bitset_view_test(args->bits, index);
}

ROOST_FOR_KERNEL(use_bits, use_bit, bit_args);

ROOST_INLINE void add_amount(int64_t i, const add_args *args) {
  const roost_atomic_view view = args->atomics[i % args->spread];
  const int64_t amount = args->amounts[i];
  if (!amount) return;
  switch (args->type) {
  case ROOST_I32: args->olds[i] = roost_atomic_view_fetch_add_i32(view, (int32_t)amount); break;
  case ROOST_U32: args->olds[i] = roost_atomic_view_fetch_add_u32(view, (uint32_t)amount); break;
  case ROOST_I64: args->olds[i] = roost_atomic_view_fetch_add_i64(view, amount); break;
  case ROOST_U64: args->olds[i] = (int64_t)roost_atomic_view_fetch_add_u64(view, (uint64_t)amount); break;
  case ROOST_F32: args->olds[i] = (int64_t)roost_atomic_view_fetch_add_f32(view, (float)amount); break;
  default: args->olds[i] = (int64_t)roost_atomic_view_fetch_add_f64(view, (double)amount);
  }
}

ROOST_FOR_KERNEL(add_amounts, add_amount, add_args);

ROOST_INLINE void subtract_amount(int64_t i, const add_args *args) {
  const roost_atomic_view view = args->atomics[i % args->spread];
  const int64_t amount = -args->amounts[i];
  if (!amount) return;
  switch (args->type) {
  case ROOST_I32: roost_atomic_view_add_i32(view, (int32_t)amount); break;
  case ROOST_U32: roost_atomic_view_add_u32(view, (uint32_t)amount); break;
  case ROOST_I64: roost_atomic_view_add_i64(view, amount); break;
  case ROOST_U64: roost_atomic_view_add_u64(view, (uint64_t)amount); break;
  case ROOST_F32: roost_atomic_view_add_f32(view, (float)amount); break;
  default: roost_atomic_view_add_f64(view, (double)amount);
  }
}

ROOST_FOR_KERNEL(subtract_amounts, subtract_amount, add_args);

ROOST_INLINE void raise_to(int64_t i, const roost_atomic_view *view) {
  roost_atomic_max_i64(roost_atomic_view_i64(*view), i, ROOST_RELAXED);
}

ROOST_FOR_KERNEL(raise_to_index, raise_to, roost_atomic_view);

ROOST_FOR_KERNEL(transfer_units, transfer, lock_args);

ROOST_INLINE uint64_t take_lock(int64_t i, const lock_args *args) {
  return roost_locks_view_try(args->locks, (uint64_t)i % args->count);
}

ROOST_REDUCE_KERNEL(take_locks, take_lock, lock_args, roost_sum_u64);

ROOST_INLINE uint64_t free_lock(int64_t i, const lock_args *args) {
  roost_locks_view_unlock(args->locks, (uint64_t)i);
  return roost_locks_view_is_held(args->locks, (uint64_t)i);
}

ROOST_REDUCE_KERNEL(free_locks, free_lock, lock_args, roost_sum_u64);

ROOST_FOR_KERNEL(use_ring, use_element, ring_args);

ROOST_INLINE uint64_t size_of_ring(int64_t i, const ring_args *args) {
  (void)i;
  return args->is_deque ? roost_deque_view_size(args->deque) : roost_vector_view_size(args->vector);
}

ROOST_REDUCE_KERNEL(ring_size, size_of_ring, ring_args, roost_sum_u64);

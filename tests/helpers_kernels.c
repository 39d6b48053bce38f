#include "helpers_kernels.h"

#define USE_NUMBER(S, T, value)                                                                              \
  roost_atomic_add_f64(&at->S.sum_returns, (double)roost_atomic_add_##S(&at->S.sum, 2, order), order);       \
  roost_atomic_add_f64(&at->S.exchange_returns,                                                              \
                       (double)roost_atomic_exchange_##S(&at->S.exchanged, (T)(value), order), order);       \
  roost_atomic_min_##S(&at->S.least, (T)(value), order);                                                     \
  roost_atomic_max_##S(&at->S.greatest, (T)(value), order);                                                  \
  roost_atomic_store_##S(&at->S.stored, 5, order);                                                           \
  if (i % 16 == 0)                                                                                           \
    for (T seen = roost_atomic_load_##S(&at->S.counted, order);                                              \
         !roost_atomic_compare_swap_##S(&at->S.counted, &seen, seen + 1, order);) {                          \
    }

#define USE_INTEGER(S, T, value)                                                                             \
  USE_NUMBER(S, T, value)                                                                                    \
  roost_atomic_and_##S(&at->S.cleared, (T) ~((uint64_t)1 << i % 20), order);                                 \
  roost_atomic_or_##S(&at->S.set, (T)((uint64_t)1 << i % 20), order);                                        \
  roost_atomic_xor_##S(&at->S.flipped, (T)i, order);

ROOST_INLINE void apply_atomics(int64_t i, const atomic_args *args) {
  atomic_targets *at = args->at;
  const roost_order order = args->order;
  USE_INTEGER(i32, int32_t, i - 1000)
  USE_INTEGER(u32, uint32_t, i)
  USE_INTEGER(i64, int64_t, i - 1000)
  USE_INTEGER(u64, uint64_t, i)
  USE_NUMBER(f32, float, i - 1000)
  USE_NUMBER(f64, double, i - 1000)
}

ROOST_FOR_KERNEL(use_atomics, apply_atomics, atomic_args);

ROOST_INLINE void count_under_lock(int64_t i, const atomic_args *args) {
  if (i % 64) return;
  while (roost_atomic_exchange_u32(&args->at->lock, 1, ROOST_ACQUIRE)) {
  }
  args->at->guarded_count++;
  roost_atomic_store_u32(&args->at->lock, 0, ROOST_RELEASE);
}

ROOST_FOR_KERNEL(use_lock, count_under_lock, atomic_args);
ROOST_FOR_KERNEL(use_helpers, apply_helpers, helper_args);

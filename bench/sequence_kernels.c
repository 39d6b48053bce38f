#include "sequences.h"

#include <roost/kernel.h>

ROOST_INLINE void set_counted(int64_t i, const bench_sequences *on) {
  if (!roost_bitset_view_set(on->bits_view, on->indices[i])) roost_atomic_view_add_u64(on->counter_view, 1);
}

ROOST_FOR_KERNEL(bench_set_counted, set_counted, bench_sequences);

ROOST_INLINE void vector_push(int64_t i, const bench_sequences *on) {
  const uint32_t item = (uint32_t)i;
  roost_vector_view_push(on->vector_view, ROOST_BYTES(item));
}

ROOST_FOR_KERNEL(bench_vector_push, vector_push, bench_sequences);

ROOST_INLINE void vector_pop(int64_t i, const bench_sequences *on) {
  uint32_t item;
  if (roost_vector_view_pop(on->vector_view, ROOST_BYTES(item))) on->indices[i] = item;
}

ROOST_FOR_KERNEL(bench_vector_pop, vector_pop, bench_sequences);

ROOST_INLINE void deque_push(int64_t i, const bench_sequences *on) {
  const uint32_t item = (uint32_t)i;
  roost_deque_view_push(on->deque_view, ROOST_BACK, ROOST_BYTES(item));
}

ROOST_FOR_KERNEL(bench_deque_push, deque_push, bench_sequences);

ROOST_INLINE void deque_pop(int64_t i, const bench_sequences *on) {
  uint32_t item;
  if (roost_deque_view_pop(on->deque_view, ROOST_FRONT, ROOST_BYTES(item))) on->indices[i] = item;
}

ROOST_FOR_KERNEL(bench_deque_pop, deque_pop, bench_sequences);

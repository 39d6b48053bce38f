#include "parallel_sort_kernels.h"

#include <roost/kernel.h>

ROOST_INLINE bool row_is_less(uint64_t a, uint64_t b, const row_keys *args) {
  if (a >= args->count || b >= args->count) return roost_atomic_add_u32(args->strays, 1, ROOST_RELAXED);
  return args->at_random ? roost_mix(a << 32 | b) % 2 : args->keys[a] < args->keys[b];
}

#define ROWS_KERNEL(name, Word, length, ...)                                                                 \
  typedef struct name##_item {                                                                               \
    Word words[length];                                                                                      \
  } name##_item;                                                                                             \
  ROOST_INLINE bool name##_less(const name##_item *a, const name##_item *b, const row_keys *args) {          \
    return row_is_less(a->words[0], b->words[(length) - 1], args);                                           \
  }                                                                                                          \
  ROOST_SORT_KERNEL(name, name##_less, row_keys, name##_item, __VA_ARGS__)

ROWS_KERNEL(sort_short_rows, uint16_t, 1, ROOST_BOUNDS(0, 0));
ROWS_KERNEL(sort_rows, uint32_t, 1, ROOST_BOUNDS(33, 2));
ROWS_KERNEL(sort_wide_rows, uint64_t, 3, ROOST_BOUNDS(0, 0));
ROWS_KERNEL(sort_huge_rows, uint64_t, 32, ROOST_BOUNDS(0, 0));

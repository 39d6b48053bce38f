#include "multimap_kernels.h"

ROOST_INLINE uint64_t insert_row(int64_t i, const pair_args *args) {
  return roost_multimap_view_insert(args->view, args->keys + i * args->key_size, args->key_size,
                                    args->values ? args->values + i * args->value_size : NULL,
                                    args->values ? args->value_size : 0);
}

ROOST_REDUCE_KERNEL(insert_rows, insert_row, pair_args, roost_sum_u64);

ROOST_INLINE void read_row(int64_t i, const pair_args *args) {
  const char *key = args->keys + i * args->key_size;
  uint8_t value[ROOST_MAX_ITEM_BYTES];
  uint64_t sum = 0;
  value[0] = 0;
  for (roost_cursor at = roost_multimap_view_find(args->view, key, args->key_size);
       roost_multimap_view_next(args->view, &at, value, args->value_size);)
    sum += roost_mix(value[0] + 1U);
  args->out[2 * i] = roost_multimap_view_count(args->view, key, args->key_size);
  args->out[2 * i + 1] = sum;
}

ROOST_FOR_KERNEL(read_rows, read_row, pair_args);

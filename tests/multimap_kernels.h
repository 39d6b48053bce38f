/* The kernels of test_multimap. */
#ifndef TESTS_MULTIMAP_KERNELS_H
#define TESTS_MULTIMAP_KERNELS_H

#include <roost/kernel.h>

typedef struct pair_args {
  roost_multimap_view view;
  const char *keys, *values;
  uint32_t key_size, value_size;
  uint64_t *out;
} pair_args;

/* Gives how many rows were inserted. */
ROOST_DECLARE_KERNEL(insert_rows);

/* Writes each key's count, and after it the sum of its values' first bytes, each mixed. */
ROOST_DECLARE_KERNEL(read_rows);

#endif

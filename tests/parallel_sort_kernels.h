#ifndef TESTS_PARALLEL_SORT_KERNELS_H
#define TESTS_PARALLEL_SORT_KERNELS_H

#include <roost/roost.h>

/* Every kernel sorts rows' numbers by their keys. An item is its number over and over. */
typedef struct row_keys {
  const uint64_t *keys;
  uint64_t count;
  uint32_t *strays; /* counts the questions about what is no row */
  bool at_random;   /* the comparison is no order */
} row_keys;

/* With items of 2, 4, 24 and 256 bytes. The second has launch bounds. */
ROOST_DECLARE_KERNEL(sort_short_rows);
ROOST_DECLARE_KERNEL(sort_rows);
ROOST_DECLARE_KERNEL(sort_wide_rows);
ROOST_DECLARE_KERNEL(sort_huge_rows);

#endif

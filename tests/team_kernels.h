/* The kernels of test_team. A team works on one row of a matrix. */
#ifndef TESTS_TEAM_KERNELS_H
#define TESTS_TEAM_KERNELS_H

#include <roost/roost.h>

typedef struct row_args {
  int64_t columns;
  const uint32_t *in;
  uint32_t *out;
} row_args;

/* Reverses the row through scratch memory. */
ROOST_DECLARE_KERNEL(reverse_rows);
/* Writes the row's sum, the team's size, the league's size, and the sum of every thread's copy of the first.
 */
ROOST_DECLARE_KERNEL(sum_rows);
/* Writes h = 31 h + in[i], as it is before each column, by a scan whose join does not commute. */
ROOST_DECLARE_KERNEL(hash_rows);
/* Counts each value modulo 16, with atomics on scratch memory. */
ROOST_DECLARE_KERNEL(count_rows);

#endif

#include "team_kernels.h"

#include <roost/kernel.h>

ROOST_INLINE void reverse_row(const roost_team *team, const row_args *args) {
  uint32_t *row = (uint32_t *)team->scratch;
  const int64_t first = team->index * args->columns;
  ROOST_TEAM_FOR (team, i, 0, args->columns)
    row[i] = args->in[first + i];
  roost_team_barrier(team);
  ROOST_TEAM_FOR (team, i, 0, args->columns)
    args->out[first + i] = row[args->columns - 1 - i];
}

ROOST_TEAM_KERNEL(reverse_rows, reverse_row, row_args);

ROOST_INLINE void sum_row(const roost_team *team, const row_args *args) {
  uint32_t sum = 0, *out = args->out + 4 * team->index;
  ROOST_TEAM_FOR (team, i, 0, args->columns)
    sum += args->in[team->index * args->columns + i];
  sum = ROOST_TEAM_REDUCE(team, roost_sum_u32, sum);
  const uint32_t copies = ROOST_TEAM_REDUCE(team, roost_sum_u32, sum);
  if (team->rank != team->size - 1) return;
  out[0] = sum, out[1] = (uint32_t)team->size, out[2] = (uint32_t)team->count, out[3] = copies;
}

ROOST_TEAM_KERNEL(sum_rows, sum_row, row_args, ROOST_BOUNDS(1024, 1));

/* The function x -> scale * x + shift. */
typedef struct affine {
  uint32_t scale, shift;
} affine;

ROOST_INLINE affine unchanged(void) {
  affine same = {1, 0};
  return same;
}

ROOST_INLINE affine one_then_other(affine first, affine second) {
  affine both = {first.scale * second.scale, first.shift * second.scale + second.shift};
  return both;
}

ROOST_REDUCER(composition, affine, unchanged, one_then_other, ROOST_ORDERED);

ROOST_INLINE void hash_row(const roost_team *team, const row_args *args) {
  affine carry = ROOST_IDENTITY(composition);
  for (int64_t first = 0; first < args->columns; first += team->size) {
    const int64_t at = team->index * args->columns + first + team->rank;
    const bool due = first + team->rank < args->columns;
    const affine step = {due ? 31U : 1U, due ? args->in[at] : 0};
    const affine before = ROOST_TEAM_SCAN(team, composition, step, &carry);
    if (due) args->out[at] = before.shift;
  }
}

ROOST_TEAM_KERNEL(hash_rows, hash_row, row_args, ROOST_BOUNDS(1024, 1));

ROOST_INLINE void count_row(const roost_team *team, const row_args *args) {
  uint32_t *counts = (uint32_t *)team->scratch;
  ROOST_TEAM_FOR (team, i, 0, 16)
    counts[i] = 0;
  roost_team_barrier(team);
  ROOST_TEAM_FOR (team, i, 0, args->columns)
    roost_atomic_add_u32(&counts[args->in[team->index * args->columns + i] % 16], 1, ROOST_RELAXED);
  roost_team_barrier(team);
  ROOST_TEAM_FOR (team, i, 0, 16)
    args->out[16 * team->index + i] = counts[i];
}

ROOST_TEAM_KERNEL(count_rows, count_row, row_args);

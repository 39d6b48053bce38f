#include "kernels.h"

#include <roost/kernel.h>

ROOST_INLINE int64_t degree(int64_t i, const level_args *args) {
  return args->starts[args->frontier[i] + 1] - args->starts[args->frontier[i]];
}

ROOST_INLINE void place(int64_t i, int64_t before, int64_t through, const level_args *args) {
  if (i == 0) args->offsets[0] = before;
  args->offsets[i + 1] = through;
}

ROOST_SCAN_KERNEL(place_edges, degree, place, level_args, roost_sum_i64);

/* Just one thread finds a vertex's bit clear, so each joins the queue once. */
ROOST_INLINE void follow(int64_t index, int64_t segment, int64_t rank, const level_args *args) {
  const uint32_t vertex = args->neighbours[args->starts[args->frontier[segment]] + rank];
  (void)index;
  if (!roost_bitset_view_set(args->seen, vertex)) roost_vector_view_push(args->queue, ROOST_BYTES(vertex));
}

ROOST_SEGMENT_FOR_KERNEL(follow_edges, follow, level_args);

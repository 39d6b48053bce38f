#ifndef BFS_KERNELS_H
#define BFS_KERNELS_H

#include <roost/kernel/bitset_view.h>
#include <roost/kernel/vector_view.h>
#include <roost/roost.h>

typedef struct level_args {
  const int64_t *starts; /* of each vertex's neighbours, and then their end */
  const uint32_t *neighbours;
  const uint32_t *frontier; /* the queue's last level */
  int64_t *offsets;         /* of the frontier's edges */
  roost_bitset_view seen;
  roost_vector_view queue;
} level_args;

/* A scan over the frontier, and a kernel on its edges as segments. */
ROOST_DECLARE_KERNEL(place_edges);
ROOST_DECLARE_KERNEL(follow_edges);

#endif

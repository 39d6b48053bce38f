#ifndef VOXELS_KERNELS_H
#define VOXELS_KERNELS_H

#include <roost/kernel/map_view.h>
#include <roost/roost.h>

typedef struct voxel {
  int32_t x, y, z;
} voxel;

/* The map goes from a voxel to its number of points, a uint32_t. */
typedef struct grid_args {
  roost_map_view grid;
  const double *points; /* x, y and z of each */
  double voxel_size;
} grid_args;

typedef struct grid_summary {
  uint64_t neighbours; /* each pair counts twice */
  uint64_t isolated;
  uint64_t most_points;
} grid_summary;

/* For each point. */
ROOST_DECLARE_KERNEL(hash_points);
/* For each of the grid's slots, to a grid_summary. */
ROOST_DECLARE_KERNEL(survey_voxels);

#endif

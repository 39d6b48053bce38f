#include "kernels.h"

#include <math.h>
#include <roost/kernel.h>

ROOST_INLINE void hash_point(int64_t i, const grid_args *args) {
  const double *point = args->points + 3 * i, size = args->voxel_size;
  const voxel key = {(int32_t)floor(point[0] / size), (int32_t)floor(point[1] / size),
                     (int32_t)floor(point[2] / size)};
  const uint32_t one = 1;
  roost_map_view_accumulate(args->grid, ROOST_BYTES(key), ROOST_BYTES(one), ROOST_SUM, ROOST_U32);
}

ROOST_FOR_KERNEL(hash_points, hash_point, grid_args);

ROOST_INLINE grid_summary no_voxels(void) {
  grid_summary summary = {0, 0, 0};
  return summary;
}

ROOST_INLINE grid_summary join_summaries(grid_summary a, grid_summary b) {
  grid_summary summary = {a.neighbours + b.neighbours, a.isolated + b.isolated,
                          roost_max(a.most_points, b.most_points)};
  return summary;
}

ROOST_REDUCER(summaries, grid_summary, no_voxels, join_summaries, ROOST_COMMUTATIVE);

/* A voxel's neighbours are the 26 that share a face, an edge or a corner with it. */
ROOST_INLINE grid_summary survey_voxel(int64_t slot, const grid_args *args) {
  voxel centre;
  uint32_t points;
  if (!roost_map_view_entry(args->grid, slot, ROOST_BYTES(centre), ROOST_BYTES(points))) return no_voxels();
  uint64_t neighbours = 0;
  for (int32_t i = 0; i < 27; i++) {
    const voxel near = {centre.x + i % 3 - 1, centre.y + i / 3 % 3 - 1, centre.z + i / 9 - 1};
    neighbours += i != 27 / 2 && roost_map_view_contains(args->grid, ROOST_BYTES(near));
  }
  grid_summary summary = {neighbours, neighbours == 0, points};
  return summary;
}

ROOST_REDUCE_KERNEL(survey_voxels, survey_voxel, grid_args, summaries);

/* A point cloud on the host. Both calls exit with a message if they fail. */
#ifndef VOXELS_CLOUD_H
#define VOXELS_CLOUD_H

#include <stddef.h>

typedef struct cloud {
  double *points; /* x, y and z of each, from malloc */
  size_t count;
} cloud;

/* Points spread evenly over a sphere of radius 1. */
cloud cloud_of_sphere(size_t count);

/* From lines that start with x, y and z, each less than `limit` from 0. Blank lines and those with # or //
 * first are skipped. */
cloud cloud_of_file(const char *path, double limit);

#endif

/* Reads an undirected graph in the format of METIS. Sizes and weights are checked, and left out. */
#ifndef BFS_METIS_H
#define BFS_METIS_H

#include <stdint.h>

/* Vertices count from 0. The caller frees the arrays. */
typedef struct graph {
  uint64_t vertices;
  int64_t *starts; /* of each vertex's neighbours, and then their end */
  uint32_t *neighbours;
} graph;

/* Ends the program with the line and the cause if the file is malformed. */
graph metis_read(const char *path);

#endif

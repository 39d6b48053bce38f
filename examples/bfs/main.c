/* bfs: breadth-first search. A vector is the queue, a bitset marks what has joined it, and the load-balancing
 * search gives each thread an equal share of a level's edges, whatever the degrees. */
#include "../command.h"
#include "kernels.h"
#include "metis.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Frees the host's array. */
static void *upload(roost_context *ctx, void *array, uint64_t count, size_t size) {
  void *copy = allocate(ctx, count, size);
  must(roost_copy(ctx, copy, array, count * size));
  free(array);
  return copy;
}

/* The queue starts with the source, and ends with the levels one after another. */
static void search(roost_context *ctx, level_args args, const roost_vector *queue) {
  uint64_t begin = 0, end = 1, depth = 0, distance_sum = 0;
  for (;; depth++) {
    roost_segments edges = {args.offsets, sizeof *args.offsets, end - begin, 0, false};
    args.frontier = (const uint32_t *)roost_vector_data(queue) + begin;
    distance_sum += depth * edges.count;
    must(roost_parallel_scan(ctx, &place_edges, 0, (int64_t)edges.count, &args, &edges.total));
    must(roost_parallel_for_segments(ctx, &follow_edges, edges, &args));
    begin = end;
    must(roost_vector_size(ctx, queue, &end));
    if (end == begin) break;
  }
  printf("Reached: %" PRIu64 "\nDepth: %" PRIu64 "\nDistance_sum: %" PRIu64 "\n", end, depth, distance_sum);
}

static roost_status run(roost_context *ctx, const char *path) {
  const graph read = metis_read(path);
  const uint32_t source = 0;
  uint32_t *neighbours =
      upload(ctx, read.neighbours, (uint64_t)read.starts[read.vertices], sizeof *neighbours);
  int64_t *starts = upload(ctx, read.starts, read.vertices + 1, sizeof *starts);
  level_args args = {.starts = starts,
                     .neighbours = neighbours,
                     .offsets = allocate(ctx, read.vertices + 1, sizeof *args.offsets)};
  roost_bitset *seen;
  roost_vector *queue;
  must(roost_bitset_create(ctx, read.vertices, &seen));
  must(roost_vector_create(ctx, sizeof source, read.vertices, &queue));
  must(roost_bitset_set(ctx, seen, &source, 1, sizeof source, NULL));
  must(roost_vector_append(ctx, queue, &source, 1));
  must(roost_bitset_view_of(ctx, seen, ROOST_BACKEND_AUTO, &args.seen));
  must(roost_vector_view_of(ctx, queue, ROOST_BACKEND_AUTO, &args.queue));
  search(ctx, args, queue);
  must(roost_free(ctx, neighbours));
  must(roost_free(ctx, starts));
  must(roost_free(ctx, args.offsets));
  must(roost_bitset_destroy(ctx, seen));
  return roost_vector_destroy(ctx, queue);
}

int main(int argc, char **argv) {
  const command example = {.name = "bfs",
                           .purpose = "Searches a METIS graph breadth first from vertex 1.",
                           .kernel = &follow_edges,
                           .run_on_file = run};
  return command_run(&example, argc, argv);
}

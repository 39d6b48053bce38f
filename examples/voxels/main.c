/* voxels: hashes a point cloud into a voxel grid through a view, and looks up each voxel's neighbours. */
#include "cloud.h"
#include "kernels.h"

#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SPHERE_POINTS = 1 << 20, POINTS_PER_VOXEL_GUESS = 16 };

static const char usage[] = "usage: voxels [--cpu] [--size S] [FILE]\n"
                            "Puts points into a grid of voxels. FILE has x y z on each line; by default the "
                            "points lie on a sphere of radius 1.\n"
                            "  --cpu      use the CPU even if there is a GPU\n"
                            "  --size S   a voxel's edge, by default 0.01\n";

static void must(roost_status status) {
  if (status) errx(EXIT_FAILURE, "%s", roost_last_error());
}

static double read_settings(int argc, char **argv, roost_backend *backend) {
  static const struct option options[] = {
      {"cpu", 0, NULL, 'c'}, {"size", 1, NULL, 's'}, {"help", 0, NULL, 'h'}, {0}};
  double size = 0.01;
  char *end = "";
  for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
    if (option == 'c') *backend = ROOST_BACKEND_CPU;
    if (option == 's') size = strtod(optarg, &end);
    if (option == 'h' || option == '?')
      (void)fputs(usage, option == 'h' ? stdout : stderr), exit(option == 'h' ? 0 : 2);
    if (*end || !(size >= 1e-9 && isfinite(size)))
      errx(2, "the size is a number from 1e-9 on, not '%s'", optarg);
  }
  if (optind + 1 < argc) errx(2, "it takes one FILE, and there is also '%s'", argv[optind + 1]);
  return size;
}

/* A view cannot grow its map, so a grid that turns out too small is enlarged and filled again. */
static void fill_grid(roost_context *ctx, roost_map *grid, grid_args *args, size_t points) {
  for (uint64_t room = points / POINTS_PER_VOXEL_GUESS;; room = 4 * roost_map_capacity(grid)) {
    must(roost_map_clear(ctx, grid));
    must(roost_map_reserve(ctx, grid, roost_min(room, points)));
    must(roost_map_view_of(ctx, grid, ROOST_BACKEND_AUTO, &args->grid));
    roost_status status = roost_parallel_for(ctx, &hash_points, 0, (int64_t)points, args);
    if (!status) status = roost_sync(ctx);
    if (status == ROOST_ERROR_FULL) continue;
    must(status);
    return;
  }
}

int main(int argc, char **argv) {
  roost_context_options context_options = ROOST_CONTEXT_OPTIONS_INIT;
  context_options.kernel = &hash_points;
  grid_args args = {.voxel_size = read_settings(argc, argv, &context_options.backend)};
  const cloud all = optind < argc ? cloud_of_file(argv[optind], (INT32_MAX - 2) * args.voxel_size)
                                  : cloud_of_sphere(SPHERE_POINTS);

  roost_context *ctx;
  void *points;
  must(roost_context_create(&context_options, &ctx));
  (void)fprintf(stderr, "Device: %s\n", roost_context_name(ctx));
  must(roost_alloc(ctx, 3 * sizeof *all.points * all.count, &points));
  must(roost_copy(ctx, points, all.points, 3 * sizeof *all.points * all.count));
  args.points = points;

  roost_map_options options = ROOST_MAP_OPTIONS_INIT;
  options.key_size = sizeof(voxel);
  options.value_size = sizeof(uint32_t);
  roost_map *grid;
  grid_summary summary;
  uint64_t voxels;
  must(roost_map_create(ctx, &options, &grid));
  fill_grid(ctx, grid, &args, all.count);
  must(roost_parallel_reduce(ctx, &survey_voxels, 0, roost_map_view_slots(args.grid), &args, &summary));
  must(roost_map_size(ctx, grid, &voxels));
  printf("Points %zu\nVoxels %" PRIu64 "\nMost_points %" PRIu64 "\nNeighbour_pairs %" PRIu64
         "\nIsolated %" PRIu64 "\n",
         all.count, voxels, summary.most_points, summary.neighbours / 2, summary.isolated);

  if (fflush(stdout) != 0) err(EXIT_FAILURE, "cannot write the results");
  must(roost_map_destroy(ctx, grid));
  must(roost_free(ctx, points));
  must(roost_context_destroy(ctx));
  free(all.points);
  return EXIT_SUCCESS;
}

/* Every rank counts the keys 7, 9 and 7 in one sharded map, and then asks for key 7. */
#include <roost/mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  const uint32_t keys[] = {7, 9, 7};
  uint32_t count = 0;
  int ranks, threading;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  roost_map_options options = ROOST_MAP_OPTIONS_INIT;
  options.key_size = sizeof *keys;
  options.value_size = sizeof count;

  roost_context *ctx = NULL;
  roost_sharded *map = NULL;
  if (roost_context_create(NULL, &ctx) || roost_sharded_map_create(ctx, MPI_COMM_WORLD, &options, &map) ||
      roost_sharded_accumulate(ctx, map, keys, NULL, 3, ROOST_COUNT, ROOST_U32) ||
      roost_sharded_find(ctx, map, keys, 1, &count, NULL)) {
    (void)fprintf(stderr, "%s\n", roost_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  printf("%d ranks have key 7 %u times\n", ranks, count);

  roost_sharded_destroy(ctx, map);
  roost_context_destroy(ctx);
  return MPI_Finalize();
}

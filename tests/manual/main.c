#include "manual.h"

#include <unistd.h>

roost_map *open_map(size_t key_size, size_t value_size, uint64_t capacity) {
  roost_map *map;
  assert_ok(roost_map_create(
      ctx, &(roost_map_options){sizeof(roost_map_options), key_size, value_size, capacity}, &map));
  return map;
}

uint64_t size_of_map(const roost_map *map) {
  uint64_t size;
  assert_ok(roost_map_size(ctx, map, &size));
  return size;
}

int main(int argc, char **argv) {
  /* A snippet saves to the current folder. */
  char folder[] = "/tmp/roost-manual-XXXXXX";
  if (!mkdtemp(folder) || chdir(folder)) return 1;
  int result = run_containers(argc, argv);
  result |= run_columns(argc, argv);
  result |= run_patterns(argc, argv);
  result |= run_views(argc, argv);
  return rmdir(folder) ? 1 : result;
}

/* Sums values by key, on the GPU if there is one, and looks two keys up. */
#include <roost/roost.h>
#include <stdio.h>

int main(void) {
  const uint32_t keys[] = {7, 9, 7}, values[] = {10, 20, 30}, wanted[] = {7, 8};
  uint32_t sums[2];
  uint8_t found[2];

  roost_map_options options = ROOST_MAP_OPTIONS_INIT;
  options.key_size = sizeof *keys;
  options.value_size = sizeof *values;

  roost_context *ctx = NULL;
  roost_map *map = NULL;
  roost_status status = roost_context_create(NULL, &ctx);
  if (!status) status = roost_map_create(ctx, &options, &map);
  if (!status) status = roost_map_accumulate(ctx, map, keys, values, 3, ROOST_SUM, ROOST_U32);
  if (!status) status = roost_map_find(ctx, map, wanted, 2, sums, found);

  if (status) (void)fprintf(stderr, "%s\n", roost_last_error());
  for (int i = 0; !status && i < 2; i++)
    printf("key %u: found %u, sum %u\n", wanted[i], found[i], sums[i]);

  roost_map_destroy(ctx, map);
  roost_context_destroy(ctx);
  return status != ROOST_OK;
}

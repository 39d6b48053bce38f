/* Checking that a table is in order. */
#include "map/passes.h"
#include "primitives/run.h"

static roost_status validate(roost_context *ctx, const roost_map *map) {
  static const char *const flaws[] = {NULL, "an empty slot is not all ones", "a slot is still busy",
                                      "a key is where its probe cannot find it", "a key is there twice"};
  ROOST_TRY(roost_map_check(ctx, map));
  const roost_table_args args = roost_table_args_of(map);
  roost_run run = {.kernel = &roost_inspect_slots};
  roost_census census;
  uint64_t size;
  ROOST_TRY(roost_map_count(ctx, map, &size));
  ROOST_TRY(roost_run_aim(ctx, &run, "the census", &census));
  ROOST_TRY(roost_run_range(ctx, &run, roost_line(0, (int64_t)roost_table_slot_count(map->shape, map->table)),
                            &args, true));
  const uint64_t most = map->fixed || map->viewed ? map->capacity : map->size_bound;
  const char *flaw = census.flaw                          ? flaws[census.flaw]
                     : census.keys != size                ? "its size is not the number of its keys"
                     : size > most                        ? "it has more keys than it should have taken"
                     : census.marks > census.stated_marks ? "it has erased slots that it has not counted"
                                                          : NULL;
  return flaw ? ROOST_FAIL(ROOST_ERROR_DATA, "the map is damaged: %s", flaw) : ROOST_OK;
}

roost_status roost_map_validate(roost_context *ctx, const roost_map *map) {
  ROOST_CALL(ctx, validate(ctx, map));
}

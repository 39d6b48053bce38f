#include "relational/unique.h"

#include "map/keys.h"
#include "primitives/run.h"
#include "relational/unique_cpu.h"

enum {
  /* Keys that the map starts with room for, so that a few need no estimate and no second table. */
  FIRST_CAPACITY = 1 << 12,
  /* With this many rows per group, random accesses by group cost less than passes over the rows. */
  ROWS_PER_ENTRY = 16
};

static roost_status run(roost_context *ctx, const roost_kernel *kernel, uint64_t count,
                        const roost_unique_args *args) {
  return roost_run_own(ctx, kernel, count, args, NULL);
}

roost_status roost_grouping_open(roost_context *ctx, roost_grouping *grouping) {
  const roost_keys keys = grouping->keys;
  if (keys.count == 0) return ROOST_OK;
  ROOST_TRY(roost_numbering_open(ctx, grouping));
  if (grouping->numbering) return ROOST_OK;
  ROOST_TRY(roost_allocate(ctx, &ctx->allocator, keys.count * sizeof *grouping->tallies, "the rows' tallies",
                           (void **)&grouping->tallies));
  ROOST_TRY(roost_keys_map(ctx, keys, sizeof *grouping->tallies,
                           roost_keys_first_capacity(ctx, keys, FIRST_CAPACITY), &grouping->map));
  ROOST_TRY(run(ctx, &roost_start_tallies, keys.count, &(roost_unique_args){.tallies = grouping->tallies}));
  ROOST_TRY(roost_keys_write(
      ctx, keys, (roost_write_call){.map = grouping->map, .update = ROOST_UPDATE_TALLY}, grouping->tallies));
  return roost_map_count(ctx, grouping->map, &grouping->count);
}

/* Every row gets its key's tally, and a scan numbers those that are first. */
static roost_status number_by_rows(roost_context *ctx, const roost_grouping *grouping,
                                   const roost_unique_args *args) {
  const roost_keys keys = grouping->keys;
  ROOST_TRY(roost_map_look_up(ctx, grouping->map, keys.data, keys.count, keys.valid, args->tallies, NULL));
  ROOST_TRY(run(ctx, &roost_number_first_rows, keys.count, args));
  return args->groups.inverse ? run(ctx, &roost_number_later_rows, keys.count, args) : ROOST_OK;
}

/* The rows look their numbers up in a new map, which has values of the caller's size. */
static roost_status find_numbers(roost_context *ctx, roost_grouping *grouping, const roost_unique_args *args,
                                 const void *entry_keys) {
  const roost_keys keys = grouping->keys,
                   entries = {entry_keys, keys.size, grouping->count, keys.type, {NULL, 0}};
  roost_map_free(ctx, grouping->map);
  grouping->map = NULL;
  ROOST_TRY(roost_keys_map(ctx, keys, args->groups.index_size, roost_max(entries.count, FIRST_CAPACITY),
                           &grouping->map));
  ROOST_TRY(roost_keys_write(ctx, entries, (roost_write_call){.map = grouping->map}, args->numbers));
  ROOST_TRY(
      roost_map_look_up(ctx, grouping->map, keys.data, keys.count, keys.valid, args->groups.inverse, NULL));
  return keys.valid.bits ? run(ctx, &roost_number_null_rows, keys.count, args) : ROOST_OK;
}

static void *lay_out_entries(const roost_grouping *grouping, roost_unique_args *args, roost_arena *arena) {
  args->tallies = roost_arena_take(arena, grouping->count * sizeof *args->tallies);
  args->numbers = roost_arena_take(arena, grouping->count * args->groups.index_size);
  args->firsts = roost_arena_take(arena, roost_ceil_div(grouping->keys.count, 32) * sizeof *args->firsts);
  return roost_arena_take(arena, args->groups.inverse ? grouping->count * grouping->keys.size : 0);
}

/* The map's entries mark their first rows in a bitmap, which then gives their ranks. */
static roost_status number_by_entries(roost_context *ctx, roost_grouping *grouping, roost_unique_args *args) {
  const roost_map *map = grouping->map;
  const uint64_t words = roost_ceil_div(grouping->keys.count, 32);
  roost_arena arena = {(char *)grouping->tallies, 0};
  void *keys = lay_out_entries(grouping, args, &arena);
  ROOST_TRY(roost_map_export_all(ctx, map, keys, args->tallies));
  ROOST_TRY(roost_set_bytes(ctx, args->firsts, words * sizeof *args->firsts, 0));
  ROOST_TRY(run(ctx, &roost_mark_first_rows, grouping->count, args));
  ROOST_TRY(run(ctx, &roost_count_first_rows, words, args));
  ROOST_TRY(run(ctx, &roost_number_entries, grouping->count, args));
  return keys ? find_numbers(ctx, grouping, args, keys) : ROOST_OK;
}

roost_status roost_grouping_write(roost_context *ctx, roost_grouping *grouping, roost_groups groups) {
  const roost_keys keys = grouping->keys;
  if (keys.count == 0 || !(groups.keys || groups.first || groups.counts || groups.inverse)) return ROOST_OK;
  if (grouping->numbering) {
    roost_numbering_write(ctx, grouping, groups);
    return ROOST_OK;
  }
  roost_unique_args args = {keys.data, (uint32_t)keys.size, keys.count, keys.valid,
                            groups,    grouping->tallies,   NULL,       NULL},
                    measured = args;
  roost_arena needed = {NULL, 0};
  lay_out_entries(grouping, &measured, &needed);
  /* The entries' arrays take the place of the rows' tallies. */
  const bool few = grouping->count && !roost_keys_are_few(ctx, keys) &&
                   grouping->count <= keys.count / ROWS_PER_ENTRY &&
                   needed.used <= keys.count * sizeof *args.tallies;
  return few ? number_by_entries(ctx, grouping, &args) : number_by_rows(ctx, grouping, &args);
}

void roost_grouping_close(roost_context *ctx, roost_grouping *grouping) {
  if (grouping->map) roost_map_free(ctx, grouping->map);
  roost_release(ctx, &ctx->allocator, grouping->tallies);
  roost_release(ctx, &ctx->allocator, grouping->numbering);
  grouping->map = NULL, grouping->tallies = NULL, grouping->numbering = NULL;
}

/* A multimap's views, and the chains that they add to. */
#include "multimap/multimap.h"

static roost_nodes lay_out(const roost_runs *runs, uint64_t room, roost_arena *arena) {
  roost_nodes nodes = {.room = room};
  nodes.taken = roost_arena_take(arena, sizeof *nodes.taken);
  nodes.keys = roost_arena_take(arena, room * runs->table->key_size);
  nodes.values = roost_arena_take(arena, room * runs->value_size);
  nodes.earlier = roost_arena_take(arena, runs->value_size ? room * sizeof *nodes.earlier : 0);
  return nodes;
}

uint64_t roost_nodes_bytes(const roost_runs *runs, uint64_t room) {
  roost_arena arena = {NULL, 0};
  lay_out(runs, room, &arena);
  return arena.used;
}

void roost_multimap_drop_chains(roost_context *ctx, roost_multimap *multimap) {
  if (multimap->chains) roost_map_free(ctx, multimap->chains);
  roost_release(ctx, &multimap->runs.table->allocator, multimap->nodes.taken);
  *multimap = (roost_multimap){.runs = multimap->runs};
}

roost_status roost_multimap_chained(roost_context *ctx, const roost_multimap *multimap, roost_pairs *pairs) {
  const roost_nodes nodes = multimap->nodes;
  uint64_t taken = 0;
  if (multimap->chains) ROOST_TRY(roost_fetch(ctx, &taken, nodes.taken, sizeof taken));
  *pairs =
      (roost_pairs){roost_runs_keys(&multimap->runs, nodes.keys, roost_min(taken, nodes.room)), nodes.values};
  return ROOST_OK;
}

roost_status roost_multimap_fold(roost_context *ctx, roost_multimap *multimap) {
  roost_pairs pairs;
  ROOST_TRY(roost_multimap_chained(ctx, multimap, &pairs));
  ROOST_TRY(roost_runs_add(ctx, &multimap->runs, pairs));
  roost_multimap_drop_chains(ctx, multimap);
  return ROOST_OK;
}

static roost_status make_chains(roost_context *ctx, roost_multimap *multimap, roost_view_room room) {
  const roost_map *table = multimap->runs.table;
  const roost_map_options options = {.key_size = table->key_size,
                                     .value_size = sizeof(uint64_t),
                                     .capacity = room.keys ? roost_min(room.keys, room.pairs) : room.pairs,
                                     .max_load = table->max_load,
                                     .fixed = true,
                                     .key_type = (roost_key_type)table->table.key_type};
  void *memory;
  ROOST_TRY(roost_allocate(ctx, &table->allocator, roost_nodes_bytes(&multimap->runs, room.pairs),
                           "a view's pairs", &memory));
  multimap->nodes = lay_out(&multimap->runs, room.pairs, &(roost_arena){memory, 0});
  ROOST_TRY(roost_set_bytes(ctx, multimap->nodes.taken, sizeof *multimap->nodes.taken, 0));
  ROOST_TRY(roost_map_make_with(ctx, &table->allocator, options, roost_mix(table->table.seed + 1),
                                &multimap->chains));
  multimap->chains->viewed = true;
  return roost_wait(ctx);
}

static roost_status give_view(roost_context *ctx, roost_multimap *multimap, roost_backend where,
                              roost_view_room room, uint32_t layout, roost_multimap_view *view) {
  ROOST_TRY(roost_multimap_check(ctx, multimap));
  const roost_runs *runs = &multimap->runs;
  ROOST_TRY(roost_view_request_check(runs->table->backend, "multimap", where, layout, view));
  if (room.pairs) {
    ROOST_TRY(roost_multimap_fold(ctx, multimap));
    ROOST_TRY(roost_runs_check_room(runs, room.pairs));
    const roost_status status = make_chains(ctx, multimap, room);
    if (status != ROOST_OK) roost_multimap_drop_chains(ctx, multimap);
    ROOST_TRY(status);
  }
  *view = (roost_multimap_view){.runs = roost_view_of_map(ctx, runs->table),
                                .pool = runs->pool,
                                .nodes = multimap->nodes,
                                .value_size = runs->value_size};
  view->runs.capacity = runs->keys;
  if (multimap->chains) view->chains = roost_view_of_map(ctx, multimap->chains);
  roost_keep_faults(ctx);
  return ROOST_OK;
}

roost_status roost_multimap_view_with_layout(roost_context *ctx, roost_multimap *multimap,
                                             roost_backend where, uint32_t layout, roost_view_room room,
                                             roost_multimap_view *view) {
  ROOST_CALL(ctx, give_view(ctx, multimap, where, room, layout, view));
}

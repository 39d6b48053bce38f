/* The passes that make runs and move them. */
#include "multimap/passes.h"

#include <roost/kernel.h>

/* The table's shape, with literals where its keys have 4 or 8 bytes. */
#define WITH_KEYS(function, shape, ...)                                                                      \
  ((shape).key_size == 4   ? function(roost_shape_of(4, 8), __VA_ARGS__)                                     \
   : (shape).key_size == 8 ? function(roost_shape_of(8, 8), __VA_ARGS__)                                     \
                           : function(roost_tagged(shape), __VA_ARGS__))

ROOST_INLINE roost_shape roost_tagged(roost_shape shape) {
  ROOST_ASSUME(shape.key_size > 8);
  return roost_shape_of(shape.key_size, 8);
}

ROOST_INLINE uint64_t *word_of_slot(roost_shape shape, roost_table table, uint64_t slot) {
  return roost_table_holds(shape, table, slot)
             ? (uint64_t *)roost_slot_value(shape, table.slots + slot * roost_slot_size(shape))
             : NULL;
}

/* A key that has a place already got it from an owner. */
ROOST_INLINE uint64_t count_of_slot(int64_t i, const roost_build_args *args) {
  const uint64_t *word = WITH_KEYS(word_of_slot, args->shape, args->table, args->first_slot + (uint64_t)i);
  return word && !roost_place_in(*word) ? roost_count_in(*word) : 0;
}

ROOST_INLINE void deal_run(int64_t i, uint64_t before, uint64_t through, const roost_build_args *args) {
  char *slot = args->table.slots + (args->first_slot + (uint64_t)i) * roost_slot_size(args->shape);
  if (through != before)
    roost_word_set(roost_slot_value(args->shape, slot), 0, 4, through + (args->used ? *args->used : 0));
}

ROOST_SCAN_KERNEL(roost_deal_runs, count_of_slot, deal_run, roost_build_args, roost_sum_u64);

ROOST_INLINE uint64_t *word_of_row(roost_shape shape, const roost_build_args *args, uint32_t row) {
  const roost_quest quest = roost_quest_for(shape, args->table, roost_row_key_at(shape, args->rows, row));
  char *const slot = roost_table_seek(shape, args->table, &quest, ROOST_ERASING).slot;
  ROOST_ASSUME(slot);
  return (uint64_t *)roost_slot_value(shape, slot);
}

/* The first row to come marks its key's place as taken, and deals the run. */
ROOST_INLINE void deal_by_row(int64_t row, const roost_build_args *args) {
  uint32_t *const halves = (uint32_t *)WITH_KEYS(word_of_row, args->shape, args, (uint32_t)row);
  if (roost_word_load(halves, 4) || roost_word_swap_if(halves, 4, 0, 1)) return;
  const uint64_t count = roost_word_load(halves + 1, 4);
  roost_word_store(halves, 4, roost_party_fetch_add(ROOST_UPDATE_ADD, 8, args->used, count) + count);
}

ROOST_FOR_KERNEL(roost_deal_runs_of_rows, deal_by_row, roost_build_args);

/* The rows that a thread takes at a time. */
#ifdef __CUDA_ARCH__
enum { HAND = 1 };

#define FETCH(address) ((void)0)
#else
enum { HAND = 32 };

#define FETCH(address) __builtin_prefetch(address, 1)
#endif

/* Takes the last free place of a run. The lanes of a warp that bring one key share an atomic add. */
ROOST_INLINE uint32_t take_place(uint64_t *word, bool shared) {
  return roost_place_in(shared ? roost_party_count(word, ~(uint64_t)0, true) : (*word)--) - 1;
}

/* A CPU asks for the next hand's slots meanwhile, and for this one's places before it stores to any. */
ROOST_INLINE void place_hand(roost_shape shape, const roost_build_args *args, uint32_t first,
                             uint32_t count) {
  const roost_shape moved = roost_shape_of(shape.key_size, args->value_size);
  const roost_table table = args->table;
  const roost_rows rows = args->rows;
  uint32_t places[HAND];
  for (uint32_t i = 0, row = first; i < count; i++, row++) {
    FETCH(roost_table_slot(
        shape, table,
        roost_probe_position(table, roost_quest_for(shape, table,
                                                    roost_row_key_at(moved, rows,
                                                                     (uint32_t)roost_min((uint64_t)row + HAND,
                                                                                         args->count - 1)))
                                        .probe)));
    const roost_quest quest = roost_quest_for(shape, table, roost_row_key_at(moved, rows, row));
    /* Other threads change only the words. */
    char *slot =
        roost_mask_has(args->valid, row) ? roost_table_seek(shape, table, &quest, ROOST_ERASING).slot : NULL;
    places[i] = slot ? take_place((uint64_t *)roost_slot_value(shape, slot), args->shared) : UINT32_MAX;
    if (slot) FETCH(args->pool + (size_t)places[i] * moved.value_size);
  }
  for (uint32_t i = 0; i < count; i++) {
    if (places[i] == UINT32_MAX) continue;
    char *to = args->pool + (size_t)places[i] * moved.value_size;
    const char *from = (const char *)roost_row_value_at(moved, rows, first + i);
    if (moved.value_size == 4 && (uintptr_t)from % 4 == 0)
      roost_word_set(to, 0, 4, roost_word_get(from, 0, 4));
    else
      roost_item_move(to, moved.value_size, from, moved.value_size);
  }
}

ROOST_INLINE void place_rows(const roost_team *team, const roost_build_args *args) {
  const int64_t count = args->live ? *args->live : args->count, tile = HAND * ROOST_TEAM_SIZE(team),
                share = (count / (tile * team->count) + 1) * tile,
                end = (int64_t)roost_min((uint64_t)(share * (team->index + 1)), (uint64_t)count);
  for (int64_t first = share * team->index + HAND * ROOST_TEAM_RANK(team); first < end; first += tile)
    WITH_KEYS(place_hand, args->shape, args, (uint32_t)first,
              (uint32_t)roost_min(HAND, (uint64_t)(end - first)));
}

ROOST_TEAM_KERNEL(roost_place_rows, place_rows, roost_build_args);

ROOST_INLINE roost_merge_sums no_sums(void) {
  const roost_merge_sums none = {0, 0, {0, 0}};
  return none;
}

ROOST_INLINE roost_merge_sums add_sums(roost_merge_sums a, roost_merge_sums b) {
  const roost_merge_sums both = {
      a.places + b.places, a.new_keys + b.new_keys, {a.moved[0] + b.moved[0], a.moved[1] + b.moved[1]}};
  return both;
}

ROOST_REDUCER(merge_sums, roost_merge_sums, no_sums, add_sums, ROOST_COMMUTATIVE);

ROOST_INLINE roost_merge_sums sums_of_key(int64_t i, const roost_merge_args *args) {
  const uint64_t old = roost_count_in(args->words[i]),
                 added = args->added ? roost_count_in(args->added[i]) : 0;
  const bool stays = !args->moves_all && old + added <= (old ? roost_next_pow2(old) : 0);
  const roost_merge_sums sums = {stays         ? 0
                                 : args->roomy ? roost_next_pow2(old + added)
                                               : old + added,
                                 old == 0 && added,
                                 {stays ? 0 : old, added}};
  return sums;
}

ROOST_INLINE void plan_key(int64_t i, roost_merge_sums before, roost_merge_sums through,
                           const roost_merge_args *args) {
  const uint64_t old = args->words[i], added = args->added ? args->added[i] : 0;
  const uint64_t start = through.places == before.places ? roost_place_in(old) : args->used + before.places;
  for (int part = 0; part < (args->added ? 2 : 1); part++) {
    args->offsets[part][i] = (int64_t)before.moved[part];
    if (i + 1 == args->count) args->offsets[part][i + 1] = (int64_t)through.moved[part];
    args->from[part][i] = roost_place_in(part ? added : old);
    args->to[part][i] = (int64_t)(start + (part ? roost_count_in(old) : 0));
  }
  args->words[i] = (roost_count_in(old) + roost_count_in(added)) * ROOST_ONE_VALUE + start;
}

ROOST_SCAN_KERNEL(roost_plan_merge, sums_of_key, plan_key, roost_merge_args, merge_sums);

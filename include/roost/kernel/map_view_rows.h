/* Views of a map of ROOST_KEY_ROW, which stores row ids in place of keys that you keep: strings, or several
 * columns.
 *
 * Each operation takes the sought key's `hash`, and a function `same`, declared with ROOST_INLINE, that says
 * whether a stored row has that key. `context` is passed on to it. Equal keys must have equal hashes. They
 * race as the other operations of <roost/kernel/map_view.h> do, which is the header to include. */
#ifndef ROOST_KERNEL_MAP_VIEW_ROWS_H
#define ROOST_KERNEL_MAP_VIEW_ROWS_H

#include <roost/kernel/map_view.h>

/* The row that stands for a key, and the address of its value, as from roost_map_view_find_or_insert. */
typedef struct roost_map_row {
  uint64_t row;
  void *value;
} roost_map_row;

ROOST_INLINE roost_quest roost_row_quest(roost_shape shape, roost_map_view view, roost_word32 *key,
                                         uint64_t row, uint64_t hash, roost_same_key *same,
                                         const void *context) {
  key[0] = (uint32_t)row;
  key[1] = (uint32_t)(row >> 32);
  key[2] = (uint32_t)roost_mix(hash);
  roost_quest quest = roost_quest_for(shape, view.table, key);
  quest.same = same;
  quest.context = context;
  return quest;
}

ROOST_INLINE void roost_row_give(roost_shape shape, char *slot, roost_map_row *stored) {
  if (!stored) return;
  stored->row = slot ? roost_key_piece(slot + roost_key_offset(shape), 8, 0) : 0;
  stored->value = slot ? roost_slot_value(shape, slot) : NULL;
}

/* Adds `row` and its value, unless a row with the same key is present. `stored`, which may be NULL, gets the
 * row that the map then has, or zeros. */
ROOST_INLINE roost_outcome roost_map_view_insert_by(roost_map_view view, uint64_t hash, roost_same_key *same,
                                                    const void *context, uint64_t row, const void *value,
                                                    size_t value_size, roost_map_row *stored) {
  const roost_shape shape = roost_stored_shape(0, value_size, ROOST_KEY_ROW);
  roost_outcome outcome = ROOST_REFUSED;
  roost_padded stored_value;
  roost_word32 key[ROOST_ROW_KEY_SIZE / 4];
  char *slot = NULL;
  if (roost_view_check(view.faults, ROOST_VIEW_MISUSED,
                       view.table.key_type == ROOST_KEY_ROW && value_size <= ROOST_MAX_ITEM_BYTES &&
                           view.value_size == value_size && row <= roost_word_ones(view.key_size))) {
    const roost_quest quest = roost_row_quest(shape, view, key, row, hash, same, context);
    outcome = roost_view_add(shape, view, &quest, roost_pad(&stored_value, value, value_size), &slot);
  }
  roost_row_give(shape, outcome == ROOST_REFUSED ? NULL : slot, stored);
  return outcome;
}

/* `stored` is as above. */
ROOST_INLINE bool roost_map_view_find_by(roost_map_view view, uint64_t hash, roost_same_key *same,
                                         const void *context, roost_map_row *stored) {
  const roost_shape shape = roost_stored_shape(0, view.value_size, ROOST_KEY_ROW);
  roost_word32 key[ROOST_ROW_KEY_SIZE / 4];
  char *slot = NULL;
  if (roost_view_check(view.faults, ROOST_VIEW_MISUSED, view.table.key_type == ROOST_KEY_ROW)) {
    const roost_quest quest = roost_row_quest(shape, view, key, 0, hash, same, context);
    slot = roost_table_seek(shape, view.table, &quest, ROOST_RACING).slot;
  }
  roost_row_give(shape, slot, stored);
  return slot != NULL;
}

ROOST_INLINE bool roost_map_view_erase_by(roost_map_view view, uint64_t hash, roost_same_key *same,
                                          const void *context) {
  const roost_shape shape = roost_stored_shape(0, view.value_size, ROOST_KEY_ROW);
  roost_word32 key[ROOST_ROW_KEY_SIZE / 4];
  if (!roost_view_check(view.faults, ROOST_VIEW_MISUSED, view.table.key_type == ROOST_KEY_ROW)) return false;
  const roost_quest quest = roost_row_quest(shape, view, key, 0, hash, same, context);
  return roost_view_erase(shape, view, &quest);
}

#endif

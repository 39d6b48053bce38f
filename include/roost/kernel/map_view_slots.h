/* A view's table as a whole: making one in your own memory, such as a team's scratch, and reading all of its
 * entries. None of this may race with a write. The header to include is <roost/kernel/map_view.h>. */
#ifndef ROOST_KERNEL_MAP_VIEW_SLOTS_H
#define ROOST_KERNEL_MAP_VIEW_SLOTS_H

#include <roost/kernel/map_view.h>

/* Such a table is at most two thirds full. */
ROOST_INLINE roost_table roost_view_table(roost_shape shape, roost_key_type key_type, uint64_t capacity) {
  roost_table table = {NULL, roost_mix(capacity), 0, 0, NULL, 0, (uint32_t)key_type};
  roost_table_fit(shape, &table, capacity + capacity / 2 + 1);
  return table;
}

/* The memory that roost_map_view_in needs. The arguments are as in roost_map_options. */
ROOST_INLINE size_t roost_map_view_bytes(size_t key_size, size_t value_size, roost_key_type key_type,
                                         uint64_t capacity) {
  const roost_shape shape = roost_stored_shape(key_size, value_size, key_type);
  return roost_table_memory(shape, roost_view_table(shape, key_type, capacity));
}

/* A view of a map in `memory`, which is aligned to 16 bytes. It writes nothing, so each thread can make its
 * own. Clear it before its first use. It has no context, so only its outcomes tell of refused keys. */
ROOST_INLINE roost_map_view roost_map_view_in(void *memory, size_t key_size, size_t value_size,
                                              roost_key_type key_type, uint64_t capacity) {
  const roost_shape shape = roost_stored_shape(key_size, value_size, key_type);
  roost_map_view view = {roost_view_table(shape, key_type, capacity), capacity, NULL, (uint32_t)key_size,
                         (uint32_t)value_size};
  roost_table_place(shape, &view.table, memory);
  return view;
}

ROOST_INLINE roost_shape roost_view_shape(roost_map_view view) {
  return roost_stored_shape(view.key_size, view.value_size, view.table.key_type);
}

/* Removes every key, if `threads` threads call it with their `rank`, and then pass a barrier. */
ROOST_INLINE void roost_map_view_clear(roost_map_view view, int64_t rank, int64_t threads) {
  const uint64_t ones = roost_table_span(roost_view_shape(view), view.table) / 8,
                 all = roost_table_memory(roost_view_shape(view), view.table) / 8;
  for (uint64_t i = (uint64_t)rank; i < all; i += (uint64_t)threads)
    roost_word_set(view.table.slots, i, 8, i < ones ? ~(uint64_t)0 : 0);
}

ROOST_INLINE uint64_t roost_map_view_size(roost_map_view view) {
  return roost_table_size(view.table);
}

ROOST_INLINE int64_t roost_map_view_slots(roost_map_view view) {
  return (int64_t)roost_table_slot_count(roost_view_shape(view), view.table);
}

/* Gives the key and the value in a slot from 0 to roost_map_view_slots(view) - 1, or returns false if it has
 * none. */
ROOST_INLINE bool roost_map_view_entry(roost_map_view view, int64_t slot, void *key, size_t key_size,
                                       void *value, size_t value_size) {
  const roost_shape shape = roost_stored_shape(key_size, value_size, view.table.key_type);
  uint64_t word = 0;
  if (!roost_view_check(view.faults, ROOST_VIEW_MISUSED,
                        view.key_size == key_size && view.value_size == value_size &&
                            (uint64_t)slot < roost_table_slot_count(shape, view.table)) ||
      !roost_table_holds(shape, view.table, (uint64_t)slot))
    return false;
  if (roost_is_tagged(shape)) {
    memcpy(key, view.table.slots + (uint64_t)slot * roost_slot_size(shape) + roost_key_offset(shape),
           key_size);
  } else {
    (void)roost_table_key(shape, view.table, (uint64_t)slot, &word);
    memcpy(key, &word, key_size < sizeof word ? key_size : sizeof word);
  }
  if (value_size)
    memcpy(value, roost_slot_value(shape, view.table.slots + (uint64_t)slot * roost_slot_size(shape)),
           value_size);
  return true;
}

#endif

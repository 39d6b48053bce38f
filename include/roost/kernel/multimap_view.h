/* A multimap inside a kernel: one key per thread, wherever a map's view works. Inserts may race with inserts,
 * and reads with reads. Sizes are the multimap's own, and should be literals. An operation that does not suit
 * it does nothing, with the fault ROOST_ERROR_INVALID. A multiset's value is NULL, 0.
 *
 * Bulk calls keep each key's values in a run. Views leave those as they are, and put their pairs in nodes, of
 * which a second table has a chain for each key. */
#ifndef ROOST_KERNEL_MULTIMAP_VIEW_H
#define ROOST_KERNEL_MULTIMAP_VIEW_H

#include <roost/kernel/map_view.h>

/* A key's value in either table is a word with its count in the high half. The low half is where its run
 * starts, or its latest node. */
#define ROOST_ONE_VALUE ((uint64_t)1 << 32)

ROOST_INLINE uint32_t roost_count_in(uint64_t word) {
  return (uint32_t)(word >> 32);
}

ROOST_INLINE uint32_t roost_place_in(uint64_t word) {
  return (uint32_t)word;
}

typedef struct roost_nodes {
  char *keys, *values;
  uint32_t *earlier; /* the node before each in its chain */
  uint64_t *taken;   /* which goes on counting past the room */
  uint64_t room;
} roost_nodes;

/* From roost_multimap_view_of. Pass it by value, and leave its fields alone. */
typedef struct roost_multimap_view {
  roost_map_view runs, chains; /* each has a capacity of 0 if it has nothing to read */
  const char *pool;
  roost_nodes nodes;
  uint32_t value_size;
} roost_multimap_view;

/* To or from an array of the multimap's, in which an item is aligned as well as its size allows. */
ROOST_INLINE void roost_item_put(char *array, uint32_t place, const void *item, size_t size) {
  if (size % 8 == 0)
    memcpy(__builtin_assume_aligned(array + place * size, 8), item, size);
  else if (size % 4 == 0)
    memcpy(__builtin_assume_aligned(array + place * size, 4), item, size);
  else
    memcpy(array + place * size, item, size);
}

ROOST_INLINE void roost_item_get(const char *array, uint32_t place, void *item, size_t size) {
  if (size % 8 == 0)
    memcpy(item, __builtin_assume_aligned(array + place * size, 8), size);
  else if (size % 4 == 0)
    memcpy(item, __builtin_assume_aligned(array + place * size, 4), size);
  else
    memcpy(item, array + place * size, size);
}

/* Returns false, with the fault ROOST_ERROR_FULL, if the view's room for pairs or for keys is used up. */
ROOST_INLINE bool roost_multimap_view_insert(roost_multimap_view view, const void *key, size_t key_size,
                                             const void *value, size_t value_size) {
  const uint64_t no_values = 0;
  void *word = NULL;
  if (!roost_view_takes(view.runs, key_size, 8) ||
      !roost_view_check(view.runs, value_size == view.value_size))
    return false;
  if (view.chains.capacity)
    (void)roost_map_view_find_or_insert(view.chains, key, key_size, ROOST_BYTES(no_values), &word);
  const uint64_t node = word ? roost_shard_count(view.nodes.taken, 1, true) : view.nodes.room;
  if (ROOST_UNLIKELY(!word || node >= view.nodes.room)) {
    roost_view_raise(view.runs, ROOST_VIEW_FULL);
    return false;
  }
  roost_item_put(view.nodes.keys, (uint32_t)node, key, key_size);
  if (value_size) roost_item_put(view.nodes.values, (uint32_t)node, value, value_size);
  roost_word_add((uint32_t *)word + 1, 4, 1);
  if (value_size) view.nodes.earlier[node] = (uint32_t)roost_word_exchange_in(word, 4, node, ROOST_RELAXED);
  return true;
}

/* The values of a key that are still to come. */
typedef struct roost_cursor {
  uint64_t run, chain;
} roost_cursor;

ROOST_INLINE roost_cursor roost_multimap_view_find(roost_multimap_view view, const void *key,
                                                   size_t key_size) {
  roost_cursor cursor = {0, 0};
  if (!roost_view_takes(view.runs, key_size, 8)) return cursor;
  if (view.runs.capacity) (void)roost_map_view_find(view.runs, key, key_size, ROOST_BYTES(cursor.run));
  if (view.chains.capacity) (void)roost_map_view_find(view.chains, key, key_size, ROOST_BYTES(cursor.chain));
  return cursor;
}

ROOST_INLINE uint64_t roost_cursor_count(roost_cursor cursor) {
  return (uint64_t)roost_count_in(cursor.run) + roost_count_in(cursor.chain);
}

/* Gives the cursor's next value, or returns false if it has none. */
ROOST_INLINE bool roost_multimap_view_next(roost_multimap_view view, roost_cursor *cursor, void *value,
                                           size_t value_size) {
  if (!roost_cursor_count(*cursor) || !roost_view_check(view.runs, value_size == view.value_size))
    return false;
  if (roost_count_in(cursor->run)) {
    if (value_size) roost_item_get(view.pool, roost_place_in(cursor->run), value, value_size);
    cursor->run += (value_size != 0) - ROOST_ONE_VALUE;
    return true;
  }
  const uint32_t node = roost_place_in(cursor->chain);
  if (value_size) roost_item_get(view.nodes.values, node, value, value_size);
  cursor->chain =
      (roost_count_in(cursor->chain) - 1) * ROOST_ONE_VALUE + (value_size ? view.nodes.earlier[node] : 0);
  return true;
}

/* It takes constant time. */
ROOST_INLINE uint64_t roost_multimap_view_count(roost_multimap_view view, const void *key, size_t key_size) {
  return roost_cursor_count(roost_multimap_view_find(view, key, key_size));
}

ROOST_INLINE bool roost_multimap_view_contains(roost_multimap_view view, const void *key, size_t key_size) {
  return roost_multimap_view_count(view, key, key_size) > 0;
}

#endif

/* A GPU's table for one short call. A slot names a row of the caller's keys, so zeros make it empty, and one
 * atomic operation stores a key of any width. */
#ifndef ROOST_MAP_ROW_TABLE_CUH
#define ROOST_MAP_ROW_TABLE_CUH

#include "core/block.cuh"
#include "map/passes.h"

#include <roost/kernel/merge_job.h>
#include <roost/kernel/update.h>

struct roost_row_table {
  uint32_t *slots; /* each starts with the complement of a row, so the greatest is the first */
  uint32_t count, slot_words;
  const void *keys;
  uint32_t unit, units; /* a key is read in so many pieces of that size */
  bool is_float;
  uint64_t seed;
};

/* For the keys, and for others like them at `other`. Gives no slots if a float is not aligned. */
static inline roost_row_table roost_row_table_for(roost_keys keys, const void *other, uint32_t slots_per_row,
                                                  uint32_t slot_words) {
  const uint32_t unit = roost_cargo_of(keys.size, (uintptr_t)keys.data | (uintptr_t)other).unit;
  const bool is_float = keys.type == ROOST_KEY_FLOAT;
  return {NULL,       is_float && unit < keys.size ? 0 : slots_per_row * (uint32_t)keys.count,
          slot_words, keys.data,
          unit,       (uint32_t)keys.size / unit,
          is_float,   roost_seed_of(0)};
}

ROOST_DEVICE uint64_t roost_piece_of(const roost_row_table &table, const void *keys, uint64_t row,
                                     uint32_t piece) {
  const uint64_t word = roost_number_get(keys, row * table.units + piece, table.unit);
  return table.is_float ? roost_float_key(word, table.unit) : word;
}

/* A row of any keys, with its first piece at hand. */
struct roost_sought_row {
  const void *keys;
  uint64_t row, start;
  uint32_t hash;
};

ROOST_DEVICE roost_sought_row roost_seek_row(const roost_row_table &table, const void *keys, uint64_t row) {
  const uint64_t start = roost_piece_of(table, keys, row, 0);
  uint64_t hash = roost_mix(start ^ table.seed);
#pragma unroll 1
  for (uint32_t piece = 1; piece < table.units; piece++)
    hash = roost_mix(hash ^ roost_piece_of(table, keys, row, piece));
  return {keys, row, start, (uint32_t)(hash >> 32)};
}

ROOST_DEVICE bool roost_row_has(const roost_row_table &table, uint32_t row, roost_sought_row key) {
  bool same = roost_piece_of(table, table.keys, row, 0) == key.start;
#pragma unroll 1
  for (uint32_t piece = 1; same && piece < table.units; piece++)
    same = roost_piece_of(table, table.keys, row, piece) == roost_piece_of(table, key.keys, key.row, piece);
  return same;
}

/* Gives the key's slot, or an empty one. `meet(slot)` gives what a slot holds, or 0 to stop there. */
template <class Meet>
ROOST_DEVICE uint32_t *roost_row_probe(const roost_row_table &table, roost_sought_row key, Meet meet,
                                       uint32_t *held) {
  for (uint32_t at = roost_hash_scale(key.hash, table.count);; at = at + 1 < table.count ? at + 1 : 0) {
    uint32_t *const slot = table.slots + at * table.slot_words;
    *held = meet(slot);
    if (!*held || roost_row_has(table, ~*held, key)) return slot;
  }
}

/* Enters one of the table's own rows, and gives its key's slot. Sets `*late` if an earlier row was there. */
ROOST_DEVICE uint32_t *roost_row_enter(const roost_row_table &table, roost_sought_row key, bool *late) {
  const uint32_t own = ~(uint32_t)key.row;
  uint32_t held, *const found = roost_row_probe(
                     table, key, [&](uint32_t *slot) { return atomicCAS(slot, 0, own); }, &held);
  if (held && held < own) atomicMax(found, own);
  *late = held > own;
  return found;
}

#endif

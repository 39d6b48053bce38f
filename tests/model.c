#include "model.h"

#include <math.h>
#include <roost/kernel/hash.h>
#include <stdlib.h>

static model_entry *slot_for(const model *map, uint64_t key) {
  size_t at = roost_mix(key) & (map->slots - 1);
  while (map->entries[at].used && map->entries[at].key != key)
    at = (at + 1) & (map->slots - 1);
  return &map->entries[at];
}

model_entry *model_find(const model *map, uint64_t key) {
  model_entry *entry = map->slots ? slot_for(map, key) : NULL;
  return entry && entry->used ? entry : NULL;
}

static void grow(model *map) {
  model larger = {.slots = map->slots ? 4 * map->slots : 64, .size = map->size};
  larger.entries = calloc(larger.slots, sizeof *larger.entries);
  if (!larger.entries) abort();
  for (size_t i = 0; i < map->slots; i++)
    if (map->entries[i].used) *slot_for(&larger, map->entries[i].key) = map->entries[i];
  free(map->entries);
  *map = larger;
}

model_entry *model_add(model *map, uint64_t key, uint64_t value) {
  if (2 * ++map->size > map->slots) grow(map);
  model_entry *entry = slot_for(map, key);
  *entry = (model_entry){key, value, true, false};
  return entry;
}

/* The entries that follow it without a gap are put in again. */
bool model_remove(model *map, uint64_t key) {
  model_entry *entry = model_find(map, key);
  if (!entry) return false;
  entry->used = false;
  map->size--;
  for (size_t at = (size_t)(entry - map->entries); at = (at + 1) & (map->slots - 1), map->entries[at].used;) {
    model_entry moved = map->entries[at];
    map->entries[at].used = false;
    *slot_for(map, moved.key) = moved;
  }
  return true;
}

void model_clear(model *map) {
  free(map->entries);
  *map = (model){0};
}

size_t type_size(roost_type type) {
  return type == ROOST_I32 || type == ROOST_U32 || type == ROOST_F32 ? 4 : 8;
}

typedef union number {
  uint64_t u64;
  int64_t i64;
  int32_t i32;
  float f32;
  double f64;
} number;

uint64_t word_of(roost_type type, double real) {
  number word = {0};
  if (type == ROOST_F32)
    word.f32 = (float)real;
  else if (type == ROOST_F64)
    word.f64 = real;
  else
    word.i64 = (int64_t)real;
  return type_size(type) == 4 ? (uint32_t)word.u64 : word.u64;
}

static bool is_less(roost_type type, number a, number b) {
  switch (type) {
  case ROOST_I32: return a.i32 < b.i32;
  case ROOST_I64: return a.i64 < b.i64;
  case ROOST_F32: return a.f32 < b.f32;
  case ROOST_F64: return a.f64 < b.f64;
  default: return a.u64 < b.u64;
  }
}

uint64_t model_combine(roost_op op, roost_type type, uint64_t a, uint64_t b) {
  number x = {a}, y = {b};
  if (op == ROOST_MIN || op == ROOST_MAX) return is_less(type, x, y) == (op == ROOST_MIN) ? a : b;
  if (type == ROOST_F32) return word_of(type, x.f32 + y.f32);
  if (type == ROOST_F64) return word_of(type, x.f64 + y.f64);
  return type_size(type) == 4 ? (uint32_t)(a + b) : a + b;
}

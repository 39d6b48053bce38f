#include "relational/aggregate.h"

#include <roost/kernel.h>

enum {

/* A thread's rows at a time. Their loads overlap, and they share the choice of each word's type and update.
 */
#ifdef __CUDA_ARCH__
  HAND = 4
#else
  HAND = 64
#endif
};

#define NO_GROUP (~(uint64_t)0)

ROOST_INLINE void start_word(int64_t i, const roost_aggregate_args *args) {
  args->table[i] = roost_update_identity(args->sources[(uint64_t)i % args->words].update, 8);
}

ROOST_FOR_KERNEL(roost_start_aggregates, start_word, roost_aggregate_args);

/* As a 64-bit integer, or with `real` as a double. */
#define WIDEN(T)                                                                                             \
  (real ? roost_bits_of_f64((double)((const T *)values)[row]) : (uint64_t)(int64_t)((const T *)values)[row])

ROOST_INLINE uint64_t widened(const void *values, roost_type type, bool real, int64_t row) {
  switch (type) {
  case ROOST_I8: return WIDEN(int8_t);
  case ROOST_U8: return WIDEN(uint8_t);
  case ROOST_I16: return WIDEN(int16_t);
  case ROOST_U16: return WIDEN(uint16_t);
  case ROOST_I32: return WIDEN(int32_t);
  case ROOST_U32: return WIDEN(uint32_t);
  case ROOST_I64: return WIDEN(int64_t);
  case ROOST_U64: return WIDEN(uint64_t);
  case ROOST_F32: return roost_bits_of_f64(((const float *)values)[row]);
  default: return roost_word_get(values, (uint64_t)row, 8);
  }
}

/* A team's scratch memory. A row of words belongs to the group that its tag names. */
typedef struct cache {
  uint64_t *tags, *words;
} cache;

ROOST_INLINE uint64_t claim(uint64_t *tag, uint64_t group) {
  const uint64_t held = roost_word_load(tag, 8);
  if (held != NO_GROUP) return held;
  const uint64_t seen = roost_word_swap_if(tag, 8, NO_GROUP, group);
  return seen == NO_GROUP ? group : seen;
}

/* A row's first word: in the cache if the number is negative, and else in the table. */
typedef int64_t target;

#define NO_TARGET INT64_MAX

ROOST_INLINE target target_of(const roost_aggregate_args *args, cache near, uint32_t lane, int64_t id) {
  if (ROOST_UNLIKELY((uint64_t)id >= (uint64_t)args->groups)) {
    if (id != -1) roost_fault_raise(args->fault);
    return NO_TARGET;
  }
  const uint32_t slot = ((uint32_t)id << args->copy_bits | (lane & ((1U << args->copy_bits) - 1))) &
                        ((1U << args->cache_bits) - 1);
  if (claim(near.tags + slot, (uint64_t)id) == (uint64_t)id) return ~(int64_t)slot;
#ifndef __CUDA_ARCH__
  __builtin_prefetch(args->table + id * args->words, 1);
#endif
  return id * args->words;
}

/* Neighbouring slots of one word are neighbours in the cache, and so in different banks. */
ROOST_INLINE uint64_t *cached_word(const roost_aggregate_args *args, cache near, uint32_t slot,
                                   uint32_t word) {
  return near.words + (word << args->cache_bits | slot);
}

ROOST_INLINE void update_table(const roost_aggregate_args *args, roost_update update, int64_t at,
                               uint64_t value) {
#ifndef __CUDA_ARCH__
  if (!args->shared) {
    args->table[at] = roost_update_apply(update, 8, args->table[at], value);
    return;
  }
#endif
  roost_update_atomic(update, 8, args->table + at, value);
}

ROOST_INLINE void update_cache(roost_update update, uint64_t *word, uint64_t value) {
#ifdef __CUDA_ARCH__
  /* An extreme seldom changes, and each change is a loop of swaps. */
  const uint64_t held = roost_word_load(word, 8);
  if (update <= ROOST_UPDATE_ADD_FLOAT || roost_update_apply(update, 8, held, value) != held)
    roost_shared_update(update, 8, word, value);
#else
  *word = roost_update_apply(update, 8, *word, value);
#endif
}

ROOST_INLINE void take_hand(const roost_team *team, const roost_aggregate_args *args, cache near,
                            int64_t first) {
  int64_t rows[HAND];
  target targets[HAND];
  uint64_t values[HAND];
  for (int i = 0; i < HAND; i++) {
    const int64_t row = first + i * ROOST_TEAM_SIZE(team);
    rows[i] = row < args->rows ? row : args->rows - 1;
    targets[i] = roost_index_get(args->ids, rows[i], args->id_size) | (row < args->rows ? 0 : -1);
  }
  for (int i = 0; i < HAND; i++)
    targets[i] = target_of(args, near, (uint32_t)ROOST_TEAM_RANK(team), targets[i]);
  for (uint32_t word = 0; word < args->words; word++) {
    const roost_word_source source = args->sources[word];
    for (int i = 0; i < HAND; i++)
      values[i] = source.values
                      ? widened(source.values, source.type, source.update == ROOST_UPDATE_ADD_FLOAT, rows[i])
                      : 1;
    for (int i = 0; i < HAND; i++) {
      if (targets[i] == NO_TARGET || !roost_mask_has(source.valid, (uint64_t)rows[i])) continue;
      if (targets[i] < 0)
        update_cache(source.update, cached_word(args, near, ~(uint32_t)targets[i], word), values[i]);
      else
        update_table(args, source.update, targets[i] + word, values[i]);
    }
  }
}

ROOST_INLINE void aggregate_rows(const roost_team *team, const roost_aggregate_args *args) {
  const uint32_t slots = 1U << args->cache_bits;
  const cache near = {(uint64_t *)team->scratch, (uint64_t *)team->scratch + slots};
  ROOST_TEAM_FOR (team, slot, 0, slots) {
    near.tags[slot] = NO_GROUP;
    for (uint32_t word = 0; word < args->words; word++)
      *cached_word(args, near, (uint32_t)slot, word) = roost_update_identity(args->sources[word].update, 8);
  }
  roost_team_barrier(team);
  const int64_t tile = HAND * ROOST_TEAM_SIZE(team),
                share = ((args->rows - 1) / (tile * team->count) + 1) * tile;
  for (int64_t at = share * team->index; at < share * (team->index + 1) && at < args->rows; at += tile)
    take_hand(team, args, near, at + ROOST_TEAM_RANK(team));
  roost_team_barrier(team);
  ROOST_TEAM_FOR (team, slot, 0, slots)
    for (uint32_t word = 0; word < args->words && near.tags[slot] != NO_GROUP; word++)
      update_table(args, args->sources[word].update, (int64_t)near.tags[slot] * args->words + word,
                   *cached_word(args, near, (uint32_t)slot, word));
}

ROOST_TEAM_KERNEL(roost_aggregate_rows, aggregate_rows, roost_aggregate_args, ROOST_BOUNDS(1024, 1));

/* An extreme of no values is the widest type's identity, which becomes that of a narrower one. */
ROOST_INLINE uint64_t narrowed(roost_aggregate aggregate, uint64_t word) {
  const uint32_t size = roost_type_size(aggregate.type);
  const roost_update update = roost_update_of(aggregate.op, aggregate.type);
  if (aggregate.type >= ROOST_F32) return roost_word_from_real(roost_f64_of_bits(word), size);
  if (word != roost_update_identity(update, 8) ||
      (update != ROOST_UPDATE_MIN_SIGNED && update != ROOST_UPDATE_MAX_SIGNED))
    return word;
  return word >> (64 - 8 * size);
}

ROOST_INLINE void finish_group(int64_t group, const roost_aggregate_args *args) {
  const uint64_t *word = args->table + group * args->words;
  for (uint32_t i = 0; i < args->aggregate_count; i++, word++) {
    const roost_aggregate aggregate = args->aggregates[i];
    const uint32_t size = roost_result_size_of(aggregate);
    uint64_t result = *word;
    /* A sum of floats starts as -0. */
    if (args->sources[word - args->table - group * args->words].update == ROOST_UPDATE_ADD_FLOAT)
      result = roost_bits_of_f64(roost_f64_of_bits(result) + 0.0);
    if (aggregate.op == ROOST_MEAN)
      result = roost_float_key(roost_bits_of_f64(roost_f64_of_bits(result) / (double)*++word), 8);
    else if (aggregate.op != ROOST_COUNT)
      result = narrowed(aggregate, result);
    if (size == 1) ((uint8_t *)aggregate.results)[group] = (uint8_t)result;
    if (size == 2) ((uint16_t *)aggregate.results)[group] = (uint16_t)result;
    roost_word_set(aggregate.results, (uint64_t)group, size, result);
  }
}

ROOST_FOR_KERNEL(roost_finish_aggregates, finish_group, roost_aggregate_args);

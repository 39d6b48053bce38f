/* The split engine groups a batch's rows by the table region that their keys hash to, in streaming passes.
 * It has two placements, tiles (tiles.h) and bins (bins.h). Neither loses a row, whatever the skew. */
#ifndef ROOST_SPLIT_SPLIT_H
#define ROOST_SPLIT_SPLIT_H

#include "core/memory.h"

#include <roost/kernel/filter.h>
#include <roost/kernel/seek.h>

/* A pass writes this many runs at most; with more, each would be too short to stream. */
enum { ROOST_MAX_FAN = 1024 };

/* Rows as columns, of which `values` and `ids` may be NULL. An id is a row's number in the caller's batch. */
typedef struct roost_rows {
  void *keys, *values;
  uint32_t *ids;
  bool paired; /* each value follows its key, in one array */
} roost_rows;

/* A word on the device that decides whether queued kernels do their work. A NULL word always lets them. */
typedef struct roost_gate {
  const uint32_t *word;
  uint32_t open; /* the least value that does */
} roost_gate;

typedef struct roost_split {
  roost_shape shape; /* of the columns that move */
  bool with_ids;
  bool has_feed; /* see roost_bins_plan */
  uint32_t rows;
  const uint32_t *live; /* for bins: on the device, how many of the rows there are; NULL for all */
  uint32_t regions;
  uint64_t seed;
  roost_gate gate;
  /* If `code_bits` is not 0 the rows are codes of 8 bytes, which have their region above that many bits. A
   * GPU's first pass makes them from the batch's keys. */
  uint32_t code_bits;
  roost_coder coder;
} roost_split;

/* Of all the rows, without ids or a gate. */
ROOST_INLINE roost_split roost_split_of(roost_shape shape, uint32_t rows, uint32_t regions, uint64_t seed) {
  const roost_split split = {shape,   false, false,     rows, NULL,
                             regions, seed,  {NULL, 0}, 0,    {0, 0, 0, 0, 0, false, false}};
  return split;
}

ROOST_INLINE bool roost_gate_is_shut(roost_gate gate) {
  return gate.word && *gate.word < gate.open;
}

ROOST_INLINE uint32_t roost_split_region(const roost_split *split, uint32_t key_size, uint64_t key) {
  return roost_hash_scale(roost_hash_word(key, key_size, split->seed).coarse, split->regions);
}

/* Calls the inline `function` with a coder for roost_code_of_word, whose choices are then literals, followed
 * by the other arguments. */
#define ROOST_WITH_CODER(function, coder, ...)                                                               \
  ((coder).by_index                     ? ROOST_WITH_WORDS(function, coder, false, true, __VA_ARGS__)        \
   : (coder).key_type == ROOST_KEY_HASH ? function(roost_coder_of_hashes(coder), __VA_ARGS__)                \
   : (coder).as_parquet                 ? ROOST_WITH_WORDS(function, coder, true, false, __VA_ARGS__)        \
                                        : ROOST_WITH_WORDS(function, coder, false, false, __VA_ARGS__))
#define ROOST_WITH_WORDS(function, coder, as_parquet, by_index, ...)                                         \
  ((coder).key_size == 8 ? function(roost_coder_of_words(coder, 8, as_parquet, by_index), __VA_ARGS__)       \
                         : function(roost_coder_of_words(coder, 4, as_parquet, by_index), __VA_ARGS__))

ROOST_INLINE roost_coder roost_coder_of_words(roost_coder coder, uint32_t key_size, bool as_parquet,
                                              bool by_index) {
  coder.key_size = key_size, coder.key_type = ROOST_KEY_BYTES, coder.as_parquet = as_parquet,
  coder.by_index = by_index;
  return coder;
}

ROOST_INLINE roost_coder roost_coder_of_hashes(roost_coder coder) {
  coder.key_size = 8, coder.key_type = ROOST_KEY_HASH, coder.by_index = false;
  return coder;
}

ROOST_INLINE uint64_t roost_row_key(roost_rows rows, uint32_t row, uint32_t size) {
  return roost_word_get(rows.keys, (uint64_t)row << rows.paired, size);
}

/* Bins keep such rows paired, which makes their runs twice as long and half as many. */
ROOST_INLINE bool roost_shape_pairs(roost_shape shape) {
  return shape.key_size == shape.value_size || (shape.key_size == 12 && shape.value_size == 4);
}

ROOST_INLINE const void *roost_row_key_at(roost_shape shape, roost_rows rows, uint32_t row) {
  return (const char *)rows.keys + (size_t)row * (shape.key_size + (rows.paired ? shape.value_size : 0));
}

ROOST_INLINE void *roost_row_value_at(roost_shape shape, roost_rows rows, uint32_t row) {
  return (char *)rows.values + (size_t)row * (shape.value_size + (rows.paired ? shape.key_size : 0));
}

ROOST_INLINE uint32_t roost_row_id(roost_rows rows, uint32_t row) {
  return rows.ids ? rows.ids[row] : row;
}

ROOST_INLINE uint32_t roost_split_row_bytes(const roost_split *split) {
  return split->shape.key_size + split->shape.value_size + (split->with_ids ? 4 : 0);
}

/* Whether the rows are codes that fit 4 bytes within a bin of 2^shift regions. */
ROOST_INLINE bool roost_split_codes_fit_word(const roost_split *split, uint32_t shift) {
  return split->code_bits && !split->with_ids && split->code_bits < 32 && split->code_bits + shift <= 32;
}

/* Whether a whole code does, as most bitsets' indices do. */
ROOST_INLINE bool roost_split_has_short_codes(const roost_split *split) {
  return roost_split_codes_fit_word(split, roost_ceil_log2(split->regions));
}

/* A GPU thread's share of a tile: as many rows as it can hold in some 32 registers. */
ROOST_INLINE uint32_t roost_tile_items(roost_shape shape) {
  const uint32_t bytes = shape.key_size + shape.value_size;
  return bytes == 4 ? 32 : bytes == 8 ? 16 : bytes <= 16 ? 8 : 6;
}

ROOST_INTERNAL roost_rows roost_rows_take(roost_arena *arena, roost_shape shape, bool with_ids,
                                          uint64_t count);

#endif

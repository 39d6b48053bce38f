/* Rows in a GPU thread's registers. */
#ifndef ROOST_SPLIT_ROWS_CUH
#define ROOST_SPLIT_ROWS_CUH

#include "core/block.cuh"
#include "split/split.h"

/* `more` is the rest of a key of 12 or 16 bytes. */
struct roost_row {
  roost_held key, value, more;
};

/* A key of up to 16 bytes as the table's operations take it. Once those are inlined, it is still in
 * registers. */
struct roost_row_words {
  alignas(8) roost_word32 key[4], value[2];
};

ROOST_DEVICE roost_row_words roost_words_of(roost_row row) {
  return {{row.key.low, row.key.high, row.more.low, row.more.high}, {row.value.low, row.value.high}};
}

ROOST_DEVICE uint64_t roost_row_digest(roost_shape shape, uint64_t seed, roost_row row) {
  ROOST_ASSUME(shape.key_size <= 16);
  if (!roost_is_tagged(shape)) return roost_held_word(row.key, shape.key_size);
  return roost_key_digest(shape, ROOST_KEY_BYTES, seed, roost_words_of(row).key);
}

/* `paired` repeats `rows.paired`, so that a caller can test it once for many rows. */
ROOST_DEVICE roost_row roost_row_get(roost_shape shape, roost_rows rows, bool paired, size_t index) {
  if (paired && shape.key_size == 4) {
    uint2 pair = ((const uint2 *)rows.keys)[index];
    return {{pair.x, 0}, {pair.y, 0}};
  }
  if (paired) {
    uint4 pair = ((const uint4 *)rows.keys)[index];
    if (shape.key_size == 12) return {{pair.x, pair.y}, {pair.w, 0}, {pair.z, 0}};
    return {{pair.x, pair.y}, {pair.z, pair.w}};
  }
  roost_row row = {};
  if (shape.key_size == 16) {
    uint4 key = ((const uint4 *)rows.keys)[index];
    row.key = {key.x, key.y}, row.more = {key.z, key.w};
  } else if (shape.key_size == 12) {
    uint3 key = ((const uint3 *)rows.keys)[index];
    row.key = {key.x, key.y}, row.more = {key.z, 0};
  } else {
    row.key = roost_hold(roost_word_get(rows.keys, index, shape.key_size));
  }
  if (shape.value_size) row.value = roost_hold(roost_word_get(rows.values, index, shape.value_size));
  return row;
}

ROOST_DEVICE void roost_row_set(roost_shape shape, roost_rows rows, bool paired, size_t index,
                                roost_row row) {
  if (paired && shape.key_size == 4)
    ((uint2 *)rows.keys)[index] = make_uint2(row.key.low, row.value.low);
  else if (paired && shape.key_size == 8)
    ((uint4 *)rows.keys)[index] = make_uint4(row.key.low, row.key.high, row.value.low, row.value.high);
  else if (paired || shape.key_size == 16)
    ((uint4 *)rows.keys)[index] =
        make_uint4(row.key.low, row.key.high, row.more.low, paired ? row.value.low : row.more.high);
  else if (shape.key_size == 12)
    ((uint3 *)rows.keys)[index] = make_uint3(row.key.low, row.key.high, row.more.low);
  else
    roost_word_set(rows.keys, index, shape.key_size, roost_held_word(row.key, shape.key_size));
  if (!paired)
    roost_word_set(rows.values, index, shape.value_size, roost_held_word(row.value, shape.value_size));
}

/* Loads rows `first`, `first + 32` and so on: `items` of them, less those from `end` on unless `whole`. */
ROOST_DEVICE void roost_rows_load(roost_shape shape, roost_rows rows, bool paired, uint32_t first,
                                  uint32_t end, bool whole, uint32_t items, roost_row *held) {
  first = roost_pin(first);
  if (whole || (int)((items - 1) * ROOST_WARP) < (int)(end - first)) {
#pragma unroll
    for (uint32_t item = 0; item < items; item++)
      held[item] = roost_row_get(shape, rows, paired, (size_t)first + item * ROOST_WARP);
    return;
  }
#pragma unroll
  for (uint32_t item = 0; item + 1 < items; item++)
    if ((int)(item * ROOST_WARP) < (int)(end - first))
      held[item] = roost_row_get(shape, rows, paired, (size_t)first + item * ROOST_WARP);
}

ROOST_DEVICE void roost_codes_load(roost_coder coder, const void *keys, uint32_t first, uint32_t end,
                                   bool whole, uint32_t items, roost_row *held) {
  roost_rows_load({coder.key_size, 0}, {(void *)keys}, false, first, end, whole, items, held);
#pragma unroll
  for (uint32_t item = 0; item < items; item++)
    if (whole || (int)(item * ROOST_WARP) < (int)(end - first))
      held[item].key = roost_hold(roost_code_of_word(coder, roost_held_word(held[item].key, coder.key_size)));
}

#endif

/* Rows in a GPU thread's registers. */
#ifndef ROOST_SPLIT_ROWS_CUH
#define ROOST_SPLIT_ROWS_CUH

#include "core/block.cuh"
#include "split/split.h"

struct roost_row {
  roost_held key, value;
};

/* `paired` repeats `rows.paired`, so that a caller can test it once for many rows. */
ROOST_DEVICE roost_row roost_row_get(roost_shape shape, roost_rows rows, bool paired, size_t index) {
  if (paired && shape.key_size == 4) {
    uint2 pair = ((const uint2 *)rows.keys)[index];
    return {{pair.x, 0}, {pair.y, 0}};
  }
  if (paired) {
    uint4 pair = ((const uint4 *)rows.keys)[index];
    return {{pair.x, pair.y}, {pair.z, pair.w}};
  }
  return {roost_hold(roost_word_get(rows.keys, index, shape.key_size)),
          roost_hold(shape.value_size ? roost_word_get(rows.values, index, shape.value_size) : 0)};
}

ROOST_DEVICE void roost_row_set(roost_shape shape, roost_rows rows, bool paired, size_t index,
                                roost_row row) {
  if (paired && shape.key_size == 4) {
    ((uint2 *)rows.keys)[index] = make_uint2(row.key.low, row.value.low);
  } else if (paired) {
    ((uint4 *)rows.keys)[index] = make_uint4(row.key.low, row.key.high, row.value.low, row.value.high);
  } else {
    roost_word_set(rows.keys, index, shape.key_size, roost_held_word(row.key, shape.key_size));
    roost_word_set(rows.values, index, shape.value_size, roost_held_word(row.value, shape.value_size));
  }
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

#endif

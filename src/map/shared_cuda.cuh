/* How the map's kernels take their rows. */
#ifndef ROOST_MAP_SHARED_CUDA_CUH
#define ROOST_MAP_SHARED_CUDA_CUH

#include "map/cuda.h"
#include "split/rows.cuh"

enum { ROOST_MAX_HAND = 8 };

/* The rows that a thread holds at a time: every 32nd of its warp's. */
struct roost_hand {
  roost_row rows[ROOST_MAX_HAND];
};

/* This thread's first row, when the block takes a hand of `items` each from row `first` on. */
ROOST_DEVICE uint32_t roost_hand_start(uint32_t items, uint32_t first) {
  return first + roost_warp() * items * ROOST_WARP + roost_lane();
}

/* `paired` is what `rows.paired` is if the rows have values. */
ROOST_DEVICE roost_hand roost_hand_load(roost_shape shape, const roost_write &job, roost_rows rows,
                                        bool paired, uint32_t items, uint32_t start, uint32_t end) {
  roost_hand hand;
  if (!shape.value_size || rows.values) {
    roost_rows_load(shape, rows, paired, start, end, false, items, hand.rows);
    return hand;
  }
  roost_rows_load({shape.key_size, 0}, rows, false, start, end, false, items, hand.rows);
#pragma unroll
  for (uint32_t i = 0; i < items; i++)
    hand.rows[i].value = roost_hold(job.constant);
  return hand;
}

/* Whole warps call `visit(hand, due, start)` with each of their hands of the batch, while the next is on its
 * way, and the one after it on its way to the L2 cache. `due` has a bit for each row that exists. */
template <class Visit>
ROOST_DEVICE void roost_for_hands(roost_shape shape, const roost_write &job, uint32_t items, Visit visit) {
  const roost_rows &rows = job.rows[ROOST_ROUTE_DIRECT];
  const uint32_t count = roost_write_count(&job, ROOST_ROUTE_DIRECT), stride = gridDim.x * blockDim.x * items;
  uint32_t start = roost_hand_start(items, blockIdx.x * blockDim.x * items);
  roost_hand next = roost_hand_load(shape, job, rows, false, items, start, count);
  for (; start - roost_lane() < count; start += stride) {
    roost_hand hand = next;
    next = roost_hand_load(shape, job, rows, false, items, start + stride, count);
    const uint32_t later = start + 2 * stride + roost_lane() * (items - 1);
    if (later < count) {
      roost_prefetch_far((const char *)rows.keys + (size_t)later * shape.key_size);
      if (shape.value_size && rows.values)
        roost_prefetch_far((const char *)rows.values + (size_t)later * shape.value_size);
    }
    const uint32_t mine = start < count ? min(items, (count - start - 1) / ROOST_WARP + 1) : 0;
    visit(hand, (1U << mine) - 1, start);
  }
}

/* For a shape with a fast path. */
ROOST_DEVICE roost_row roost_write_row(roost_shape shape, const roost_write &job, roost_rows rows,
                                       uint32_t row) {
  if (!shape.value_size || rows.values)
    return roost_row_get(shape, rows, roost_shape_pairs(shape) && rows.paired, row);
  roost_row got = roost_row_get({shape.key_size, 0}, rows, false, row);
  got.value = roost_hold(job.constant);
  return got;
}

/* A key whose size is known goes through `words`, and so stays in registers. */
template <uint32_t KEY>
ROOST_DEVICE roost_quest roost_quest_of_row(roost_shape shape, roost_table table, roost_rows rows,
                                            uint32_t row, roost_row_words *words) {
  if (KEY == 0) return roost_quest_for(shape, table, roost_row_key_at(shape, rows, row));
  if (KEY <= 8) return {NULL, roost_probe_start(shape, table, roost_stream_get(rows.keys, row, KEY))};
  *words = roost_words_of(roost_row_get({KEY, 0}, rows, false, row));
  return roost_quest_for(shape, table, words->key);
}

#endif

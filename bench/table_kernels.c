#include "tables.h"

#include <roost/kernel.h>

ROOST_INLINE void draw_cell(int64_t i, const bench_tables *on) {
  ((uint32_t *)on->keys)[i] = (uint32_t)(roost_mix((uint64_t)i + 1) % on->side);
}

ROOST_FOR_KERNEL(bench_draw_cells, draw_cell, bench_tables);

ROOST_INLINE void insert_pair(int64_t i, const bench_tables *on) {
  const uint32_t key = ((const uint32_t *)on->keys)[i], value = ((const uint32_t *)on->values)[i];
  roost_multimap_view_insert(on->view, ROOST_BYTES(key), ROOST_BYTES(value));
}

ROOST_FOR_KERNEL(bench_insert_pairs, insert_pair, bench_tables);

ROOST_INLINE void count_pairs(int64_t i, const bench_tables *on) {
  const uint32_t key = ((const uint32_t *)on->probes)[i];
  ((uint32_t *)on->counts)[i] = (uint32_t)roost_multimap_view_count(on->view, ROOST_BYTES(key));
}

ROOST_FOR_KERNEL(bench_count_pairs, count_pairs, bench_tables);

ROOST_INLINE uint64_t is_wrong_value(int64_t i, const bench_tables *on) {
  const roost_segments segments = {on->counts, 4, on->probe_count, on->rows, false};
  const uint32_t row = ((const uint32_t *)on->out)[i], size = on->key_size;
  return i % 13 == 0 &&
         (row >= on->rows || roost_word_get(on->keys, row, size) !=
                                 roost_word_get(on->probes, (uint64_t)roost_segment_of(segments, i), size));
}

ROOST_REDUCE_KERNEL(bench_wrong_values, is_wrong_value, bench_tables, roost_sum_u64);

ROOST_INLINE uint64_t is_wrong_group(int64_t i, const bench_tables *on) {
  const uint64_t group = ((const uint32_t *)on->inverse)[i], words = on->key_size / 4;
  uint64_t wrong = group > (uint64_t)i;
  for (uint64_t word = 0; word < words && !wrong; word++)
    wrong = ((const uint32_t *)on->keys)[(uint64_t)i * words + word] !=
            ((const uint32_t *)on->out)[group * words + word];
  return wrong;
}

ROOST_REDUCE_KERNEL(bench_wrong_groups, is_wrong_group, bench_tables, roost_sum_u64);

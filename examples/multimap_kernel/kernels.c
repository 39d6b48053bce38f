#include <roost/kernel.h>

ROOST_INLINE void insert_pair(int64_t i, const roost_multimap_view *view) {
  const int32_t number = (int32_t)i;
  roost_multimap_view_insert(*view, ROOST_BYTES(number), ROOST_BYTES(number));
}

ROOST_FOR_KERNEL(insert_pairs, insert_pair, roost_multimap_view);

ROOST_INLINE int64_t is_there_once(int64_t i, const roost_multimap_view *view) {
  const int32_t key = (int32_t)i;
  return roost_multimap_view_count(*view, ROOST_BYTES(key)) == 1 &&
         roost_multimap_view_contains(*view, ROOST_BYTES(key));
}

ROOST_REDUCE_KERNEL(check_keys, is_there_once, roost_multimap_view, roost_sum_i64);

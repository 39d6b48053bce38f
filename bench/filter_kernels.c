#include "filters.h"

#include <roost/kernel.h>

ROOST_INLINE void cuckoo_insert(int64_t i, const bench_filters *on) {
  const uint64_t key = on->keys[i];
  roost_cuckoo_view_insert(on->cuckoo_view, ROOST_BYTES(key));
}

ROOST_FOR_KERNEL(bench_cuckoo_insert, cuckoo_insert, bench_filters);

ROOST_INLINE void cuckoo_contains(int64_t i, const bench_filters *on) {
  const uint64_t key = on->keys[i];
  on->flags[i] = roost_cuckoo_view_contains(on->cuckoo_view, ROOST_BYTES(key));
}

ROOST_FOR_KERNEL(bench_cuckoo_contains, cuckoo_contains, bench_filters);

ROOST_INLINE void bloom_insert(int64_t i, const bench_filters *on) {
  const uint64_t key = on->keys[i];
  roost_bloom_view_insert(on->bloom_view, ROOST_BYTES(key));
}

ROOST_FOR_KERNEL(bench_bloom_insert, bloom_insert, bench_filters);

ROOST_INLINE void bloom_contains(int64_t i, const bench_filters *on) {
  const uint64_t key = on->keys[i];
  on->flags[i] = roost_bloom_view_contains(on->bloom_view, ROOST_BYTES(key));
}

ROOST_FOR_KERNEL(bench_bloom_contains, bloom_contains, bench_filters);

ROOST_INLINE void sketch_insert(int64_t i, const bench_filters *on) {
  const uint64_t key = on->keys[i];
  roost_hyperloglog_view_insert(on->sketch_view, ROOST_BYTES(key));
}

ROOST_FOR_KERNEL(bench_sketch_insert, sketch_insert, bench_filters);

ROOST_INLINE uint64_t take_flag(int64_t i, const bench_filters *on) {
  const uint8_t flag = on->flags[i];
  on->flags[i] = 7;
  return flag;
}

ROOST_REDUCE_KERNEL(bench_count_flags, take_flag, bench_filters, roost_sum_u64);

#include "filters.h"

static void look_up_bloom(const bench_filters on) {
#pragma omp parallel for num_threads(on.threads) firstprivate(on)
  for (uint64_t i = 0; i < on.rows; i++)
    on.flags[i] = roost_bloom_view_contains(on.bloom_view, ROOST_BYTES(on.keys[i]));
}

static void look_up_cuckoo(const bench_filters on) {
#pragma omp parallel for num_threads(on.threads) firstprivate(on)
  for (uint64_t i = 0; i < on.rows; i++)
    on.flags[i] = roost_cuckoo_view_contains(on.cuckoo_view, ROOST_BYTES(on.keys[i]));
}

void bench_filters_openmp(roost_context *ctx, const void *state) {
  const bench_filters *on = state;
  (void)ctx;
  (on->kind == BENCH_BLOOM ? look_up_bloom : look_up_cuckoo)(*on);
}

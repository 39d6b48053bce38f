#include "filters.h"

void bench_filters_openmp(roost_context *ctx, const void *state) {
  const bench_filters on = *(const bench_filters *)state;
  (void)ctx;
  if (on.kind == BENCH_BLOOM) {
#pragma omp parallel for num_threads(on.threads) firstprivate(on)
    for (uint64_t i = 0; i < on.rows; i++)
      on.flags[i] = roost_bloom_view_contains(on.bloom_view, ROOST_BYTES(on.keys[i]));
  } else {
#pragma omp parallel for num_threads(on.threads) firstprivate(on)
    for (uint64_t i = 0; i < on.rows; i++)
      on.flags[i] = roost_cuckoo_view_contains(on.cuckoo_view, ROOST_BYTES(on.keys[i]));
  }
}

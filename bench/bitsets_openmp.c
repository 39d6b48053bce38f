#include "sequences.h"

void bench_bitset_openmp(roost_context *ctx, const void *state) {
  const bench_sequences *on = state;
  uint64_t *const words = (uint64_t *)roost_bitset_mask(on->bits).bits, ones = 0;
  const uint64_t *const others = (const uint64_t *)roost_bitset_mask(on->other).bits,
                        count = roost_ceil_div(on->task->rows, 64);
  (void)ctx;
  if (on->task->op == BENCH_BITS_OR) {
#pragma omp parallel for simd num_threads(on->threads)
    for (uint64_t i = 0; i < count; i++)
      words[i] |= others[i];
    return;
  }
#pragma omp parallel for num_threads(on->threads) reduction(+ : ones)
  for (uint64_t i = 0; i < count; i++)
    ones += (uint64_t)__builtin_popcountll(words[i]);
  *on->count = ones;
}

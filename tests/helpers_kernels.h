/* The kernels of test_helpers. */
#ifndef TESTS_HELPERS_KERNELS_H
#define TESTS_HELPERS_KERNELS_H

#include <roost/kernel.h>

/* Index i brings the number i - 1000, or i if the type is unsigned. The last two sum what the calls return.
 */
#define TARGETS(T)                                                                                           \
  struct {                                                                                                   \
    T sum, least, greatest, counted, stored, exchanged, cleared, set, flipped;                               \
    double sum_returns, exchange_returns;                                                                    \
  }

typedef struct atomic_targets {
  TARGETS(int32_t) i32;
  TARGETS(uint32_t) u32;
  TARGETS(int64_t) i64;
  TARGETS(uint64_t) u64;
  TARGETS(float) f32;
  TARGETS(double) f64;
  uint32_t lock, guarded_count;
} atomic_targets;

typedef struct atomic_args {
  atomic_targets *at;
  roost_order order;
} atomic_args;

ROOST_DECLARE_KERNEL(use_atomics);
/* Every 64th index adds 1 to the guarded count with plain accesses, under the lock. */
ROOST_DECLARE_KERNEL(use_lock);

typedef struct helper_results {
  uint64_t popcount, next_pow2, replicated, matches, trailing_zeros, any_match, below;
  uint32_t words[6];
  float narrow;
  double wide;
} helper_results;

typedef struct helper_args {
  const uint64_t *words;
  helper_results *results;
  uint32_t lane_bits;
} helper_args;

/* Word i is also the seed of stream i, and the limit of `below`. The tag is i. */
ROOST_INLINE void apply_helpers(int64_t i, const helper_args *args) {
  const uint64_t word = args->words[i];
  helper_results *results = &args->results[i];
  roost_random random = roost_random_start(word, (uint64_t)i);
  results->popcount = roost_popcount(word);
  results->next_pow2 = roost_next_pow2(word);
  results->replicated = roost_replicate((uint64_t)i, args->lane_bits);
  results->matches = roost_match_lanes(word, (uint64_t)i, args->lane_bits);
  results->trailing_zeros = word ? roost_trailing_zeros(word) : 64;
  results->any_match =
      roost_match_any_lane((uint32_t)word, (uint32_t)results->replicated, args->lane_bits) != 0;
  for (int draw = 0; draw < 6; draw++)
    results->words[draw] = roost_random_u32(&random);
  results->below = roost_random_below(&random, word);
  results->narrow = roost_random_f32(&random);
  results->wide = roost_random_f64(&random);
}

ROOST_DECLARE_KERNEL(use_helpers);

#endif

#include "kernels.h"

#include <roost/kernel.h>

ROOST_INLINE kmer_stats no_stats(void) {
  kmer_stats none = {0, 0, 0, 0};
  return none;
}

ROOST_INLINE kmer_stats join_stats(kmer_stats a, kmer_stats b) {
  kmer_stats both = {a.unique + b.unique, a.distinct + b.distinct, a.total + b.total,
                     roost_max(a.max_count, b.max_count)};
  return both;
}

ROOST_REDUCER(stats_reducer, kmer_stats, no_stats, join_stats, ROOST_COMMUTATIVE);

ROOST_INLINE kmer_stats stats_of_kmer(int64_t i, const summarise_args *args) {
  kmer_stats stats = {args->counts[i] == 1, 1, args->counts[i], args->counts[i]};
  return stats;
}

ROOST_REDUCE_KERNEL(summarise_counts, stats_of_kmer, summarise_args, stats_reducer);

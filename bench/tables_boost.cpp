// Timing Boost on multimaps and columns of keys: a flat map of vectors, a flat map of group numbers, and a
// flat set.
#include "tables.h"

#include <algorithm>
#include <boost/unordered/concurrent_flat_map.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <numeric>
#include <omp.h>
#include <vector>

namespace {

using run = std::vector<uint32_t>;
using flat_runs = boost::unordered_flat_map<uint32_t, run>;

// These take seconds each, so there are fewer than of Roost. `work` returns its own time.
template <class Work> double median_of(Work work) {
  double seconds[3];
  std::generate(seconds, seconds + 3, work);
  return bench_median(seconds, 3);
}

template <class Work> double timed(Work work) {
  const double start = omp_get_wtime();
  work();
  return omp_get_wtime() - start;
}

double insert(const bench_tables &on, flat_runs &map) {
  const auto *keys = static_cast<const uint32_t *>(on.keys),
             *values = static_cast<const uint32_t *>(on.values);
  map = flat_runs(on.probe_count);
  return timed([&] {
    for (uint64_t i = 0; i < on.rows; i++)
      map[keys[i]].push_back(values[i]);
  });
}

double insert_at_once(const bench_tables &on) {
  const auto *keys = static_cast<const uint32_t *>(on.keys),
             *values = static_cast<const uint32_t *>(on.values);
  boost::concurrent_flat_map<uint32_t, run> map(on.probe_count);
  return timed([&] {
#pragma omp parallel for num_threads(on.threads)
    for (uint64_t i = 0; i < on.rows; i++)
      map.try_emplace_or_visit(keys[i], 1, values[i],
                               [&](auto &entry) { entry.second.push_back(values[i]); });
  });
}

double retrieve(const bench_tables &on, const flat_runs &map) {
  auto *offsets = static_cast<uint32_t *>(on.counts);
  std::vector<const run *> found(on.probe_count);
  return timed([&] {
#pragma omp parallel for num_threads(on.threads)
    for (uint64_t i = 0; i < on.probe_count; i++) {
      const auto entry = map.find(static_cast<const uint32_t *>(on.probes)[i]);
      found[i] = entry == map.end() ? nullptr : &entry->second;
      offsets[i + 1] = found[i] ? static_cast<uint32_t>(found[i]->size()) : 0;
    }
    offsets[0] = 0;
    *on.result = std::partial_sum(offsets, offsets + on.probe_count + 1, offsets)[-1];
#pragma omp parallel for num_threads(on.threads)
    for (uint64_t i = 0; i < on.probe_count; i++)
      if (found[i])
        std::copy(found[i]->begin(), found[i]->end(), static_cast<uint32_t *>(on.out) + offsets[i]);
  });
}

// The order of first appearance leaves this to one thread. The map has room from the start.
void unique(const bench_tables &on) {
  const auto *keys = static_cast<const uint64_t *>(on.keys);
  auto *counts = static_cast<uint32_t *>(on.counts);
  boost::unordered_flat_map<uint64_t, uint32_t> numbers(on.probe_count);
  for (uint64_t i = 0; i < on.rows; i++) {
    const auto [entry, is_new] = numbers.try_emplace(keys[i], static_cast<uint32_t>(numbers.size()));
    if (is_new) static_cast<uint64_t *>(on.out)[entry->second] = keys[i], counts[entry->second] = 0;
    counts[static_cast<uint32_t *>(on.inverse)[i] = entry->second]++;
  }
  *on.result = numbers.size();
}

void isin(const bench_tables &on) {
  const auto *keys = static_cast<const uint64_t *>(on.keys);
  const boost::unordered_flat_set<uint64_t> set(keys, keys + on.rows / BENCH_SET_SHARE,
                                                on.rows / BENCH_SET_SHARE);
#pragma omp parallel for num_threads(on.threads)
  for (uint64_t i = 0; i < on.rows; i++)
    static_cast<uint8_t *>(on.out)[i] = set.contains(keys[i]);
}

} // namespace

double bench_tables_boost(const bench_tables *on) {
  const bench_op op = on->task->op;
  if (op == BENCH_UNIQUE || op == BENCH_ISIN)
    return median_of([&] { return timed([&] { (op == BENCH_ISIN ? isin : unique)(*on); }); });
  flat_runs map;
  const double alone = insert(*on, map);
  if (op == BENCH_RETRIEVE) return median_of([&] { return retrieve(*on, map); });
  retrieve(*on, map);
  return on->threads > 1 ? std::min(alone, insert_at_once(*on)) : alone;
}

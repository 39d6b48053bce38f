// Timing Boost: the faster of unordered_flat_map and concurrent_flat_map.
#include "bench.h"

#include <algorithm>
#include <boost/unordered/concurrent_flat_map.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <omp.h>

namespace {

constexpr uint64_t piece_rows = 4096;

template <class Work> void in_pieces(uint64_t rows, int threads, Work work) {
#pragma omp parallel for num_threads(threads)
  for (uint64_t first = 0; first < rows; first += piece_rows)
    work(first, std::min(rows, first + piece_rows));
}

// One thread writes to it. Any number may read.
template <class T> struct flat {
  boost::unordered_flat_map<T, T> map;

  void insert(const T *keys, const T *values, uint64_t rows, int /*threads*/) {
    for (uint64_t i = 0; i < rows; i++)
      map.emplace(keys[i], values[i]);
  }

  void accumulate(const T *keys, const T *values, uint64_t rows, int /*threads*/) {
    for (uint64_t i = 0; i < rows; i++)
      map[keys[i]] += values[i];
  }

  void erase(const T *keys, uint64_t rows, int /*threads*/) {
    for (uint64_t i = 0; i < rows; i++)
      map.erase(keys[i]);
  }

  void find(const T *keys, T *values, uint8_t *found, uint64_t begin, uint64_t end) const {
    for (uint64_t i = begin; i < end; i++) {
      auto entry = map.find(keys[i]);
      bool hit = entry != map.end();
      values[i] = hit ? entry->second : 0;
      found[i] = hit;
    }
  }

  template <class Visit> void for_each(Visit visit) const {
    std::for_each(map.begin(), map.end(), visit);
  }
};

template <class T> struct concurrent {
  boost::concurrent_flat_map<T, T> map;

  void insert(const T *keys, const T *values, uint64_t rows, int threads) {
    in_pieces(rows, threads, [&](uint64_t begin, uint64_t end) {
      for (uint64_t i = begin; i < end; i++)
        map.emplace(keys[i], values[i]);
    });
  }

  void accumulate(const T *keys, const T *values, uint64_t rows, int threads) {
    in_pieces(rows, threads, [&](uint64_t begin, uint64_t end) {
      for (uint64_t i = begin; i < end; i++)
        map.try_emplace_or_visit(keys[i], values[i], [&](auto &entry) { entry.second += values[i]; });
    });
  }

  void erase(const T *keys, uint64_t rows, int threads) {
    in_pieces(rows, threads, [&](uint64_t begin, uint64_t end) {
      for (uint64_t i = begin; i < end; i++)
        map.erase(keys[i]);
    });
  }

  // A bulk visit gives the hits in order, without their rows.
  void find(const T *keys, T *values, uint8_t *found, uint64_t begin, uint64_t end) const {
    std::fill(values + begin, values + end, 0);
    std::fill(found + begin, found + end, 0);
    uint64_t row = begin;
    map.cvisit(keys + begin, keys + end, [&](const auto &entry) {
      while (keys[row] != entry.first)
        row++;
      values[row] = entry.second;
      found[row++] = 1;
    });
  }

  template <class Visit> void for_each(Visit visit) const {
    map.cvisit_all(visit);
  }
};

template <class T, template <class> class Table> class contender {
public:
  contender(roost_context *context, const bench_case &which, const bench_data &arrays, int thread_count)
      : ctx(context), task(which), data(arrays), threads(thread_count) {
    table.map.reserve(task.keys);
    fill();
  }

  double run() {
    T *keys = static_cast<T *>(data.keys), *values = static_cast<T *>(data.values);
    if (writes()) fill();
    double start = omp_get_wtime();
    if (task.op == BENCH_INSERT) table.insert(keys, values, task.rows, threads);
    if (task.op == BENCH_ERASE) table.erase(keys, task.rows, threads);
    if (task.op == BENCH_ACCUMULATE) table.accumulate(keys, values, task.rows, threads);
    if (!writes())
      in_pieces(task.rows, threads,
                [&](uint64_t begin, uint64_t end) { table.find(keys, values, data.flags, begin, end); });
    return omp_get_wtime() - start;
  }

  // Short runs are noisy, so they get more tries.
  double trial() {
    constexpr double enough_seconds = 0.2;
    double deadline = omp_get_wtime() + enough_seconds, best = run();
    while (omp_get_wtime() < deadline)
      best = std::min(best, run());
    return best;
  }

  double median() {
    double seconds[BENCH_RUNS];
    for (double &each : seconds)
      each = run();
    if (task.op == BENCH_ERASE)
      bench_expect(table.map.size() == data.stored - task.rows, &task, "size in Boost's map");
    else if (writes())
      check_entries();
    else
      bench_check_lookup(ctx, &task, &data);
    return bench_median(seconds, BENCH_RUNS);
  }

private:
  bool writes() const {
    return task.op != BENCH_HIT && task.op != BENCH_MISS;
  }

  void fill() {
    table.map.clear();
    table.insert(static_cast<T *>(data.stored_keys), static_cast<T *>(data.stored_values), data.stored,
                 omp_get_max_threads());
  }

  void check_entries() const {
    uint64_t weight = bench_run_pass(ctx, {BENCH_WEIGH, data.key_column, data.keys, data.values});
    table.for_each([&](const auto &entry) { weight -= (roost_mix(entry.first) | 1) * entry.second; });
    bench_expect(static_cast<T>(weight) == 0, &task, "entries in Boost's map");
  }

  roost_context *ctx;
  const bench_case &task;
  const bench_data &data;
  int threads;
  Table<T> table;
};

template <class T>
double time_the_faster(roost_context *ctx, const bench_case &task, const bench_data &data, int threads) {
  contender<T, flat> first(ctx, task, data, threads);
  contender<T, concurrent> second(ctx, task, data, threads);
  return first.trial() < second.trial() ? first.median() : second.median();
}

} // namespace

double bench_boost(roost_context *ctx, const bench_case *task, const bench_data *data, int threads) {
  return task->key_size == 4 ? time_the_faster<uint32_t>(ctx, *task, *data, threads)
                             : time_the_faster<uint64_t>(ctx, *task, *data, threads);
}

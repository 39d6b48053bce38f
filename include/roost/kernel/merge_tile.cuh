/* A thread block's part of a merge job. It has a tile of the output in shared memory, and each thread makes
 * Items neighbouring items of it. That number is odd, which keeps the threads off each other's banks. */
#ifndef ROOST_KERNEL_MERGE_TILE_CUH
#define ROOST_KERNEL_MERGE_TILE_CUH

#include <roost/kernel/merge_job.h>

/* A thread's items, and where they came from. */
template <class T, uint32_t Items> struct roost_merged {
  T items[Items];
  uint32_t a, b;   /* the first place of each side that it may have taken */
  uint32_t from_b; /* a bit for each item */
};

/* From step `steps` on, of the merge of the tile's places `a` to `b - 1` with `b` to `end - 1`. */
template <uint32_t Items, class T>
ROOST_DEVICE roost_merged<T, Items> roost_tile_merge(roost_comparer items, const T *tile, uint32_t a,
                                                     uint32_t b, uint32_t end, uint32_t steps) {
  steps = min(steps, end - a);
  const uint32_t sum = a + b + steps;
  uint32_t low = a + steps - min(steps, end - b);
  for (uint32_t high = min(a + steps, b); low < high;) {
    const uint32_t probe = (low + high) / 2;
    if (items.less(tile + (sum - 1 - probe), tile + probe, items.args))
      high = probe;
    else
      low = probe + 1;
  }
  roost_merged<T, Items> merged;
  uint32_t i = merged.a = low, j = merged.b = sum - low;
  T x = tile[i], y = tile[j];
  merged.from_b = 0;
#pragma unroll
  for (uint32_t item = 0; item < Items; item++) {
    const bool from_b = i >= b || (j < end && items.less(&y, &x, items.args));
    merged.items[item] = from_b ? y : x;
    merged.from_b |= (uint32_t)from_b << item;
    const uint32_t place = (from_b ? j : i) + 1;
    const T next = tile[place];
    if (from_b)
      y = next, j = place;
    else
      x = next, i = place;
  }
  return merged;
}

/* Visits this thread's share of `count` places, which a warp takes side by side. */
template <uint32_t Threads, uint32_t Items, class Visit>
ROOST_DEVICE void roost_tile_for(uint32_t count, Visit visit) {
#pragma unroll
  for (uint32_t item = 0; item < Items; item++)
    if (threadIdx.x + item * Threads < count) visit(threadIdx.x + item * Threads, item);
}

/* Passes a barrier. */
template <uint32_t Threads, uint32_t Items, class T>
ROOST_DEVICE void roost_tile_fill(T *tile, const T *a, uint32_t a_count, const T *b, uint32_t count) {
  T held[Items];
  roost_tile_for<Threads, Items>(
      count, [&](uint32_t at, uint32_t item) { held[item] = (at < a_count ? a : b - a_count)[at]; });
  roost_tile_for<Threads, Items>(count, [&](uint32_t at, uint32_t item) { tile[at] = held[item]; });
  __syncthreads();
}

/* Passes barriers. */
template <uint32_t Items, class T> ROOST_DEVICE void roost_tile_put(T *tile, const T *items) {
  __syncthreads();
#pragma unroll
  for (uint32_t item = 0; item < Items; item++)
    tile[threadIdx.x * Items + item] = items[item];
  __syncthreads();
}

template <uint32_t Threads, uint32_t Items, class T>
ROOST_DEVICE void roost_tile_sort(roost_comparer items, T *tile, uint32_t count) {
  const uint32_t first = threadIdx.x * Items;
  T held[Items];
#pragma unroll
  for (uint32_t item = 0; item < Items; item++)
    held[item] = tile[first + item];
#pragma unroll 1
  for (uint32_t round = 0; round < Items; round += 2) {
#pragma unroll
    for (uint32_t turn = 0; turn + 1 < Items; turn++) {
      const uint32_t i = 2 * turn + 1 < Items ? 2 * turn : 2 * turn + 2 - Items;
      const T x = held[i], y = held[i + 1];
      if (first + i + 1 < count && items.less(&y, &x, items.args)) held[i] = y, held[i + 1] = x;
    }
  }
  roost_tile_put<Items>(tile, held);
  for (uint32_t half = 1; half * Items < count; half *= 2) {
    const uint32_t a = min((threadIdx.x & ~(2 * half - 1)) * Items, count);
    roost_tile_put<Items>(tile, roost_tile_merge<Items>(items, tile, a, min(a + half * Items, count),
                                                        min(a + 2 * half * Items, count), first - a)
                                    .items);
  }
}

/* Calls `note(place, from_b, i, j)` for the thread's items, with the next places of both sides. */
template <class T, uint32_t Items, class Note>
ROOST_DEVICE void roost_tile_retrace(const roost_merged<T, Items> &merged, uint32_t count, Note note) {
  __syncthreads();
#pragma unroll
  for (uint32_t item = 0, i = merged.a, j = merged.b; item < Items; item++) {
    const bool from_b = merged.from_b >> item & 1;
    if (threadIdx.x * Items + item < count) note(threadIdx.x * Items + item, from_b, i, j);
    i += !from_b, j += from_b;
  }
  __syncthreads();
}

/* `notes` takes the tile's memory. */
template <uint32_t Threads, class T, uint32_t Items>
ROOST_DEVICE void roost_tile_move_values(const roost_merge_job &job, roost_merge_pair part,
                                         const roost_merged<T, Items> &merged, uint16_t *notes) {
  const uint32_t a_count = (uint32_t)part.a_count, count = a_count + (uint32_t)part.b_count;
  roost_tile_retrace(merged, count, [&](uint32_t place, bool from_b, uint32_t i, uint32_t j) {
    notes[place] = (uint16_t)(from_b ? j : i);
  });
  for (uint32_t at = threadIdx.x; at < count; at += Threads)
    roost_cargo_move(job.values, job.to_values, part.first + at,
                     notes[at] < a_count ? job.a_values : job.b_values,
                     notes[at] + (notes[at] < a_count ? part.a : part.b - a_count));
}

template <uint32_t Threads, class T, uint32_t Items>
ROOST_DEVICE void roost_tile_write_bounds(const roost_merge_job &job, roost_merge_pair part,
                                          const roost_merged<T, Items> &merged, uint16_t *notes) {
  const uint32_t a_count = (uint32_t)part.a_count, b_count = (uint32_t)part.b_count;
  const bool of_b = job.bounds_of_b;
  const int64_t first = of_b ? part.b : part.a, before = of_b ? part.a : part.b - a_count;
  roost_tile_retrace(merged, a_count + b_count, [&](uint32_t, bool from_b, uint32_t i, uint32_t j) {
    if (from_b == of_b) notes[of_b ? j : i] = (uint16_t)(of_b ? i : j);
  });
#pragma unroll 4
  for (uint32_t at = threadIdx.x; at < (of_b ? b_count : a_count); at += Threads)
    roost_index_set(job.bounds, first + at, job.bound_size, before + notes[at + (of_b ? a_count : 0)]);
}

/* The first probes are of items that all the searches share, and so are in the cache. */
ROOST_DEVICE void roost_tile_cut(roost_comparer items, const roost_merge_job &job, int64_t tile_items) {
  const int64_t tile = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (tile * tile_items >= job.count) return;
  const roost_merge_pair pair = roost_merge_pair_at(&job, tile * tile_items);
  const int64_t steps = tile * tile_items - pair.first;
  const roost_search path = roost_merge_path(steps, pair.a_count, pair.b_count);
  const int64_t most =
      tile_items * roost_merge_search(items, &job, pair, steps,
                                      roost_search_between((path.low + tile_items - 1) / tile_items,
                                                           (path.high + tile_items - 1) / tile_items),
                                      tile_items);
  job.cuts[tile] =
      roost_merge_search(items, &job, pair, steps,
                         roost_search_between(max(path.low, most - tile_items + 1), min(path.high, most)), 1);
}

ROOST_DEVICE roost_merge_pair roost_tile_part(const roost_merge_job &job, int64_t first, uint32_t count) {
  if (job.step == ROOST_MERGE_SORT) return {first, first, count, 0, 0};
  const roost_merge_pair pair = roost_merge_pair_at(&job, first);
  const int64_t from = first - pair.first;
  return roost_merge_part(pair, from, count, from ? job.cuts[blockIdx.x] : 0,
                          from + count < pair.a_count + pair.b_count ? job.cuts[blockIdx.x + 1]
                                                                     : pair.a_count);
}

/* A kernel that `Sorts` has no values and no bounds. */
template <uint32_t Threads, uint32_t Items, class T, bool Sorts>
ROOST_DEVICE void roost_gpu_merge(roost_comparer items, const roost_merge_job &job) {
  constexpr uint32_t tile_items = Threads * Items;
  /* A thread reads ahead of what it takes. */
  __shared__ __align__(64) char memory[(tile_items + Items + 1) * (sizeof(T) > 1 ? sizeof(T) : 2)];
  if (job.step == ROOST_MERGE_CUT) return roost_tile_cut(items, job, tile_items);
  T *const tile = (T *)memory;
  const int64_t first = (int64_t)blockIdx.x * tile_items;
  const uint32_t count = (uint32_t)roost_min(tile_items, job.count - first);
  const roost_merge_pair part = roost_tile_part(job, first, count);
  const auto write_tile = [&] {
    roost_tile_for<Threads, Items>(
        count, [to = (T *)job.to + first, tile](uint32_t at, uint32_t) { to[at] = tile[at]; });
  };
  roost_tile_fill<Threads, Items>(tile, (const T *)job.a + part.a, (uint32_t)part.a_count,
                                  (const T *)job.b + part.b, count);
  if (Sorts && job.step == ROOST_MERGE_SORT) {
    roost_tile_sort<Threads, Items>(items, tile, count);
    return write_tile();
  }
  const roost_merged<T, Items> merged =
      roost_tile_merge<Items>(items, tile, 0, (uint32_t)part.a_count, count, threadIdx.x * Items);
  if (!Sorts && job.bounds) return roost_tile_write_bounds<Threads>(job, part, merged, (uint16_t *)memory);
  roost_tile_put<Items>(tile, merged.items);
  write_tile();
  if (!Sorts && job.to_values) roost_tile_move_values<Threads>(job, part, merged, (uint16_t *)memory);
}

#endif

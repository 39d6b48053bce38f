/* A thread block's part of a merge job. It has a tile of the output in shared memory, and each thread makes
 * Items neighbouring items of it. That number is odd, which keeps the threads off each other's banks. */
#ifndef ROOST_KERNEL_MERGE_TILE_CUH
#define ROOST_KERNEL_MERGE_TILE_CUH

#include <roost/kernel/merge_job.h>

/* The tile's places from `a` to `b - 1`, and from there to `end - 1`. */
struct roost_halves {
  uint32_t a, b, end;
};

/* The next place of the first half, after so many steps of their merge. It works on addresses, which saves a
 * third of the instructions. A comparison that is `Pure` may be asked about junk beside the tile, which saves
 * a branch. */
template <uint32_t Most, bool Pure, class T>
ROOST_DEVICE uint32_t roost_tile_search(roost_comparer items, const T *tile, roost_halves of,
                                        uint32_t steps) {
  constexpr uint32_t size = sizeof(T);
  const uint32_t first = (uint32_t)__cvta_generic_to_shared(tile),
                 high = first + size * min(of.a + steps, of.b),
                 sum = roost_pin(2 * first + size * (of.a + of.b + steps));
  uint32_t low = first + size * (of.a + steps - min(steps, of.end - of.b));
#pragma unroll(Pure ? 16 : 1)
  for (uint32_t step = roost_pow2_within(Most / 2, 1U << 16); step; step /= 2) {
    const uint32_t probe = min(low + size * step, high);
    if ((Pure || low < high) && !items.less(__cvta_shared_to_generic(sum - probe),
                                            __cvta_shared_to_generic(probe - size), items.args))
      low = probe;
  }
  return (low - first) / size;
}

/* Makes the thread's items, from step `steps` on, and calls `take(item, value, place, other)` for each.
 * `other` is the next place of the other half. */
template <uint32_t Threads, uint32_t Items, bool Pure, class T, class Take>
ROOST_DEVICE void roost_tile_merge(roost_comparer items, const T *tile, roost_halves of, uint32_t steps,
                                   Take take) {
  steps = min(steps, of.end - of.a);
  uint32_t i = roost_tile_search<Threads * Items, Pure>(items, tile, of, steps), j = of.a + of.b + steps - i;
  T x = tile[i], y = tile[j];
#pragma unroll
  for (uint32_t item = 0; item < Items; item++) {
    const bool from_b = Pure ? (i >= of.b) | ((j < of.end) & items.less(&y, &x, items.args))
                             : i >= of.b || (j < of.end && items.less(&y, &x, items.args));
    take(item, from_b ? y : x, from_b ? j : i, from_b ? i : j);
    if (from_b)
      y = tile[++j];
    else
      x = tile[++i];
  }
}

/* Where the GPU allows, it only starts the copy, and uses no registers for it. */
template <uint32_t Threads, class T> ROOST_DEVICE void roost_tile_fill(T *to, const T *from, uint32_t count) {
#if __CUDA_ARCH__ >= 800
  constexpr uint32_t unit = alignof(T) < 16 ? alignof(T) : 16;
  if constexpr (unit >= 4) {
    const uint32_t first = (uint32_t)__cvta_generic_to_shared(to), end = first + count * (uint32_t)sizeof(T);
    const char *source = (const char *)from + threadIdx.x * unit;
    for (uint32_t at = first + threadIdx.x * unit; at < end;
         at += 4 * Threads * unit, source += 4 * Threads * unit)
#pragma unroll
      for (uint32_t ahead = 0; ahead < 4 * Threads * unit; ahead += Threads * unit)
        if ((int)ahead < (int)(end - at))
          asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(at + ahead), "l"(source + ahead),
                       "n"(unit)
                       : "memory");
  } else
#endif
  {
#pragma unroll 4
    for (uint32_t at = threadIdx.x; at < count; at += Threads)
      to[at] = from[at];
  }
}

template <uint32_t Threads, uint32_t Items, class T>
ROOST_DEVICE void roost_tile_store(T *to, const T *tile, uint32_t count) {
  to += threadIdx.x, tile += threadIdx.x;
#pragma unroll
  for (uint32_t item = 0; item < Items; item++)
    if ((int)(item * Threads) < (int)(count - threadIdx.x)) to[item * Threads] = tile[item * Threads];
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
    roost_tile_merge<Threads, Items, false>(
        items, tile, {a, min(a + half * Items, count), min(a + 2 * half * Items, count)}, first - a,
        [&](uint32_t item, T value, uint32_t, uint32_t) { held[item] = value; });
    roost_tile_put<Items>(tile, held);
  }
}

/* `others` has for each of the tile's items the next place of the other side. */
template <uint32_t Threads>
ROOST_DEVICE void roost_tile_move_values(const roost_merge_job &job, roost_merge_pair part,
                                         const uint16_t *others) {
  const uint32_t a_count = (uint32_t)part.a_count, count = a_count + (uint32_t)part.b_count;
  for (uint32_t at = threadIdx.x; at < count; at += Threads)
    roost_cargo_move(job.values, job.to_values, part.first + min(at + others[at] - a_count, count - 1),
                     at < a_count ? job.a_values : job.b_values,
                     at + (at < a_count ? part.a : part.b - a_count));
}

/* To mark misses, the tile has b's next item after its own, if there is one. */
template <uint32_t Threads, class Index, class T>
ROOST_DEVICE void roost_tile_write_bounds(roost_comparer items, const roost_merge_job &job,
                                          roost_merge_pair part, const T *tile, const uint16_t *others) {
  const bool of_b = job.bounds_of_b;
  Index *const bounds = (Index *)job.bounds + (of_b ? part.b : part.a);
  const Index before = (Index)(of_b ? part.a : part.b - part.a_count), end = (Index)(job.count - job.a_count);
  const uint32_t count = (uint32_t)(of_b ? part.b_count : part.a_count);
  others += of_b ? part.a_count : 0;
  if (job.marks_misses) {
#pragma unroll 4
    for (uint32_t at = threadIdx.x; at < count; at += Threads) {
      /* If the items are out of order, some notes are junk. */
      const uint32_t other = min((uint32_t)others[at], count + (uint32_t)part.b_count);
      const Index bound = before + (Index)other;
      bounds[at] = (bound == end) | items.less(tile + at, tile + other, items.args) ? -1 : bound;
    }
    return;
  }
#pragma unroll 4
  for (uint32_t at = threadIdx.x; at < count; at += Threads)
    bounds[at] = before + others[at];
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

/* A kernel that `Sorts` is a user's, and has no values and no bounds. The library's comparisons are pure. */
template <uint32_t Threads, uint32_t Items, class T, bool Sorts>
ROOST_DEVICE void roost_gpu_merge(roost_comparer items, const roost_merge_job &job) {
  /* A thread reads ahead of what it takes, and a search may read before the first item. */
  constexpr uint32_t tile_items = Threads * Items, room = 1 + tile_items + Items + 1;
  __shared__ __align__(64) char memory[room * sizeof(T)];
  __shared__ __align__(2) char notes[Sorts ? 1 : 2 * room];
  if (job.step == ROOST_MERGE_CUT) return roost_tile_cut(items, job, tile_items);
  T *const tile = (T *)roost_pin_shared(memory) + 1;
  const int64_t first = (int64_t)blockIdx.x * tile_items;
  const uint32_t count = (uint32_t)roost_min(tile_items, job.count - first), steps = threadIdx.x * Items;
  const roost_merge_pair part = roost_tile_part(job, first, count);
  const roost_halves halves = {0, (uint32_t)part.a_count, count};
  uint16_t *const others = (uint16_t *)roost_pin_shared(notes);
  roost_tile_fill<Threads>(tile, (const T *)job.a + part.a, halves.b);
  const bool peeks = !Sorts && job.marks_misses && part.b + part.b_count < job.count - job.a_count;
  roost_tile_fill<Threads>(tile + halves.b, (const T *)job.b + part.b, count - halves.b + peeks);
  roost_block_load_finish();
  if (!Sorts && job.bounds) {
    roost_tile_merge<Threads, Items, true>(
        items, tile, halves, steps,
        [&](uint32_t, T, uint32_t place, uint32_t other) { others[place] = (uint16_t)other; });
    __syncthreads();
    return job.bound_size == 4 ? roost_tile_write_bounds<Threads, int32_t>(items, job, part, tile, others)
                               : roost_tile_write_bounds<Threads, int64_t>(items, job, part, tile, others);
  }
  if (Sorts && job.step == ROOST_MERGE_SORT) {
    roost_tile_sort<Threads, Items>(items, tile, count);
  } else {
    T held[Items];
    roost_tile_merge<Threads, Items, !Sorts>(items, tile, halves, steps,
                                             [&](uint32_t item, T value, uint32_t place, uint32_t other) {
                                               held[item] = value;
                                               if (!Sorts && job.to_values) others[place] = (uint16_t)other;
                                             });
    roost_tile_put<Items>(tile, held);
  }
  roost_tile_store<Threads, Items>((T *)job.to + first, tile, count);
  if (!Sorts && job.to_values) roost_tile_move_values<Threads>(job, part, others);
}

#endif

#include "sorted/passes.h"

#include <roost/kernel.h>

ROOST_INLINE uint64_t sorted_through(int64_t i, const roost_search_args *args) {
  const roost_sorted keys = args->haystack;
  const uint64_t next = (uint64_t)i + 1;
  return next < keys.count && roost_image_at(args->order, keys.keys, next) <
                                  roost_image_at(args->order, keys.keys, next - 1)
             ? next
             : keys.count;
}

ROOST_REDUCE_KERNEL(roost_find_disorder, sorted_through, roost_search_args, roost_min_u64);

/* Every search takes the same steps, without branches, so a CPU's cache misses overlap. */
ROOST_INLINE void search_some(roost_key_order order, const roost_search_args *args, uint64_t first,
                              uint32_t count) {
  const bool upper = args->bound == ROOST_UPPER_BOUND;
  uint64_t images[ROOST_CPU_NEEDLES], lows[ROOST_CPU_NEEDLES];
  for (uint32_t k = 0; k < count; k++)
    images[k] = roost_image_at(order, args->needles, first + k), lows[k] = 0;
  for (uint64_t left = args->haystack.count; left > 0; left /= 2)
    for (uint32_t k = 0; k < count; k++) {
      const uint64_t image = roost_image_at(order, args->haystack.keys, lows[k] + (left - 1) / 2);
      lows[k] += (left + 1) / 2 & -(uint64_t)((image < images[k]) | (upper & (image == images[k])));
    }
  for (uint32_t k = 0; k < count; k++)
    roost_index_set(args->indices, (int64_t)(first + k), args->index_size, (int64_t)lows[k]);
}

ROOST_INLINE void search_needles(int64_t i, const roost_search_args *args) {
#ifdef __CUDA_ARCH__
  search_some(args->order, args, (uint64_t)i, 1);
#else
  const uint64_t first = (uint64_t)i * ROOST_CPU_NEEDLES;
  ROOST_WITH_ORDER(search_some, args->order, args, first,
                   (uint32_t)roost_min(args->needle_count - first, ROOST_CPU_NEEDLES));
#endif
}

ROOST_FOR_KERNEL(roost_search_needles, search_needles, roost_search_args);

ROOST_INLINE int64_t position_at(const roost_splice_args *args, int64_t i) {
  return roost_index_get(args->positions.indices, i, args->positions.index_size);
}

/* A bad position makes the offsets unsound, which a move is safe with. */
ROOST_INLINE void mark_stretch(int64_t i, const roost_splice_args *args) {
  const int64_t count = (int64_t)args->positions.count, gap = !args->inserts;
  if (i == 0) args->offsets[0] = args->starts[0] = 0;
  if (i == count) {
    args->offsets[i + 1] = args->n - gap * count;
    return;
  }
  const int64_t position = position_at(args, i), before = i ? position_at(args, i - 1) : -1;
  const bool sound = position >= 0 && position <= args->n - gap && position - gap >= before;
  if (!sound) roost_defect_raise(args->defect, ROOST_DEFECT_POSITION, i);
  args->offsets[i + 1] = sound ? position - gap * i : -1;
  args->starts[i + 1] = args->offsets[i + 1] + i + 1;
  if (sound && args->inserts)
    roost_cargo_move(args->cargo, args->to, (uint64_t)(position + i), args->items, (uint64_t)i);
}

ROOST_FOR_KERNEL(roost_mark_stretches, mark_stretch, roost_splice_args);

/* The rows of a tile or a leaf in a thread block. */
#ifndef ROOST_SORT_ROWS_CUH
#define ROOST_SORT_ROWS_CUH

#include "sort/cuda.h"
#include "split/stable.cuh"

/* A kernel's instance. Keys of 1 and 2 bytes are held in 4. */
#define ROOST_SORT_INSTANCE(kernel, mode, key_size)                                                          \
  ((key_size) == 8 ? ROOST_SORT_MODE(kernel, mode, uint64_t) : ROOST_SORT_MODE(kernel, mode, uint32_t))
#define ROOST_SORT_MODE(kernel, mode, Key)                                                                   \
  ((mode) == ROOST_SORT_LOOSE    ? (const void *)kernel<Key, ROOST_SORT_LOOSE>                               \
   : (mode) == ROOST_SORT_STABLE ? (const void *)kernel<Key, ROOST_SORT_STABLE>                              \
                                 : (const void *)kernel<Key, ROOST_SORT_ANY>)

/* With literals for what the instance knows. */
template <class Key, roost_sort_mode Mode>
ROOST_DEVICE roost_key_order roost_order_in(const roost_sort_job &job) {
  const bool any = Mode == ROOST_SORT_ANY;
  return {any && sizeof(Key) == 4 ? min(job.order.size, 4U) : (uint32_t)sizeof(Key),
          any && (sizeof(Key) == 8 || job.order.is_float), job.order.flip};
}

/* A thread's rows are `first`, `first + 32` and so on. */
struct roost_share {
  uint32_t first;
  int left; /* the rows from there to the end */
};

ROOST_DEVICE roost_share roost_share_of(uint32_t items, uint32_t count) {
  const uint32_t first = roost_warp() * items * ROOST_WARP + roost_lane();
  return {first, (int)(count - first)};
}

#define ROOST_FOR_ITEMS(item, items) _Pragma("unroll") for (uint32_t item = 0; item < (items); item++)
#define ROOST_HAS(share, item) ((int)((item) * ROOST_WARP) < (share).left)
#define ROOST_FOR_SHARE(item, items, share) ROOST_FOR_ITEMS(item, items) if (ROOST_HAS(share, item))

template <uint32_t Items, class Key>
ROOST_DEVICE void roost_keys_load(uint32_t size, const void *keys, uint32_t begin, roost_share share,
                                  Key *held) {
  keys = (const char *)keys + ((size_t)begin + share.first) * size;
  if (size >= 4) {
    ROOST_FOR_ITEMS(item, Items)
    held[item] = ROOST_HAS(share, item) ? ((const Key *)keys)[item * ROOST_WARP] : 0;
    return;
  }
  ROOST_FOR_ITEMS(item, Items)
  held[item] = !ROOST_HAS(share, item) ? 0
               : size == 2             ? ((const uint16_t *)keys)[item * ROOST_WARP]
                                       : ((const uint8_t *)keys)[item * ROOST_WARP];
}

template <class Key> ROOST_DEVICE Key roost_pin_key(Key key) {
  return (Key)roost_held_word(
      {roost_pin((uint32_t)key), sizeof key == 8 ? roost_pin((uint32_t)((uint64_t)key >> 32)) : 0},
      sizeof key);
}

/* Asks for items to be brought into the L2 cache. */
ROOST_DEVICE void roost_items_prefetch(const void *array, uint64_t begin, uint32_t count, uint32_t size) {
  for (uint32_t at = threadIdx.x * 128; at < count * size; at += blockDim.x * 128)
    roost_prefetch_far((const char *)array + begin * size + at);
}

ROOST_DEVICE uint32_t roost_warp_least(uint32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(ROOST_WHOLE_WARP, value);
#else
  for (int distance = 1; distance < (int)ROOST_WARP; distance *= 2)
    value = min(value, __shfl_xor_sync(ROOST_WHOLE_WARP, value, distance));
  return value;
#endif
}

ROOST_DEVICE uint64_t roost_warp_least(uint64_t value) {
  const uint32_t high = roost_warp_least((uint32_t)(value >> 32));
  return (uint64_t)high << 32 | roost_warp_least(value >> 32 == high ? (uint32_t)value : ~0U);
}

template <class Key> struct roost_extremes {
  Key least = ~(Key)0, most = 0;
};

template <class Key> ROOST_DEVICE void roost_extremes_add(roost_extremes<Key> *seen, Key image) {
  seen->least = min(seen->least, image), seen->most = max(seen->most, image);
}

/* Passes a barrier, and needs one between calls. */
template <class Key> ROOST_DEVICE roost_range roost_block_range(roost_extremes<Key> mine) {
  __shared__ Key leasts[ROOST_SPLIT_THREADS / ROOST_WARP][2];
  const Key least = roost_warp_least(mine.least), inverse = roost_warp_least((Key)~mine.most);
  if (roost_lane() == 0) leasts[roost_warp()][0] = least, leasts[roost_warp()][1] = inverse;
  __syncthreads();
  const Key *const other = leasts[min(roost_lane(), blockDim.x / ROOST_WARP - 1)];
  return {roost_warp_least(other[0]), (Key)~roost_warp_least(other[1])};
}

/* One unit of each item goes to its place in the buffer, and from there to item `target(place)`. */
template <class Unit, class Place, class Target>
ROOST_DEVICE void roost_units_permute(Unit *to, const Unit *from, uint32_t stride, uint32_t count,
                                      Place place_of, Target target) {
  constexpr uint32_t batch = 8;
  Unit *const buffer = (Unit *)roost_shared();
  __syncthreads();
  for (uint32_t first = threadIdx.x; first < count; first += batch * blockDim.x) {
    Unit held[batch];
    ROOST_FOR_ITEMS(i, batch)
    if (first + i * blockDim.x < count) held[i] = from[(first + i * blockDim.x) * stride];
    ROOST_FOR_ITEMS(i, batch)
    if (first + i * blockDim.x < count) buffer[place_of(first + i * blockDim.x)] = held[i];
  }
  __syncthreads();
#pragma unroll 4
  for (uint32_t place = threadIdx.x; place < count; place += blockDim.x)
    to[(size_t)target(place) * stride] = buffer[place];
}

/* Moves the items from `begin` on through the start of the shared memory, so they may stay in one array.
 * Passes barriers, of which one comes first. */
template <class Place, class Target>
ROOST_DEVICE void roost_cargo_permute(roost_cargo cargo, void *to, const void *from, uint32_t begin,
                                      uint32_t count, Place place_of, Target target) {
  from = (const char *)from + (size_t)begin * cargo.size;
  for (uint32_t at = 0; at < cargo.size; at += cargo.unit) {
    void *const units = (char *)to + at;
    const void *const sources = (const char *)from + at;
    if (cargo.unit == 8)
      roost_units_permute((uint64_t *)units, (const uint64_t *)sources, cargo.size / 8, count, place_of,
                          target);
    else if (cargo.unit == 4)
      roost_units_permute((uint32_t *)units, (const uint32_t *)sources, cargo.size / 4, count, place_of,
                          target);
    else
      roost_units_permute((uint8_t *)units, (const uint8_t *)sources, cargo.size, count, place_of, target);
  }
}

#endif

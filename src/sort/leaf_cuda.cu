/* Sorting leaves in shared memory. A leaf has a bin for each row, and its images are spread over them by
 * their range. A row's place is then its bin's start plus the number of its neighbours there that come before
 * it. Where the keys crowd into a few bins, a radix sort of the rows' numbers takes over. */
#include "sort/heads.cuh"

enum {
  ITEMS = ROOST_LEAF_ITEMS,
  RADIX_BITS = 8,
  /* Comparing a row with this many others costs about as much as a pass of the radix sort. */
  NEIGHBOURS_PER_PASS = 12,
  /* Nine of ten warps meet no larger bin. */
  USUAL_NEIGHBOURS = 4
};

/* A place's source is the row that is there. Once the bins have their starts, the high half of each counter
 * is free for a row's last place. */
template <class Key> struct room {
  Key *images;
  uint16_t *sources;
  uint32_t *counters;
  roost_heads *heads;
};

template <class Key> ROOST_DEVICE room<Key> room_of(const roost_sort_plan &plan) {
  uint32_t *const counters = (uint32_t *)(roost_shared() + plan.buffer_bytes);
  return {(Key *)roost_shared(), (uint16_t *)((Key *)roost_shared() + plan.leaf_rows), counters,
          (roost_heads *)(counters + plan.leaf_rows + 4)};
}

ROOST_DEVICE uint16_t &half_of(uint32_t *counters, uint32_t index, bool high) {
  return ((uint16_t *)counters)[2 * index + high];
}

/* The leading 32 bits of an image's distance from the least, times `scale`, is a fraction with 63 bits. */
template <class Key> struct spread {
  Key least;
  uint32_t shift, scale, bin_scale;
  const roost_heads *heads; /* NULL without segments */
};

template <class Key> ROOST_DEVICE uint32_t leading(Key distance, uint32_t shift) {
  return (uint32_t)((Key)(distance << shift) >> (8 * sizeof(Key) - 32));
}

/* The float is rounded well down, so that no fraction reaches 1. */
template <class Key>
ROOST_DEVICE spread<Key> spread_of(roost_range range, uint32_t count, const roost_heads *heads) {
  const uint32_t shift = 8 * sizeof(Key) - roost_range_bits(range),
                 scale = (uint32_t)__fdividef(0x1.ffffp62F,
                                              (float)leading((Key)(range.most - range.least), shift));
  return {(Key)range.least, shift, scale, __umulhi(scale, 2 * count), heads};
}

/* Each segment has its own rows' bins. A lane's rows are 32 apart. */
template <bool Segmented, class Key>
ROOST_DEVICE uint32_t bin_of(const spread<Key> &by, Key image, uint32_t row) {
  const uint32_t top = leading((Key)(image - by.least), by.shift);
  if (!Segmented) return __umulhi(top, by.bin_scale);
  const roost_stretch_in_leaf segment = roost_segment_around(by.heads, row / ROOST_WARP, roost_lane());
  return segment.begin + __umulhi(__umulhi(top, by.scale), 2 * (segment.end - segment.begin));
}

/* Gives each row its bin in the high half of a word, and its turn there in the low one. */
template <bool Segmented, class Key>
ROOST_DEVICE void enter_bins(const spread<Key> &by, uint32_t *counters, roost_share share, const Key *images,
                             uint32_t *entries) {
  ROOST_FOR_SHARE(item, ITEMS, share) {
    const uint32_t bin = bin_of<Segmented>(by, images[item], share.first + item * ROOST_WARP);
    entries[item] = bin << 16 | atomicAdd(counters + bin, 1);
  }
}

/* Turns the counts into starts. Returns whether a bin has more than `most` rows. Passes barriers. */
ROOST_DEVICE bool line_up(uint32_t *counters, uint32_t most) {
  uint4 *const mine = (uint4 *)counters + threadIdx.x * (ITEMS / 4);
  uint32_t sum = 0, fullest = 0, total;
  __syncthreads();
  ROOST_FOR_ITEMS(i, ITEMS / 4) {
    const uint4 four = mine[i];
    sum += four.x + four.y + four.z + four.w;
    fullest = max(max(fullest, max(four.x, four.y)), max(four.z, four.w));
  }
  uint32_t start = roost_block_scan(sum, &total);
  ROOST_FOR_ITEMS(i, ITEMS / 4) {
    const uint4 four = mine[i];
    mine[i] = make_uint4(start, start + four.x, start + four.x + four.y, start + four.x + four.y + four.z);
    start += four.x + four.y + four.z + four.w;
  }
  if (threadIdx.x == 0) counters[blockDim.x * ITEMS] = total;
  return __syncthreads_or(fullest > most);
}

/* Whether one row comes before another, by their images and then by their numbers. */
ROOST_DEVICE bool precedes(uint32_t image, uint32_t number, uint32_t other_image, uint32_t other_number) {
  return ((uint64_t)image << 32 | number) < ((uint64_t)other_image << 32 | other_number);
}

ROOST_DEVICE bool precedes(uint64_t image, uint32_t number, uint64_t other_image, uint32_t other_number) {
  return ((unsigned __int128)image << 32 | number) < ((unsigned __int128)other_image << 32 | other_number);
}

/* Calls `put(place, image, row)` for each row of the bins. */
template <bool Stable, bool Segmented, class Key, class Put>
ROOST_DEVICE void rank_in_bins(const room<Key> &in, const spread<Key> &by, uint32_t count, Put put) {
  const auto number_at = [&](uint32_t at) -> uint32_t { return Stable ? in.sources[at] : at; };
#pragma unroll 2
  for (uint32_t at = threadIdx.x; at < count; at += blockDim.x) {
    const Key image = in.images[at];
    const uint32_t number = number_at(at), bin = bin_of<Segmented>(by, image, at),
                   begin = half_of(in.counters, bin, false), end = half_of(in.counters, bin + 1, false);
    uint32_t place = begin;
    ROOST_FOR_ITEMS(i, USUAL_NEIGHBOURS)
    place += (begin + i < end) & precedes(in.images[begin + i], number_at(begin + i), image, number);
#pragma unroll 1
    for (uint32_t other = begin + USUAL_NEIGHBOURS; other < end; other++)
      place += precedes(in.images[other], number_at(other), image, number);
    put(place, image, number);
  }
}

/* Sorts the sources by the low bytes of their images' distances, and then by those of their segments' starts.
 */
template <class Key>
ROOST_DEVICE void sort_sources(const room<Key> &in, const spread<Key> &by, uint32_t count,
                               uint32_t key_passes, uint32_t passes) {
  const roost_share share = roost_share_of(ITEMS, count);
  const uint32_t warps = blockDim.x / ROOST_WARP,
                 rounds = (uint32_t)min(max(share.left + (int)roost_lane() + 31, 0) / 32, (int)ITEMS);
  uint32_t *const mine = in.counters + (roost_warp() << RADIX_BITS);
  uint16_t *from = in.sources, *to = (uint16_t *)(in.counters + (warps << RADIX_BITS));
  if (passes % 2) from = to, to = in.sources;
  for (uint32_t row = threadIdx.x; row < count; row += blockDim.x)
    from[row] = (uint16_t)row;
  for (uint32_t pass = 0; pass < passes; pass++) {
    const auto digit_of = [&](uint32_t row) -> uint8_t {
      return pass < key_passes ? (uint8_t)((Key)(in.images[row] - by.least) >> RADIX_BITS * pass)
                               : (uint8_t)(roost_segment_around(by.heads, row / 32, row % 32).begin >>
                                           RADIX_BITS * (pass - key_passes));
    };
    roost_block_set(in.counters, 4 * warps << RADIX_BITS, 0);
    __syncthreads();
#pragma unroll 4
    for (uint32_t item = 0; item < rounds; item++)
      if (ROOST_HAS(share, item)) atomicAdd(mine + digit_of(from[share.first + item * ROOST_WARP]), 1);
    __syncthreads();
    roost_counters_arrange(in.counters, warps, RADIX_BITS);
    __syncthreads();
#pragma unroll 2
    for (uint32_t item = 0; item < rounds; item++) {
      const uint32_t row = ROOST_HAS(share, item) ? from[share.first + item * ROOST_WARP] : 0,
                     place = roost_place_in_order(mine, digit_of(row), RADIX_BITS, ROOST_HAS(share, item));
      if (ROOST_HAS(share, item)) to[place] = (uint16_t)row;
    }
    __syncthreads();
    uint16_t *const sorted = to;
    to = from, from = sorted;
  }
  __syncthreads();
}

template <class Key, roost_sort_mode Mode, class Put>
ROOST_DEVICE void rank_rows(const roost_sort_plan &plan, roost_leaf leaf, Put put) {
  constexpr bool stable = Mode != ROOST_SORT_LOOSE;
  const roost_key_order order = roost_order_in<Key, Mode>(plan.job);
  const room<Key> in = room_of<Key>(plan);
  const roost_share share = roost_share_of(ITEMS, leaf.count);
  Key images[ITEMS];
  uint32_t entries[ITEMS];
  roost_extremes<Key> seen;
  roost_keys_load<ITEMS>(order.size, plan.job.keys[leaf.shelf], leaf.begin, share, images);
  ROOST_FOR_ITEMS(i, ITEMS / 4)
  ((uint4 *)in.counters)[threadIdx.x + i * blockDim.x] = {};
  if (leaf.cuts) roost_heads_clear(in.heads, leaf.count);
  ROOST_FOR_SHARE(item, ITEMS, share)
  roost_extremes_add(&seen, images[item] = (Key)roost_image_of(order, images[item]));
  const roost_range range = roost_block_range(seen);
  const uint32_t key_passes = (roost_range_bits(range) + RADIX_BITS - 1) / RADIX_BITS,
                 passes = key_passes + (key_passes && leaf.cuts ? 2 : 0);
  spread<Key> by = {};
  /* A bin then has one key, and its rows need no order. */
  const bool plain = !stable && !leaf.cuts && range.most - range.least < leaf.count / 4U;
  if (passes) {
    by = spread_of<Key>(range, leaf.count, in.heads);
    if (leaf.cuts) roost_heads_mark(in.heads, plan.job, leaf);
    (leaf.cuts ? enter_bins<true>(by, in.counters, share, images, entries)
               : enter_bins<false>(by, in.counters, share, images, entries));
  }
  if (!passes || line_up(in.counters, plain ? leaf.count : NEIGHBOURS_PER_PASS * passes)) {
    ROOST_FOR_SHARE(item, ITEMS, share)
    in.images[share.first + item * ROOST_WARP] = images[item];
    sort_sources(in, by, leaf.count, key_passes, passes);
    for (uint32_t place = threadIdx.x; place < leaf.count; place += blockDim.x)
      put(place, in.images[in.sources[place]], in.sources[place]);
    return;
  }
  ROOST_FOR_SHARE(item, ITEMS, share) {
    const uint32_t at = in.counters[entries[item] >> 16] + (entries[item] & 0xffff);
    in.images[at] = images[item];
    if (stable) in.sources[at] = (uint16_t)(share.first + item * ROOST_WARP);
  }
  __syncthreads();
  for (uint32_t place = threadIdx.x; plain && place < leaf.count; place += blockDim.x)
    put(place, in.images[place], place);
  if (!plain)
    (leaf.cuts ? rank_in_bins<stable, true>(in, by, leaf.count, put)
               : rank_in_bins<stable, false>(in, by, leaf.count, put));
}

/* An integer of 4 or 8 bytes is made again from its image. Other keys move as values do. */
template <class Key, roost_sort_mode Mode>
ROOST_DEVICE void sort_leaf(const roost_sort_plan &plan, roost_leaf leaf) {
  const roost_sort_job &job = plan.job;
  uint32_t *const counters = room_of<Key>(plan).counters;
  Key *const to = (Key *)job.keys[ROOST_SHELF_TO] + leaf.begin;
  if (Mode != ROOST_SORT_LOOSE)
    roost_items_prefetch(job.values[leaf.shelf], leaf.begin, leaf.count, job.cargo.size);
  rank_rows<Key, Mode>(plan, leaf, [&](uint32_t place, Key image, uint32_t row) {
    if (Mode != ROOST_SORT_ANY) to[place] = image ^ (Key)job.order.flip;
    if (Mode != ROOST_SORT_LOOSE) half_of(counters, row, true) = (uint16_t)place;
  });
#pragma unroll 1
  for (uint32_t left = Mode; left > 0; left--) {
    void *const *const arrays = left == ROOST_SORT_ANY ? job.keys : job.values;
    roost_cargo_permute(
        left == ROOST_SORT_ANY ? roost_cargo_of(job.order.size, 0) : job.cargo, arrays[ROOST_SHELF_TO],
        arrays[leaf.shelf], leaf.begin, leaf.count,
        [&](uint32_t row) { return half_of(counters, row, true); },
        [&](uint32_t place) { return leaf.begin + place; });
  }
  __syncthreads();
}

/* A block asks for its next leaf's keys while it sorts one. */
template <class Key, roost_sort_mode Mode>
static __global__ void __launch_bounds__(ROOST_LEAF_THREADS, sizeof(Key) == 8 ? 3 : 4)
    leaf_kernel(const __grid_constant__ roost_sort_plan plan) {
  const roost_sort_job &job = plan.job;
  roost_take_turn();
  const uint32_t leaves = plan.counters ? plan.counters->leaves : 0;
  const auto leaf_at = [&](uint32_t index) { return index < leaves ? plan.leaves[index] : roost_leaf{}; };
  roost_leaf leaf =
      plan.counters ? leaf_at(blockIdx.x) : roost_leaf{0, (uint16_t)job.count, 0, 0, ROOST_SHELF_FROM};
  for (uint32_t index = blockIdx.x + gridDim.x; leaf.count; index += gridDim.x) {
    const roost_leaf next = leaf_at(index);
    if (plan.ahead) roost_items_prefetch(job.keys[next.shelf], next.begin, next.count, job.order.size);
    roost_items_prefetch(job.segments.cuts.at, leaf.segment, leaf.cuts, job.segments.cuts.size);
    sort_leaf<Key, Mode>(plan, leaf);
    leaf = leaf_at(index);
  }
}

const void *roost_leaf_kernel(roost_sort_mode mode, uint32_t key_size) {
  return ROOST_SORT_INSTANCE(leaf_kernel, mode, key_size);
}

uint32_t roost_leaf_shared_bytes(roost_sort_plan *plan, uint32_t threads) {
  const roost_sort_job &job = plan->job;
  const uint32_t rows = threads * ITEMS;
  plan->buffer_bytes = rows * (uint32_t)roost_max(roost_max(job.order.size, 4) + sizeof(uint16_t),
                                                  job.cargo.size ? job.cargo.unit : 0);
  return plan->buffer_bytes + 4 * (rows + 4) + (rows / 32 + 1) * (uint32_t)sizeof(roost_heads);
}

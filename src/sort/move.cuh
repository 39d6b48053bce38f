/* A thread block sorts a tile of a long piece by bin in shared memory, and writes each bin's run to its
 * place. */
#ifndef ROOST_SORT_MOVE_CUH
#define ROOST_SORT_MOVE_CUH

#include "sort/rows.cuh"

/* A tile with more than this share of its rows in one bin is skewed. */
enum { ROOST_SKEW_SHARE = 8 };

/* A split's shared memory. Once the rows have their places, the bin of each place takes the counters' room.
 */
struct roost_split_room {
  uint32_t *offsets; /* of each bin, from its places in the tile to those in the array */
  uint32_t *counters;
  uint16_t *places; /* of each row, if there are values */
  uint32_t bytes;
};

ROOST_INLINE roost_split_room roost_split_room_in(char *memory, const roost_sort_plan &plan,
                                                  roost_sort_mode mode, uint32_t threads) {
  const uint32_t row_bytes = 4U << plan.bits, counters = plan.buffer_bytes + row_bytes,
                 places = counters + row_bytes * (mode == ROOST_SORT_LOOSE ? 1 : threads / ROOST_WARP);
  return {(uint32_t *)(memory + plan.buffer_bytes), (uint32_t *)(memory + counters),
          (uint16_t *)(memory + places),
          places + (plan.job.cargo.size ? 2 * threads * ROOST_SPLIT_ITEMS(mode, plan.job.order.size) : 0)};
}

template <class Key> ROOST_DEVICE uint32_t roost_bin_of(roost_digit digit, Key image) {
  return (uint32_t)((Key)(image - (Key)digit.least) >> digit.shift);
}

/* Atomic adds to one counter would take turns, so the lanes that have the first one's bin share an add. */
ROOST_DEVICE uint32_t roost_place_skewed(uint32_t *counters, uint32_t bin, bool present) {
  const uint32_t common = __shfl_sync(ROOST_WHOLE_WARP, bin, 0),
                 peers = __ballot_sync(ROOST_WHOLE_WARP, present && bin == common);
  const bool adds = present && (bin != common || roost_lane() == 0);
  const uint32_t own = adds ? atomicAdd(counters + bin, bin == common ? roost_ones(peers) : 1) : 0,
                 shared = __shfl_sync(ROOST_WHOLE_WARP, own, 0);
  return bin == common ? shared + roost_lanes_before(peers) : own;
}

/* Leaves the keys in the buffer. `*targets` are the next places of the thread's two bins in the array. */
template <class Key, roost_sort_mode Mode, class Bin>
ROOST_DEVICE void roost_tile_order(const roost_sort_plan &plan, roost_split_room room, Key *keys,
                                   uint32_t count, Bin bin_of, uint2 *targets) {
  constexpr uint32_t items = ROOST_SPLIT_ITEMS(Mode, sizeof(Key));
  constexpr bool loose = Mode == ROOST_SORT_LOOSE;
  const roost_share share = roost_share_of(items, count);
  const uint32_t rows = loose ? 1 : blockDim.x / ROOST_WARP;
  uint32_t *const mine = room.counters + (loose ? 0 : roost_warp() << plan.bits);
  Key *const buffer = (Key *)roost_shared();
  roost_block_set(room.counters, 4 * rows << plan.bits, 0);
  __syncthreads();
  ROOST_FOR_SHARE(item, items, share)
  atomicAdd(mine + bin_of(keys[item]), 1);
  __syncthreads();
  const roost_bin_pair bins = roost_counters_arrange(room.counters, rows, plan.bits);
  if (roost_minds_bins(plan.bits))
    ((uint2 *)room.offsets)[threadIdx.x] = make_uint2(targets->x - bins.start.x, targets->y - bins.start.y);
  *targets = roost_pair_sum(*targets, bins.length);
  const bool skewed = __syncthreads_or(max(bins.length.x, bins.length.y) > count / ROOST_SKEW_SHARE);
  ROOST_FOR_ITEMS(item, items)
  keys[item] = roost_pin_key(keys[item]);
  if (loose && !skewed) {
    ROOST_FOR_SHARE(item, items, share)
    buffer[atomicAdd(mine + bin_of(keys[item]), 1)] = keys[item];
    return;
  }
  ROOST_FOR_ITEMS(item, items) {
    const bool present = ROOST_HAS(share, item);
    const uint32_t bin = bin_of(keys[item]),
                   place = loose ? roost_place_skewed(mine, bin, present)
                                 : roost_place_in_order(mine, bin, plan.bits, present);
    if (present) buffer[place] = keys[item];
    if (!loose && plan.job.cargo.size) room.places[share.first + item * ROOST_WARP] = (uint16_t)place;
  }
}

/* Passes barriers, of which one comes last. */
template <class Key, roost_sort_mode Mode>
ROOST_DEVICE void roost_tile_move(const roost_sort_plan &plan, roost_digit digit, uint32_t shelf,
                                  uint32_t begin, uint32_t count, uint2 *targets) {
  constexpr uint32_t items = ROOST_SPLIT_ITEMS(Mode, sizeof(Key));
  const roost_sort_job &job = plan.job;
  const roost_key_order order = roost_order_in<Key, Mode>(job);
  const roost_split_room room = roost_split_room_in(roost_shared(), plan, Mode, blockDim.x);
  const bool has_values = Mode != ROOST_SORT_LOOSE && job.cargo.size;
  const auto bin_of = [&](Key key) { return roost_bin_of(digit, (Key)roost_image_of(order, key)); };
  const uint64_t later = begin + (uint64_t)plan.ahead * plan.tile_rows;
  Key keys[items];
  roost_keys_load<items>(order.size, job.keys[shelf], begin, roost_share_of(items, count), keys);
  if (has_values) roost_items_prefetch(job.values[shelf], begin, count, job.cargo.size);
  if (plan.ahead && later + plan.tile_rows <= job.count)
    roost_items_prefetch(job.keys[shelf], later, plan.tile_rows, order.size);
  roost_tile_order<Key, Mode>(plan, room, keys, count, bin_of, targets);
  __syncthreads();
  uint16_t *const bins = (uint16_t *)room.counters;
  void *const to = job.keys[roost_next_shelf(shelf)];
#pragma unroll 4
  for (uint32_t place = threadIdx.x; place < count; place += blockDim.x) {
    const Key key = ((const Key *)roost_shared())[place];
    const uint32_t bin = bin_of(key);
    roost_key_set(to, place + room.offsets[bin], order.size, key);
    if (has_values) bins[place] = (uint16_t)bin;
  }
  if (has_values)
    roost_cargo_permute(
        job.cargo, job.values[roost_next_shelf(shelf)], job.values[shelf], begin, count,
        [&](uint32_t row) { return room.places[row]; },
        [&](uint32_t place) { return place + room.offsets[bins[place]]; });
  __syncthreads();
}

#endif

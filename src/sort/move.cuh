/* A thread block sorts a tile of a long piece by bin in shared memory, and writes each bin's run to its
 * place. */
#ifndef ROOST_SORT_MOVE_CUH
#define ROOST_SORT_MOVE_CUH

#include "sort/rows.cuh"

/* A tile with more than this share of its rows in one bin is skewed. */
enum { ROOST_SKEW_SHARE = 8 };

/* A thread's keys of a tile. A warp that has its whole share holds it in registers, and needs no test for
 * each key. The one warp that has a part reads it from its cache again and again. */
template <class Key, roost_sort_mode Mode> struct roost_tile_keys {
  static constexpr uint32_t items = ROOST_SPLIT_ITEMS(Mode, sizeof(Key));
  const char *first;
  uint32_t size;
  roost_share share;
  bool whole;
  Key held[items];
};

template <class Key, roost_sort_mode Mode>
ROOST_DEVICE void roost_keys_load(roost_tile_keys<Key, Mode> *keys, uint32_t size, const void *from,
                                  uint32_t begin, uint32_t count) {
  constexpr uint32_t items = roost_tile_keys<Key, Mode>::items;
  const roost_share share = keys->share = roost_share_of(items, count);
  const uint32_t skip = roost_lane() * (items - 1);
  keys->first = (const char *)from + ((size_t)begin + share.first) * size, keys->size = size;
  keys->whole = __all_sync(ROOST_WHOLE_WARP, ROOST_HAS(share, items - 1));
  if (!keys->whole) {
    /* The assembler takes a register that is not set to be in use all around the caller's loop. */
    ROOST_FOR_ITEMS (item, items)
      keys->held[item] = 0;
    if ((int)skip < share.left) roost_prefetch(keys->first + skip * size);
  } else if (size >= 4) {
    ROOST_FOR_ITEMS (item, items)
      keys->held[item] = ((const Key *)keys->first)[item * ROOST_WARP];
  } else {
    ROOST_FOR_ITEMS (item, items)
      keys->held[item] = (Key)roost_key_get(keys->first, item * ROOST_WARP, size == 1 ? 1 : 2);
  }
}

/* Whole warps call `start(key, present)`, and then `finish(key, item, started)` for the keys that are
 * present. The compiler keeps a store behind the atomic adds before it, so a few starts go first. */
template <class Key, roost_sort_mode Mode, class Start, class Finish>
ROOST_DEVICE void roost_for_keys(const roost_tile_keys<Key, Mode> &keys, Start start, Finish finish) {
  constexpr uint32_t items = roost_tile_keys<Key, Mode>::items, batch = 4;
  if (keys.whole) {
    ROOST_FOR_ITEMS (turn, items / batch) {
      uint32_t started[batch];
      ROOST_FOR_ITEMS (i, batch)
        started[i] = start(keys.held[turn * batch + i], true);
      ROOST_FOR_ITEMS (i, batch)
        finish(keys.held[turn * batch + i], turn * batch + i, started[i]);
    }
    return;
  }
#pragma unroll 1
  for (uint32_t item = 0; __any_sync(ROOST_WHOLE_WARP, ROOST_HAS(keys.share, item)); item++) {
    const bool present = ROOST_HAS(keys.share, item);
    const Key key = present ? (Key)roost_key_get(keys.first, item * ROOST_WARP, keys.size) : 0;
    const uint32_t started = start(key, present);
    if (present) finish(key, item, started);
  }
}

template <class Key, roost_sort_mode Mode, class Visit>
ROOST_DEVICE void roost_for_keys(const roost_tile_keys<Key, Mode> &keys, Visit visit) {
  roost_for_keys(keys, [](Key, bool) { return 0; }, [&](Key key, uint32_t, uint32_t) { visit(key); });
}

/* A split's shared memory. Once the rows have their places, the bin of each place takes the counters' room.
 */
struct roost_split_room {
  char *buffer;
  uint32_t *offsets; /* of each bin, from its places in the tile to those in the array */
  uint32_t *counters;
  uint16_t *places; /* of each row, if there are values */
};

/* Where the places start, in bytes. */
ROOST_INLINE uint32_t roost_split_places(const roost_sort_plan &plan, roost_sort_mode mode,
                                         uint32_t threads) {
  return plan.buffer_bytes + (4U << plan.bits) * (1 + (mode == ROOST_SORT_LOOSE ? 1 : threads / ROOST_WARP));
}

ROOST_DEVICE roost_split_room roost_split_room_of(const roost_sort_plan &plan, roost_sort_mode mode) {
  char *const memory = roost_pin_shared(roost_shared());
  uint32_t *const offsets = (uint32_t *)(memory + plan.buffer_bytes);
  return {memory, offsets, offsets + (1U << plan.bits),
          (uint16_t *)(memory + roost_split_places(plan, mode, blockDim.x))};
}

template <class Key> ROOST_DEVICE uint32_t roost_bin_of(roost_digit digit, Key image) {
  return (uint32_t)((Key)(image - (Key)digit.least) >> digit.shift);
}

/* Gives a function from a key to its bin. */
template <class Key, roost_sort_mode Mode>
ROOST_DEVICE auto roost_binner(const roost_sort_plan &plan, roost_digit digit) {
  return [digit, order = roost_order_in<Key, Mode>(plan.job)](Key key) {
    return roost_bin_of(digit, (Key)roost_image_of(order, key));
  };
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

/* Leaves the keys in the buffer. `*targets` are the next places of the thread's two bins in the array. The
 * digit is read anew after the barriers, or the compiler would keep every key's bin in a register too. */
template <class Key, roost_sort_mode Mode>
ROOST_DEVICE void roost_tile_order(const roost_sort_plan &plan, roost_split_room room,
                                   const roost_tile_keys<Key, Mode> &keys, uint32_t count,
                                   const roost_digit *digit, uint2 *targets) {
  const bool has_values = roost_has_values<Mode>(plan.job);
  const auto first_bin_of = roost_binner<Key, Mode>(plan, *digit);
  bool odd = false;
  roost_block_set(room.counters, 4 * (Mode == ROOST_SORT_LOOSE ? 1 : blockDim.x / ROOST_WARP) << plan.bits,
                  0);
  if (Mode == ROOST_SORT_FLOATS)
    roost_for_keys(keys, [&](Key key) { odd |= roost_key_is_odd(roost_order_in<Key, Mode>(plan.job), key); });
  /* Nobody can see the order of equal keys that have the same bits and no values. */
  const bool loose = Mode == ROOST_SORT_FLOATS ? !__syncthreads_or(odd) : (__syncthreads(), !has_values);
  const uint32_t rows = loose ? 1 : blockDim.x / ROOST_WARP;
  uint32_t *const mine = room.counters + (loose ? 0 : roost_warp() << plan.bits);
  roost_for_keys(keys, [&](Key key) { atomicAdd(mine + first_bin_of(key), 1); });
  __syncthreads();
  const roost_bin_pair bins = roost_counters_arrange(room.counters, rows, plan.bits);
  if (roost_minds_bins(plan.bits))
    ((uint2 *)room.offsets)[threadIdx.x] = make_uint2(targets->x - bins.start.x, targets->y - bins.start.y);
  *targets = roost_pair_sum(*targets, bins.length);
  const auto bin_of = roost_binner<Key, Mode>(plan, *digit);
  const bool skewed = __syncthreads_or(max(bins.length.x, bins.length.y) > count / ROOST_SKEW_SHARE);
  const auto put = [&](Key key, uint32_t item, uint32_t place) {
    ((Key *)room.buffer)[place] = key;
    if (has_values) room.places[keys.share.first + item * ROOST_WARP] = (uint16_t)place;
  };
  if (!loose)
    roost_for_keys(
        keys,
        [&](Key key, bool present) { return roost_place_in_order(mine, bin_of(key), plan.bits, present); },
        put);
  else if (skewed)
    roost_for_keys(
        keys, [&](Key key, bool present) { return roost_place_skewed(mine, bin_of(key), present); }, put);
  else
    roost_for_keys(
        keys, [&](Key key, bool present) { return present ? atomicAdd(mine + bin_of(key), 1) : 0; }, put);
}

/* Passes barriers, of which one comes last. */
template <class Key, roost_sort_mode Mode>
ROOST_DEVICE void roost_tile_move(const roost_sort_plan &plan, const roost_long_piece &piece, uint32_t at,
                                  uint2 *targets) {
  const roost_sort_job &job = plan.job;
  const roost_key_order order = roost_order_in<Key, Mode>(job);
  const roost_split_room room = roost_split_room_of(plan, Mode);
  const bool has_values = roost_has_values<Mode>(job);
  const uint32_t shelf = piece.shelf, begin = piece.begin + at, count = min(piece.count - at, plan.tile_rows);
  const uint64_t later = begin + (uint64_t)plan.ahead * plan.tile_rows;
  roost_tile_keys<Key, Mode> keys;
  roost_keys_load(&keys, order.size, job.keys[shelf], begin, count);
  if (has_values) roost_items_prefetch(job.values[shelf], begin, count, job.cargo.size);
  if (later + plan.tile_rows <= job.count)
    roost_items_prefetch(job.keys[shelf], later, plan.tile_rows, order.size);
  roost_tile_order(plan, room, keys, count, &piece.digit, targets);
  const auto bin_of = roost_binner<Key, Mode>(plan, piece.digit);
  __syncthreads();
  uint16_t *const bins = (uint16_t *)room.counters;
  void *const to = job.keys[roost_next_shelf(shelf)];
  roost_for_batches<4>(
      count, [&](uint32_t place) { return ((const Key *)room.buffer)[place]; },
      [&](uint32_t place, Key key) {
        const uint32_t bin = bin_of(key);
        roost_key_set(to, place + room.offsets[bin], order.size, key);
        if (has_values) bins[place] = (uint16_t)bin;
      });
  if (has_values)
    roost_cargo_permute(
        job.cargo, job.values[roost_next_shelf(shelf)], job.values[shelf], begin, count,
        [&](uint32_t row) { return room.places[row]; },
        [&](uint32_t place) { return place + room.offsets[bins[place]]; });
  __syncthreads();
}

#endif

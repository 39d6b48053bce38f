/* A warp's search for a key in each lane.
 *
 * A multiprocessor sends the L2 cache one request every two cycles, whether for 16 bytes of a line or for all
 * of it. So lanes search a whole line at once: two for a plain one, a bucket each, and four for a tagged one.
 */
#ifndef ROOST_MAP_LANES_CUDA_CUH
#define ROOST_MAP_LANES_CUDA_CUH

#include "map/shared_cuda.cuh"

enum { ROOST_PAIR = 2, ROOST_QUAD = 4 };

/* This lane's part in the search for one of its pair's keys. */
struct roost_half_probe {
  uint64_t position;
  uint32_t stride; /* in bytes */
  roost_held key;
  roost_bucket bucket;
};

ROOST_DEVICE uint64_t roost_from_pair(uint64_t word, uint32_t size, int lane) {
  return size == 4 ? __shfl_sync(ROOST_WHOLE_WARP, (uint32_t)word, lane, ROOST_PAIR)
                   : __shfl_sync(ROOST_WHOLE_WARP, word, lane, ROOST_PAIR);
}

ROOST_DEVICE bool roost_either(bool mine) {
  return __ballot_sync(ROOST_WHOLE_WARP, mine) & 3U << (roost_lane() & ~1U);
}

ROOST_DEVICE roost_half_probe roost_share_probe(roost_shape shape, roost_table table, roost_probe own,
                                                int lane, roost_traffic traffic) {
  roost_half_probe half;
  half.position = roost_from_pair(roost_probe_position(table, own), 8, lane) ^
                  (roost_lane() % ROOST_PAIR * roost_bucket_size(shape, traffic));
  half.bucket = roost_bucket_load(shape, table, half.position, traffic);
  half.stride = (uint32_t)roost_from_pair(own.stride * ROOST_LINE_BYTES, 4, lane);
  half.key = roost_hold(roost_from_pair(own.key, shape.key_size, lane));
  return half;
}

ROOST_DEVICE void roost_next_line(roost_shape shape, roost_table table, roost_half_probe *half,
                                  roost_traffic traffic) {
  uint32_t low = (uint32_t)half->position;
  half->position ^= (low ^ (low + half->stride)) & (table.region_bytes - 1);
  half->bucket = roost_bucket_load(shape, table, half->position, traffic);
}

/* Comparing again is cheaper than the registers in which the compiler would carry results from round to
 * round. */
ROOST_DEVICE roost_sighting roost_half_search(roost_shape shape, roost_half_probe *half) {
#pragma unroll
  for (uint32_t &word : half->bucket.words)
    word = roost_pin(word);
  return roost_bucket_search(shape, ROOST_QUIET, &half->bucket, roost_held_word(half->key, shape.key_size));
}

/* Leaves each half with its bucket of the line that settles the key. Returns false if some region is full. */
ROOST_DEVICE bool roost_search_lines(roost_shape shape, roost_table table, roost_half_probe *even,
                                     roost_half_probe *odd, roost_traffic traffic) {
#pragma unroll 1
  for (uint32_t step = ROOST_LINE_BYTES;; step += ROOST_LINE_BYTES) {
    bool even_settled = roost_either(roost_half_search(shape, even).final),
         odd_settled = roost_either(roost_half_search(shape, odd).final);
    if (__all_sync(ROOST_WHOLE_WARP, even_settled && odd_settled)) return true;
    if (step == table.region_bytes) return false;
    if (!even_settled) roost_next_line(shape, table, even, traffic);
    if (!odd_settled) roost_next_line(shape, table, odd, traffic);
  }
}

/* The whole warp calls it. The sighting is not final if a probe of the warp has to leave its region. */
ROOST_DEVICE roost_sighting roost_find_at_home(roost_shape shape, roost_table table, uint64_t key,
                                               roost_traffic traffic) {
  roost_probe own = roost_probe_start(shape, table, key);
  roost_half_probe halves[ROOST_PAIR] = {roost_share_probe(shape, table, own, 0, traffic),
                                         roost_share_probe(shape, table, own, 1, traffic)};
  if (ROOST_UNLIKELY(!roost_search_lines(shape, table, &halves[0], &halves[1], ROOST_QUIET))) return {};
  roost_sighting even = roost_half_search(shape, &halves[0]), odd = roost_half_search(shape, &halves[1]);
  bool is_odd = roost_lane() % ROOST_PAIR, even_found = roost_either(even.found),
       odd_found = roost_either(odd.found);
  uint64_t value = is_odd ? odd.value : even.value;
  if (shape.value_size) value |= roost_from_pair(is_odd ? even.value : odd.value, shape.value_size, !is_odd);
  return {is_odd ? odd_found : even_found, true, 0, value};
}

/* Where in the table this half has found its key, plus 1, or else 0. */
ROOST_DEVICE uint64_t roost_half_place(roost_shape shape, roost_half_probe *half) {
  const roost_sighting sighting = roost_half_search(shape, half);
  return sighting.found
             ? (half->position & ~(uint64_t)(roost_bucket_size(shape, ROOST_QUIET) - 1)) + sighting.offset + 1
             : 0;
}

/* The whole warp calls it, and lanes that are not `due` only help. Returns whether this lane's key was
 * erased. */
ROOST_DEVICE bool roost_warp_erase(roost_shape shape, roost_table table, const roost_quest &quest, bool due) {
  roost_half_probe halves[ROOST_PAIR] = {roost_share_probe(shape, table, quest.probe, 0, ROOST_ERASING),
                                         roost_share_probe(shape, table, quest.probe, 1, ROOST_ERASING)};
  if (ROOST_UNLIKELY(!roost_search_lines(shape, table, &halves[0], &halves[1], ROOST_ERASING)))
    return due && roost_entry_erase(shape, table, &quest);
  const uint64_t even = roost_half_place(shape, &halves[0]), odd = roost_half_place(shape, &halves[1]);
  const bool is_odd = roost_lane() % ROOST_PAIR;
  const uint64_t place = (is_odd ? odd : even) | roost_from_pair(is_odd ? even : odd, 8, !is_odd);
  return due && place && roost_slot_erase(shape, table.slots + place - 1, quest.probe.key);
}

/* The tags of each open lane's line. Gives that lane a bit for each turn whose slot has its tag, and whether
 * any is empty. */
ROOST_DEVICE uint32_t roost_quad_glance(roost_shape shape, roost_table table, roost_probe probe,
                                        uint32_t opens, bool *has_empty) {
  const uint32_t part = roost_lane() % ROOST_QUAD, first = roost_lane() - part;
  const uint64_t position = roost_probe_position(table, probe);
  uint32_t heads[ROOST_QUAD], matches = 0;
#pragma unroll
  for (int lane = 0; lane < ROOST_QUAD; lane++) {
    const uint64_t at = __shfl_sync(ROOST_WHOLE_WARP, position, lane, ROOST_QUAD) ^ (uint64_t)(16 * part);
    heads[lane] =
        opens >> (first + lane) & 1 ? __ldg((const uint32_t *)roost_table_slot(shape, table, at)) : 0;
  }
#pragma unroll
  for (int lane = 0; lane < ROOST_QUAD; lane++) {
    const uint32_t same = __ballot_sync(
                       ROOST_WHOLE_WARP,
                       heads[lane] == __shfl_sync(ROOST_WHOLE_WARP, (uint32_t)probe.key, lane, ROOST_QUAD)),
                   empty = __ballot_sync(ROOST_WHOLE_WARP, heads[lane] == ~0U);
    if (part != (uint32_t)lane) continue;
    matches = same >> first & 0xf;
    *has_empty = empty >> first & 0xf;
  }
  return matches;
}

/* In a tagged table that nothing writes to. The whole warp calls it. Most keys are settled by the first
 * slots, which share a 64-byte read from memory, so each lane tries those alone. */
ROOST_DEVICE roost_seat roost_warp_seek(roost_shape shape, roost_table table, const roost_quest &quest) {
  roost_seat seat = {};
  roost_probe probe = quest.probe;
  bool open = true;
#pragma unroll
  for (uint32_t turn = 0; turn < ROOST_PAIR * 16 && open; turn += 16) {
    const uint64_t position = roost_probe_position(table, probe) ^ turn;
    const roost_sighting sighting = roost_table_glance(shape, table, position, &quest, ROOST_QUIET).sighting;
    seat = {roost_table_slot(shape, table, position), sighting.found};
    open = !sighting.final;
  }
  for (uint32_t opens, regions = 0; (opens = __ballot_sync(ROOST_WHOLE_WARP, open));) {
    bool has_empty = false;
    uint32_t matches = roost_quad_glance(shape, table, probe, opens, &has_empty);
    for (; open && matches; matches &= matches - 1) {
      seat.slot = roost_table_slot(
          shape, table, roost_probe_position(table, probe) ^ (uint64_t)(16 * (__ffs((int)matches) - 1)));
      seat.found = roost_slot_has_key(shape, seat.slot, &quest);
      open = !seat.found;
    }
    open =
        open && !has_empty && roost_probe_advance_to_find(table, &probe, ROOST_LINE_BYTES, false, &regions);
  }
  return seat;
}

#endif

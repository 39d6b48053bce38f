/* An owner's work: applying the rows of a bin to their region, which is on its way into the block's shared
 * memory. */
#ifndef ROOST_MAP_REGION_CUDA_CUH
#define ROOST_MAP_REGION_CUDA_CUH

#include "map/shared_cuda.cuh"

enum {
  /* Of plain rows in a thread's hand. */
  ROOST_HAND_BYTES = 16,
  /* A probe this long means a region that is all but full. */
  ROOST_REACH_SLOTS = 1024
};

enum { ROOST_STUCK = 1, ROOST_SAW_MARK = 2 };

/* What a thread did with its rows of a bin. */
struct roost_owner_report {
  uint32_t added;
  uint32_t trouble;
};

/* In bytes of a probe. */
ROOST_DEVICE uint32_t roost_region_reach(roost_shape shape, roost_table table) {
  return min(table.region_bytes, ROOST_REACH_SLOTS * roost_slot_size(roost_head_shape(shape)));
}

ROOST_DEVICE char *roost_region_slot(roost_shape shape, uint32_t offset) {
  return roost_shared() + offset * (roost_slot_size(shape) / roost_slot_size(roost_head_shape(shape)));
}

ROOST_DEVICE bool roost_row_is_mark(roost_shape shape, roost_row row) {
  return !roost_is_tagged(shape) && roost_is_mark(shape, roost_held_word(row.key, shape.key_size));
}

ROOST_DEVICE void roost_report_row(const roost_write &job, uint32_t row, roost_put put,
                                   roost_owner_report *report) {
  report->added += put == ROOST_PUT_ADDED;
  if (put == ROOST_PUT_ABSENT) report->trouble |= ROOST_STUCK;
  if (job.outcomes && put == ROOST_PUT_UPDATED)
    job.outcomes[job.rows[ROOST_ROUTE_SPLIT].ids[row]] = ROOST_PRESENT;
}

/* Goes slot by slot, which costs shared memory less than reading whole buckets does. Only the widest swap is
 * slow enough to be worth a look first. */
ROOST_DEVICE roost_put roost_region_try_line(roost_shape shape, roost_table table, roost_probe probe,
                                             uint64_t value, char **slot) {
  uint32_t start = (uint32_t)__cvta_generic_to_shared(roost_shared()) + roost_probe_offset(table, probe), at;
  uint64_t held;
#pragma unroll
  for (uint32_t turn = 0; turn < ROOST_LINE_BYTES; turn += roost_slot_size(shape)) {
    at = start ^ turn;
    bool looks = roost_slot_size(shape) == 16;
    if (looks) held = roost_word_load(__cvta_shared_to_generic(at), shape.key_size);
    if (!looks || roost_is_open(shape, held))
      held = roost_slot_claim(shape, __cvta_shared_to_generic(at), probe.key, value);
    if (roost_is_empty(shape, held) || roost_word_equal(held, probe.key, shape.key_size)) break;
  }
  *slot = (char *)__cvta_shared_to_generic(at);
  if (roost_is_empty(shape, held)) return ROOST_PUT_ADDED;
  return roost_word_equal(held, probe.key, shape.key_size) ? ROOST_PUT_UPDATED : ROOST_PUT_ABSENT;
}

ROOST_DEVICE roost_put roost_region_put(roost_shape shape, const roost_write &job, uint64_t key,
                                        uint64_t value) {
  const uint32_t reach = roost_region_reach(shape, job.table);
  roost_probe probe = roost_probe_start_plain(shape, job.table, key);
  roost_put put;
  char *slot;
  do {
    put = roost_region_try_line(shape, job.table, probe, value, &slot);
    probe.step += ROOST_LINE_BYTES;
  } while (put == ROOST_PUT_ABSENT && probe.step < reach);
  if (put == ROOST_PUT_UPDATED)
    roost_shared_update(job.update, shape.value_size, roost_slot_value(shape, slot), value);
  return put;
}

ROOST_DEVICE roost_put roost_region_erase(roost_shape shape, const roost_write &job, roost_row row) {
  const roost_shape head = roost_head_shape(shape);
  const roost_row_words words = roost_words_of(row);
  roost_quest quest = {};
  if (roost_is_tagged(shape))
    quest = roost_quest_for(shape, job.table, words.key);
  else
    quest.probe = roost_probe_start_plain(shape, job.table, roost_held_word(row.key, shape.key_size));
  for (roost_probe probe = quest.probe; probe.step < roost_region_reach(shape, job.table);
       probe.step += ROOST_LINE_BYTES) {
    const uint32_t start = roost_probe_offset(job.table, probe);
    char *slot;
    uint64_t held;
    bool found;
#pragma unroll
    for (uint32_t turn = 0; turn < ROOST_LINE_BYTES; turn += roost_slot_size(head)) {
      slot = roost_region_slot(shape, start ^ turn);
      held = roost_word_load(slot, head.key_size);
      found = roost_word_equal(held, probe.key, head.key_size) &&
              (!roost_is_tagged(shape) || roost_slot_has_key(shape, slot, &quest));
      if (found || roost_is_empty(head, held)) break;
    }
    if (found || roost_is_empty(head, held))
      return roost_put_of_erase(found && roost_slot_erase(head, slot, probe.key));
  }
  return ROOST_PUT_ABSENT;
}

/* Any write to a plain region, or an erase from a tagged one. The first hand is on its way while the region
 * arrives, and each later one while the last is applied. */
ROOST_DEVICE roost_owner_report roost_region_apply(roost_shape shape, const roost_write &job, bool erases,
                                                   uint32_t begin, uint32_t end) {
  const roost_rows &rows = job.rows[ROOST_ROUTE_SPLIT];
  const roost_shape moved = {shape.key_size, erases ? 0 : shape.value_size};
  const uint32_t items = ROOST_HAND_BYTES / roost_slot_size(roost_head_shape(shape)),
                 stride = blockDim.x * items;
  roost_owner_report report = {};
  uint32_t start = roost_hand_start(items, begin);
  roost_hand next = roost_hand_load(moved, job, rows, roost_shape_pairs(moved), items, start, end);
  roost_block_load_finish();
  for (; start < end && !(report.trouble & ROOST_STUCK); start += stride) {
    roost_hand hand = next;
    next = roost_hand_load(moved, job, rows, roost_shape_pairs(moved), items, start + stride, end);
#pragma unroll
    for (uint32_t i = 0; i < items; i++) {
      const uint32_t row = start + i * ROOST_WARP;
      if (row >= end) continue;
      if (roost_row_is_mark(shape, hand.rows[i])) {
        report.trouble |= ROOST_SAW_MARK;
        continue;
      }
      const roost_put put =
          erases ? roost_region_erase(shape, job, hand.rows[i])
                 : roost_region_put(shape, job, roost_held_word(hand.rows[i].key, shape.key_size),
                                    roost_held_word(hand.rows[i].value, shape.value_size));
      roost_report_row(job, row, put, &report);
    }
  }
  return report;
}

/* Goes on to the next slot that has the quest's tag (ROOST_PUT_UPDATED), or is empty and gets the entry. */
ROOST_DEVICE roost_put roost_region_claim(roost_shape shape, roost_table table, roost_quest *quest,
                                          const void *value, char **slot) {
  const uint32_t tag = (uint32_t)quest->probe.key;
  uint32_t held = 0;
  for (; quest->probe.step < roost_region_reach(shape, table); quest->probe.step += 16) {
    *slot = roost_region_slot(shape, roost_probe_offset(table, quest->probe));
    held = atomicCAS((uint32_t *)*slot, ~0U, tag);
    if (held == tag) return ROOST_PUT_UPDATED;
    if (held == ~0U) break;
  }
  if (held != ~0U) return ROOST_PUT_ABSENT;
  uint32_t words[8];
#pragma unroll
  for (uint32_t i = 1; i < 8; i++)
    words[i] = (uint32_t)roost_entry_word(shape, quest, value, 4 * i);
  ((uint32_t *)*slot)[1] = words[1];
  ((uint2 *)*slot)[1] = make_uint2(words[2], words[3]);
  if (roost_slot_size(shape) == 32) ((uint4 *)*slot)[1] = make_uint4(words[4], words[5], words[6], words[7]);
  return ROOST_PUT_ADDED;
}

/* A tagged region needs no busy marks: rows claim slots by their tags, and compare keys after a barrier. */
ROOST_DEVICE roost_owner_report roost_region_put_entries(roost_shape shape, const roost_write &job,
                                                         uint32_t begin, uint32_t end) {
  const roost_rows &rows = job.rows[ROOST_ROUTE_SPLIT];
  roost_owner_report report = {};
  roost_row next = roost_write_row(shape, job, rows, min(begin + threadIdx.x, end - 1));
  roost_block_load_finish();
  for (uint32_t row = begin + threadIdx.x; row - threadIdx.x < end; row += blockDim.x) {
    const roost_row_words words = roost_words_of(next);
    if (row + blockDim.x < end) next = roost_write_row(shape, job, rows, row + blockDim.x);
    roost_quest quest = roost_quest_for(shape, job.table, words.key);
    roost_put put = ROOST_PUT_ABSENT;
    char *slot;
    for (bool open = row < end && !report.trouble;;) {
      if (open) put = roost_region_claim(shape, job.table, &quest, words.value, &slot);
      open = open && put == ROOST_PUT_UPDATED;
      if (!__syncthreads_or(open)) break;
      if (open && roost_slot_has_key(shape, slot, &quest)) {
        open = false;
        if (shape.value_size)
          roost_shared_update(job.update, shape.value_size, roost_slot_value(shape, slot),
                              roost_key_piece(words.value, shape.value_size, 0));
      }
      quest.probe.step += 16;
      if (!__syncthreads_or(open)) break;
    }
    if (row < end) roost_report_row(job, row, put, &report);
  }
  return report;
}

#endif

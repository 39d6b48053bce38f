/* The CPU's loops for tagged tables. A round takes each row one prefetched cache line further: a scan notes
 * the heads there, and vector loops find the slot where the probe stops. Rows that such a slot does not
 * settle go the way of a view. */
#include "map/line_isa.h"

enum { ROUND_ROWS = ROOST_BLOCK_ROWS, MAX_STAGE_SLOTS = 4 };

/* The rows under way, as columns. */
typedef struct errands {
  _Alignas(64) uint64_t digests[ROUND_ROWS], offsets[ROUND_ROWS]; /* of the probe's slot, in true bytes */
  uint32_t rows[ROUND_ROWS], steps[ROUND_ROWS], tags[ROUND_ROWS];
  uint32_t heads[MAX_STAGE_SLOTS]
                [ROUND_ROWS]; /* and then in the first column, the head where the probe has stopped */
  uint8_t going[ROUND_ROWS];  /* it has not */
  size_t count;
} errands;

ROOST_INLINE uint32_t stage_slots(roost_shape shape) {
  return roost_slot_size(shape) == 16 ? 4 : roost_slot_size(shape) == 32 ? 2 : 1;
}

ROOST_INLINE void add_rows(roost_shape shape, roost_table table, const void *keys, uint32_t first,
                           size_t count, errands *restrict list) {
  const size_t at = list->count;
  keys = (const char *)keys + (size_t)first * shape.key_size;
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    list->digests[at + i] =
        roost_key_digest(shape, table.key_type, table.seed, (const char *)keys + i * shape.key_size);
    list->rows[at + i] = first + (uint32_t)i;
    list->steps[at + i] = 0;
  }
  list->count += count;
}

ROOST_INLINE void aim_one(roost_shape shape, roost_table table, errands *restrict list, size_t i) {
  roost_probe probe = roost_probe_start_tagged(table, list->digests[i]);
  probe.step = list->steps[i];
  list->tags[i] = (uint32_t)probe.key;
  list->offsets[i] = roost_probe_position(table, probe) / 16 * roost_slot_size(shape);
}

ROOST_INLINE void aim(roost_shape shape, roost_table table, errands *restrict list) {
  const size_t count = list->count;
#pragma omp simd
  for (size_t i = 0; i < count; i++)
    aim_one(shape, table, list, i);
}

/* A probe stops at its tag, at a head from `least_mark` on, and in any case at the last slot of its region.
 */
ROOST_INLINE void scout(roost_shape shape, roost_table table, uint32_t least_mark, errands *restrict list) {
  const uint32_t slots = stage_slots(shape), size = roost_slot_size(shape);
  const size_t count = list->count;
  for (size_t i = 0; i < count; i++) {
    ROOST_UNROLL
    for (uint32_t turn = 0; turn < slots; turn++)
      list->heads[turn][i] = (uint32_t)roost_word_load_in(
          table.slots + (list->offsets[i] ^ (uint64_t)turn * size), 4, ROOST_ACQUIRE);
  }
#pragma omp simd
  for (size_t i = 0; i < count; i++) {
    uint32_t stop = list->steps[i] + 16 * slots == table.region_bytes ? slots - 1 : slots,
             head = list->heads[slots - 1][i];
    ROOST_UNROLL
    for (uint32_t left = slots; left > 0; left--) {
      const uint32_t seen = list->heads[left - 1][i];
      const bool stops = ((seen & ~(uint32_t)ROOST_TAG_LOCK) == list->tags[i]) | (seen >= least_mark);
      stop = stops ? left - 1 : stop;
      head = stops ? seen : head;
    }
    list->heads[0][i] = head;
    list->offsets[i] ^= (uint64_t)(stop % slots * size);
    list->steps[i] += 16 * stop;
    list->going[i] = stop == slots;
  }
}

ROOST_INLINE void keep_going(errands *list, errands *restrict next) {
  size_t kept = 0;
  memset(list->going + list->count, 0, ROUND_ROWS - list->count);
  for (size_t start = 0; start < list->count; start += 64) {
    for (uint64_t bits = roost_bits_of_bytes(list->going + start); bits; bits &= bits - 1, kept++) {
      const size_t i = start + (size_t)__builtin_ctzll(bits);
      next->digests[kept] = list->digests[i];
      next->rows[kept] = list->rows[i];
      next->steps[kept] = list->steps[i];
    }
  }
  next->count = kept;
}

/* It has no branch that depends on the slot, but for rare rows. A row that goes on is answered again later.
 */
ROOST_INLINE void read_row(roost_shape shape, const roost_lookup *job, const errands *list, size_t i) {
  const size_t row = list->rows[i];
  const char *key = (const char *)job->keys + row * shape.key_size;
  roost_seat seat = {
      job->table.slots + list->offsets[i], list->heads[0][i] == list->tags[i], false, 0, 0, 0, 0};
  seat.found &= roost_keys_equal(shape, seat.slot + roost_key_offset(shape), key);
  if (ROOST_UNLIKELY(
          !(seat.found | list->going[i] | roost_is_empty(roost_head_shape(shape), list->heads[0][i])))) {
    const roost_quest quest = roost_quest_for(shape, job->table, key);
    seat = roost_table_seek(shape, job->table, &quest, ROOST_QUIET);
  } else if (shape.value_size <= 8) {
    if (job->results.words && shape.value_size)
      roost_word_set(job->results.words, row, shape.value_size,
                     roost_word_get(roost_slot_value(shape, seat.slot), 0, shape.value_size) &
                         -(uint64_t)seat.found);
    if (job->results.flags) job->results.flags[row] = seat.found;
    return;
  }
  roost_lookup_answer(shape, job, seat, row);
}

/* Returns ROOST_PUT_ABSENT if the slot does not settle the row. Rows before it in the round may have changed
 * the slot. */
ROOST_INLINE roost_put write_in_slot(roost_shape shape, const roost_writer *writer, char *slot, uint32_t head,
                                     const roost_quest *quest, uint32_t row) {
  const roost_write *job = writer->job;
  const bool erases = job->update == ROOST_UPDATE_ERASE, shared = writer->access == ROOST_SHARED;
  const void *value = erases ? NULL : roost_writer_value(shape, writer, row);
  if (roost_is_empty(roost_head_shape(shape), head)) {
    if (erases) return roost_put_of_erase(false);
    if (ROOST_UNLIKELY(!writer->unused_tickets || roost_word_load(slot, 4) != head)) return ROOST_PUT_ABSENT;
    if (shared)
      return roost_entry_claim(shape, (roost_seat){.slot = slot, .mark = ROOST_MARK_EMPTY}, quest, value)
                 ? ROOST_PUT_ADDED
                 : ROOST_PUT_ABSENT;
    roost_entry_publish(shape, slot, quest, value);
    return ROOST_PUT_ADDED;
  }
  if (ROOST_UNLIKELY(head != quest->probe.key || !roost_slot_has_key(shape, slot, quest)))
    return ROOST_PUT_ABSENT;
  if (erases) return roost_put_of_erase(roost_erase_in_slot(roost_head_shape(shape), shared, slot, head));
  if (shared || shape.value_size != job->element_size || shape.value_size > 8)
    roost_entry_update(shape, slot, value, job->update, job->element_size);
  else if (shape.value_size)
    roost_update_alone(job->update, shape.value_size, roost_slot_value(shape, slot),
                       roost_word_get(value, 0, shape.value_size));
  return ROOST_PUT_UPDATED;
}

ROOST_INLINE void write_row(roost_shape shape, roost_writer *writer, char *slots, const void *keys,
                            const errands *list, size_t i) {
  const uint32_t row = list->rows[i];
  const roost_quest quest = {.key = (const char *)keys + (size_t)row * shape.key_size,
                             .probe.key = list->tags[i]};
  const roost_put put =
      write_in_slot(shape, writer, slots + list->offsets[i], list->heads[0][i], &quest, row);
  if (ROOST_UNLIKELY(put == ROOST_PUT_ABSENT))
    roost_map_write_entries(writer, row, row + 1);
  else
    roost_writer_report(writer, row, put);
}

/* For a writer, or if that is NULL for the lookup. The next round's lines are prefetched while this one's
 * rows are applied. */
ROOST_INLINE void run_rows(roost_shape shape, roost_writer *writer, roost_lookup job, uint32_t begin,
                           uint32_t end) {
  const bool adds = writer && writer->job->update != ROOST_UPDATE_ERASE;
  const uint32_t least_mark =
      (uint32_t)roost_mark(roost_head_shape(shape), adds ? ROOST_MARK_ERASED : ROOST_MARK_EMPTY);
  errands lists[2];
  lists[0].count = 0;
  for (size_t round = 0; lists[round % 2].count || begin < end; round++) {
    errands *list = &lists[round % 2], *next = &lists[(round + 1) % 2];
    scout(shape, job.table, least_mark, list);
    keep_going(list, next);
    const size_t added = roost_min(ROUND_ROWS - next->count, end - begin);
    add_rows(shape, job.table, job.keys, begin, added, next);
    begin += (uint32_t)added;
    aim(shape, job.table, next);
    if (writer) roost_writer_review(writer);

    const char *coming = (const char *)job.keys + (size_t)begin * shape.key_size;
    const size_t count = list->count, both = roost_min(count, next->count);
    for (size_t i = 0; i < count; i++) {
      if (i < both) __builtin_prefetch(job.table.slots + next->offsets[i], 0, 2);
      if (i % 4 == 0) __builtin_prefetch(coming + i * shape.key_size);
      if (!writer) read_row(shape, &job, list, i);
      if (writer && !list->going[i]) write_row(shape, writer, job.table.slots, job.keys, list, i);
    }
    for (size_t i = both; i < next->count; i++)
      __builtin_prefetch(job.table.slots + next->offsets[i], 0, 2);
  }
}

ROOST_INLINE void write_rows(roost_shape shape, roost_writer *writer, uint32_t begin, uint32_t end) {
  ROOST_ASSUME(writer);
  run_rows(shape, writer, (roost_lookup){.table = writer->job->table, .keys = writer->rows.keys}, begin, end);
}

void ROOST_ISA_NAME(roost_map_write_tagged)(void *state, uint32_t begin, uint32_t end) {
  roost_writer *writer = state;
  ROOST_WITH_TAGGED_SHAPE(write_rows, writer->job->shape, writer, begin, end);
  if (begin == end) roost_writer_settle(writer);
}

void ROOST_ISA_NAME(roost_map_read_tagged)(void *state, uint32_t begin, uint32_t end) {
  const roost_lookup *job = &((const roost_reader *)state)->job;
  ROOST_WITH_TAGGED_SHAPE(run_rows, job->shape, NULL, *job, begin, end);
}

/* The CPU's write loop. */
#include "map/line_isa.h"

/* Few enough that the prefetches in flight outlast a group's writes. */
enum { GROUP_ROWS = 32 };

/* `shared` says that other threads may write to the slot. Returns ROOST_PUT_ABSENT if the slot turns out to
 * be another key's, or is empty and there is no ticket. */
ROOST_INLINE roost_put put_in_slot(roost_shape shape, bool shared, char *slot, uint64_t key, uint64_t value,
                                   roost_update update, uint64_t *tickets) {
  if (update == ROOST_UPDATE_ERASE) {
    const bool erased = roost_erase_in_slot(shape, shared, slot, key);
    *tickets -= erased;
    return roost_put_of_erase(erased);
  }
  void *stored = roost_slot_value(shape, slot);
  uint64_t held = shared ? roost_word_load_in(slot, shape.key_size, ROOST_ACQUIRE)
                         : roost_word_get(slot, 0, shape.key_size);
  if (held != key) {
    if (ROOST_UNLIKELY(*tickets == 0)) return ROOST_PUT_ABSENT;
    if (shared) {
      held = roost_slot_claim(shape, slot, key, value);
    } else if (!ROOST_UNLIKELY(!roost_is_empty(shape, held))) {
      roost_word_set(slot, 0, shape.key_size, key);
      roost_word_set(stored, 0, shape.value_size, value);
    }
    if (roost_is_empty(shape, held)) {
      --*tickets;
      return ROOST_PUT_ADDED;
    }
    if (held != key) return ROOST_PUT_ABSENT;
  }
  if (shared)
    roost_update_atomic(update, shape.value_size, stored, value);
  else
    roost_update_alone(update, shape.value_size, stored, value);
  return ROOST_PUT_UPDATED;
}

/* Tries the probe's line. Returns false if the row must go on to the next. */
ROOST_INLINE bool write_line(roost_shape shape, bool shared, roost_writer *writer, uint32_t row,
                             roost_probe probe) {
  const roost_write *job = writer->job;
  uint64_t position = roost_probe_position(job->table, probe),
           value = roost_write_value(shape, job, writer->rows, row);
  for (bool full = false;;) {
    uint64_t turn = roost_line_search(shape, job->table.slots, &position, probe.key);
    if (turn >= ROOST_LINE_BYTES) return false;
    roost_put put = put_in_slot(shape, shared, job->table.slots + (position ^ turn), probe.key, value,
                                job->update, &writer->unused_tickets);
    if (put != ROOST_PUT_ABSENT || full) {
      if (job->outcomes) job->outcomes[roost_row_id(writer->rows, row)] = (uint8_t)put;
      if (put == ROOST_PUT_ABSENT) writer->reject(writer, row);
      return true;
    }
    if (writer->unused_tickets == 0) full = !roost_writer_wait(writer);
  }
}

/* Puts a probe in the backlog at index `at`, and prefetches its line. */
ROOST_INLINE void backlog_set(roost_table table, roost_backlog *backlog, uint32_t at, uint32_t row,
                              roost_probe probe) {
  backlog->rows[at] = row;
  backlog->probes[at] = probe;
  __builtin_prefetch(table.slots + roost_probe_position(table, probe));
}

/* Adds a row that the fast loop has left. `line_is_full` says that its home line cannot take its key. */
ROOST_INLINE void backlog_add(roost_shape shape, roost_table table, roost_backlog *backlog, size_t row,
                              uint64_t key, bool line_is_full) {
  roost_probe probe = roost_probe_start(shape, table, key);
  if (line_is_full && !roost_is_mark(shape, key)) probe.step = ROOST_LINE_BYTES;
  backlog_set(table, backlog, backlog->count++, (uint32_t)row, probe);
}

/* The bytes of a probe after which a row goes the way of a view. This loop stays in the home region and
 * passes over erased slots, which a key that comes and goes would pile up on its own probe. All the rows of a
 * key change ways at the same point, and only if no slot before it is empty, so they still meet. */
static uint32_t reach_of(const roost_write *job) {
  const bool reuses = job->update != ROOST_UPDATE_ERASE && job->table.state->erased;
  return reuses ? 2 * ROOST_LINE_BYTES : job->table.region_bytes;
}

ROOST_INLINE void write_backlog(roost_shape shape, bool shared, roost_writer *writer) {
  const roost_table table = writer->job->table;
  roost_backlog *backlog = &writer->backlog;
  const uint32_t reach = backlog->count ? reach_of(writer->job) : 0;
  uint32_t kept = 0;
  for (uint32_t i = 0, count = backlog->count; i < count; i++) {
    roost_probe probe = backlog->probes[i];
    uint32_t row = backlog->rows[i];
    if (write_line(shape, shared, writer, row, probe)) continue;
    const bool far = probe.step + ROOST_LINE_BYTES == reach;
    if (ROOST_UNLIKELY(far) && writer->access == ROOST_OWNER) {
      writer->reject(writer, row);
    } else if (ROOST_UNLIKELY(far)) {
      roost_map_write_entries(writer, row, row + 1);
    } else {
      probe.step += ROOST_LINE_BYTES;
      backlog_set(table, backlog, kept++, row, probe);
    }
  }
  backlog->count = kept;
}

/* Applies the rows that their home line settles at once. Lists the others, doubled, plus 1 if it was full.
 *
 * A group's lines are all searched before any is written. A search would otherwise wait for the one before
 * it, to learn whether its store goes to the same line. */
ROOST_INLINE uint32_t write_homes(roost_shape shape, bool shared, roost_update update, bool with_outcomes,
                                  roost_writer *writer, const roost_homes *homes, size_t first, size_t count,
                                  uint32_t *left) {
  char *const slots = writer->job->table.slots;
  const char *const keys = (const char *)writer->rows.keys + first * shape.key_size;
  roost_value_feed values = roost_feed_from(shape, writer->job, writer->rows, first);
  uint64_t tickets = writer->unused_tickets, turns[ROOST_BLOCK_ROWS];
  uint32_t left_count = 0;
  for (size_t group = 0; group < count; group += GROUP_ROWS) {
    size_t end = roost_min(count, group + GROUP_ROWS);
    for (size_t i = group; i < end; i++) {
      const char *ahead = slots + homes->positions[i + ROOST_ROWS_AHEAD];
      shared ? __builtin_prefetch(ahead, 1) : __builtin_prefetch(ahead);
      turns[i] =
          roost_line_search(shape, slots, &homes->positions[i], roost_word_get(keys, i, shape.key_size));
    }
    for (size_t i = group; i < end; i++) {
      uint64_t key = roost_word_get(keys, i, shape.key_size), value = roost_feed_next(shape, &values);
      roost_put put = ROOST_PUT_ABSENT;
      if (!ROOST_UNLIKELY(turns[i] >= ROOST_LINE_BYTES || roost_is_mark(shape, key)))
        put = put_in_slot(shape, shared, slots + (homes->positions[i] ^ turns[i]), key, value, update,
                          &tickets);
      if (ROOST_UNLIKELY(put == ROOST_PUT_ABSENT))
        left[left_count++] = 2 * (uint32_t)i + (turns[i] >= ROOST_LINE_BYTES);
      else if (with_outcomes)
        writer->job->outcomes[roost_row_id(writer->rows, (uint32_t)(first + i))] = (uint8_t)put;
    }
  }
  writer->unused_tickets = tickets;
  return left_count;
}

ROOST_INLINE void write_block(roost_shape shape, bool shared, roost_writer *writer, const roost_homes *homes,
                              size_t first, size_t count) {
  const roost_write *job = writer->job;
  uint32_t left[ROOST_BLOCK_ROWS], left_count;
  roost_writer_review(writer);
  /* Plain inserts, erases and integer sums are the common writes, and are short enough for a test per row to
   * show. */
  if (job->update == ROOST_UPDATE_KEEP && !job->outcomes)
    left_count = write_homes(shape, shared, ROOST_UPDATE_KEEP, false, writer, homes, first, count, left);
  else if (job->update == ROOST_UPDATE_ERASE && !job->outcomes)
    left_count = write_homes(shape, shared, ROOST_UPDATE_ERASE, false, writer, homes, first, count, left);
  else if (shape.value_size && job->update == ROOST_UPDATE_ADD)
    left_count = write_homes(shape, shared, ROOST_UPDATE_ADD, false, writer, homes, first, count, left);
  else
    left_count =
        write_homes(shape, shared, job->update, job->outcomes != NULL, writer, homes, first, count, left);
  do
    write_backlog(shape, shared, writer);
  while (writer->backlog.count > ROOST_BLOCK_ROWS);
  for (uint32_t i = 0; i < left_count; i++) {
    size_t row = first + left[i] / 2;
    backlog_add(shape, job->table, &writer->backlog, row,
                roost_word_get(writer->rows.keys, row, shape.key_size), left[i] % 2);
  }
}

ROOST_INLINE void write_range(roost_shape shape, bool shared, roost_writer *writer, size_t begin,
                              size_t end) {
  roost_homes homes;
  for (size_t first = begin; first < end; first += ROOST_BLOCK_ROWS) {
    size_t count =
        roost_homes_advance(shape, writer->job->table, writer->rows.keys, begin, first, end, &homes);
    write_block(shape, shared, writer, &homes, first, count);
  }
  while (begin == end && writer->backlog.count)
    write_backlog(shape, shared, writer);
}

void ROOST_ISA_NAME(roost_map_write)(void *state, uint32_t begin, uint32_t end) {
  roost_writer *writer = state;
  if (writer->access == ROOST_SHARED)
    ROOST_WITH_SHAPE(write_range, writer->job->shape, true, writer, begin, end);
  else
    ROOST_WITH_SHAPE(write_range, writer->job->shape, false, writer, begin, end);
  if (begin == end) roost_writer_settle(writer);
}

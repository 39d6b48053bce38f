/* The CPU's lookup loop. Whether a key is there decides no branch, so any mix of hits and misses runs as fast. */
#include "map/line_isa.h"

/* `word_size` is the size of the values to give, or 0. */
ROOST_INLINE void answer(roost_shape shape, uint32_t word_size, roost_results results, size_t row, char *slot, uint64_t key) {
  bool found = roost_word_get(slot, 0, shape.key_size) == key;
  if (word_size) roost_word_set(results.words, row, word_size, roost_word_get(roost_slot_value(shape, slot), 0, word_size) & -(uint64_t)found);
  if (results.flags) results.flags[row] = found;
}

ROOST_INLINE void read_backlog(roost_shape shape, uint32_t word_size, roost_reader *reader) {
  const roost_table table = reader->job.table;
  roost_backlog *backlog = &reader->backlog;
  uint32_t kept = 0;
  for (uint32_t i = 0, count = backlog->count; i < count; i++) {
    roost_probe probe = backlog->probes[i];
    uint64_t position = roost_probe_position(table, probe), turn = roost_line_search(shape, table.slots, &position, probe.key);
    if (turn < ROOST_LINE_BYTES) {
      answer(shape, word_size, reader->job.results, backlog->rows[i], table.slots + (position ^ turn), probe.key);
      continue;
    }
    roost_probe_advance(table, &probe, ROOST_LINE_BYTES);
    roost_backlog_set(table, backlog, kept++, backlog->rows[i], probe);
  }
  backlog->count = kept;
}

ROOST_INLINE void read_block(roost_shape shape, uint32_t word_size, roost_reader *reader, const roost_homes *homes, size_t first, size_t count) {
  char *const slots = reader->job.table.slots;
  const char *const keys = (const char *)reader->job.keys + first * shape.key_size;
  roost_results results = reader->job.results;
  if (word_size) results.words = (char *)results.words + first * word_size;
  if (results.flags) results.flags += first;
  uint32_t left[ROOST_BLOCK_ROWS], left_count = 0;
  for (size_t i = 0; i < count; i++) {
    __builtin_prefetch(slots + homes->positions[i + ROOST_ROWS_AHEAD], 0, LOCALITY);
    uint64_t key = roost_word_get(keys, i, shape.key_size);
    uint64_t turn = roost_line_search(shape, slots, &homes->positions[i], key);
    if (ROOST_UNLIKELY(turn >= ROOST_LINE_BYTES || roost_is_mark(shape, key)))
      left[left_count++] = (uint32_t)i;
    else
      answer(shape, word_size, results, i, slots + (homes->positions[i] ^ turn), key);
  }
  do read_backlog(shape, word_size, reader);
  while (reader->backlog.count > ROOST_BLOCK_ROWS);
  for (uint32_t i = 0; i < left_count; i++)
    roost_backlog_add(shape, reader->job.table, &reader->backlog, first + left[i], roost_word_get(keys, left[i], shape.key_size), true);
}

ROOST_INLINE void read_range(roost_shape shape, uint32_t word_size, roost_reader *reader, size_t begin, size_t end) {
  roost_homes homes;
  for (size_t first = begin; first < end; first += ROOST_BLOCK_ROWS) {
    size_t count = roost_homes_advance(shape, reader->job.table, reader->job.keys, begin, first, end, &homes);
    read_block(shape, word_size, reader, &homes, first, count);
  }
  while (begin == end && reader->backlog.count) read_backlog(shape, word_size, reader);
}

ROOST_INLINE void read_shape(roost_shape shape, roost_reader *reader, uint32_t begin, uint32_t end) {
  if (shape.value_size && reader->job.results.words)
    read_range(shape, shape.value_size, reader, begin, end);
  else
    read_range(shape, 0, reader, begin, end);
}

void ROOST_ISA_NAME(roost_map_read)(void *state, uint32_t begin, uint32_t end) {
  roost_reader *reader = state;
  ROOST_WITH_SHAPE(read_shape, reader->job.shape, reader, begin, end);
}

/* The CPU's lookup loop. What a line holds decides no branch, so any mix of hits and misses runs as fast. */
#include "map/line_isa.h"

/* Packs 64 bytes that are each 0 or 1. */
ROOST_INLINE uint64_t bits_of(const uint8_t *bytes) {
  uint64_t bits = 0;
  for (size_t i = 0; i < 8; i++)
    bits |= roost_word_get(bytes, i, 8) * 0x0102040810204080U >> 56 << 8 * i;
  return bits;
}

/* Gives the row the answer of one line, and returns whether the search must go on. `word_size` is the size of
 * the values to give, or 0. */
ROOST_INLINE bool answer(roost_shape shape, uint32_t word_size, roost_results results, size_t row,
                         const char *slots, uint64_t position, uint64_t key) {
  const char *line = slots + (position & -(uint64_t)ROOST_LINE_BYTES);
  uint32_t same = roost_line_match(shape, line, key),
           empty = roost_line_match(shape, line, roost_mark(shape, ROOST_MARK_EMPTY));
  if (word_size) {
    size_t offset = (size_t)__builtin_ctz(same | 1U << 16) * shape.key_size % ROOST_LINE_BYTES;
    roost_word_set(results.words, row, word_size,
                   roost_word_get(line + offset + roost_value_offset(shape), 0, word_size) &
                       -(uint64_t)(same != 0));
  }
  if (results.flags) results.flags[row] = same != 0;
  return !(same | empty);
}

ROOST_INLINE void read_backlog(roost_shape shape, uint32_t word_size, roost_reader *reader) {
  const roost_table table = reader->job.table;
  const roost_results results = reader->job.results;
  roost_backlog *backlog = &reader->backlog;
  uint32_t left[2 * ROOST_BLOCK_ROWS], left_count = 0;
  for (uint32_t i = 0, count = backlog->count; i < count; i++) {
    left[left_count] = i;
    left_count += answer(shape, word_size, results, backlog->rows[i], table.slots,
                         roost_probe_position(table, backlog->probes[i]), backlog->probes[i].key);
  }
  for (uint32_t i = 0; i < left_count; i++) {
    roost_probe probe = backlog->probes[left[i]];
    roost_probe_advance(table, &probe, ROOST_LINE_BYTES);
    roost_backlog_set(table, backlog, i, backlog->rows[left[i]], probe);
  }
  backlog->count = left_count;
}

ROOST_INLINE void read_block(roost_shape shape, uint32_t word_size, roost_reader *reader,
                             const roost_homes *homes, size_t first, size_t count) {
  const char *const slots = reader->job.table.slots;
  const void *keys = (const char *)reader->job.keys + first * shape.key_size;
  roost_results results = reader->job.results;
  uint64_t copy[ROOST_BLOCK_ROWS];
  /* After a split the values replace the keys, of which the backlog still needs some. */
  if (word_size && results.words == reader->job.keys) keys = memcpy(copy, keys, count * shape.key_size);
  if (word_size) results.words = (char *)results.words + first * word_size;
  if (results.flags) results.flags += first;
  _Alignas(8) uint8_t open[ROOST_BLOCK_ROWS] = {0};
  for (size_t i = 0; i < count; i++) {
    __builtin_prefetch(slots + homes->positions[i + ROOST_ROWS_AHEAD], 0, LOCALITY);
    uint64_t key = roost_word_get(keys, i, shape.key_size);
    open[i] =
        answer(shape, word_size, results, i, slots, homes->positions[i], key) | roost_is_mark(shape, key);
  }
  do
    read_backlog(shape, word_size, reader);
  while (reader->backlog.count > ROOST_BLOCK_ROWS);
  for (size_t start = 0; start < count; start += 64) {
    for (uint64_t bits = bits_of(open + start); bits; bits &= bits - 1) {
      size_t i = start + (size_t)__builtin_ctzll(bits);
      roost_backlog_add(shape, reader->job.table, &reader->backlog, first + i,
                        roost_word_get(keys, i, shape.key_size), true);
    }
  }
}

ROOST_INLINE void read_range(roost_shape shape, uint32_t word_size, roost_reader *reader, size_t begin,
                             size_t end) {
  roost_homes homes;
  for (size_t first = begin; first < end; first += ROOST_BLOCK_ROWS) {
    size_t count = roost_homes_advance(shape, reader->job.table, reader->job.keys, begin, first, end, &homes);
    read_block(shape, word_size, reader, &homes, first, count);
  }
  while (begin == end && reader->backlog.count)
    read_backlog(shape, word_size, reader);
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

/* The CPU's lookup loop. A scan notes what each row's line holds, and vector loops then draw the conclusions.
 * No branch depends on a line, so any mix of hits and misses runs as fast.
 *
 * `word_size` is the size of the words to give, or 0. */
#include "map/line_isa.h"

/* What a scan saw, as columns. A word is junk unless its key was there. */
typedef struct sightings {
  _Alignas(64) uint16_t same[ROOST_BACKLOG_ROWS], empty[ROOST_BACKLOG_ROWS];
  uint64_t words[ROOST_BACKLOG_ROWS];
} sightings;

/* With `ahead` it also prefetches the lines of later rows. */
ROOST_INLINE void scan(roost_shape shape, uint32_t word_size, const char *slots, const void *keys,
                       const uint64_t *positions, size_t count, bool ahead, sightings *seen) {
#pragma GCC unroll 2
  for (size_t i = 0; i < count; i++) {
    if (ahead) __builtin_prefetch(slots + positions[i + ROOST_ROWS_AHEAD]);
    const char *line = slots + (positions[i] & -(uint64_t)ROOST_LINE_BYTES);
    uint32_t same = roost_line_match(shape, line, roost_word_get(keys, i, shape.key_size));
    seen->empty[i] = (uint16_t)roost_line_match(shape, line, roost_mark(shape, ROOST_MARK_EMPTY));
    seen->same[i] = (uint16_t)same;
    if (!word_size) continue;
    const char *slot =
        line + (size_t)(roost_lowest_bit(same) % (ROOST_LINE_BYTES / shape.key_size)) * shape.key_size;
    roost_word_set(
        seen->words, i, word_size,
        roost_word_get(slot + roost_value_offset(shape) + shape.value_size - word_size, 0, word_size));
  }
}

ROOST_INLINE uint64_t word_of(uint32_t word_size, const sightings *seen, size_t i) {
  return roost_word_get(seen->words, i, word_size) & -(uint64_t)(seen->same[i] != 0);
}

/* For the rare rows whose key looks like a mark, or whose region is full. */
static void finish_alone(const roost_lookup *job, uint32_t row, uint64_t key) {
  roost_sighting sighting = ROOST_WITH_SHAPE(roost_table_find, job->shape, job->table, key);
  if (job->results.words)
    roost_word_set(job->results.words, row, job->results.word_size,
                   sighting.value >> 8 * (job->shape.value_size - job->results.word_size));
  if (job->results.flags) job->results.flags[row] = sighting.found;
}

/* Gives each row of the backlog the answer of its line, and keeps those that must go on. */
ROOST_INLINE void read_backlog(roost_shape shape, uint32_t word_size, roost_reader *reader) {
  const roost_results results = reader->job.results;
  const uint32_t count = reader->backlog_count, region_bytes = reader->job.table.region_bytes;
  sightings seen;
  scan(shape, word_size, reader->job.table.slots, reader->keys, reader->positions, count, false, &seen);
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    uint32_t row = reader->rows[i], step = reader->steps[i] + ROOST_LINE_BYTES;
    uint64_t key = roost_word_get(reader->keys, i, shape.key_size);
    bool open = !(seen.same[i] | seen.empty[i]);
    if (word_size) roost_word_set(results.words, row, word_size, word_of(word_size, &seen, i));
    if (results.flags) results.flags[row] = seen.same[i] != 0;
    if (ROOST_UNLIKELY(step == region_bytes || roost_is_mark(shape, key))) {
      finish_alone(&reader->job, row, key);
      continue;
    }
    reader->rows[kept] = row;
    reader->steps[kept] = step;
    roost_word_set(reader->keys, kept, shape.key_size, key);
    kept += open;
  }
  reader->backlog_count = (uint32_t)kept;
}

/* Finds the next line of each row of the backlog, and prefetches it. */
ROOST_INLINE void aim_backlog(roost_shape shape, roost_reader *reader) {
  const roost_table table = reader->job.table;
  const size_t count = reader->backlog_count;
#pragma omp simd
  for (size_t i = 0; i < count; i++)
    reader->positions[i] =
        roost_position_at(shape, table, roost_word_get(reader->keys, i, shape.key_size), reader->steps[i]);
  for (size_t i = 0; i < count; i++)
    __builtin_prefetch(table.slots + reader->positions[i]);
}

/* Adds the rows of a block that their home lines have not settled. */
ROOST_INLINE void extend_backlog(roost_shape shape, roost_reader *reader, const void *keys, size_t first,
                                 size_t count, const sightings *seen) {
  _Alignas(64) uint8_t open[ROOST_BLOCK_ROWS] = {0};
#pragma omp simd
  for (size_t i = 0; i < count; i++)
    open[i] =
        !(seen->same[i] | seen->empty[i]) | roost_is_mark(shape, roost_word_get(keys, i, shape.key_size));
  size_t at = reader->backlog_count;
  for (size_t start = 0; start < count; start += 64) {
    for (uint64_t bits = roost_bits_of_bytes(open + start); bits; bits &= bits - 1, at++) {
      size_t i = start + (size_t)__builtin_ctzll(bits);
      uint64_t key = roost_word_get(keys, i, shape.key_size);
      reader->rows[at] = (uint32_t)(first + i);
      reader->steps[at] = ROOST_LINE_BYTES;
      roost_word_set(reader->keys, at, shape.key_size, key);
    }
  }
  reader->backlog_count = (uint32_t)at;
}

ROOST_INLINE void answer_block(uint32_t word_size, roost_results results, size_t first, size_t count,
                               const sightings *seen) {
  if (word_size) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
      roost_word_set(results.words, first + i, word_size, word_of(word_size, seen, i));
  }
  if (results.flags) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
      results.flags[first + i] = seen->same[i] != 0;
  }
}

ROOST_INLINE void read_range(roost_shape shape, uint32_t word_size, roost_reader *reader, size_t begin,
                             size_t end) {
  const roost_lookup *job = &reader->job;
  roost_homes homes;
  sightings seen;
  /* An empty range runs on until the backlog is empty. */
  for (size_t first = begin; first < end || (begin == end && reader->backlog_count);) {
    bool takes_rows = first < end && reader->backlog_count <= ROOST_BACKLOG_ROWS - ROOST_BLOCK_ROWS;
    size_t count =
        takes_rows ? roost_homes_advance(shape, job->table, job->keys, begin, first, end, &homes) : 0;
    const void *keys = (const char *)job->keys + first * shape.key_size;
    scan(shape, word_size, job->table.slots, keys, homes.positions, count, true, &seen);
    read_backlog(shape, word_size, reader);
    extend_backlog(shape, reader, keys, first, count, &seen);
    aim_backlog(shape, reader);
    answer_block(word_size, job->results, first, count, &seen);
    first += count;
  }
}

ROOST_INLINE void read_shape(roost_shape shape, roost_reader *reader, uint32_t begin, uint32_t end) {
  if (shape.value_size == 8 && reader->job.results.word_size == 4)
    read_range(shape, 4, reader, begin, end);
  else if (shape.value_size && reader->job.results.words)
    read_range(shape, shape.value_size, reader, begin, end);
  else
    read_range(shape, 0, reader, begin, end);
}

void ROOST_ISA_NAME(roost_map_read)(void *state, uint32_t begin, uint32_t end) {
  roost_reader *reader = state;
  ROOST_WITH_SHAPE(read_shape, reader->job.shape, reader, begin, end);
}

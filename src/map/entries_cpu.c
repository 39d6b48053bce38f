/* The CPU's loops for tagged tables and vector updates. They do what views do, with each row's slots
 * prefetched. */
#include "map/cpu.h"

/* Rows that are hashed and prefetched together, a group before they are applied. */
enum { GROUP_ROWS = 32 };

typedef struct quests {
  roost_quest groups[2][GROUP_ROWS];
} quests;

ROOST_INLINE void aim_group(roost_shape shape, roost_table table, const void *keys, size_t first, size_t end,
                            roost_quest *group) {
  for (size_t row = first; row < roost_min(end, first + GROUP_ROWS); row++) {
    roost_quest *quest = &group[row - first];
    *quest = roost_quest_for(shape, table, (const char *)keys + row * shape.key_size);
    const uint64_t home = roost_probe_position(table, quest->probe);
    __builtin_prefetch(roost_table_slot(shape, table, home));
    /* The second half of a line of tagged slots is another cache line. */
    if (roost_slot_size(shape) > 16)
      __builtin_prefetch(roost_table_slot(shape, table, home ^ ROOST_LINE_BYTES / 2));
  }
}

/* Gives the quest of each row in turn. */
ROOST_INLINE roost_quest next_quest(roost_shape shape, roost_table table, const void *keys, size_t begin,
                                    size_t row, size_t end, quests *ahead) {
  const size_t turn = row - begin, group = turn / GROUP_ROWS;
  if (turn % GROUP_ROWS == 0)
    for (size_t later = turn != 0; later < 2; later++)
      aim_group(shape, table, keys, row + later * GROUP_ROWS, end, ahead->groups[(group + later) % 2]);
  roost_quest quest = ahead->groups[group % 2][turn % GROUP_ROWS];
  quest.same = NULL; /* as a literal */
  return quest;
}

ROOST_INLINE roost_put write_row(roost_shape shape, roost_writer *writer, const roost_quest *quest,
                                 uint32_t row) {
  const roost_write *job = writer->job;
  if (job->update == ROOST_UPDATE_ERASE)
    return roost_put_of_erase(roost_entry_erase(shape, job->table, quest));
  const void *value =
      writer->rows.values ? roost_row_value_at(shape, writer->rows, row) : (const void *)&job->constant;
  for (bool full = false;; full = !roost_writer_wait(writer)) {
    roost_put put = roost_write_entry(shape, job, quest, value, writer->unused_tickets > 0);
    if (put != ROOST_PUT_ABSENT || full) return put;
  }
}

ROOST_INLINE void write_rows(roost_shape shape, roost_writer *writer, uint32_t begin, uint32_t end) {
  const roost_write *job = writer->job;
  quests ahead;
  for (uint32_t row = begin; row < end; row++) {
    if ((row - begin) % ROOST_BLOCK_ROWS == 0) roost_writer_review(writer);
    const roost_quest quest = next_quest(shape, job->table, writer->rows.keys, begin, row, end, &ahead);
    const roost_put put = write_row(shape, writer, &quest, row);
    writer->unused_tickets -= put == ROOST_PUT_ADDED;
    if (job->outcomes) job->outcomes[roost_row_id(writer->rows, row)] = (uint8_t)put;
    if (ROOST_UNLIKELY(put == ROOST_PUT_ABSENT)) writer->reject(writer, row);
  }
}

void roost_map_write_entries(void *state, uint32_t begin, uint32_t end) {
  roost_writer *writer = state;
  ROOST_WITH_TAGGED_SHAPE(write_rows, writer->job->shape, writer, begin, end);
  if (begin == end) roost_writer_settle(writer);
}

ROOST_INLINE void read_rows(roost_shape shape, roost_lookup job, uint32_t begin, uint32_t end) {
  quests ahead;
  for (uint32_t row = begin; row < end; row++) {
    const roost_quest quest = next_quest(shape, job.table, job.keys, begin, row, end, &ahead);
    roost_lookup_answer(shape, &job, roost_table_seek(shape, job.table, &quest, ROOST_QUIET, false), row);
  }
}

void roost_map_read_entries(const roost_lookup *job, uint32_t begin, uint32_t end) {
  ROOST_WITH_TAGGED_SHAPE(read_rows, job->shape, *job, begin, end);
}

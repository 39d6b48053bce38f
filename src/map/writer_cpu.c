/* What the CPU's writers share: their dealings with the tally, and the rows that their fast loops do not
 * take. */
#include "map/cpu.h"

/* Tickets that a writer takes at a time. More would touch the shared tally less, and stall others sooner. */
enum { TICKETS = 4096 };

/* Of a prefetch. */
enum { ROWS_AHEAD = 16 };

void roost_writer_settle(roost_writer *writer) {
  uint64_t added = writer->tickets - writer->unused_tickets;
  roost_write_settle(writer->job, writer->job->may_fill ? writer->tickets : 0, added);
  if (writer->job->may_fill) writer->allowance -= added;
  writer->tickets = writer->unused_tickets = 0;
}

static void try_for_tickets(roost_writer *writer) {
  const roost_write *job = writer->job;
  writer->tickets = job->may_fill ? roost_tally_take(&job->table.state->tally, job->capacity,
                                                     roost_min(TICKETS, writer->allowance))
                                  : ROOST_MAX_BYTES;
  writer->unused_tickets = writer->tickets;
}

bool roost_writer_wait(roost_writer *writer) {
  roost_writer_settle(writer);
  while (try_for_tickets(writer), !writer->tickets)
    if (!writer->allowance || roost_tally_is_full(&writer->job->table.state->tally, writer->job->capacity))
      return false;
  return true;
}

void roost_writer_review(roost_writer *writer) {
  const roost_write *job = writer->job;
  bool scarce = job->may_fill && roost_word_load(&job->table.state->tally.taken, 8) >= job->capacity;
  if (writer->unused_tickets >= ROOST_BLOCK_ROWS && !scarce) return;
  bool adding = !job->may_fill || writer->unused_tickets < writer->tickets;
  roost_writer_settle(writer);
  if (adding) try_for_tickets(writer);
}

ROOST_INLINE roost_put write_entry(roost_shape shape, roost_writer *writer, uint32_t row) {
  const roost_write *job = writer->job;
  const roost_quest quest = roost_quest_for(shape, job->table, roost_row_key_at(shape, writer->rows, row));
  if (job->update == ROOST_UPDATE_ERASE)
    return roost_put_of_erase(roost_entry_erase(shape, job->table, &quest));
  for (bool full = false;; full = !roost_writer_wait(writer)) {
    roost_put put = roost_write_entry(shape, job, &quest, roost_writer_value(shape, writer, row),
                                      writer->unused_tickets > 0);
    if (put != ROOST_PUT_ABSENT || full) return put;
  }
}

ROOST_INLINE void write_entries(roost_shape shape, roost_writer *writer, uint32_t begin, uint32_t end) {
  const roost_table table = writer->job->table;
  for (uint32_t row = begin; row < end; row++) {
    if (row % ROOST_BLOCK_ROWS == 0) roost_writer_review(writer);
    if (row + ROWS_AHEAD < end) {
      const roost_quest ahead =
          roost_quest_for(shape, table, roost_row_key_at(shape, writer->rows, row + ROWS_AHEAD));
      __builtin_prefetch(roost_table_slot(shape, table, roost_probe_position(table, ahead.probe)));
    }
    roost_writer_report(writer, row, write_entry(shape, writer, row));
  }
}

void roost_map_write_entries(void *state, uint32_t begin, uint32_t end) {
  roost_writer *writer = state;
  ROOST_WITH_ANY_SHAPE(write_entries, writer->job->shape, writer, begin, end);
  if (begin == end) roost_writer_settle(writer);
}

/* A CPU writer's dealings with the tally. */
#include "map/cpu.h"

/* Tickets that a writer takes at a time. More would touch the shared tally less, and stall others sooner. */
enum { TICKETS = 4096 };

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

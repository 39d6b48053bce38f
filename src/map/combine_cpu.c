/* The combine route: threads merge rows in small tables of their own, so that none fights another for a hot
 * key's line. Hot keys come early and get a slot. Other rows, and at the end the tables' entries, go to the list. */
#include "core/threads.h"
#include "map/cpu.h"

enum {
  /* A table stays in a core's L1 cache, and is on the thread's stack. */
  TABLE_BYTES = ROOST_REGION_BYTES,
  /* A full table is only this much used, so that a cold key's home line nearly always turns it away. */
  SLOTS_PER_KEY = 2,
  /* Rows per table: enough to pay for emptying it, and few enough to follow keys that change over the batch. */
  MIN_GRAIN = 1 << 14,
  MAX_GRAIN = 1 << 20
};

/* Rows on their way to the list. */
typedef struct outbox {
  const roost_write *job;
  uint32_t count;
  uint64_t keys[ROOST_BLOCK_ROWS], values[ROOST_BLOCK_ROWS];
} outbox;

static void flush(outbox *box) {
  roost_shape shape = box->job->shape;
  roost_rows list = box->job->rows[ROOST_ROUTE_COMBINE];
  uint64_t first = roost_word_add(&box->job->progress->counters.listed, 4, box->count);
  for (uint32_t i = 0; i < box->count; i++) {
    roost_word_set(list.keys, first + i, shape.key_size, box->keys[i]);
    roost_word_set(list.values, first + i, shape.value_size, box->values[i]);
  }
  box->count = 0;
}

static void post(outbox *box, uint64_t key, uint64_t value) {
  box->keys[box->count] = key;
  box->values[box->count] = value;
  if (++box->count == ROOST_BLOCK_ROWS) flush(box);
}

static void post_row(roost_writer *writer, uint32_t row) {
  roost_shape shape = writer->job->shape;
  post(writer->state, roost_word_get(writer->rows.keys, row, shape.key_size), roost_write_value(shape, writer->job, writer->rows, row));
}

typedef struct combine_task {
  const roost_write *job;
  roost_run_visit *write;
} combine_task;

static void combine_rows(void *state, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  const combine_task *task = state;
  _Alignas(ROOST_LINE_BYTES) char slots[TABLE_BYTES + ROOST_SIDE_BYTES];
  memset(slots, 0xff, sizeof slots);
  roost_map_state tally = {0};
  roost_write own = *task->job;
  own.table = (roost_table){slots, own.table.seed, 1, TABLE_BYTES};
  own.state = &tally;
  own.capacity = TABLE_BYTES / roost_slot_size(own.shape) / SLOTS_PER_KEY;
  own.may_fill = true;

  outbox box = {.job = task->job};
  roost_writer writer;
  roost_writer_init(&writer, &own, own.rows[ROOST_ROUTE_DIRECT], ROOST_EXCLUSIVE, post_row);
  writer.state = &box;
  task->write(&writer, (uint32_t)begin, (uint32_t)end);
  task->write(&writer, 0, 0);
  for (uint64_t slot = 0, key, value; slot < roost_table_slot_count(own.shape, own.table); slot++)
    if (roost_table_entry(own.shape, own.table, slot, &key, &value)) post(&box, key, value);
  flush(&box);
}

roost_status roost_map_combine_cpu(roost_context *ctx, const roost_write *job) {
  if (job->progress->route != ROOST_ROUTE_COMBINE) return ROOST_OK;
  int threads = roost_threads_for(ctx, job->count, MIN_GRAIN);
  uint64_t grain = roost_min(MAX_GRAIN, roost_max(MIN_GRAIN, job->count / (4 * (uint64_t)threads)));
  roost_threads_run(threads, job->count, grain, combine_rows, &(combine_task){job, ROOST_ISA_PICK(ctx, roost_map_write)});
  return ROOST_OK;
}

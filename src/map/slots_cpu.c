/* Passes over a table's slots: rehash and export. */
#include "core/threads.h"
#include "map/cpu.h"

enum { BATCH_SLOTS = 1024, SLOTS_PER_THREAD = 1 << 15 };

/* The entries of some slots, as columns. */
typedef struct entries {
  uint64_t keys[BATCH_SLOTS], values[BATCH_SLOTS];
} entries;

ROOST_INLINE uint32_t gather_shape(roost_shape shape, roost_table table, uint64_t begin, uint64_t end,
                                   entries *to) {
  uint32_t count = 0;
  for (uint64_t slot = begin, key, value; slot < end; slot++) {
    bool held = roost_table_entry(shape, table, slot, &key, &value);
    roost_word_set(to->keys, count, shape.key_size, key);
    roost_word_set(to->values, count, shape.value_size, value);
    count += held;
  }
  return count;
}

/* Takes a batch of slots from `begin` on, but none from `end` on. */
static uint32_t gather(roost_shape shape, roost_table table, uint64_t begin, uint64_t end, entries *to) {
  return ROOST_WITH_SHAPE(gather_shape, shape, table, begin, roost_min(end, begin + BATCH_SLOTS), to);
}

typedef struct rehash_task {
  roost_table from;
  roost_write job;
  roost_run_visit *write;
  roost_access access;
} rehash_task;

static void rehash_slots(void *state, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  const rehash_task *task = state;
  entries batch;
  roost_writer writer;
  roost_writer_init(&writer, &task->job, (roost_rows){batch.keys, batch.values, NULL, false}, task->access,
                    NULL);
  for (; begin < end; begin += BATCH_SLOTS) {
    task->write(&writer, 0, gather(task->job.shape, task->from, begin, end, &batch));
    task->write(&writer, 0, 0);
  }
}

roost_status roost_map_rehash_cpu(roost_context *ctx, roost_shape shape, roost_table from, roost_table to) {
  uint64_t slots = roost_table_slot_count(shape, from);
  int threads = roost_threads_for(ctx, slots, SLOTS_PER_THREAD);
  rehash_task task = {from,
                      {.table = to, .shape = shape, .element_size = shape.value_size},
                      ROOST_ISA_PICK(ctx, roost_map_write),
                      threads > 1 ? ROOST_SHARED : ROOST_EXCLUSIVE};
  roost_threads_run(ctx, threads, slots, SLOTS_PER_THREAD, rehash_slots, &task);
  return ROOST_OK;
}

static void export_slots(void *state, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  const roost_export *job = state;
  size_t key_size = job->shape.key_size, value_size = job->shape.value_size;
  entries batch;
  for (; begin < end; begin += BATCH_SLOTS) {
    size_t count = gather(job->shape, job->table, job->first_slot + begin, job->first_slot + end, &batch);
    uint64_t at = roost_word_add(job->cursor, 8, count);
    if (job->keys) memcpy((char *)job->keys + at * key_size, batch.keys, count * key_size);
    if (job->values) memcpy((char *)job->values + at * value_size, batch.values, count * value_size);
  }
}

roost_status roost_map_export_cpu(roost_context *ctx, const roost_export *job) {
  if (*job->size > job->room)
    roost_fault_raise(job->fault);
  else
    roost_threads_run(ctx, roost_threads_for(ctx, job->slots, SLOTS_PER_THREAD), job->slots, SLOTS_PER_THREAD,
                      export_slots, (void *)job);
  return ROOST_OK;
}

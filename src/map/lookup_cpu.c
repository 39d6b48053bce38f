/* The CPU's direct and split lookups. */
#include "core/threads.h"
#include "map/cpu.h"

typedef struct lookup_task {
  const roost_context *ctx;
  roost_lookup job;
  const roost_tiles *tiles; /* NULL if the pieces are rows, not bins */
} lookup_task;

static void look_up(void *state, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  const lookup_task *task = state;
  roost_run_visit *read = roost_is_tagged(task->job.shape) ? ROOST_ISA_PICK(task->ctx, roost_map_read_tagged)
                                                           : ROOST_ISA_PICK(task->ctx, roost_map_read);
  roost_reader reader;
  reader.job = task->job;
  reader.backlog_count = 0;
  if (!task->tiles) read(&reader, (uint32_t)begin, (uint32_t)end);
  for (uint32_t bin = (uint32_t)begin; task->tiles && bin < end; bin++) {
    roost_tiles_prefetch_bin(task->ctx, task->tiles, bin, task->job.table.slots,
                             roost_table_bytes(task->job.table));
    roost_tiles_visit_cpu(task->tiles, bin, read, &reader);
  }
  read(&reader, 0, 0);
}

roost_status roost_map_lookup_cpu(roost_context *ctx, const roost_lookup *job) {
  int threads = roost_threads_for(ctx, job->count, ROOST_ROWS_PER_THREAD);
  roost_threads_run(ctx, threads, job->count, roost_cpu_grain(job->count, threads), look_up,
                    &(lookup_task){ctx, *job, NULL});
  return ROOST_OK;
}

roost_status roost_map_lookup_split_cpu(roost_context *ctx, const roost_lookup *job, const roost_tiles *tiles,
                                        roost_results sorted) {
  if (roost_gate_is_shut(tiles->split.gate)) return roost_map_lookup_cpu(ctx, job);
  lookup_task task = {ctx, {job->table, job->shape, tiles->rows.keys, job->count, sorted, NULL}, tiles};
  roost_tiles_split_cpu(ctx, tiles, (roost_rows){.keys = (void *)job->keys});
  roost_threads_run(ctx, roost_threads_for(ctx, job->count, ROOST_ROWS_PER_THREAD), tiles->bins, 1, look_up,
                    &task);
  roost_tiles_unsplit_cpu(ctx, tiles, sorted, job->results);
  return ROOST_OK;
}

/* The CPU's direct and split routes. */
#include "core/threads.h"
#include "map/cpu.h"

typedef struct write_task {
  const roost_context *ctx;
  const roost_write *job;
  roost_run_visit *write;
  roost_rows rows;
  roost_access access;
  const roost_tiles *tiles;
} write_task;

static void leave_pending(roost_writer *writer, uint32_t row) {
  __atomic_fetch_or(&writer->job->pending[row / 32], 1U << row % 32, __ATOMIC_RELAXED);
  writer->rejected++;
}

static void refuse(roost_writer *writer, uint32_t row) {
  (void)row;
  writer->rejected++;
}

static void clear_pending(const roost_write *job) {
  memset(job->pending, 0, roost_ceil_div(job->count, 32) * sizeof *job->pending);
}

/* Takes the pending rows in runs, and clears their bits, which those that find no room set again. */
static void write_pending(const write_task *task, roost_writer *writer, uint32_t begin, uint32_t end) {
  uint32_t run_begin = begin, run_end = begin;
  for (uint32_t first = begin; first < end; first += 32) {
    uint32_t bits = task->job->pending[first / 32];
    task->job->pending[first / 32] = 0;
    for (; bits; bits &= bits - 1) {
      uint32_t row = first + (uint32_t)__builtin_ctz(bits);
      if (row != run_end) {
        if (run_begin < run_end) task->write(writer, run_begin, run_end);
        run_begin = row;
      }
      run_end = row + 1;
    }
  }
  task->write(writer, run_begin, run_end);
}

static void write_rows(void *state, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  const write_task *task = state;
  const roost_write *job = task->job;
  roost_writer writer;
  roost_writer_init(&writer, job, task->rows, task->access, job->fault ? refuse : leave_pending);
  if (job->retry)
    write_pending(task, &writer, (uint32_t)begin, (uint32_t)end);
  else
    task->write(&writer, (uint32_t)begin, (uint32_t)end);
  task->write(&writer, 0, 0);
  if (writer.rejected && job->fault) roost_fault_raise(job->fault);
  if (writer.rejected && !job->fault) roost_word_add(&job->table.state->deferred, 8, writer.rejected);
}

roost_status roost_map_write_cpu(roost_context *ctx, const roost_write *given) {
  roost_write job = *given;
  uint32_t route = roost_write_route(&job), count = roost_write_count(&job, route);
  /* Owners leave their rows where they are, and mark those that they could not apply. */
  job.retry |= route == ROOST_ROUTE_SPLIT;
  if (job.pending && !job.retry) clear_pending(&job);
  job.may_fill = job.update != ROOST_UPDATE_ERASE && job.table.state->tally.size + count > job.capacity;
  int threads = roost_threads_for(ctx, count, ROOST_ROWS_PER_THREAD);
  write_task task = {ctx,
                     &job,
                     roost_is_tagged(job.shape)     ? ROOST_ISA_PICK(ctx, roost_map_write_tagged)
                     : roost_write_is_general(&job) ? roost_map_write_entries
                                                    : ROOST_ISA_PICK(ctx, roost_map_write),
                     job.rows[route],
                     threads > 1 ? ROOST_SHARED : ROOST_EXCLUSIVE,
                     NULL};
  roost_threads_run(ctx, threads, count, roost_cpu_grain(count, threads), write_rows, &task);
  return ROOST_OK;
}

static void own_bins(void *state, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  const write_task *task = state;
  roost_writer writer;
  roost_writer_init(&writer, task->job, task->rows, task->access, leave_pending);
  for (uint32_t bin = (uint32_t)begin; bin < end; bin++) {
    writer.allowance = roost_write_share(task->job, 1U << task->tiles->shift);
    roost_tiles_prefetch_bin(task->ctx, task->tiles, bin, task->job->table.slots,
                             roost_table_bytes(task->job->table));
    roost_tiles_visit_cpu(task->tiles, bin, task->write, &writer);
    task->write(&writer, 0, 0);
  }
  if (writer.rejected) roost_word_store(&task->job->progress->counters.listed, 4, task->job->count);
}

roost_status roost_map_own_cpu(roost_context *ctx, const roost_write *job, const roost_write_split *plan) {
  if (job->progress->route != ROOST_ROUTE_SPLIT) return ROOST_OK;
  const roost_tiles *tiles = &plan->tiles;
  roost_tiles_split_cpu(ctx, tiles, job->rows[ROOST_ROUTE_DIRECT]);
  clear_pending(job);
  write_task task = {ctx, job, ROOST_ISA_PICK(ctx, roost_map_write), tiles->rows, ROOST_OWNER, tiles};
  roost_threads_run(ctx, roost_threads_for(ctx, job->count, ROOST_ROWS_PER_THREAD), tiles->bins, 1, own_bins,
                    &task);
  return ROOST_OK;
}

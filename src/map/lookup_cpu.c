/* The CPU's lookups. Prefetching makes them as fast as a split would, so they need none. */
#include "core/threads.h"
#include "map/sieve.h"

typedef struct lookup_task {
  const roost_context *ctx;
  const roost_lookup *job;
} lookup_task;

void roost_map_read_rows(const roost_context *ctx, const roost_lookup *job, uint32_t begin, uint32_t end) {
  roost_run_visit *read = roost_is_tagged(job->shape) ? ROOST_ISA_PICK(ctx, roost_map_read_tagged)
                                                      : ROOST_ISA_PICK(ctx, roost_map_read);
  roost_reader reader;
  reader.job = *job;
  reader.backlog_count = 0;
  read(&reader, begin, end);
  read(&reader, 0, 0);
}

static void look_up(void *state, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  const lookup_task *task = state;
  roost_map_read_rows(task->ctx, task->job, (uint32_t)begin, (uint32_t)end);
}

roost_status roost_map_lookup_cpu(roost_context *ctx, const roost_lookup *job, size_t scratch_budget) {
  const int threads = roost_threads_for(ctx, job->count, ROOST_ROWS_PER_THREAD);
  if (!roost_sieve_try(ctx, job, threads, scratch_budget))
    roost_threads_run(ctx, threads, job->count, roost_cpu_grain(job->count, threads), look_up,
                      &(lookup_task){ctx, job});
  return ROOST_OK;
}

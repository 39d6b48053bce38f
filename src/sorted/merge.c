#include "sorted/merge.h"

#include "core/threads.h"

#ifdef ROOST_WITH_CUDA
#include "core/cuda.h"
#endif

enum {
  INSERTION_ITEMS = 8,
  /* A CPU's task. It pays for waking a thread and for two searches, and is whole runs of a sort's first step.
   */
  PIECE_ITEMS = 1 << 14,
  /* Few, so that the searches spread over the device. */
  CUT_THREADS = 64
};

roost_status roost_merger_open(roost_context *ctx, const roost_kernel *kernel, const void *args,
                               uint64_t count, roost_arena *arena, roost_merger *merger) {
  *merger = (roost_merger){.kernel = kernel, .args = args, .tile = INSERTION_ITEMS};
  if (ctx->backend == ROOST_BACKEND_CPU) return ROOST_OK;
  ROOST_TRY(ctx->ops->load(ctx, kernel, &merger->loaded));
  merger->tile = (int64_t)merger->loaded.threads * merger->loaded.items;
  merger->cuts =
      roost_arena_take(arena, roost_ceil_div(count, (uint64_t)merger->tile) * sizeof *merger->cuts);
  return ROOST_OK;
}

typedef struct merge_task {
  const roost_merger *merger;
  roost_merge_job job;
} merge_task;

static void run_piece(void *state, uint64_t begin, uint64_t end, int thread) {
  const merge_task *task = state;
  (void)thread;
  task->merger->kernel->cpu.run(&(roost_piece){.args = task->merger->args,
                                               .box = {{0, 0, (int64_t)begin}, {1, 1, (int64_t)end}},
                                               .merge = &task->job});
}

#ifdef ROOST_WITH_CUDA
static roost_status launch(roost_context *ctx, const roost_merger *merger, roost_merge_job job,
                           uint64_t blocks, uint32_t threads) {
  roost_gpu_job parameters = {.merge = job};
  void *arguments[] = {&parameters, (void *)merger->args};
  return roost_launch_with(ctx, merger->loaded.handle, (roost_grid){blocks, threads, 0, {0}}, arguments,
                           false);
}

static roost_status run_on_gpu(roost_context *ctx, const roost_merger *merger, roost_merge_job job) {
  const uint64_t tiles = roost_ceil_div((uint64_t)job.count, (uint64_t)merger->tile);
  const uint32_t threads = (uint32_t)roost_min(CUT_THREADS, merger->loaded.threads);
  job.cuts = merger->cuts;
  if (job.step == ROOST_MERGE_WALK && tiles > 1) {
    roost_merge_job search = job;
    search.step = ROOST_MERGE_CUT;
    ROOST_TRY(launch(ctx, merger, search, roost_ceil_div(tiles, threads), threads));
  }
  return launch(ctx, merger, job, tiles, merger->loaded.threads);
}
#endif

roost_status roost_merger_run(roost_context *ctx, const roost_merger *merger, roost_merge_job job) {
  const uint64_t count = (uint64_t)job.count;
#ifdef ROOST_WITH_CUDA
  if (ctx->backend == ROOST_BACKEND_CUDA && count) return run_on_gpu(ctx, merger, job);
#endif
  roost_threads_run(ctx, roost_threads_for(ctx, count, PIECE_ITEMS), count, PIECE_ITEMS, run_piece,
                    &(merge_task){merger, job});
  return ROOST_OK;
}

static roost_status merge_in(roost_context *ctx, roost_arena *arena, const void *state) {
  const merge_task *task = state;
  roost_merger merger;
  ROOST_TRY(roost_merger_open(ctx, task->merger->kernel, task->merger->args, (uint64_t)task->job.count, arena,
                              &merger));
  return arena->base ? roost_merger_run(ctx, &merger, task->job) : ROOST_OK;
}

roost_status roost_merge_once(roost_context *ctx, const roost_kernel *kernel, const void *args,
                              roost_merge_job job) {
  return roost_borrow(ctx, "a merge", merge_in,
                      &(merge_task){&(roost_merger){.kernel = kernel, .args = args}, job});
}

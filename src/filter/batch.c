/* Between a caller's keys and a back end. Keys that are not plain words are hashed into scratch memory first.
 */
#include "core/arrays.h"
#include "filter/filter.h"
#include "primitives/run.h"

enum { KEYS, FLAGS };

enum {
  SCRATCH_FACTOR = 3,
  OUTCOME_SCRATCH_FACTOR = 5,
  /* A split that needs more for each row has too few rows for its table, and smaller batches would not help.
   */
  MAX_ROW_BYTES = 48,
  /* A position among four times this many rows fits 32 bits. */
  MAX_BATCH_ROWS = 1 << 29,
  /* With no memory to hash this many rows, a call fails. */
  MIN_HASHED_ROWS = 64
};

typedef struct batches {
  const roost_filter_op *op;
  const roost_filter_backend *backend;
  roost_filter_job job;
  uint64_t most_rows; /* lowered if there is no memory */
} batches;

static bool needs_hashing(const roost_filter_job *job) {
  const roost_coder coder = job->filter.coder;
  return !roost_is_word_array(job->keys, coder.key_size) || coder.key_type == ROOST_KEY_FLOAT;
}

static bool splits(const roost_context *ctx, const batches *call, const roost_filter_job *job) {
  return ctx->path != ROOST_PATH_DIRECT && call->backend->wants_split(ctx, call->op, job);
}

static roost_arena measure(roost_context *ctx, const batches *call, const roost_filter_job *job, bool split) {
  roost_arena arena = {NULL, 0};
  roost_arena_take(&arena, needs_hashing(job) ? job->count * sizeof(uint64_t) : 0);
  if (split) (void)call->backend->split(ctx, call->op, job, &arena);
  return arena;
}

static bool get_scratch(roost_context *ctx, const batches *call, const roost_filter_job *job, bool split,
                        size_t budget, roost_arena *arena) {
  *arena = measure(ctx, call, job, split);
  return arena->used <= budget && roost_scratch_get(ctx, arena);
}

/* Clears `*done` if there is no memory for the hashes. */
static roost_status run_batch(roost_context *ctx, const batches *call, roost_filter_job job, size_t budget,
                              bool *done) {
  roost_arena arena;
  const bool split = splits(ctx, call, &job) && get_scratch(ctx, call, &job, true, budget, &arena);
  *done = split || get_scratch(ctx, call, &job, false, budget, &arena);
  if (!*done) return ROOST_OK;
  if (needs_hashing(&job)) {
    const roost_hash_args args = {job.filter.coder, job.keys,
                                  roost_arena_take(&arena, job.count * sizeof(uint64_t))};
    ROOST_TRY(roost_run_own(ctx, &roost_hash_keys, job.count, &args, NULL));
    job.keys = args.hashes, job.filter.coder = roost_coder_of_hashes(job.filter.coder);
  }
  return split ? call->backend->split(ctx, call->op, &job, &arena)
               : call->backend->direct(ctx, call->op, &job);
}

/* Narrow keys may have too little scratch memory for all of a chunk's codes at once. A smaller batch needs a
 * little more for each row. */
static uint64_t affordable_rows(roost_context *ctx, const batches *call, roost_filter_job job,
                                size_t budget) {
  job.count = (uint32_t)roost_min(job.count, MAX_BATCH_ROWS);
  const size_t needed = measure(ctx, call, &job, splits(ctx, call, &job)).used;
  if (needed <= budget) return job.count;
  return (budget - ROOST_BASE_SCRATCH / 2) /
         roost_min(roost_ceil_div(needed + needed / 8, job.count), MAX_ROW_BYTES);
}

static roost_status run_chunk(roost_context *ctx, roost_chunk *chunk, void *state) {
  batches *call = state;
  roost_filter_job job = call->job;
  job.keys = chunk->arrays[KEYS], job.flags = chunk->arrays[FLAGS], job.count = chunk->rows;
  const uint64_t affordable = affordable_rows(ctx, call, job, chunk->scratch_budget);
  for (uint32_t left = chunk->rows; left;) {
    bool done;
    job.count = (uint32_t)roost_ceil_div(left, roost_ceil_div(left, roost_min(affordable, call->most_rows)));
    ROOST_TRY(run_batch(ctx, call, job, chunk->scratch_budget, &done));
    if (!done && job.count <= MIN_HASHED_ROWS) return ROOST_ERROR_NO_MEMORY;
    if (!done) {
      call->most_rows = job.count / 2;
      continue;
    }
    left -= job.count;
    job.keys = (const char *)job.keys + (size_t)job.count * job.filter.coder.key_size;
    if (job.flags) job.flags += job.count;
  }
  return ROOST_OK;
}

roost_status roost_filter_run(roost_context *ctx, const roost_filter_op *op, roost_filter_job job,
                              uint64_t n) {
  batches call = {op, &roost_filter_cpu, job, MAX_BATCH_ROWS};
#ifdef ROOST_WITH_CUDA
  if (ctx->backend == ROOST_BACKEND_CUDA) call.backend = &roost_filter_cuda;
#endif
  const roost_bulk_call bulk = {
      .arrays = {[KEYS] = {job.filter.coder.by_index ? "indices" : "keys", (void *)job.keys,
                           job.filter.coder.key_size, ROOST_INPUT},
                 [FLAGS] = {op->flags_name, job.flags, op->reads || job.flags, ROOST_OUTPUT}},
      .unaligned = !job.filter.coder.by_index,
      .rows = n,
      .scratch_factor = job.flags && !op->reads ? OUTCOME_SCRATCH_FACTOR : SCRATCH_FACTOR,
      .work = run_chunk,
      .state = &call};
  return roost_bulk_run(ctx, &bulk);
}

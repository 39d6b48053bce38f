/* A GPU's membership by a table of rows. Each block makes its own of a tiny set, so that takes one launch. */
#include "core/memory.h"
#include "map/row_table.cuh"
#include "relational/isin.h"

enum {
  THREADS = 512,
  /* Keeps a miss to about one look. */
  SLOTS_PER_ROW = 4,
  TINY_SET_ROWS = 2048,
  /* With more keys, a map's faster lookups pay for its making. */
  MAX_KEYS = 1 << 21
};

struct search {
  roost_row_table table;
  roost_membership job;
};

ROOST_DEVICE void enter_set(const roost_row_table &table, const roost_keys &set, uint64_t first,
                            uint64_t step) {
  bool late;
  for (uint64_t row = first; row < set.count; row += step)
    if (roost_mask_has(set.valid, row)) roost_row_enter(table, roost_seek_row(table, set.data, row), &late);
}

static __global__ void __launch_bounds__(THREADS) enter_kernel(const __grid_constant__ search work) {
  enter_set(work.table, work.job.set, roost_grid_thread(), roost_grid_threads());
}

static __global__ void __launch_bounds__(THREADS) find_kernel(const __grid_constant__ search work) {
  const roost_keys &keys = work.job.keys;
  roost_row_table table = work.table;
  roost_take_turn();
  if (!table.slots) {
    table.slots = (uint32_t *)roost_shared();
    roost_block_set(table.slots, 4 * table.count, 0);
    __syncthreads();
    enter_set(table, work.job.set, threadIdx.x, THREADS);
    __syncthreads();
  }
  for (uint64_t row = roost_grid_thread(); row < keys.count; row += roost_grid_threads()) {
    uint32_t held = 0;
    if (roost_mask_has(keys.valid, row))
      roost_row_probe(
          table, roost_seek_row(table, keys.data, row), [](const uint32_t *slot) { return *slot; }, &held);
    work.job.found[row] = held != 0;
  }
}

roost_status roost_isin_cuda(roost_context *ctx, const roost_membership *job, bool *done) {
  if (job->keys.count > MAX_KEYS || job->set.count > MAX_KEYS / 8) return ROOST_OK;
  search work = {roost_row_table_for(job->set, job->keys.data, SLOTS_PER_ROW, 1), *job};
  const bool tiny = job->set.count <= TINY_SET_ROWS;
  const uint32_t bytes = 4 * work.table.count;
  roost_arena arena = {NULL, tiny ? 0 : bytes};
  *done = bytes && arena.used <= ctx->scratch_limit && roost_scratch_get(ctx, &arena);
  if (!*done) return ROOST_OK;
  work.table.slots = (uint32_t *)arena.base;
  if (!tiny) {
    ROOST_TRY(roost_set_bytes(ctx, arena.base, bytes, 0));
    ROOST_TRY(roost_launch(ctx, (const void *)enter_kernel,
                           {roost_ceil_div(job->set.count, THREADS), THREADS, 0, {0}}, &work));
  }
  return roost_launch_early(
      ctx, (const void *)find_kernel,
      roost_grid_of(ctx, roost_ceil_div(job->keys.count, THREADS), THREADS, tiny ? bytes : 0, 1), &work);
}

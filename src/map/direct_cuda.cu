/* The direct write pass: one thread per row. Every route ends with it, and it alone refuses or defers a row.
 */
#include "map/admission_cuda.cuh"
#include "map/lanes_cuda.cuh"
#include "map/merge_cuda.cuh"
#include "map/put_cuda.cuh"
#include "map/turns_cuda.cuh"

enum {
  THREADS = ROOST_MERGE_THREADS,
  ERASE_REGISTERS = 40,
  WORD_REGISTERS = 48,
  ENTRY_REGISTERS = 64,
  /* Per multiprocessor, and all there at once. More would end with more atomic adds to one line. */
  ERASE_BLOCKS = 6,
  WAVES = 4,
  /* Per multiprocessor, for a list. A split's is most often empty, and then each block is only a delay. */
  LIST_BLOCKS = 5,
  /* An insert only reads a key that is there, so merging gains only while keys are new. */
  MAX_MERGED_INSERTS = 1 << 21
};

ROOST_DEVICE roost_put put_entries(roost_shape shape, const roost_write &job, roost_admission *block,
                                   bool due, const void *key, const void *value) {
  const roost_quest quest = roost_quest_for(shape, job.table, key);
  return roost_admit(job, block, due,
                     [&](bool may_add) { return roost_write_entry(shape, &job, &quest, value, may_add); });
}

/* For a shape with a fast path. */
ROOST_DEVICE roost_put put_held(roost_shape shape, bool as_entries, const roost_write &job,
                                roost_admission *block, bool due, roost_row row) {
  const roost_row_words words = roost_words_of(row);
  if (roost_is_tagged(shape) || as_entries)
    return put_entries(shape, job, block, due, words.key, words.value);
  roost_probe probe = roost_probe_start(shape, job.table, roost_held_word(row.key, shape.key_size));
  return roost_admit(job, block, due, [&](bool may_add) {
    return roost_table_put(shape, job.table, &probe, roost_held_word(row.value, shape.value_size), job.update,
                           may_add);
  });
}

ROOST_DEVICE roost_put merge_and_put(roost_shape shape, bool as_entries, const roost_write &job,
                                     roost_admission *block, bool due, roost_row row) {
  const uint32_t lane =
      roost_is_tagged(shape) ? roost_lane() : roost_merge_runs(shape, job.update, due, &row);
  uint32_t thread = threadIdx.x;
  due &= lane == roost_lane();
  if (job.merges) thread = roost_merge_block(shape, job.update, job.table.seed, due, &row);
  const roost_put put = put_held(shape, as_entries, job, block, due && thread == threadIdx.x, row);
  if (!block->ticketed) return put;
  bool left_out = put == ROOST_PUT_ABSENT;
  if (job.merges) left_out = roost_merge_is_left_out(thread, left_out);
  return __shfl_sync(ROOST_WHOLE_WARP, left_out, (int)lane) ? ROOST_PUT_ABSENT : put;
}

/* Every thread of the block calls it, with a row that exists. */
template <uint32_t KEY, uint32_t VALUE>
ROOST_DEVICE roost_put put_any(bool as_entries, const roost_write &job, roost_admission *block,
                               roost_rows rows, uint32_t row, bool due) {
  if (KEY)
    return merge_and_put({KEY, VALUE}, as_entries, job, block, due,
                         roost_write_row({KEY, VALUE}, job, rows, row));
  const void *key = roost_row_key_at(job.shape, rows, row),
             *value = rows.values ? roost_row_value_at(job.shape, rows, row) : (const void *)&job.constant;
  if (roost_is_tagged(job.shape)) return put_entries(job.shape, job, block, due, key, value);
  return job.shape.key_size == 4 ? put_entries({4, 8}, job, block, due, key, value)
                                 : put_entries({8, 8}, job, block, due, key, value);
}

template <uint32_t KEY, uint32_t VALUE>
ROOST_DEVICE void write_rows(const roost_write &job, bool as_entries) {
  roost_take_turn();
  uint32_t route = roost_write_route(&job), count = roost_write_count(&job, route), left_out = 0;
  if (blockIdx.x * THREADS >= count) return;
  const roost_rows &rows = job.rows[route];
  const uint32_t stride = roost_turn_stride(job, count);
  roost_admission block = {};
  /* Blocks may disagree on this. If any finds that all the rows fit, they do. */
  if (job.may_fill)
    block.ticketed = __syncthreads_or(
        threadIdx.x == 0 && roost_word_load(&job.table.state->tally.size, 8) + count > job.capacity);
  block.rounds = (count - 1 - blockIdx.x * THREADS) / (gridDim.x * THREADS) + 1;
  for (uint32_t first = blockIdx.x * THREADS; block.rounds; first += gridDim.x * THREADS, block.rounds--) {
    uint32_t turn = first + threadIdx.x, row = roost_row_of_turn(min(turn, count - 1), stride, count);
    bool due = turn < count && roost_write_is_due(&job, turn);
    roost_put put = put_any<KEY, VALUE>(as_entries, job, &block, rows, row, due);
    if (due && job.outcomes) job.outcomes[roost_row_id(rows, row)] = (uint8_t)put;
    left_out += put == ROOST_PUT_ABSENT;
    if (!job.may_fill || job.fault) continue;
    uint32_t pending = __ballot_sync(ROOST_WHOLE_WARP, put == ROOST_PUT_ABSENT);
    if (roost_lane() == 0 && turn < count) job.pending[turn / ROOST_WARP] = pending;
  }
  if (!block.ticketed) roost_admission_settle(job, &block);
  if (!block.full) return;
  left_out = roost_block_sum(left_out);
  if (threadIdx.x != 0 || left_out == 0) return;
  if (job.fault)
    roost_fault_raise(job.fault);
  else
    roost_word_add(&job.table.state->deferred, 8, left_out);
}

template <uint32_t KEY, uint32_t VALUE>
static __global__ void __maxnreg__(WORD_REGISTERS) words_kernel(const __grid_constant__ roost_write job) {
  write_rows<KEY, VALUE>(job, false);
}

template <uint32_t KEY, uint32_t VALUE>
static __global__ void __maxnreg__(ENTRY_REGISTERS) entries_kernel(const __grid_constant__ roost_write job) {
  write_rows<KEY, VALUE>(job, true);
}

template <uint32_t KEY, uint32_t VALUE>
static __global__ void __maxnreg__(ERASE_REGISTERS) erase_kernel(const __grid_constant__ roost_write job) {
  roost_take_turn();
  const roost_shape shape = roost_shape_or(KEY, VALUE, job.shape);
  const uint32_t route = roost_write_route(&job), count = roost_write_count(&job, route);
  if (blockIdx.x * THREADS >= count) return;
  const roost_rows &rows = job.rows[route];
  roost_admission block = {};
  for (uint32_t row = blockIdx.x * THREADS + threadIdx.x; row - roost_lane() < count;
       row += gridDim.x * THREADS) {
    const bool due = row < count;
    if (row + gridDim.x * THREADS < count)
      roost_prefetch(roost_row_key_at(shape, rows, row + gridDim.x * THREADS));
    roost_row_words words;
    const roost_quest quest = roost_quest_of_row<KEY>(shape, job.table, rows, min(row, count - 1), &words);
    const bool erased = roost_is_tagged(shape) ? due && roost_entry_erase(shape, job.table, &quest)
                                               : roost_warp_erase(shape, job.table, quest, due);
    block.added += erased;
    if (due && job.outcomes) job.outcomes[roost_row_id(rows, row)] = erased;
  }
  roost_admission_settle(job, &block);
}

static const void *kernel_for(const roost_write *job) {
  if (job->update == ROOST_UPDATE_ERASE) return ROOST_KERNEL_FOR_ALL(erase_kernel, job->shape);
  if (!roost_write_is_general(job) && !job->may_have_marks) return ROOST_KERNEL_FOR(words_kernel, job->shape);
  if (roost_write_is_general(job) && !roost_is_tagged(job->shape)) return (const void *)entries_kernel<0, 0>;
  return ROOST_KERNEL_FOR_ALL(entries_kernel, job->shape);
}

static bool merges(const roost_write *job) {
  return roost_write_is_fast(job) && job->update != ROOST_UPDATE_ERASE &&
         (job->update != ROOST_UPDATE_KEEP || job->count < MAX_MERGED_INSERTS);
}

roost_status roost_map_write_cuda(roost_context *ctx, const roost_write *job) {
  roost_write pass = *job;
  roost_grid grid = roost_grid_of(ctx, roost_ceil_div(job->count, THREADS), THREADS, 0, WAVES);
  pass.merges = merges(job);
  grid.shared_bytes = pass.merges ? sizeof(roost_meeting) : 0;
  if (job->update == ROOST_UPDATE_ERASE)
    grid.blocks = roost_min(grid.blocks, (uint64_t)ctx->hardware.units * ERASE_BLOCKS);
  if (job->lists_only) grid.blocks = roost_min(grid.blocks, (uint64_t)ctx->hardware.units * LIST_BLOCKS);
  return roost_launch_early(ctx, kernel_for(job), grid, &pass);
}

/* The direct write pass: one thread per row. Every route ends with it, and it alone refuses or defers a row.
 */
#include "map/turns_cuda.cuh"

enum {
  THREADS = 256,
  REGISTERS = 40,
  WAVES = 4,
  /* Per multiprocessor, for a list. It is most often empty, and then each block is only a delay. */
  LIST_BLOCKS = 4
};

/* A block's dealings with the tally. */
struct admission {
  bool ticketed;  /* the rows may not all fit */
  bool full;      /* the map has been seen full */
  uint32_t added; /* by this thread, and not yet settled */
};

ROOST_DEVICE void settle(const roost_write &job, admission *block, uint32_t tickets) {
  uint32_t added = roost_block_sum(block->added);
  if (threadIdx.x == 0) roost_tally_settle(&job.state->tally, tickets, added);
  block->added = 0;
}

/* Takes tickets for the threads that want one, and returns how many. Passes barriers. */
ROOST_DEVICE uint32_t take_tickets(const roost_write &job, admission *block, bool wants, bool *has_ticket) {
  const uint64_t seen_full = ~(uint64_t)0;
  uint32_t wanted, turn = roost_block_scan(wants, &wanted);
  uint64_t answer = 0;
  if (threadIdx.x == 0) {
    answer = roost_tally_take(&job.state->tally, job.capacity, wanted);
    if (!answer && roost_tally_is_full(&job.state->tally, job.capacity)) answer = seen_full;
  }
  answer = roost_block_broadcast(answer);
  block->full = answer == seen_full;
  uint32_t tickets = block->full ? 0 : (uint32_t)answer;
  *has_ticket = turn < tickets;
  return tickets;
}

/* With tickets, rows look first, so that only those with new keys compete for them. */
ROOST_DEVICE roost_put put_rows(roost_shape shape, const roost_write &job, admission *block, bool due,
                                uint64_t key, uint64_t value) {
  roost_probe probe = roost_probe_start(shape, job.table, key);
  roost_put put = due ? ROOST_PUT_ABSENT : ROOST_PUT_UPDATED;
  bool may_add = !block->ticketed;
  for (uint32_t tickets = 0;; tickets = take_tickets(job, block, put == ROOST_PUT_ABSENT, &may_add)) {
    if (put == ROOST_PUT_ABSENT) {
      put = roost_table_put(shape, job.table, &probe, value, job.update, may_add);
      block->added += put == ROOST_PUT_ADDED;
    }
    if (tickets) settle(job, block, tickets);
    if (!block->ticketed || block->full || !__syncthreads_or(put == ROOST_PUT_ABSENT)) return put;
  }
}

/* Neighbours with one key would queue for its slot, so the first of them takes the others' values. Returns
 * the lane that acts for this one. */
ROOST_DEVICE uint32_t merge_runs(roost_shape shape, roost_update update, bool due, uint64_t key,
                                 uint64_t *value) {
  uint32_t dues = __ballot_sync(ROOST_WHOLE_WARP, due);
  uint32_t followers =
      __ballot_sync(ROOST_WHOLE_WARP, key == __shfl_up_sync(ROOST_WHOLE_WARP, key, 1)) & dues & dues << 1;
  if (!followers) return roost_lane();
  uint32_t behind = __ffs((int)~(followers >> 1 >> roost_lane())) - 1;
  for (uint32_t distance = 1; shape.value_size && update != ROOST_UPDATE_KEEP && distance < ROOST_WARP;
       distance *= 2) {
    uint64_t other = __shfl_down_sync(ROOST_WHOLE_WARP, *value, distance);
    if (distance <= behind) *value = roost_update_apply(update, shape.value_size, *value, other);
  }
  return roost_lane() - __clz((int)(~followers << (ROOST_WARP - 1 - roost_lane())));
}

template <uint32_t KEY, uint32_t VALUE>
static __global__ void __maxnreg__(REGISTERS) write_kernel(const __grid_constant__ roost_write job) {
  roost_take_turn();
  const roost_shape shape = {KEY, VALUE};
  uint32_t route = roost_write_route(&job), count = roost_write_count(&job, route), left_out = 0;
  if (blockIdx.x * THREADS >= count) return;
  const roost_rows &rows = job.rows[route];
  const uint32_t stride = roost_turn_stride(job, count);
  admission block = {};
  /* Blocks may disagree on this. If any finds that all the rows fit, they do. */
  if (job.may_fill)
    block.ticketed = __syncthreads_or(threadIdx.x == 0 &&
                                      roost_word_load(&job.state->tally.size, 8) + count > job.capacity);
  for (uint32_t first = blockIdx.x * THREADS; first < count; first += gridDim.x * THREADS) {
    uint32_t turn = first + threadIdx.x, row = roost_row_of_turn(turn, stride, count);
    bool due = turn < count && roost_write_is_due(&job, turn);
    uint64_t key = due ? roost_row_key(rows, row, KEY) : 0,
             value = due ? roost_write_value(shape, &job, rows, row) : 0;
    uint32_t leader = merge_runs(shape, job.update, due, key, &value);
    roost_put put = put_rows(shape, job, &block, due && leader == roost_lane(), key, value);
    if (__shfl_sync(ROOST_WHOLE_WARP, put == ROOST_PUT_ABSENT, (int)leader)) put = ROOST_PUT_ABSENT;
    if (due && job.outcomes) job.outcomes[roost_row_id(rows, row)] = roost_outcome_of(put);
    left_out += put == ROOST_PUT_ABSENT;
    if (!job.may_fill || job.fault) continue;
    uint32_t pending = __ballot_sync(ROOST_WHOLE_WARP, put == ROOST_PUT_ABSENT);
    if (roost_lane() == 0 && turn < count) job.pending[turn / ROOST_WARP] = pending;
  }
  if (!block.ticketed) settle(job, &block, 0);
  if (!block.full) return;
  left_out = roost_block_sum(left_out);
  if (threadIdx.x != 0 || left_out == 0) return;
  if (job.fault)
    roost_fault_raise(job.fault);
  else
    roost_word_add(&job.state->deferred, 8, left_out);
}

roost_status roost_map_write_cuda(roost_context *ctx, const roost_write *job) {
  roost_grid grid = roost_grid_of(ctx, roost_ceil_div(job->count, THREADS), THREADS, 0, WAVES);
  if (job->lists_only) grid.blocks = roost_min(grid.blocks, (uint64_t)ctx->hardware.units * LIST_BLOCKS);
  return roost_launch_early(ctx, ROOST_KERNEL_FOR(write_kernel, job->shape), grid, job);
}

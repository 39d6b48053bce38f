/* How a block of the direct pass gets tickets for its new keys.
 *
 * All blocks share one tally, so a block that meets new keys round after round takes tickets for several
 * rounds at once. It settles them all before it asks for more, so no block waits while it holds any. */
#ifndef ROOST_MAP_ADMISSION_CUDA_CUH
#define ROOST_MAP_ADMISSION_CUDA_CUH

#include "core/block.cuh"
#include "map/map.h"

enum { ROOST_MAX_STOCKED_ROUNDS = 16 };

struct roost_admission {
  bool ticketed;        /* the rows may not all fit */
  bool full;            /* the map has been seen full */
  uint32_t added;       /* by this thread, and not yet settled */
  uint32_t held, spare; /* the block's tickets, and those of them that no thread has had */
  uint32_t rounds;      /* that the block has left, with this one */
};

/* Passes a barrier, and needs one since the block's last scan or sum. */
ROOST_DEVICE void roost_admission_settle(const roost_write &job, roost_admission *block) {
  const uint32_t added = roost_block_sum(block->added);
  if (threadIdx.x == 0) roost_write_settle(&job, block->held, added);
  block->added = block->held = block->spare = 0;
}

ROOST_DEVICE void roost_admission_restock(const roost_write &job, roost_admission *block, uint32_t wanted) {
  const uint64_t seen_full = ~(uint64_t)0;
  uint64_t answer = 0;
  if (block->held) {
    __syncthreads();
    roost_admission_settle(job, block);
  }
  if (threadIdx.x == 0) {
    answer = roost_tally_take(&job.table.state->tally, job.capacity,
                              (uint64_t)wanted * min(block->rounds, ROOST_MAX_STOCKED_ROUNDS));
    if (!answer && roost_tally_is_full(&job.table.state->tally, job.capacity)) answer = seen_full;
  }
  answer = roost_block_broadcast(answer);
  block->full = answer == seen_full;
  block->held = block->spare = block->full ? 0 : (uint32_t)answer;
}

/* Returns whether this thread gets a ticket, if it wants one. Passes barriers. */
ROOST_DEVICE bool roost_admission_deal(const roost_write &job, roost_admission *block, bool wants) {
  uint32_t wanted;
  const uint32_t turn = roost_block_scan(wants, &wanted);
  if (wanted > block->spare) roost_admission_restock(job, block, wanted);
  const bool gets = turn < block->spare;
  block->spare -= min(wanted, block->spare);
  return gets;
}

/* One round, in which `put_row(may_add)` writes the thread's row. With tickets, rows look first, so that only
 * those with new keys compete for them. A round without new keys ends the block's stock. */
template <typename Put>
ROOST_DEVICE roost_put roost_admit(const roost_write &job, roost_admission *block, bool due, Put put_row) {
  roost_put put = due ? ROOST_PUT_ABSENT : ROOST_PUT_UPDATED;
  bool dealt = false;
  for (bool may_add = !block->ticketed;;
       may_add = roost_admission_deal(job, block, put == ROOST_PUT_ABSENT), dealt = true) {
    if (put == ROOST_PUT_ABSENT) {
      put = put_row(may_add);
      block->added += put == ROOST_PUT_ADDED;
    }
    if (!block->ticketed || block->full) return put;
    if (!__syncthreads_or(put == ROOST_PUT_ABSENT)) break;
  }
  if (block->held && (!dealt || block->rounds == 1)) roost_admission_settle(job, block);
  return put;
}

#endif

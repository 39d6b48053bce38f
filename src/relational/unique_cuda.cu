/* The groups of few rows, by a table of rows. The host waits only at the end. A slot's second word counts its
 * rows, and then takes its group's number. */
#include "map/row_table.cuh"
#include "primitives/run.h"
#include "relational/unique.h"

#include <roost/kernel.h>

enum { THREADS = 256, SLOTS_PER_ROW = 2 };

/* In a place: the row is known not to be its key's first. A null row has all the bits. */
#define LATE 0x80000000U
#define NO_PLACE 0xffffffffU

struct numbering {
  roost_row_table table;
  roost_unique_args args;
  uint32_t *places; /* of each row's slot, in words */
};

/* Atomic operations on one slot take turns, so the first lane with a key acts for the others that have it. */
static __global__ void __launch_bounds__(THREADS) enter_kernel(const __grid_constant__ numbering work) {
  const roost_row_table &table = work.table;
  const uint64_t row = roost_grid_thread();
  const bool present = row < work.args.rows && roost_mask_has(work.args.valid, row);
  const roost_sought_row key = roost_seek_row(table, table.keys, present ? row : 0);
  const uint32_t alike =
                     __match_any_sync(ROOST_WHOLE_WARP, key.hash) & __ballot_sync(ROOST_WHOLE_WARP, present),
                 leader = present ? __ffs((int)alike) - 1 : roost_lane();
  const bool follows =
      leader != roost_lane() && roost_row_has(table, (uint32_t)row - roost_lane() + leader, key);
  const uint32_t followers = alike & __ballot_sync(ROOST_WHOLE_WARP, follows);
  uint32_t place = NO_PLACE;
  bool late = true;
  if (present && !follows) {
    uint32_t *const slot = roost_row_enter(table, key, &late);
    if (work.args.groups.counts)
      atomicAdd(slot + 1, 1 + (leader == roost_lane() ? roost_ones(followers) : 0));
    place = (uint32_t)(slot - table.slots);
  }
  place = __shfl_sync(ROOST_WHOLE_WARP, place, (int)(follows ? leader : roost_lane()));
  if (row < work.args.rows) work.places[row] = place | (late ? LATE : 0);
}

ROOST_INLINE uint32_t is_first(int64_t row, const numbering *work) {
  return work->places[row] < LATE && work->table.slots[work->places[row]] == ~(uint32_t)row;
}

ROOST_INLINE void number_first(int64_t row, uint32_t before, uint32_t through, const numbering *work) {
  if (through == before) return;
  uint32_t *const word = work->table.slots + work->places[row] + 1;
  roost_group_write(&work->args, before, (uint32_t)row, work->args.groups.counts ? *word : 0);
  *word = before;
}

ROOST_DECLARE_KERNEL(roost_number_few_rows);
ROOST_SCAN_KERNEL(roost_number_few_rows, is_first, number_first, numbering, roost_sum_u32);

static __global__ void __launch_bounds__(THREADS) inverse_kernel(const __grid_constant__ numbering work) {
  const uint64_t row = roost_grid_thread();
  roost_take_turn();
  if (row >= work.args.rows) return;
  const uint32_t place = work.places[row];
  roost_index_set(work.args.groups.inverse, (int64_t)row, work.args.groups.index_size,
                  place == NO_PLACE ? -1 : (int64_t)work.table.slots[place % LATE + 1]);
}

static void lay_out(numbering *work, roost_arena *arena) {
  work->table.slots = (uint32_t *)roost_arena_take(arena, sizeof(uint32_t[2]) * work->table.count);
  work->places = (uint32_t *)roost_arena_take(arena, sizeof(uint32_t) * work->args.rows);
}

roost_status roost_unique_cuda(roost_context *ctx, roost_keys keys, roost_groups groups, uint64_t *count,
                               bool *done) {
  numbering work = {roost_row_table_for(keys, NULL, SLOTS_PER_ROW, 2),
                    {keys.data, (uint32_t)keys.size, keys.count, keys.valid, groups}};

  const size_t scan_bytes = roost_scan_scratch_bytes(keys.count);
  const roost_grid grid = {roost_ceil_div(keys.count, THREADS), THREADS, 0, {0}};
  roost_arena arena = {};
  lay_out(&work, &arena);
  *done = work.table.count && arena.used + scan_bytes <= ctx->scratch_limit &&
          roost_scratch_hold(ctx, &arena, scan_bytes);
  if (!*done) return ROOST_OK;
  lay_out(&work, &arena);
  ROOST_TRY(roost_set_bytes(ctx, work.table.slots, sizeof(uint32_t[2]) * work.table.count, 0));
  ROOST_TRY(roost_launch(ctx, (const void *)enter_kernel, grid, &work));
  ROOST_TRY(roost_run_own(ctx, &roost_number_few_rows, keys.count, &work, ctx->mailbox->reply));
  if (groups.inverse) ROOST_TRY(roost_launch_early(ctx, (const void *)inverse_kernel, grid, &work));
  ROOST_TRY(roost_wait(ctx));
  if (count) *count = (uint32_t)ctx->mailbox->reply[0];
  return ROOST_OK;
}

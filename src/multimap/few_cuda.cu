#include "map/row_table.cuh"
#include "multimap/few.h"

enum { THREADS = 256 };

struct count_job {
  roost_few few;
  roost_row_table table;
};

struct place_job {
  roost_few few;
  uint64_t *words;
  const int64_t *starts;
  roost_column values;
};

static roost_grid grid_of(const roost_few *few) {
  return {roost_ceil_div(few->pairs.keys.count, THREADS), THREADS, 0, {0}};
}

/* Gives what the slot holds afterwards. */
ROOST_DEVICE uint32_t claim(uint32_t *slot, uint32_t own) {
  const roost_party party = roost_party_at(slot);
  const uint32_t held = party.rank ? 0 : atomicCAS(slot, 0, own);
  return (uint32_t)roost_party_share(party, held ? held : own);
}

static __global__ void __launch_bounds__(THREADS) count_kernel(const __grid_constant__ count_job job) {
  const uint64_t row = roost_grid_thread();
  if (row >= job.few.pairs.keys.count) return;
  const uint32_t lanes = roost_lanes_here();
  uint32_t held;
  roost_row_probe(
      job.table, roost_seek_row(job.table, job.table.keys, row),
      [&](uint32_t *slot) { return claim(slot, ~(uint32_t)row); }, &held);
  (void)roost_lanes_agree(lanes, true);
  const uint32_t leader = ~held;
  job.few.turns[row] = roost_party_count(job.few.added + leader, ROOST_ONE_VALUE, true) + leader;
}

roost_status roost_few_count_cuda(roost_context *ctx, const roost_few *few) {
  const roost_keys keys = few->pairs.keys;
  count_job job = {*few, roost_row_table_for(keys, NULL, ROOST_FEW_SLOTS_PER_ROW, 1)};
  job.table.slots = (uint32_t *)(few->added + keys.count);
  ROOST_TRY(roost_set_bytes(ctx, few->added, roost_few_added_bytes(keys.count), 0));
  return roost_launch(ctx, (const void *)count_kernel, grid_of(few), &job);
}

static __global__ void __launch_bounds__(THREADS) place_kernel(const __grid_constant__ place_job job) {
  const uint64_t row = roost_grid_thread();
  roost_take_turn();
  if (row >= job.few.pairs.keys.count) return;
  const uint32_t leader = roost_place_in(job.few.turns[row]);
  roost_column_move(job.values, (uint64_t)job.starts[leader] + roost_count_in(job.few.turns[row]), row);
  if (leader != row) job.words[row] = job.words[leader];
}

roost_status roost_few_place_cuda(roost_context *ctx, const roost_few *few, const roost_merge_args *plan,
                                  const roost_runs *runs) {
  const place_job job = {
      *few, plan->words, plan->to[1], {few->pairs.values, runs->pool, runs->value_size, runs->value_size}};
  return roost_launch_early(ctx, (const void *)place_kernel, grid_of(few), &job);
}

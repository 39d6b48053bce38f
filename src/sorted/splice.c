/* Bulk insert and remove, as moves of the stretches between the positions. */
#include "core/whole.h"
#include "primitives/run.h"
#include "segments/move.h"
#include "sorted/passes.h"

#include <inttypes.h>

enum { TO, FROM, POSITIONS, ITEMS, ARRAYS };

typedef struct splice_call {
  roost_splice_args args;
  const void *from;
} splice_call;

static roost_status splice_in(roost_context *ctx, roost_arena *arena, const void *state) {
  const splice_call *call = state;
  roost_splice_args args = call->args;
  const uint64_t stretches = args.positions.count + 1,
                 shorter = (uint64_t)args.n - (args.inserts ? 0 : args.positions.count);
  args.offsets = roost_arena_take(arena, (stretches + 1) * sizeof *args.offsets);
  args.starts = roost_arena_take(arena, stretches * sizeof *args.starts);
  if (!arena->base) return ROOST_OK;
  const roost_intervals longer = {args.starts, shorter + args.positions.count};
  ROOST_TRY(roost_run_own(ctx, &roost_mark_stretches, stretches, &args, NULL));
  return roost_intervals_move(
      ctx, (roost_segments){args.offsets, sizeof *args.offsets, stretches, shorter, false}, args.to,
      args.inserts ? &longer : NULL, call->from, args.inserts ? NULL : &longer, args.cargo.size);
}

static roost_status splice_arrays(roost_context *ctx, void *const *arrays, void *state) {
  splice_call call = {*(const roost_splice_args *)state, arrays[FROM]};
  call.args.to = arrays[TO], call.args.positions.indices = arrays[POSITIONS], call.args.items = arrays[ITEMS];
  call.args.cargo = roost_cargo_of(call.args.cargo.size, (uintptr_t)arrays[TO] | (uintptr_t)arrays[ITEMS]);
  return roost_borrow(ctx, "the stretches of an array", splice_in, &call);
}

static roost_status splice(roost_context *ctx, void *to, const void *from, uint64_t n, size_t item_size,
                           roost_positions positions, bool inserts, const void *items) {
  ROOST_TRY(roost_wide_size_check("item_size", item_size));
  ROOST_TRY(roost_index_size_check("positions.index_size", positions.index_size));
  ROOST_REQUIRE(inserts || positions.count <= n, "%" PRIu64 " positions are more than the %" PRIu64 " items",
                positions.count, n);
  const roost_whole arrays[ARRAYS] = {
      roost_whole_unaligned(
          roost_whole_output("to", to, item_size, inserts ? n + positions.count : n - positions.count)),
      roost_whole_unaligned(roost_whole_input("from", from, item_size, n)),
      roost_whole_input("positions.indices", positions.indices, positions.index_size, positions.count),
      roost_whole_unaligned(roost_whole_input("items", items, item_size, inserts ? positions.count : 0))};
  ROOST_TRY(roost_whole_check_apart(arrays, ARRAYS, false));
  roost_splice_args args = {positions, (int64_t)n, inserts, .cargo.size = (uint32_t)item_size,
                            .defect = &ctx->mailbox->defect};
  return roost_whole_run(ctx, arrays, ARRAYS, splice_arrays, &args);
}

roost_status roost_insert_at(roost_context *ctx, void *to, const void *from, uint64_t n, size_t item_size,
                             roost_positions positions, const void *items) {
  ROOST_CALL(ctx, splice(ctx, to, from, n, item_size, positions, true, items));
}

roost_status roost_remove_at(roost_context *ctx, void *to, const void *from, uint64_t n, size_t item_size,
                             roost_positions positions) {
  ROOST_CALL(ctx, splice(ctx, to, from, n, item_size, positions, false, NULL));
}

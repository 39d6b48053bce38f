#include "map/batch.h"

#include "map/passes.h"
#include "primitives/run.h"

enum {
  /* With no memory to pack this many rows, a call fails. */
  MIN_PACKED_ROWS = 64,
  /* Of the base scratch, what a batch's work gets. The rest lets a small call be one batch. */
  WORK_BASE_SCRATCH = ROOST_BASE_SCRATCH / 2,
  /* Up to here a second batch costs more than a route that needs less scratch. */
  MAX_UNCUT_ROWS = 1 << 20,
  ARRAY_PADDING = (4 + ROOST_MAX_EXTRA_ARRAYS) * ROOST_ALIGNMENT
};

enum { KEYS, VALUES, FLAGS };

/* How a chunk is packed. */
typedef struct packing {
  bool keys, values, compacts, ids;
  uint32_t held_row_bytes, work_row_bytes;
} packing;

/* No batch asks for more scratch than the first got, so a call cannot run out of it half way. */
typedef struct batch_run {
  const roost_batch_call *call;
  uint64_t most_rows;
  bool frugal;
} batch_run;

static bool is_stored_form(const void *array, uint32_t size, uint32_t stored_size) {
  return !array || (size == stored_size && (uintptr_t)array % roost_alignment_of(size) == 0);
}

static packing packing_of(const roost_batch_call *call, const roost_chunk *chunk) {
  const roost_map *map = call->map;
  const uint32_t value_size = chunk->arrays[VALUES] ? map->shape.value_size : 0;
  packing plan = {.compacts = chunk->mask.bits && call->kind == ROOST_BATCH_WRITE};
  plan.keys = plan.compacts || map->table.key_type == ROOST_KEY_FLOAT ||
              !is_stored_form(chunk->arrays[KEYS], map->key_size, map->shape.key_size);
  plan.values =
      value_size && (plan.compacts || !is_stored_form(chunk->arrays[VALUES], map->value_size, value_size));
  plan.ids = plan.compacts && chunk->arrays[FLAGS];
  plan.held_row_bytes =
      plan.keys * map->shape.key_size + plan.values * value_size + plan.ids * 4U + call->extra_row_bytes;
  plan.work_row_bytes =
      call->scratch_factor * (map->shape.key_size + value_size + (chunk->arrays[FLAGS] != NULL));
  return plan;
}

static void *item_at(void *array, size_t row, uint32_t size) {
  return array ? (char *)array + row * size : NULL;
}

/* Rows `first` on of the chunk, as they are. */
static roost_batch batch_of(const roost_map *map, const roost_chunk *chunk, uint32_t first, uint32_t count) {
  return (roost_batch){.rows = {.keys = item_at(chunk->arrays[KEYS], first, map->key_size),
                                .values = item_at(chunk->arrays[VALUES], first, map->value_size)},
                       .flags = item_at(chunk->arrays[FLAGS], first, 1),
                       .count = count,
                       .scratch_budget = chunk->scratch_budget,
                       .mask = {chunk->mask.bits, chunk->mask.offset + first}};
}

static roost_batch lay_out(const roost_batch_call *call, packing plan, roost_batch batch,
                           roost_arena *arena) {
  const roost_shape shape = call->map->shape;
  if (plan.keys) batch.rows.keys = roost_arena_take(arena, (size_t)batch.count * shape.key_size);
  if (plan.values) batch.rows.values = roost_arena_take(arena, (size_t)batch.count * shape.value_size);
  if (plan.ids) batch.rows.ids = roost_arena_take(arena, batch.count * sizeof *batch.rows.ids);
  if (plan.compacts) batch.live = roost_arena_take(arena, sizeof *batch.live);
  if (call->extra_row_bytes)
    batch.extra.base = roost_arena_take(arena, (size_t)batch.count * call->extra_row_bytes +
                                                   (size_t)ROOST_MAX_EXTRA_ARRAYS * ROOST_ALIGNMENT);
  return batch;
}

/* The least that the work gets is enough for a scan, and for a map to grow. */
static bool get_scratch(roost_context *ctx, const batch_run *run, packing plan, roost_batch given,
                        roost_batch *packed) {
  const size_t budget =
      WORK_BASE_SCRATCH + (run->frugal ? given.count / 4 : (size_t)given.count * plan.work_row_bytes);
  roost_arena arena = {NULL, 0};
  lay_out(run->call, plan, given, &arena);
  if (!roost_scratch_hold(ctx, &arena, budget)) return false;
  *packed = lay_out(run->call, plan, given, &arena);
  packed->scratch_budget = budget;
  return true;
}

static roost_status pack(roost_context *ctx, const roost_batch_call *call, packing plan, roost_batch given,
                         roost_batch *packed) {
  const roost_map *map = call->map;
  const bool values = plan.values && call->kind == ROOST_BATCH_WRITE;
  const roost_pack_args args = {
      .keys = {given.rows.keys, plan.keys ? packed->rows.keys : NULL, map->key_size, map->shape.key_size},
      .values = {given.rows.values, values ? packed->rows.values : NULL, map->value_size,
                 map->shape.value_size},
      .float_keys = map->table.key_type == ROOST_KEY_FLOAT,
      .mask = given.mask,
      .ids = packed->rows.ids};
  if (!plan.compacts)
    return plan.keys || values ? roost_run_own(ctx, &roost_pack_rows, given.count, &args, NULL) : ROOST_OK;
  ROOST_TRY(roost_run_own(ctx, &roost_pack_masked_rows, given.count, &args, (void *)packed->live));
  if (ctx->backend == ROOST_BACKEND_CPU && packed->live) {
    packed->count = *packed->live;
    packed->live = NULL;
  }
  return ROOST_OK;
}

static roost_status unpack(roost_context *ctx, const roost_batch_call *call, roost_batch given,
                           roost_batch packed) {
  const roost_map *map = call->map;
  roost_pack_args args = {.flags = given.flags, .skipped_flag = call->skipped_flag};
  if (call->kind != ROOST_BATCH_WRITE)
    args.values =
        (roost_column){packed.rows.values, given.rows.values, map->shape.value_size, map->value_size};
  if (call->kind != ROOST_BATCH_IDS && (args.values.to || args.flags)) args.mask = given.mask;
  return args.mask.bits || args.values.from != args.values.to
             ? roost_run_own(ctx, &roost_unpack_rows, given.count, &args, NULL)
             : ROOST_OK;
}

static roost_status work_on(roost_context *ctx, const roost_batch_call *call, roost_batch given,
                            roost_batch packed) {
  if (packed.count) ROOST_TRY(call->work(ctx, &packed, call->state));
  return unpack(ctx, call, given, packed);
}

/* Packed rows and their work share the chunk's scratch, so the chunk may take several batches. */
static roost_status run_chunk(roost_context *ctx, roost_chunk *chunk, void *state) {
  batch_run *run = state;
  const roost_batch_call *call = run->call;
  packing plan = packing_of(call, chunk);
  roost_batch given = batch_of(call->map, chunk, 0, chunk->rows), packed;
  if (!plan.held_row_bytes) return work_on(ctx, call, given, given);
  const uint64_t room = chunk->scratch_budget - WORK_BASE_SCRATCH - ARRAY_PADDING;
  if (chunk->rows == call->rows && chunk->rows <= MAX_UNCUT_ROWS && room / chunk->rows > plan.held_row_bytes)
    plan.work_row_bytes = (uint32_t)roost_min(plan.work_row_bytes, room / chunk->rows - plan.held_row_bytes);
  const uint64_t affordable = room / (plan.held_row_bytes + plan.work_row_bytes);
  for (uint32_t first = 0; first < chunk->rows;) {
    const uint32_t left = chunk->rows - first;
    given = batch_of(call->map, chunk, first,
                     (uint32_t)roost_ceil_div(
                         left, roost_ceil_div(left, roost_max(1, roost_min(affordable, run->most_rows)))));
    if (!get_scratch(ctx, run, plan, given, &packed)) {
      if (run->frugal && given.count <= MIN_PACKED_ROWS) return ROOST_ERROR_NO_MEMORY;
      if (run->frugal) run->most_rows = given.count / 2;
      run->frugal = true;
      continue;
    }
    if (chunk->first + first == 0) run->most_rows = given.count;
    ROOST_TRY(pack(ctx, call, plan, given, &packed));
    ROOST_TRY(work_on(ctx, call, given, packed));
    first += given.count;
  }
  roost_scratch_end_call(ctx);
  return ROOST_OK;
}

roost_status roost_batches_run(roost_context *ctx, const roost_batch_call *call) {
  const roost_bulk_call bulk = {
      .arrays = {[KEYS] = {"keys", (void *)call->keys, call->map->key_size, ROOST_INPUT},
                 [VALUES] = call->values,
                 [FLAGS] = call->flags},
      .mask = call->mask,
      .unaligned = true,
      .rows = call->rows,
      .scratch_factor = call->scratch_factor,
      .work = run_chunk,
      .state = &(batch_run){call, UINT64_MAX, false},
  };
  return roost_bulk_run(ctx, &bulk);
}

roost_status roost_batch_look_up_words(roost_context *ctx, const roost_map *map, const roost_batch *batch,
                                       roost_results results, const uint32_t *singles) {
  const float load = (float)map->size_bound / (float)roost_table_slot_count(map->shape, map->table);
  const roost_lookup job = {map->table, map->shape, batch->rows.keys, batch->count, results, singles, load};
  return roost_map_ops_of(ctx)->lookup(ctx, &job, batch->scratch_budget);
}

roost_status roost_batch_look_up(roost_context *ctx, const roost_batch *batch, void *state) {
  const roost_map *map = state;
  return roost_batch_look_up_words(
      ctx, map, batch, (roost_results){batch->rows.values, batch->flags, map->shape.value_size}, NULL);
}

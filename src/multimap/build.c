/* A first build: the table counts the keys, each key gets a run of just that length, and each row takes a
 * place in it. */
#include "map/growth.h"
#include "map/keys.h"
#include "multimap/own.h"
#include "primitives/run.h"

enum {
  /* A team with fewer rows is not worth starting. */
  MIN_TEAM_ROWS = 256,
  MIN_THREAD_ROWS = 1 << 13,
  TEAMS_PER_UNIT = 32,
  /* Below this many rows a GPU's direct passes are as fast as owners. */
  MIN_GPU_OWNED_ROWS = 1 << 19,
  /* With more repeats in a sample, hot keys would overflow many of a GPU's bins. */
  MAX_EVEN_REPEATS = ROOST_MAX_SAMPLES / 64
};

roost_status roost_place_direct(roost_context *ctx, roost_build_args args) {
  const bool on_cpu = ctx->backend == ROOST_BACKEND_CPU;
  const uint64_t teams = roost_min(roost_ceil_div(args.count, on_cpu ? MIN_THREAD_ROWS : MIN_TEAM_ROWS),
                                   (uint64_t)ctx->hardware.units * (on_cpu ? 1 : TEAMS_PER_UNIT));
  args.shared = !on_cpu || teams > 1;
  return roost_run_teams(ctx, &roost_place_rows, (roost_league){.teams = (int64_t)teams}, &args);
}

roost_status roost_place_deal(roost_context *ctx, const roost_build_args *args) {
  return roost_run_own(ctx, &roost_deal_runs,
                       roost_table_slot_count(args->shape, args->table) - args->first_slot, args,
                       ctx->mailbox->reply);
}

/* Its state is the arguments of the rows that are left. */
static roost_status place_batch(roost_context *ctx, const roost_batch *batch, void *state) {
  roost_build_args *args = state;
  args->rows.keys = batch->rows.keys;
  args->count = batch->count;
  ROOST_TRY(roost_place_direct(ctx, *args));
  args->rows.values = (char *)args->rows.values + (size_t)batch->count * args->value_size;
  args->valid.offset += batch->count;
  return ROOST_OK;
}

static roost_build_args args_of(const roost_runs *runs, roost_pairs pairs) {
  return (roost_build_args){.table = runs->table->table,
                            .shape = runs->table->shape,
                            .rows = {.keys = (void *)pairs.keys.data, .values = (void *)pairs.values},
                            .count = (uint32_t)pairs.keys.count,
                            .valid = pairs.keys.valid,
                            .pool = runs->pool,
                            .value_size = runs->value_size};
}

/* Whether the rows suit owners, whatever the table's size. */
static bool rows_suit_owners(const roost_context *ctx, const roost_runs *runs, roost_pairs pairs) {
  const roost_keys keys = pairs.keys;
  const uint64_t least = ctx->backend == ROOST_BACKEND_CPU ? 1 : MIN_GPU_OWNED_ROWS;
  return roost_is_word_array(keys.data, keys.size) && roost_is_word_array(pairs.values, runs->value_size) &&
         keys.type == ROOST_KEY_BYTES && !keys.valid.bits && keys.count <= ROOST_MAX_CHUNK_ROWS &&
         (ctx->path == ROOST_PATH_AUTO ? keys.count >= least : ctx->path == ROOST_PATH_SPLIT);
}

#ifdef ROOST_WITH_CUDA
/* With fewer regions than multiprocessors, some would be idle. */
static bool table_suits_blocks(const roost_context *ctx, roost_table table) {
  return table.region_bytes == ROOST_REGION_BYTES &&
         (table.regions >= ctx->hardware.units || ctx->path == ROOST_PATH_SPLIT);
}
#endif

/* With `used`, a word on the device, the rows deal their own runs, which spares a few of them a sweep of the
 * table. */
static roost_status place(roost_context *ctx, const roost_runs *runs, roost_pairs pairs, uint64_t *used) {
  roost_build_args args = args_of(runs, pairs);
  const roost_batch_call batches = {.map = runs->table,
                                    .kind = ROOST_BATCH_LOOKUP,
                                    .keys = pairs.keys.data,
                                    .rows = pairs.keys.count,
                                    .work = place_batch,
                                    .state = &args};
#ifdef ROOST_WITH_CUDA
  bool done = false;
  if (ctx->backend == ROOST_BACKEND_CUDA && rows_suit_owners(ctx, runs, pairs) &&
      table_suits_blocks(ctx, args.table))
    ROOST_TRY(roost_own_place_cuda(ctx, args, &done));
  if (done) return ROOST_OK;
#endif
  args.used = used;
  if (used) ROOST_TRY(roost_set_bytes(ctx, used, sizeof *used, 0));
  ROOST_TRY(used ? roost_run_own(ctx, &roost_deal_runs_of_rows, args.count, &args, NULL)
                 : roost_place_deal(ctx, &args));
  return roost_batches_run(ctx, &batches);
}

/* For any rows whose keys are not in the table yet. Their runs take the start of the pool. */
static roost_status count_and_place(roost_context *ctx, const roost_runs *runs, roost_pairs pairs,
                                    uint64_t *used) {
  const roost_write_call counts = {
      .map = runs->table, .update = ROOST_UPDATE_ADD, .constant = ROOST_ONE_VALUE};
  ROOST_TRY(roost_keys_write(ctx, pairs.keys, counts, NULL));
  return runs->pool ? place(ctx, runs, pairs, used) : ROOST_OK;
}

/* They move out of scratch memory first. */
static roost_status add_leftovers(roost_context *ctx, const roost_runs *runs, roost_leftovers left) {
  const uint32_t key_size = runs->table->key_size, value_size = runs->value_size;
  const size_t key_bytes = roost_aligned_size((size_t)left.count * key_size),
               pair_bytes = key_bytes + roost_aligned_size((size_t)left.count * value_size);
  char *keys;
  ROOST_TRY(roost_allocate(ctx, &ctx->allocator, pair_bytes + sizeof(uint64_t), "a multimap's last pairs",
                           (void **)&keys));
  const roost_pack_args args = {
      .keys = {left.rows.keys, keys, key_size << left.rows.paired, key_size},
      .values = {left.rows.values, keys + key_bytes, value_size << left.rows.paired, value_size}};
  roost_status status = roost_run_own(ctx, &roost_pack_rows, left.count, &args, NULL);
  if (status == ROOST_OK)
    status =
        count_and_place(ctx, runs, (roost_pairs){roost_runs_keys(runs, keys, left.count), args.values.to},
                        (uint64_t *)(keys + pair_bytes));
  roost_release(ctx, &ctx->allocator, keys);
  return status;
}

/* Owners cannot grow the table, so it gets the size that the keys seem to need beforehand. */
static roost_status run_owners(roost_context *ctx, const roost_runs *runs, roost_pairs pairs,
                               roost_leftovers *left, bool *done) {
  const bool on_cpu = ctx->backend == ROOST_BACKEND_CPU;
  const roost_write job = {.table = runs->table->table,
                           .shape = runs->table->shape,
                           .count = (uint32_t)pairs.keys.count,
                           .rows = {{.keys = (void *)pairs.keys.data}}};
  roost_findings findings = {0};
#ifdef ROOST_WITH_CUDA
  if (!on_cpu && runs->table->sized_by_caller && !table_suits_blocks(ctx, job.table)) return ROOST_OK;
#endif
  if (job.count > ROOST_MAX_SAMPLES && (!on_cpu || job.count > runs->table->capacity))
    ROOST_TRY(roost_growth_foresee(ctx, runs->table, &job, ROOST_MAX_SAMPLES, &findings));
  if (on_cpu) return roost_own_build_cpu(ctx, args_of(runs, pairs), left, done);
#ifdef ROOST_WITH_CUDA
  if (findings.repeats <= MAX_EVEN_REPEATS && table_suits_blocks(ctx, runs->table->table))
    return roost_own_build_cuda(ctx, args_of(runs, pairs), left, done);
#endif
  return ROOST_OK;
}

static roost_status fill_pool(roost_context *ctx, const roost_runs *runs, roost_pairs pairs) {
  roost_map *table = runs->table;
  roost_leftovers left = {0};
  bool done = false;
  if (rows_suit_owners(ctx, runs, pairs)) ROOST_TRY(run_owners(ctx, runs, pairs, &left, &done));
  if (!done) return count_and_place(ctx, runs, pairs, NULL);
  if (!left.count && pairs.keys.count <= table->capacity) return ROOST_OK;
  roost_tally tally;
  ROOST_TRY(roost_fetch(ctx, &tally, &table->table.state->tally, sizeof tally));
  table->size_bound = tally.size;
  if (tally.size > table->capacity) ROOST_TRY(roost_map_resize(ctx, table, tally.size));
  return left.count ? add_leftovers(ctx, runs, left) : ROOST_OK;
}

static roost_status fill(roost_context *ctx, roost_runs *runs, roost_pairs pairs) {
  roost_map *table = runs->table;
  const roost_keys keys = pairs.keys;
  if (runs->value_size)
    ROOST_TRY(roost_allocate(ctx, &table->allocator, keys.count * runs->value_size, "a multimap's values",
                             (void **)&runs->pool));
  runs->room = runs->pool ? keys.count : 0;
  ROOST_TRY(fill_pool(ctx, runs, pairs));
  if (keys.valid.bits) ROOST_TRY(roost_wait(ctx));
  runs->pairs = keys.valid.bits ? ctx->mailbox->reply[0] : keys.count;
  runs->used = runs->pool ? runs->pairs : 0;
  ROOST_TRY(roost_map_count(ctx, table, &runs->keys));
  table->size_bound = runs->keys;
  return ROOST_OK;
}

static void drop_values(roost_context *ctx, roost_runs *runs) {
  roost_release(ctx, &runs->table->allocator, runs->pool);
  *runs = (roost_runs){.table = runs->table, .value_size = runs->value_size};
}

roost_status roost_runs_clear(roost_context *ctx, roost_runs *runs) {
  drop_values(ctx, runs);
  return roost_map_empty(ctx, runs->table);
}

roost_status roost_runs_build(roost_context *ctx, roost_runs *runs, roost_pairs pairs) {
  if (pairs.keys.count == 0) return ROOST_OK;
  if (runs->table->erased_from) ROOST_TRY(roost_runs_clear(ctx, runs));
  drop_values(ctx, runs);
  const roost_status status = fill(ctx, runs, pairs);
  if (status != ROOST_OK) (void)roost_runs_clear(ctx, runs);
  return status;
}

roost_keys roost_runs_keys(const roost_runs *runs, const void *data, uint64_t count) {
  return (roost_keys){
      data, runs->table->key_size, count, (roost_key_type)runs->table->table.key_type, {NULL, 0}};
}

void roost_runs_free(roost_context *ctx, roost_runs *runs) {
  if (!runs->table) return;
  drop_values(ctx, runs);
  roost_map_free(ctx, runs->table);
}

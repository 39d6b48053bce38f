#include "multimap/read.h"

static roost_status look_up_batch(roost_context *ctx, const roost_batch *batch, void *state) {
  roost_words_call *call = state;
  const roost_results results = {call->words, NULL, call->word_size};
  call->words += (size_t)batch->count * call->word_size;
  return roost_batch_look_up_words(ctx, call->table, batch, results, call->singles);
}

roost_status roost_words_look_up(roost_context *ctx, roost_words_call call, const void *keys, uint64_t n) {
  /* The batches do not know of the words, which take scratch memory too. */
  const roost_batch_call batches = {.map = call.table,
                                    .kind = ROOST_BATCH_LOOKUP,
                                    .keys = keys,
                                    .rows = n,
                                    .scratch_factor =
                                        2 + (uint32_t)roost_ceil_div(call.word_size, call.table->key_size),
                                    .work = look_up_batch,
                                    .state = &call};
  return roost_batches_run(ctx, &batches);
}

roost_status roost_reading_look_up(roost_context *ctx, roost_reading *call, const void *keys, uint64_t n,
                                   size_t start_size) {
  const roost_multimap *multimap = call->multimap;
  roost_read_args *args = &call->args;
  const uint64_t words = multimap->chains ? 2 * n : n;
  args->count = (int64_t)n, args->pool = multimap->runs.pool, args->nodes = multimap->nodes,
  args->value_size = multimap->runs.value_size;
  if (n == 0) return ROOST_OK;
  ROOST_TRY(roost_allocate(ctx, &ctx->allocator, words * sizeof *args->words + n * start_size,
                           "the keys' counts", (void **)&args->words));
  args->starts = start_size ? args->words + words : NULL;
  const uint32_t *singles = args->has_singles ? (const uint32_t *)args->pool : NULL;
  ROOST_TRY(roost_words_look_up(
      ctx, (roost_words_call){multimap->runs.table, (char *)args->words, 8, singles}, keys, n));
  if (!multimap->chains) return ROOST_OK;
  args->chains = args->words + n;
  return roost_map_look_up(ctx, multimap->chains, keys, n, (roost_mask){NULL, 0}, args->words + n, NULL);
}

roost_status roost_reading_run(roost_context *ctx, roost_reading *call, const void *keys, roost_whole *arrays,
                               roost_whole_work *work) {
  ROOST_TRY(roost_keys_check(roost_runs_keys(&call->multimap->runs, keys, call->n), "keys", arrays));
  const roost_status status = roost_whole_run(ctx, arrays, ARRAYS, work, call);
  roost_release(ctx, &ctx->allocator, call->args.words);
  return status;
}

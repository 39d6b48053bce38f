#include "multimap/read.h"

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
  ROOST_TRY(roost_map_look_up(ctx, multimap->runs.table, keys, n, (roost_mask){NULL, 0}, args->words, NULL));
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

/* Copies of a multimap: clones, and passing ones that have the views' pairs in their runs. */
#include "multimap/multimap.h"

#include <stdlib.h>

/* Runs like these with memory of `to`, which is still to be filled. They must be freed whatever it returns.
 */
static roost_status make_twin(roost_context *to, const roost_runs *runs, roost_runs *twin) {
  *twin = *runs;
  twin->table = NULL, twin->pool = NULL;
  ROOST_TRY(roost_map_make_twin(to, runs->table, &twin->table));
  return runs->pool ? roost_allocate(to, &to->allocator, runs->room * runs->value_size, "a multimap's values",
                                     (void **)&twin->pool)
                    : ROOST_OK;
}

static roost_status fill_twin(roost_context *copier, const roost_runs *runs, const roost_runs *twin) {
  ROOST_TRY(copier->ops->copy(copier, twin->table->table.slots, runs->table->table.slots,
                              roost_map_memory(runs->table)));
  if (runs->used) ROOST_TRY(copier->ops->copy(copier, twin->pool, runs->pool, runs->used * runs->value_size));
  ROOST_TRY(roost_wait(copier));
  roost_keep_faults(copier);
  return ROOST_OK;
}

/* Leaves `whole` without a table if views have added nothing. It must be freed whatever this returns. */
static roost_status gather(roost_context *ctx, const roost_multimap *multimap, roost_runs *whole) {
  roost_pairs pairs;
  *whole = (roost_runs){0};
  ROOST_TRY(roost_multimap_check(ctx, multimap));
  ROOST_TRY(roost_multimap_chained(ctx, multimap, &pairs));
  if (pairs.keys.count) {
    ROOST_TRY(make_twin(ctx, &multimap->runs, whole));
    ROOST_TRY(fill_twin(ctx, &multimap->runs, whole));
    ROOST_TRY(roost_runs_add(ctx, whole, pairs));
  }
  roost_keep_faults(ctx);
  return ROOST_OK;
}

roost_status roost_multimap_with_all(roost_context *ctx, const roost_multimap *multimap,
                                     roost_runs_work *work, void *state) {
  roost_runs whole;
  roost_status status = gather(ctx, multimap, &whole);
  if (status == ROOST_OK) status = work(ctx, whole.table ? &whole : &multimap->runs, state);
  roost_runs_free(ctx, &whole);
  return status;
}

static roost_status let_go(roost_context *ctx, roost_runs *runs) {
  roost_runs_free(ctx, runs);
  roost_keep_faults(ctx);
  return ROOST_OK;
}

roost_status roost_multimap_clone(roost_context *ctx, const roost_multimap *multimap, roost_context *to,
                                  roost_multimap **out) {
  roost_status status;
  roost_runs whole = {0};
  roost_error_scope(__func__);
  ROOST_REQUIRE(out, "out is NULL");
  *out = NULL;
  ROOST_REQUIRE(multimap && to, "the multimap or the context `to` is NULL");
  roost_multimap *twin = calloc(1, sizeof *twin);
  if (!twin) return ROOST_FAIL(ROOST_ERROR_NO_MEMORY, "no host memory for a multimap");
  roost_context *copier = to->backend == ROOST_BACKEND_CUDA ? to : ctx;
  (void)ROOST_STEP(status, ctx, gather(ctx, multimap, &whole));
  const roost_runs *runs = whole.table ? &whole : &multimap->runs;
  if (status == ROOST_OK) (void)ROOST_STEP(status, to, make_twin(to, runs, &twin->runs));
  if (status == ROOST_OK && twin->runs.table)
    (void)ROOST_STEP(status, copier, fill_twin(copier, runs, &twin->runs));
  const roost_status result = status;
  if (whole.table) (void)ROOST_STEP(status, ctx, let_go(ctx, &whole));
  if (result == ROOST_OK) {
    *out = twin;
    return ROOST_OK;
  }
  if (twin->runs.table) (void)ROOST_STEP(status, to, let_go(to, &twin->runs));
  free(twin);
  return result;
}

/* A multimap takes one large batch several times as fast as many small ones, so an owner collects the pairs
 * that it is sent. */
#include "calls.h"

#include <roost/kernel/base.h>

enum {
  MAX_BYTES = 1 << 30,
  /* There is room for this share more than any rank has rows. */
  SPARE_SHARE = 8
};

typedef struct collection {
  roost_errand errand;
  roost_server *insert;
  roost_table_rows held;
  uint64_t room;
} collection;

static roost_status collect(roost_errand *errand, roost_local local, roost_table_rows rows) {
  collection *job = (collection *)errand;
  roost_call *call = errand->call;
  const size_t *sizes = errand->sizes;
  if (!rows.count) return job->insert(errand, local, rows);
  if (!job->room)
    job->room = roost_min(errand->most_rows + errand->most_rows / SPARE_SHARE,
                          MAX_BYTES / (sizes[ROOST_KEYS] + sizes[ROOST_VALUES]));
  if (rows.count > job->room) return job->insert(errand, local, rows);
  if (job->held.count + rows.count > job->room &&
      roost_call_note(call, job->insert(errand, local, job->held)))
    job->held.count = 0;
  for (int i = ROOST_KEYS; i <= ROOST_VALUES && sizes[i]; i++) {
    if (!job->held.columns[i]) job->held.columns[i] = roost_call_alloc(call, job->room * sizes[i]);
    (void)ROOST_CALL_STEP(call,
                          roost_copy(call->ctx, (char *)job->held.columns[i] + job->held.count * sizes[i],
                                     rows.columns[i], rows.count * sizes[i]));
  }
  job->held.count += rows.count;
  return ROOST_OK;
}

void roost_errand_collect(roost_errand errand, roost_server *insert) {
  collection job = {.errand = errand, .insert = insert};
  roost_errand_run(&job.errand, collect);
  (void)ROOST_CALL_STEP(errand.call, insert(&errand, errand.sharded->locals[0], job.held));
  roost_call_free(errand.call, job.held.columns[ROOST_KEYS]),
      roost_call_free(errand.call, job.held.columns[ROOST_VALUES]);
}

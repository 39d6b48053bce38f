/* Bloom filters and HyperLogLogs, of which each rank has a whole one. */
#include "call.h"

#include <roost/kernel/base.h>
#include <stdlib.h>

/* MPI takes memory of its own for each reduction. */
enum { CHUNK_WORDS = 1 << 21 };

roost_status roost_bloom_union_all(roost_context *ctx, MPI_Comm comm, roost_bloom *filter) {
  roost_call call = roost_call_start(__func__, ctx, comm);
  const roost_bloom_options own = ROOST_CALL_REQUIRE(&call, filter, "the filter is NULL")
                                      ? roost_bloom_options_of(filter)
                                      : (roost_bloom_options){0};
  const uint64_t count = own.bytes / sizeof(uint64_t);
  uint64_t *words = roost_call_calloc(&call, count, sizeof *words);
  (void)ROOST_CALL_STEP(&call, roost_bloom_export(ctx, filter, words, own.bytes));
  if (roost_call_agree(&call,
                       (roost_term[]){{own.key_size, "key_size"},
                                      {own.key_type, "key_type"},
                                      {own.bytes, "the filter's size"}},
                       3)) {
    for (uint64_t first = 0; first < count; first += CHUNK_WORDS)
      roost_call_note_mpi(&call, MPI_Allreduce(MPI_IN_PLACE, words + first,
                                               (int)roost_min(count - first, CHUNK_WORDS), MPI_UINT64_T,
                                               MPI_BOR, comm));
    (void)ROOST_CALL_STEP(&call, roost_bloom_import(ctx, filter, words, own.bytes));
  }
  free(words);
  return roost_call_end(&call);
}

static void merge_from(roost_call *call, roost_hyperloglog *sketch, const void *saved, size_t bytes) {
  roost_hyperloglog *other = NULL;
  if (ROOST_CALL_STEP(call, roost_hyperloglog_load_buffer(call->ctx, saved, bytes, &other)))
    roost_call_note(call, roost_hyperloglog_merge(call->ctx, sketch, other));
  roost_call_note(call, roost_hyperloglog_destroy(call->ctx, other));
}

/* A key that comes twice does no harm, so each rank passes what it has so far to the one 1, 2, 4 and so on
 * after it. */
roost_status roost_hyperloglog_merge_all(roost_context *ctx, MPI_Comm comm, roost_hyperloglog *sketch) {
  roost_call call = roost_call_start(__func__, ctx, comm);
  const roost_hyperloglog_options own = ROOST_CALL_REQUIRE(&call, sketch, "the sketch is NULL")
                                            ? roost_hyperloglog_options_of(sketch)
                                            : (roost_hyperloglog_options){0};
  roost_term terms[] = {{own.key_size, "key_size"},
                        {own.key_type, "key_type"},
                        {own.precision, "precision"},
                        {own.seed, "seed"}};
  size_t bytes = 0;
  (void)ROOST_CALL_STEP(&call, roost_hyperloglog_save_buffer(ctx, sketch, NULL, 0, &bytes));
  void *saved = roost_call_calloc(&call, bytes, 1);
  MPI_Comm apart;
  if (roost_call_agree(&call, terms, sizeof terms / sizeof *terms) &&
      roost_call_note_mpi(&call, MPI_Comm_dup(comm, &apart))) {
    for (int step = 1; step < call.ranks; step *= 2) {
      (void)ROOST_CALL_STEP(&call, roost_hyperloglog_save_buffer(ctx, sketch, saved, bytes, &(size_t){0}));
      roost_call_note_mpi(&call,
                          MPI_Sendrecv_replace(saved, (int)bytes, MPI_BYTE, (call.rank + step) % call.ranks,
                                               0, (call.rank + call.ranks - step) % call.ranks, 0, apart,
                                               MPI_STATUS_IGNORE));
      merge_from(&call, sketch, saved, bytes);
    }
    roost_call_note_mpi(&call, MPI_Comm_free(&apart));
  }
  free(saved);
  return roost_call_end(&call);
}

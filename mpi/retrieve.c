/* A retrieval first locates each key's values, and then fetches them in pieces. */
#include "calls.h"
#include "pieces.h"

#include <inttypes.h>
#include <roost/kernel/base.h>

/* Longer pieces would save next to nothing. */
enum { MAX_PIECE_BYTES = 1024 };

typedef struct retrieval {
  roost_errand errand;
  roost_piece_args args;
  roost_segments pieces;
} retrieval;

static bool run(roost_call *call, const roost_kernel *kernel, uint64_t count, const roost_piece_args *args) {
  return ROOST_CALL_STEP(call, roost_parallel_for(call->ctx, kernel, 0, (int64_t)count, args));
}

/* Gives each of a chunk's pieces its key's row, and its rank there. */
static bool locate(retrieval *job, uint64_t first, uint64_t count) {
  roost_call *call = job->errand.call;
  return ROOST_CALL_STEP(call, roost_segment_ids_window(call->ctx, job->pieces, first, count, job->args.rows,
                                                        job->args.ranks, sizeof(int64_t)));
}

static void supply(roost_errand *errand, uint64_t first, roost_table_rows *chunk) {
  retrieval *job = (retrieval *)errand;
  roost_piece_args *args = &job->args;
  const uint64_t rows = errand->chunk_rows;
  if (!args->rows)
    args->rows = roost_call_alloc(errand->call,
                                  rows * (2 * sizeof *args->rows + sizeof *args->pieces + args->key_size));
  if (!args->rows) return;
  args->ranks = args->rows + rows, args->pieces = (roost_value_run *)(args->ranks + rows),
  args->piece_keys = (char *)(args->pieces + rows);
  if (locate(job, first, chunk->count)) run(errand->call, &roost_name_pieces, chunk->count, args);
  chunk->columns[ROOST_KEYS] = args->piece_keys, chunk->columns[ROOST_VALUES] = args->pieces;
}

static roost_status serve(roost_errand *errand, roost_local local, roost_table_rows rows) {
  roost_piece_args args = ((const retrieval *)errand)->args;
  args.pieces = rows.columns[ROOST_VALUES], args.answers = rows.columns[ROOST_ANSWERS];
  args.pool = roost_multimap_values(local.multimap), args.count = (int64_t)rows.count;
  return roost_parallel_for(errand->call->ctx, &roost_fill_pieces, 0, args.count, &args);
}

static void deliver(roost_errand *errand, uint64_t first, roost_table_rows answers, const uint32_t *places) {
  retrieval *job = (retrieval *)errand;
  job->args.answers = answers.columns[ROOST_ANSWERS], job->args.places = places;
  if (locate(job, first, answers.count)) run(errand->call, &roost_place_pieces, answers.count, &job->args);
}

/* A kernel needs its arrays on the device. Gives memory there for one that is not, or else NULL. */
static void *stand_in(roost_call *call, const void *array, size_t bytes) {
  const bool needed =
      bytes && roost_context_backend(call->ctx) == ROOST_BACKEND_CUDA && roost_device_of(array) < 0;
  return needed ? roost_call_alloc(call, bytes) : NULL;
}

/* A piece has as many values as the keys of all ranks have on average, so there are at most twice as many
 * pieces as keys, and at most half of what they hold is wasted. */
static uint32_t piece_length(roost_call *call, uint64_t n, uint64_t total, size_t value_size) {
  uint64_t sums[] = {n, total};
  roost_call_note_mpi(call, MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_UINT64_T, MPI_SUM, call->comm));
  return (uint32_t)roost_max(
      1, roost_min(roost_ceil_div(sums[1], roost_max(sums[0], 1)), MAX_PIECE_BYTES / value_size));
}

/* Gives the offsets of the keys' pieces of this length, and their total. */
static uint64_t cut(roost_call *call, roost_piece_args args, uint32_t length, uint64_t n, int64_t *offsets) {
  uint64_t total = 0;
  args.length = length, args.counts = offsets;
  run(call, &roost_count_pieces, n, &args);
  (void)ROOST_CALL_STEP(call, roost_offsets_from_counts(call->ctx, offsets, sizeof *offsets, n, offsets,
                                                        sizeof *offsets, &total));
  return total;
}

static void fetch(roost_call *call, roost_sharded *sharded, roost_piece_args args, uint64_t n,
                  uint64_t total) {
  const size_t key_bytes = n * args.key_size, value_bytes = total * args.value_size;
  char *own_keys = stand_in(call, args.keys, key_bytes),
       *own_values = stand_in(call, args.values, value_bytes);
  int64_t *pieces = roost_call_alloc(call, (n + 1) * sizeof *pieces);
  retrieval job = {
      .errand = {.call = call, .sharded = sharded, .serve = serve, .supply = supply, .deliver = deliver},
      .args = args};
  if (own_keys) (void)ROOST_CALL_STEP(call, roost_copy(call->ctx, own_keys, args.keys, key_bytes));
  job.args.keys = own_keys ? own_keys : args.keys, job.args.values = own_values ? own_values : args.values;
  job.args.length = piece_length(call, n, total, args.value_size);
  job.errand.rows.count = cut(call, args, job.args.length, n, pieces);
  job.pieces = (roost_segments){pieces, sizeof *pieces, n, job.errand.rows.count, false};
  job.errand.sizes[ROOST_VALUES] = sizeof *args.pieces,
  job.errand.sizes[ROOST_ANSWERS] = (size_t)job.args.length * args.value_size;
  roost_route(&job.errand);
  if (own_values) (void)ROOST_CALL_STEP(call, roost_copy(call->ctx, args.values, own_values, value_bytes));
  roost_call_free(call, job.args.rows), roost_call_free(call, pieces);
  roost_call_free(call, own_keys), roost_call_free(call, own_values);
}

static void write_offsets(roost_call *call, int64_t *offsets, uint64_t n, roost_values out) {
  const size_t bytes = (n + 1) * out.offset_size;
  const roost_piece_args args = {
      .offsets = offsets, .short_offsets = out.offset_size == 4 ? roost_call_alloc(call, bytes) : NULL};
  if (args.short_offsets) run(call, &roost_shorten_offsets, n + 1, &args);
  if (out.offsets)
    (void)ROOST_CALL_STEP(call,
                          roost_copy(call->ctx, out.offsets,
                                     args.short_offsets ? (const void *)args.short_offsets : offsets, bytes));
  roost_call_free(call, args.short_offsets);
}

static roost_status serve_runs(roost_errand *errand, roost_local local, roost_table_rows rows) {
  return roost_multimap_locate(errand->call->ctx, local.multimap, rows.columns[ROOST_KEYS], rows.count,
                               rows.columns[ROOST_ANSWERS]);
}

static void retrieve(roost_call *call, roost_sharded *sharded, const void *keys, uint64_t n, roost_values out,
                     uint64_t *told) {
  roost_errand errand = roost_errand_for(call, sharded, keys, n);
  const roost_piece_args args = {(uint32_t)sharded->plan.key_size,
                                 (uint32_t)sharded->plan.value_size,
                                 .keys = keys,
                                 .values = out.values,
                                 .runs = roost_call_alloc(call, n * sizeof *args.runs),
                                 .offsets = roost_call_alloc(call, (n + 1) * sizeof *args.offsets)};
  errand.rows.columns[ROOST_ANSWERS] = args.runs, errand.sizes[ROOST_ANSWERS] = sizeof *args.runs,
  errand.serve = serve_runs;
  roost_route(&errand);
  /* An owner that has failed has sent junk for runs. */
  roost_call_agree(call, NULL, 0);
  const uint64_t total = cut(call, args, 1, n, args.offsets);
  if (told && call->status == ROOST_OK) *told = total;
  write_offsets(call, args.offsets, n, out);
  if ((out.values && total > out.room) || (out.offset_size == 4 && total > INT32_MAX))
    roost_call_fail(call, ROOST_ERROR_SHORT,
                    "the keys have %" PRIu64 " values, more than the room or the offsets hold", total);
  if (roost_call_agree(call, NULL, 0) && args.value_size)
    fetch(call, sharded, args, out.values ? n : 0, out.values ? total : 0);
  roost_call_free(call, args.runs), roost_call_free(call, args.offsets);
}

roost_status roost_sharded_retrieve(roost_context *ctx, roost_sharded *sharded, const void *keys, uint64_t n,
                                    roost_values out, uint64_t *total) {
  ROOST_SHARDED_CALL(call, ctx, sharded);
  roost_check_kind(&call, sharded, ROOST_SHARDED_MULTIMAP);
  roost_check_array(&call, "out.offsets", out.offsets, n);
  (void)ROOST_CALL_REQUIRE(&call, !out.offsets || out.offset_size == 4 || out.offset_size == 8,
                           "out.offset_size is %zu; it must be 4 or 8", out.offset_size);
  (void)ROOST_CALL_REQUIRE(&call, sharded->plan.value_size || !out.values,
                           "out.values is not NULL, but the container has none");
  if (call.ranks == 1 && n)
    (void)ROOST_CALL_STEP(&call,
                          roost_multimap_retrieve(ctx, sharded->locals->multimap, keys, n, out, total));
  else
    retrieve(&call, sharded, keys, n, out, total);
  return roost_call_end(&call);
}

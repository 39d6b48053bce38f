/* A chunk whose keys repeat is first accumulated in a map of its own, and then that map's entries are sent.
 * Rows that are counted go as ones to be summed, so that both forms are alike. */
#include "calls.h"

#include <roost/kernel/update.h>

enum {
  SAMPLE_ROWS = 2048,
  /* A map that is given a capacity does not estimate each chunk's keys first. */
  FIRST_CAPACITY = 4096,
  /* Combining costs about as much as sending a row, so it pays if this share of the keys at most is left. */
  PAYING_SHARE = 2,
  /* A sample shows few of the repeats that a whole chunk has. */
  TELLING_SHARE = 16
};

typedef struct accumulation {
  roost_errand errand;
  roost_op op;
  roost_type type;
  bool combined, paid; /* this chunk, and the latest that was */
  void *ones, *keys, *values;
  roost_local sums;
} accumulation;

static roost_status serve(roost_errand *errand, roost_local local, roost_table_rows rows) {
  const accumulation *job = (const accumulation *)errand;
  void *const values = rows.columns[ROOST_VALUES];
  return roost_map_accumulate(errand->call->ctx, local.map, rows.columns[ROOST_KEYS], values, rows.count,
                              job->op == ROOST_COUNT && values ? ROOST_SUM : job->op, job->type);
}

static void combine(roost_errand *errand, uint64_t first, roost_table_rows *chunk) {
  accumulation *job = (accumulation *)errand;
  roost_call *call = errand->call;
  const roost_sharding *plan = &errand->sharded->plan;
  const roost_map_options options = {sizeof options, plan->key_size, plan->value_size, FIRST_CAPACITY,
                                     .key_type = (roost_key_type)plan->key_type};

  uint64_t distinct = 0;
  (void)first;
  if (job->combined) return;
  if (!job->keys) job->keys = roost_call_alloc(call, errand->chunk_rows * plan->key_size);
  if (!job->values) job->values = roost_call_alloc(call, errand->chunk_rows * plan->value_size);
  job->combined =
      job->keys && job->values &&
      roost_call_note(call, job->sums.map ? roost_map_clear(call->ctx, job->sums.map)
                                          : roost_map_create(call->ctx, &options, &job->sums.map)) &&
      roost_call_note(call, serve(errand, job->sums, *chunk)) &&
      roost_call_note(
          call, roost_map_export(call->ctx, job->sums.map, job->keys, job->values, chunk->count, &distinct));
  job->paid = distinct <= chunk->count / PAYING_SHARE;
  if (job->combined) *chunk = (roost_table_rows){{job->keys, job->values}, distinct};
}

static bool starts_with_repeats(const roost_errand *errand, roost_table_rows chunk) {
  const roost_keys sample = {
      .data = chunk.columns[ROOST_KEYS], errand->sizes[ROOST_KEYS], roost_min(chunk.count, SAMPLE_ROWS)};
  uint64_t distinct = sample.count;
  roost_call_note(errand->call, roost_unique(errand->call->ctx, sample, (roost_groups){0}, &distinct));
  return sample.count - distinct > sample.count / TELLING_SHARE;
}

static void *ones_of(accumulation *job) {
  roost_errand *errand = &job->errand;
  const uint32_t size = roost_type_size(job->type);
  const uint64_t one = job->type >= ROOST_F32 ? roost_word_from_real(1, size) : 1;
  if (job->ones) return job->ones;
  job->ones = roost_call_alloc(errand->call, errand->chunk_rows * size);
  if (job->ones)
    roost_call_note(errand->call, roost_fill(errand->call->ctx, job->ones, errand->chunk_rows, &one, size));
  return job->ones;
}

static void supply(roost_errand *errand, uint64_t first, roost_table_rows *chunk) {
  accumulation *job = (accumulation *)errand;
  job->combined = false;
  if (job->paid || starts_with_repeats(errand, *chunk)) combine(errand, first, chunk);
  if (job->op == ROOST_COUNT && !job->combined) chunk->columns[ROOST_VALUES] = ones_of(job);
}

roost_status roost_sharded_accumulate(roost_context *ctx, roost_sharded *sharded, const void *keys,
                                      const void *values, uint64_t n, roost_op op, roost_type type) {
  ROOST_SHARDED_CALL(call, ctx, sharded);
  roost_check_kind(&call, sharded, ROOST_SHARDED_MAP);
  accumulation job = {.errand = roost_errand_for(&call, sharded, keys, n), .op = op, .type = type};
  roost_errand *errand = &job.errand;
  if (op == ROOST_COUNT)
    (void)ROOST_CALL_REQUIRE(&call, !values, "values is not NULL, but a count takes none");
  else
    roost_errand_carry(errand, values);
  errand->sizes[ROOST_VALUES] = sharded->plan.value_size;
  errand->terms[0] = (roost_term){op, "op"}, errand->terms[1] = (roost_term){type, "type"};

  if (call.ranks > 1) errand->supply = supply, errand->relieve = combine;
  roost_errand_run(errand, serve);
  roost_call_note(&call, roost_map_destroy(ctx, job.sums.map));
  roost_call_free(&call, job.ones), roost_call_free(&call, job.keys), roost_call_free(&call, job.values);
  return roost_call_end(&call);
}

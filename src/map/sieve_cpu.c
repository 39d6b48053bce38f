/* The steps of a lookup through a sieve. */
#include "core/threads.h"
#include "map/sieve.h"

enum {
  /* Enough to tell a half from three quarters, in two microseconds. */
  MISS_SAMPLES = 64,
  /* The regions that a thread takes at a time. */
  WOVEN_REGIONS = 8
};

static void read_keys(const roost_context *ctx, const roost_lookup *batch, const void *keys, uint32_t count,
                      roost_results results) {
  roost_map_read_rows(ctx, &(roost_lookup){batch->table, batch->shape, keys, count, results, NULL, 0}, 0,
                      count);
}

static uint64_t estimate_misses(const roost_context *ctx, const roost_lookup *job) {
  const roost_survey survey = {.table = job->table, .routing.samples = MISS_SAMPLES};
  const uint32_t size = job->shape.key_size;
  uint64_t keys[MISS_SAMPLES], misses = 0;
  uint8_t found[MISS_SAMPLES];
  for (uint32_t i = 0; i < MISS_SAMPLES; i++)
    roost_word_set(keys, i, size, roost_word_get(job->keys, roost_sample_row(&survey, job->count, i), size));
  read_keys(ctx, job, keys, MISS_SAMPLES, (roost_results){.flags = found});
  for (uint32_t i = 0; i < MISS_SAMPLES; i++)
    misses += !found[i];
  return misses * job->count / MISS_SAMPLES;
}

/* The words of a sieve are numbered in 32 bits. */
static bool can_sift(const roost_lookup *job) {
  return !roost_is_tagged(job->shape) && job->table.region_bytes == ROOST_REGION_BYTES &&
         roost_sieve_bytes(job->shape, job->table) / sizeof(uint32_t) <= UINT32_MAX;
}

static bool wants_sieve(const roost_context *ctx, const roost_lookup *job) {
  if (ctx->path != ROOST_PATH_AUTO) return ctx->path == ROOST_PATH_SPLIT;
  const uint64_t least = roost_sieve_least_misses(ctx, job);
  return least < job->count && least < estimate_misses(ctx, job);
}

static void look_up(void *state, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  const roost_sifting *sifting = state;
  const roost_results wanted = sifting->job.results;
  roost_passers passers;
  uint64_t words[ROOST_MAX_PASSERS];
  uint8_t flags[ROOST_MAX_PASSERS];
  for (uint32_t first = (uint32_t)begin; first < end;) {
    first = ROOST_ISA_PICK(sifting->ctx, roost_sieve_sift)(sifting, first, (uint32_t)end, &passers);
    read_keys(sifting->ctx, &sifting->job, passers.keys, passers.count,
              (roost_results){wanted.words ? words : NULL, flags, wanted.word_size});
    for (uint32_t i = 0; wanted.words && i < passers.count; i++)
      roost_word_set(wanted.words, passers.rows[i], wanted.word_size,
                     roost_word_get(words, i, wanted.word_size));
    for (uint32_t i = 0; wanted.flags && i < passers.count; i++)
      wanted.flags[passers.rows[i]] = flags[i];
  }
}

bool roost_sieve_try(roost_context *ctx, const roost_lookup *job, int threads, size_t scratch_budget) {
  if (!can_sift(job) || !wants_sieve(ctx, job)) return false;
  roost_arena arena = {NULL, roost_sieve_bytes(job->shape, job->table)};
  if (arena.used > scratch_budget || !roost_scratch_get(ctx, &arena)) return false;
  roost_sifting sifting = {ctx, *job, (uint32_t *)arena.base};
  roost_threads_run(ctx, threads, job->table.regions, WOVEN_REGIONS, ROOST_ISA_PICK(ctx, roost_sieve_weave),
                    &sifting);
  roost_threads_run(ctx, threads, job->count, roost_cpu_grain(job->count, threads), look_up, &sifting);
  return true;
}

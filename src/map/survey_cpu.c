#include "core/threads.h"
#include "map/cpu.h"

enum {
  SAMPLES_AHEAD = 16,
  /* Enough rows to pay for merging a thread's registers into the shared ones. */
  SKETCH_GRAIN = 1 << 18
};

ROOST_INLINE void sample(roost_shape shape, const roost_survey *survey, roost_findings *findings) {
  uint32_t set[ROOST_SAMPLE_SET_WORDS], samples = survey->routing.samples;
  memset(set, 0, 2 * sizeof *set * samples);
  for (uint32_t i = 0; i < samples; i++) {
    if (i + SAMPLES_AHEAD < samples)
      __builtin_prefetch((const char *)survey->keys +
                         (size_t)roost_sample_row(survey, survey->count, i + SAMPLES_AHEAD) * shape.key_size);
    roost_sample_add(shape, survey,
                     roost_sample_take(shape, survey, roost_sample_row(survey, survey->count, i)), set,
                     findings);
  }
}

roost_status roost_map_survey_cpu(roost_context *ctx, const roost_survey *survey) {
  (void)ctx;
  roost_findings findings = {0};
  ROOST_WITH_ANY_SHAPE(sample, survey->shape, survey, &findings);
  roost_survey_conclude(survey, findings);
  return ROOST_OK;
}

typedef struct sketch_job {
  const roost_write *write;
  roost_rows rows;
  uint32_t *registers;
} sketch_job;

static void sketch_rows(void *state, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  const sketch_job job = *(const sketch_job *)state;
  const roost_table table = job.write->table;
  const roost_shape shape = job.write->shape;
  uint32_t mine[ROOST_SKETCH_REGISTERS] = {0};
  for (uint64_t row = begin; row < end; row++) {
    const uint64_t hash =
        roost_sketch_hash(roost_digest_of_row(shape, table, job.rows, (uint32_t)row), table.seed);
    const uint32_t index = roost_register_of(hash, ROOST_SKETCH_BITS),
                   rank = roost_rank_of(hash, ROOST_SKETCH_BITS);
    if (ROOST_UNLIKELY(rank > mine[index]) && roost_write_is_due(job.write, (uint32_t)row))
      mine[index] = rank;
  }
  for (uint32_t i = 0; i < ROOST_SKETCH_REGISTERS; i++)
    roost_update_atomic(ROOST_UPDATE_MAX_UNSIGNED, 4, &job.registers[i], mine[i]);
}

roost_status roost_map_sketch_cpu(roost_context *ctx, const roost_write *job, uint32_t *registers) {
  uint32_t route = roost_write_route(job), count = roost_write_count(job, route);
  roost_threads_run(ctx, roost_threads_for(ctx, count, SKETCH_GRAIN), count, SKETCH_GRAIN, sketch_rows,
                    &(sketch_job){job, job->rows[route], registers});
  return ROOST_OK;
}

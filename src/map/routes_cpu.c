/* The CPU's cost model, and its table of jobs. */
#include "core/threads.h"
#include "map/cpu.h"
#include "map/sieve.h"

/* A thread's nanoseconds for a table's line, in its own cache or near it, and farther away. */
#define CACHED_LINE 6.0
#define UNCACHED_LINE 10.0
/* The same for a sieve: to weave it, to ask it, and to set aside a row that passes and put its answer back.
 */
#define WOVEN_SLOT 2.2
#define SIFTED_ROW 3.5
#define PASSED_ROW 2.5
/* The guess at a miss's lines holds up to here. */
#define MAX_LOAD 0.95

enum {
  /* A sample costs about as much as this many rows over sixteen, so a survey stays within a few percent. */
  ROWS_PER_SAMPLE = 1024,
  MIN_SAMPLES = 256,
  MIN_SURVEYED_ROWS = 1 << 15,
  /* With this many repeats in the sample, threads would spend their time passing a few lines around. */
  SKEWED_PERCENT = 8,
  /* Combining gains only if nearly all the rows' keys fit a small cache. Few samples see fewer repeats. */
  HOT_PERCENT = 60,
  FEW_SAMPLES_HOT_PERCENT = 35,
  /* With fewer threads a split costs more than the atomic operations that it saves. */
  MIN_SPLITTING_THREADS = 4,
  /* Wider rows gain only if each thread has many, and all of them fit so many times a core's own cache. */
  MAX_NARROW_ROW_BYTES = 8,
  MIN_WIDE_THREAD_ROWS = 1 << 15,
  WIDE_CACHE_FACTOR = 64,
  /* The last level holds a table of a few times a core's own cache. */
  UNCACHED_FACTOR = 8,
  /* A smaller lookup would notice the sample that it takes to count its misses. */
  MIN_SIFTED_ROWS = 1 << 16,
  /* Owners need a few bins each to even out. */
  BINS_PER_THREAD = 4
};

static roost_routing direct_routing(uint32_t rows) {
  roost_routing routing = roost_routing_only(ROOST_ROUTE_DIRECT);
  routing.samples = (uint32_t)roost_max(MIN_SAMPLES, roost_min(rows / ROWS_PER_SAMPLE, ROOST_MAX_SAMPLES));
  routing.hot_percent = HOT_PERCENT;
  return routing;
}

static bool can_split(const roost_context *ctx, const roost_write *job) {
  (void)ctx;
  return !roost_write_is_general(job);
}

/* A split pays only if the rows meet much of the table. */
static bool covers(uint32_t rows, roost_table table) {
  return rows >= roost_table_bytes(table) / ROOST_LINE_BYTES / 2;
}

static bool rows_suit_split(const roost_context *ctx, const roost_split *split) {
  const uint64_t row_bytes = roost_split_row_bytes(split);
  return row_bytes <= MAX_NARROW_ROW_BYTES ||
         (split->rows / (uint32_t)ctx->threads >= MIN_WIDE_THREAD_ROWS &&
          split->rows * row_bytes <= WIDE_CACHE_FACTOR * ctx->hardware.cache_bytes);
}

static roost_routing route_write(const roost_context *ctx, const roost_write *job, const roost_split *split) {
  roost_routing routing = direct_routing(job->count);
  const bool combines = roost_write_can_combine(job);
  if (ctx->threads == 1) {
    if (job->count >= MIN_SURVEYED_ROWS && combines && job->update != ROOST_UPDATE_KEEP)
      routing.hot = ROOST_ROUTE_COMBINE;
    return routing;
  }
  /* Threads that share a hot key are many times slower than one, so they always look first. */
  if (job->count < 2 * ROOST_ROWS_PER_THREAD) return routing;
  if (routing.samples <= 2 * MIN_SAMPLES) routing.hot_percent = FEW_SAMPLES_HOT_PERCENT;
  routing.hot = combines ? ROOST_ROUTE_COMBINE : ROOST_ROUTE_SPLIT;
  routing.skewed = ROOST_ROUTE_SPLIT, routing.skewed_percent = SKEWED_PERCENT;
  if (roost_threads_for(ctx, job->count, ROOST_ROWS_PER_THREAD) >= MIN_SPLITTING_THREADS &&
      rows_suit_split(ctx, split) && covers(job->count, job->table))
    routing.even = ROOST_ROUTE_SPLIT;
  return routing;
}

/* A miss reads on until it meets a line with an empty slot. */
static double miss_cost(const roost_context *ctx, const roost_lookup *job) {
  const double load = fmin(MAX_LOAD, (double)roost_word_load(&job->table.state->tally.size, 8) /
                                         (double)roost_table_slot_count(job->shape, job->table));
  const bool uncached = roost_table_bytes(job->table) >= UNCACHED_FACTOR * ctx->hardware.cache_bytes;
  return (uncached ? UNCACHED_LINE : CACHED_LINE) /
         (1 - pow(load, 0.5 * ROOST_LINE_BYTES / roost_slot_size(job->shape)));
}

uint64_t roost_sieve_least_misses(const roost_context *ctx, const roost_lookup *job) {
  if (job->count < MIN_SIFTED_ROWS) return job->count;
  const bool uncached =
      roost_sieve_bytes(job->shape, job->table) > UNCACHED_FACTOR * ctx->hardware.cache_bytes;
  const double cost = WOVEN_SLOT * (double)roost_table_slot_count(job->shape, job->table) +
                      job->count * (SIFTED_ROW + PASSED_ROW + (uncached ? UNCACHED_LINE : 0));
  return (uint64_t)(cost / (miss_cost(ctx, job) + PASSED_ROW));
}

/* The other half of a core's cache is for the rows that stream through. */
static roost_rows plan_split(const roost_context *ctx, roost_split split, roost_write_split *plan,
                             roost_arena *arena) {
  uint64_t bin_regions = roost_min(ctx->hardware.cache_bytes / 2 / ROOST_REGION_BYTES,
                                   split.regions / BINS_PER_THREAD / ctx->hardware.units);
  plan->tiles = roost_tiles_plan(ctx, split, (uint32_t)bin_regions, NULL, arena);
  return plan->tiles.rows;
}

const roost_map_ops roost_map_cpu_ops = {
    .can_split = can_split,
    .route_write = route_write,
    .plan_split = plan_split,
    .survey = roost_map_survey_cpu,
    .sketch = roost_map_sketch_cpu,
    .combine = roost_map_combine_cpu,
    .split_and_own = roost_map_own_cpu,
    .write_direct = roost_map_write_cpu,
    .lookup = roost_map_lookup_cpu,
    .rehash = roost_map_rehash_cpu,
    .export_slots = roost_map_export_cpu,
};

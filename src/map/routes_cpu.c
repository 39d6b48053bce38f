/* The CPU's cost model, and its table of jobs. */
#include "core/threads.h"
#include "map/cpu.h"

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
  /* From this load on a miss reads several lines, which a split keeps in the cache. */
  CROWDED_PERCENT = 80,
  /* The last level holds a table of a few times a core's own cache. */
  UNCACHED_FACTOR = 8,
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
  routing.split_percent = SKEWED_PERCENT;
  if (roost_threads_for(ctx, job->count, ROOST_ROWS_PER_THREAD) >= MIN_SPLITTING_THREADS &&
      rows_suit_split(ctx, split) && covers(job->count, job->table))
    routing.even = ROOST_ROUTE_SPLIT;
  return routing;
}

static roost_routing route_lookup(const roost_context *ctx, const roost_lookup *job) {
  roost_routing routing = direct_routing(job->count);
  if (roost_table_bytes(job->table) >= UNCACHED_FACTOR * ctx->hardware.cache_bytes &&
      covers(job->count, job->table) &&
      100 * roost_word_load(&job->table.state->tally.size, 8) >=
          CROWDED_PERCENT * roost_table_slot_count(job->shape, job->table))
    routing.even = ROOST_ROUTE_SPLIT;
  return routing;
}

/* The other half of a core's cache is for the rows that stream through. */
static uint64_t window_bytes(const roost_context *ctx) {
  return ctx->hardware.cache_bytes / 2;
}

static roost_rows plan_split(const roost_context *ctx, roost_split split, roost_write_split *plan,
                             roost_arena *arena) {
  uint64_t bin_regions = roost_min(window_bytes(ctx) / ROOST_REGION_BYTES,
                                   split.regions / BINS_PER_THREAD / ctx->hardware.units);
  plan->tiles = roost_tiles_plan(ctx, split, (uint32_t)bin_regions, NULL, arena);
  return plan->tiles.rows;
}

const roost_map_ops roost_map_cpu_ops = {
    .can_split = can_split,
    .route_write = route_write,
    .route_lookup = route_lookup,
    .window_bytes = window_bytes,
    .plan_split = plan_split,
    .survey = roost_map_survey_cpu,
    .sketch = roost_map_sketch_cpu,
    .combine = roost_map_combine_cpu,
    .split_and_own = roost_map_own_cpu,
    .write_direct = roost_map_write_cpu,
    .lookup_direct = roost_map_lookup_cpu,
    .lookup_split = roost_map_lookup_split_cpu,
    .rehash = roost_map_rehash_cpu,
    .export_slots = roost_map_export_cpu,
};

/* The sizes of tiles and bins, and their scratch memory. */
#include "split/bins.h"
#include "split/tiles.h"

#include <math.h>

/* A pool with a feed holds this many batches, so that a whole write takes less than three. */
#define FED_POOL_FACTOR 2.9

enum {
  /* Shared memory that a tile's counters and the kernel's own variables take, per thread and per block. */
  COUNTER_BYTES_PER_THREAD = 32,
  FIXED_SHARED_BYTES = 2048,
  /* Larger tiles give longer runs, and fewer blocks to hide each other's barriers. */
  BIN_THREADS = 1024,
  TILE_THREADS = 512,
  /* Making codes takes long enough to need another block that loads meanwhile. */
  CODE_THREADS = 512,
  /* A warp takes 32 rows at a time, so shorter runs spread it over several windows. */
  MIN_GPU_RUN_ROWS = 16,
  GOOD_GPU_RUN_ROWS = 64,
  /* A rank has 16 bits. */
  MAX_CPU_TILE_ROWS = 1 << 16,
  MIN_CPU_TILE_ROWS = 1 << 12,
  /* Shorter runs cost a CPU more to start than they save. */
  MIN_CPU_RUN_ROWS = 64,
  /* Keeps every bin aligned to a whole cache line. */
  BIN_ROUNDING = 32
};

/* The threads of a GPU block that sorts tiles with `row_bytes` of shared memory per row. */
static uint32_t tile_threads(const roost_context *ctx, const roost_split *split, uint32_t row_bytes,
                             uint32_t wanted) {
  uint32_t items = roost_tile_items(split->shape), per_thread = items * row_bytes + COUNTER_BYTES_PER_THREAD;
  /* A small batch would leave multiprocessors without a tile. Each thread looks after two bins at most. */
  if (wanted > ROOST_MAX_FAN / 2 && split->rows / (wanted * items) < ctx->hardware.units * 3 / 4) wanted /= 2;
  while (wanted * per_thread + FIXED_SHARED_BYTES > ctx->hardware.shared_bytes)
    wanted /= 2;
  return wanted;
}

roost_rows roost_rows_take(roost_arena *arena, roost_shape shape, bool with_ids, uint64_t count) {
  roost_rows rows = {0};
  rows.keys = roost_arena_take(arena, count * shape.key_size);
  rows.values = roost_arena_take(arena, count * shape.value_size);
  rows.ids = roost_arena_take(arena, with_ids ? count * sizeof *rows.ids : 0);
  return rows;
}

static uint32_t bins_of(uint32_t regions, uint32_t shift) {
  return ((regions - 1) >> shift) + 1;
}

/* A tile and its sorted copy share a core's cache, and every thread gets a tile. */
static uint32_t cpu_tile_rows(const roost_context *ctx, const roost_split *split) {
  uint64_t rows = roost_min(ctx->hardware.cache_bytes / 4 / roost_split_row_bytes(split),
                            split->rows / ctx->hardware.units);
  return 1U << roost_ceil_log2(roost_max(MIN_CPU_TILE_ROWS, roost_min(rows, MAX_CPU_TILE_ROWS)));
}

roost_tiles roost_tiles_plan(const roost_context *ctx, roost_split split, uint32_t bin_regions,
                             const roost_results *results, roost_arena *arena) {
  roost_tiles tiles = {.split = split};
  uint64_t most_bins;
  if (ctx->backend == ROOST_BACKEND_CPU) {
    tiles.tile_rows = cpu_tile_rows(ctx, &split);
    most_bins = roost_min(tiles.tile_rows / MIN_CPU_RUN_ROWS, ROOST_MAX_FAN);
  } else {
    /* With many windows, only a larger tile keeps a run long enough. */
    uint32_t run_rows = TILE_THREADS * roost_tile_items(split.shape) / (split.regions / bin_regions + 1);
    /* Going back, a row is a word and a flag. */
    uint32_t threads =
        tile_threads(ctx, &split, (uint32_t)roost_max(split.shape.key_size, results->word_size) + 1,
                     run_rows < GOOD_GPU_RUN_ROWS ? 2 * TILE_THREADS : TILE_THREADS);
    tiles.tile_rows = threads * roost_tile_items(split.shape);
    most_bins = roost_min(tiles.tile_rows / MIN_GPU_RUN_ROWS, ROOST_MAX_FAN);
    /* Windows need not end where regions do, so a hash can be scaled to any number of them. */
    if (!split.code_bits) {
      split.regions = (uint32_t)roost_min(roost_ceil_div(split.regions, bin_regions), most_bins);
      tiles.split = split, bin_regions = 1;
    }
  }
  while ((2U << tiles.shift) <= bin_regions || bins_of(split.regions, tiles.shift) > most_bins)
    tiles.shift++;
  tiles.bins = bins_of(split.regions, tiles.shift);
  tiles.count = (uint32_t)roost_ceil_div(split.rows, tiles.tile_rows);
  tiles.rows = roost_rows_take(arena, split.shape, split.with_ids, split.rows);
  tiles.starts = roost_arena_take(arena, (size_t)tiles.count * (tiles.bins + 1) * sizeof *tiles.starts);
  tiles.ranks =
      roost_arena_take(arena, results ? (size_t)tiles.count * tiles.tile_rows * sizeof *tiles.ranks : 0);
  return tiles;
}

roost_results roost_tiles_results(const roost_tiles *tiles, roost_results wanted, roost_arena *arena) {
  roost_results results = {NULL, NULL, wanted.word_size};
  size_t rows = tiles->split.rows;
  if (wanted.words)
    results.words = wanted.word_size == tiles->split.shape.key_size
                        ? tiles->rows.keys
                        : roost_arena_take(arena, rows * wanted.word_size);
  if (wanted.flags) results.flags = roost_arena_take(arena, (size_t)tiles->count * tiles->tile_rows / 8);
  return results;
}

static uint32_t bin_threads(const roost_context *ctx, const roost_split *split) {
  return tile_threads(ctx, split, roost_split_row_bytes(split),
                      split->code_bits ? CODE_THREADS : BIN_THREADS);
}

/* The most bits of a region that a pass takes. Each thread looks after two bins at most. */
static uint32_t pass_bits(const roost_context *ctx, const roost_split *split) {
  return 1 + roost_ceil_log2(roost_min(bin_threads(ctx, split), ROOST_MAX_FAN / 2));
}

uint32_t roost_bins_passes(const roost_context *ctx, const roost_split *split) {
  return (uint32_t)roost_max(1, roost_ceil_div(roost_ceil_log2(split->regions), pass_bits(ctx, split)));
}

/* Six standard deviations for distinct keys, and a share on top for repeated ones. A single pass has the
 * scratch memory for a larger share. */
static uint32_t bin_capacity(const roost_bins_plan *plan, uint32_t shift) {
  double mean = fmin(ldexp(1, (int)shift) / plan->split.regions, 1) * plan->split.rows;
  double room = mean + 6 * sqrt(mean) + mean / (plan->passes == 1 ? 4 : 32);
  return roost_round_up((uint32_t)room + 1, BIN_ROUNDING);
}

/* The bits of a region that the first pass must take for the rest of a code to fit 4 bytes. */
static uint32_t bits_to_shed(const roost_split *split) {
  return (uint32_t)roost_max(split->code_bits + roost_ceil_log2(split->regions), 32) - 32;
}

roost_bins_plan roost_bins_plan_of(const roost_context *ctx, roost_split split, roost_arena *arena) {
  roost_bins_plan plan = {
      .split = split, .threads = bin_threads(ctx, &split), .passes = roost_bins_passes(ctx, &split)};
  const uint32_t first_bits =
      roost_split_codes_fit_word(&split, 0) && bits_to_shed(&split) <= pass_bits(ctx, &split)
          ? bits_to_shed(&split)
          : 0;
  /* The pool is measured in rows, or for codes in bytes. */
  const uint32_t list_unit = !split.code_bits ? 1 : roost_split_has_short_codes(&split) ? 4 : 8;
  if (split.code_bits) split.shape.key_size = plan.list_code_size = list_unit;
  uint64_t size = (uint64_t)roost_round_up(split.rows, BIN_ROUNDING) * list_unit, positions = 0;
  uint32_t shift = roost_ceil_log2(split.regions);
  for (uint32_t pass = 0; pass < plan.passes; pass++) {
    roost_bins *level = &plan.levels[pass];
    const uint32_t bits = (uint32_t)roost_max(shift / (plan.passes - pass), pass == 0 ? first_bits : 0);
    level->shift = shift -= bits;
    /* A later pass takes half of its source bins at a time, which keeps the pool under three batches. */
    level->count = pass == 0 ? bins_of(split.regions, shift) : (plan.levels[pass - 1].count + 1) / 2 << bits;
    level->capacity = bin_capacity(&plan, shift);
    if (split.code_bits) level->code_size = roost_split_codes_fit_word(&split, shift) ? 4 : 8;
    const uint64_t unit = roost_max(level->code_size, 1);
    level->start = (uint32_t)(size / unit);
    size += unit * level->count * level->capacity;
    positions = size / unit;
    if (pass > 0) plan.later_bins += roost_bins_in_level(&plan, pass);
  }
  if (split.has_feed) {
    const roost_bins *first = &plan.levels[0];
    const uint64_t start = first->start + (uint64_t)first->count * first->capacity,
                   end = roost_max(start, (uint64_t)(FED_POOL_FACTOR * split.rows));
    plan.feed = (roost_bins){.start = (uint32_t)start, .capacity = (uint32_t)(end - start), .count = 1};
    positions = size = roost_max(size, end);
  }
  plan.later_lengths = roost_arena_take(arena, plan.later_bins * sizeof *plan.later_lengths);
  /* A pool whose positions overflow is made to look larger than any budget. */
  plan.pool = roost_rows_take(arena, split.shape, split.with_ids,
                              positions > UINT32_MAX ? ROOST_MAX_BYTES / 32 : size / list_unit);
  /* The two columns follow each other, and so can be one array. */
  plan.pool.paired = roost_shape_pairs(split.shape);
  if (plan.pool.paired && plan.pool.keys) plan.pool.values = (char *)plan.pool.keys + split.shape.key_size;
  return plan;
}

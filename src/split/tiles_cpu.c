#include "core/prefetch.h"
#include "core/threads.h"
#include "split/tile_cpu.h"

/* Runs are too short for the hardware to see a stream in them, so they are fetched this many ahead. */
enum { RUNS_AHEAD = 2, MAX_PREFETCH_ROWS = 512 };

typedef struct tiles_job {
  const roost_tiles *tiles;
  roost_tile_sorter *sort;
  roost_rows rows;
} tiles_job;

static void split_tiles(void *state, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  const tiles_job *job = state;
  for (uint64_t tile = begin; tile < end; tile++)
    job->sort(job->tiles, job->rows, (uint32_t)tile);
}

void roost_tiles_split_cpu(roost_context *ctx, const roost_tiles *tiles, roost_rows from) {
  roost_threads_run(ctx, roost_threads_for(ctx, tiles->count, 1), tiles->count, 1, split_tiles,
                    &(tiles_job){tiles, ROOST_ISA_PICK(ctx, roost_tile_sort), from});
}

void roost_tiles_prefetch_bin(const roost_context *ctx, const roost_tiles *tiles, uint32_t bin,
                              const char *table, uint64_t table_bytes) {
  const uint64_t bytes = roost_min((uint64_t)ROOST_REGION_BYTES << tiles->shift, table_bytes),
                 start = bin * bytes;
  if (bytes <= ctx->hardware.cache_bytes && tiles->split.rows / tiles->bins >= bytes / ROOST_LINE_BYTES)
    roost_prefetch_range(table + start, roost_min(bytes, table_bytes - start));
}

static void prefetch_run(const roost_tiles *tiles, size_t begin, size_t end) {
  roost_shape shape = tiles->split.shape;
  size_t rows = roost_min(end - begin, MAX_PREFETCH_ROWS) + 8;
  roost_prefetch_range((char *)tiles->rows.keys + begin * shape.key_size, rows * shape.key_size);
  if (shape.value_size)
    roost_prefetch_range((char *)tiles->rows.values + begin * shape.value_size, rows * shape.value_size);
}

void roost_tiles_visit_cpu(const roost_tiles *tiles, uint32_t bin, roost_run_visit *visit, void *state) {
  const uint32_t *begins = roost_tiles_starts(tiles, bin), *ends = roost_tiles_starts(tiles, bin + 1);
  for (uint32_t tile = 0; tile < tiles->count; tile++) {
    if (tile + RUNS_AHEAD < tiles->count)
      prefetch_run(tiles, begins[tile + RUNS_AHEAD], ends[tile + RUNS_AHEAD]);
    if (begins[tile] < ends[tile]) visit(state, begins[tile], ends[tile]);
  }
}

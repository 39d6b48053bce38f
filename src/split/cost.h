/* What the cost models of a GPU share.
 *
 * Costs are in bytes: the time of a step as the bytes that the device could have streamed in it. The ratios
 * between streaming and random access vary far less among GPUs than the rates do. */
#ifndef ROOST_SPLIT_COST_H
#define ROOST_SPLIT_COST_H

#include "core/context.h"

#include <math.h>

/* One random read from a table in the L2 cache, and from one in device memory. */
#define ROOST_CACHED_READ 25.0
#define ROOST_UNCACHED_READ 110.0
/* A row's work in a split pass, besides its bytes. */
#define ROOST_PASS_WORK 4.0
/* The launches, ramps and tails of a split's kernels. */
#define ROOST_PASS_START 20e6

static inline double roost_direct_cost(uint64_t cache_bytes, uint64_t table_bytes, double cached,
                                       double uncached) {
  double hits = fmin(1, (double)cache_bytes / (double)table_bytes);
  return hits * cached + (1 - hits) * uncached;
}

/* A region has one owner, so a table with few of them leaves multiprocessors idle. */
static inline double roost_idleness(const roost_context *ctx, uint32_t regions) {
  return fmax(1, 2.0 * ctx->hardware.units / regions);
}

/* Two windows are in use at a time, each in both halves of the cache, beside the rows that stream through. */
static inline uint64_t roost_window_bytes_cuda(const roost_context *ctx) {
  return ctx->hardware.cache_bytes / 6;
}

#endif

/* The GPU's cost model, and its table of jobs. */
#include "map/cuda.h"
#include "split/cost.h"

#include <math.h>

/* One key's direct write to a table in the L2 cache, and to one in device memory. */
#define CACHED_WRITE 80.0
#define UNCACHED_WRITE 214.0
/* A wider slot takes a slower swap, and more lines per write. */
#define WRITE_PER_SLOT_BYTE 4.5
/* A tagged slot is claimed, written and released, each after the last has come back. */
#define TAGGED_WRITE_START 30e6
/* A row's work in its owner, besides its bytes. */
#define OWNER_WORK 10.0
/* The runs route's pass, over the bytes that it reads. */
#define RUN_STREAM_FACTOR 1.5
/* The ramp and the tail of the direct pass over its list. */
#define RUN_START 30e6
/* The direct pass merges neighbours too, so with few of them it is as fast. */
#define MERGED_SHARE 0.5
/* Of skewed rows, those that get no place in the combine route's cache. */
#define COLD_SHARE 0.5
/* They still repeat keys, and so cost the direct pass less than others do. */
#define COLD_EASE 0.7
/* How a lookup's lines grow with the load, between those of a hit and of a miss. */
#define CROWDING 4.0
/* Of keys that follow Zipf's law, the rows that the cache serves for each repeat in a sample. */
#define CACHED_PER_REPEAT 2.4

enum {
  WARP_ROWS = 32,
  /* Longer runs would overflow a split's bins. */
  MAX_RUN_PERCENT = 95,
  /* From here on the combine route's survey and launch cost a few percent. Hot keys cost updates more, so
     they need them sooner. */
  MIN_SURVEYED_ROWS = 1 << 22,
  MIN_COMBINED_UPDATES = 1 << 21,
  /* A small table needs them sooner still, since the updates of one line take turns. */
  MAX_LINE_UPDATES = 512,
  MIN_SURVEYED_UPDATES = 1 << 15,
  /* A survey that only keeps hot keys from a split needs no launch more. */
  MIN_SURVEYED_SPLIT_ROWS = 1 << 21,
  /* With this many repeats in the sample, the cache and private tables beat a split. */
  HOT_PERCENT = 30,
  /* A large batch is combined from this many on, and the rest is split if that pays. */
  SKEWED_PERCENT = 18,
  MIN_SKEWED_ROWS = 1 << 23,
  /* A smaller batch takes few samples, which see fewer repeats. */
  MIN_THOROUGH_ROWS = 1 << 24,
  FEW_SAMPLES_HOT_PERCENT = 20,
  /* From here on a split loses even if it has a single pass, or only that rest. */
  VERY_HOT_PERCENT = 55
};

static bool can_split(const roost_context *ctx, const roost_write *job) {
  return roost_write_is_fast(job) && job->table.key_type != ROOST_KEY_ROW &&
         roost_region_span(job->shape, job->table) < ctx->hardware.shared_bytes;
}

/* An owner erases slot by slot in a table that is loaded from the start, while the direct pass takes a line
 * at a time. */
static double owner_work(const roost_write *job) {
  const double load = (double)job->capacity / (double)roost_table_slot_count(job->shape, job->table);
  return job->update == ROOST_UPDATE_ERASE ? OWNER_WORK * (1 + 1 / (1 - load)) / 2 : OWNER_WORK;
}

/* An erase from a plain table swaps only the key. */
static uint32_t touched_bytes(const roost_write *job) {
  const uint32_t slot_size = roost_slot_size(job->shape);
  return job->update == ROOST_UPDATE_ERASE && slot_size == 16 && !roost_is_tagged(job->shape) ? 8 : slot_size;
}

/* A map that may fill up is often surveyed anyway, and its direct pass has tickets to take. */
static uint64_t min_combined_updates(const roost_write *job) {
  const uint64_t lines = job->may_fill ? 0 : roost_table_span(job->shape, job->table) / ROOST_LINE_BYTES;
  return roost_max(MIN_SURVEYED_UPDATES, roost_min(lines * MAX_LINE_UPDATES, MIN_COMBINED_UPDATES));
}

/* Of a row that goes direct, of one that is split, and of a split besides its rows. */
typedef struct write_costs {
  double direct_row, split_row, split_start;
} write_costs;

static write_costs costs_of(const roost_context *ctx, const roost_write *job, const roost_split *split) {
  const uint64_t table_bytes = roost_table_span(job->shape, job->table);
  const double row_bytes = roost_split_row_bytes(split), passes = roost_bins_passes(ctx, split);
  /* Owners read their regions only if the table has keys. */
  const double table_cost = (double)table_bytes * (job->known_empty ? 1.2 : 2.2);
  return (write_costs){
      .direct_row = roost_direct_cost(ctx->hardware.cache_bytes, table_bytes, CACHED_WRITE, UNCACHED_WRITE) +
                    WRITE_PER_SLOT_BYTE * touched_bytes(job),
      .split_row = passes * (2 * row_bytes + ROOST_PASS_WORK) +
                   (row_bytes + owner_work(job)) * roost_idleness(ctx, job->table.regions),
      .split_start = (passes + 1) * ROOST_PASS_START + table_cost};
}

static double saving_by_split(write_costs costs, double rows) {
  return rows * (costs.direct_row - costs.split_row) - costs.split_start;
}

/* The share of rows that must repeat the one before for the runs route to win. It streams the batch, and
 * lists each warp's first row and each row with another key. */
static uint32_t least_run_percent(write_costs costs, const roost_split *split) {
  const double row_bytes = roost_split_row_bytes(split),
               rival = fmin(costs.split_row + (costs.split_start - RUN_START) / split->rows,
                            costs.direct_row * MERGED_SHARE),
               listed = (rival - RUN_STREAM_FACTOR * row_bytes) / (costs.direct_row + 2 * row_bytes) -
                        1.0 / WARP_ROWS;
  return (uint32_t)fmin(100 * (1 - listed), MAX_RUN_PERCENT);
}

/* For a batch that is worth combining if its keys are hot. */
static void add_merging_routes(roost_routing *routing, const roost_write *job, const roost_split *split,
                               write_costs costs) {
  routing->hot = ROOST_ROUTE_COMBINE;
  if (job->count < MIN_COMBINED_UPDATES) return;
  routing->runs = ROOST_ROUTE_RUNS, routing->run_percent = least_run_percent(costs, split);
  costs.direct_row *= COLD_EASE;
  const bool splits_rest = saving_by_split(costs, COLD_SHARE * job->count) > 0;
  /* The cache gives values to rows that had none, and a split of those would have no room for them. */
  if (job->count < MIN_SKEWED_ROWS || (splits_rest && split->shape.value_size != job->shape.value_size))
    return;
  routing->skewed = splits_rest ? ROOST_ROUTE_BOTH : ROOST_ROUTE_COMBINE;
  routing->skewed_percent = SKEWED_PERCENT, routing->hot_percent = VERY_HOT_PERCENT;
}

static roost_routing route_write(const roost_context *ctx, const roost_write *job, const roost_split *split) {
  const write_costs costs = costs_of(ctx, job, split);
  const bool claims = roost_is_tagged(job->shape) && job->update != ROOST_UPDATE_ERASE,
             splits = saving_by_split(costs, job->count) + (claims ? TAGGED_WRITE_START : 0) > 0,
             thorough = job->count >= MIN_THOROUGH_ROWS,
             updates = job->update != ROOST_UPDATE_KEEP && job->update != ROOST_UPDATE_ERASE;
  roost_routing routing = roost_routing_only(splits ? ROOST_ROUTE_SPLIT : ROOST_ROUTE_DIRECT);
  routing.samples = thorough ? ROOST_MAX_SAMPLES : ROOST_FEW_GPU_SAMPLES;
  routing.hot_percent = splits && roost_bins_passes(ctx, split) == 1 ? VERY_HOT_PERCENT
                        : thorough                                   ? HOT_PERCENT
                                                                     : FEW_SAMPLES_HOT_PERCENT;
  if (updates || job->count >= MIN_SURVEYED_SPLIT_ROWS) routing.runs = routing.hot = ROOST_ROUTE_DIRECT;
  if (roost_write_can_combine(job) && job->count >= (updates ? min_combined_updates(job) : MIN_SURVEYED_ROWS))
    add_merging_routes(&routing, job, split, costs);
  return routing;
}

roost_routing roost_map_route_lookup_cuda(const roost_context *ctx, const roost_lookup *job) {
  double rows = job->count;
  double moved = 3.0 * job->shape.key_size + 3.0 * (job->results.words ? job->shape.value_size : 0) + 3 + 4;
  const uint64_t table_bytes = roost_table_bytes(job->table);
  /* One pass makes only so many windows, and those of a huge table do not stay in the cache. */
  double window_cost = roost_direct_cost(ctx->hardware.cache_bytes / 4, table_bytes / ROOST_MAX_FAN,
                                         ROOST_CACHED_READ / 2, ROOST_UNCACHED_READ);
  double split_cost = 3 * ROOST_PASS_START + rows * (moved + window_cost) + (double)table_bytes;
  const double lines = 1 + CROWDING * pow(fmax(job->load - 0.5, 0), 2);
  /* Each half of the L2 cache keeps its own copy of what its multiprocessors read. */
  double row_cost = roost_direct_cost(ctx->hardware.cache_bytes / 2, table_bytes, ROOST_CACHED_READ,
                                      lines * ROOST_UNCACHED_READ) *
                    (job->singles ? 2 : 1);
  double saving = row_cost - split_cost / rows;
  roost_routing routing = roost_routing_only(ROOST_ROUTE_DIRECT);
  routing.samples = ROOST_MAX_SAMPLES;
  if (saving <= 0) return routing;
  routing.even = ROOST_ROUTE_SPLIT;
  /* The split loses its lead once this share of the rows has keys that stay in the cache. */
  routing.hot_percent = (uint32_t)ceil(100 * saving / (row_cost - ROOST_CACHED_READ) / CACHED_PER_REPEAT);
  return routing;
}

static roost_rows plan_split(const roost_context *ctx, roost_split split, roost_write_split *plan,
                             roost_arena *arena) {
  plan->bins = roost_bins_plan_of(ctx, split, arena);
  return plan->bins.pool;
}

const roost_map_ops roost_map_cuda_ops = {
    .can_split = can_split,
    .route_write = route_write,
    .plan_split = plan_split,
    .survey = roost_map_survey_cuda,
    .sketch = roost_map_sketch_cuda,
    .combine = roost_map_combine_cuda,
    .split_and_own = roost_map_own_cuda,
    .write_direct = roost_map_write_cuda,
    .lookup = roost_map_lookup_cuda,
    .rehash = roost_map_rehash_cuda,
    .export_slots = roost_map_export_cuda,
};

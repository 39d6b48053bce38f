#include "relational/aggregate.h"

#include "core/whole.h"
#include "primitives/arithmetic.h"
#include "primitives/run.h"

enum { VALUES, VALID, RESULTS, ARRAYS_EACH };

enum {
  GPU_THREADS = 1024,
  /* More would hold more groups, and leave a GPU's own cache less for the rows on their way. */
  GPU_CACHE_BYTES = 160 << 10,
  /* A team with fewer rows would spend more on its cache than on them. */
  MIN_TEAM_ROWS = 1 << 13,
  LANE_BITS = 5
};

static roost_status arrays_of(roost_aggregate aggregate, uint64_t rows, uint64_t groups,
                              roost_whole *arrays) {
  uint32_t size = 0;
  ROOST_REQUIRE((aggregate.op >= ROOST_SUM && aggregate.op <= ROOST_COUNT) || aggregate.op == ROOST_MEAN,
                "op %d is not a sum, minimum, maximum, count or mean", (int)aggregate.op);
  if (aggregate.op != ROOST_COUNT) ROOST_TRY(roost_type_check(aggregate.type, &size));
  arrays[VALUES] = (roost_whole){
      .array = {"an aggregate's values", (void *)aggregate.values, size, ROOST_INPUT}, .count = rows};
  arrays[RESULTS] = (roost_whole){
      .array = {"an aggregate's results", aggregate.results, roost_result_size_of(aggregate), ROOST_OUTPUT},
      .count = groups};
  return roost_whole_mask(aggregate.valid, rows, &arrays[VALID]);
}

roost_status roost_aggregates_check(const roost_aggregate *aggregates, size_t count, uint64_t rows,
                                    uint64_t groups) {
  ROOST_REQUIRE(aggregates || !count, "aggregates is NULL");
  for (size_t i = 0; i < count; i++) {
    roost_whole arrays[ARRAYS_EACH];
    ROOST_TRY(arrays_of(aggregates[i], rows, groups, arrays));
    ROOST_TRY(roost_array_check(&arrays[VALUES].array, rows));
    ROOST_TRY(roost_array_check(&arrays[RESULTS].array, groups));
  }
  return ROOST_OK;
}

static void add_words(roost_aggregate_args *args, roost_aggregate aggregate) {
  if (aggregate.op != ROOST_COUNT)
    args->sources[args->words++] = (roost_word_source){
        aggregate.values, aggregate.valid, aggregate.type,
        aggregate.op == ROOST_MEAN ? ROOST_UPDATE_ADD_FLOAT : roost_update_of(aggregate.op, aggregate.type)};
  if (aggregate.op == ROOST_COUNT || aggregate.op == ROOST_MEAN)
    args->sources[args->words++] = (roost_word_source){NULL, aggregate.valid, ROOST_U64, ROOST_UPDATE_ADD};
}

static roost_league plan_teams(const roost_context *ctx, roost_aggregate_args *args) {
  const bool on_cpu = ctx->backend == ROOST_BACKEND_CPU;
  const uint64_t slot_bytes = 8 * (args->words + 1),
                 teams = roost_min(ctx->hardware.units, roost_ceil_div((uint64_t)args->rows, MIN_TEAM_ROWS));
  const uint64_t room = on_cpu ? roost_min(ctx->hardware.cache_bytes / 4, ROOST_MAX_CPU_TEAM_SCRATCH / 2)
                               : roost_min(GPU_CACHE_BYTES, ctx->hardware.shared_bytes * 3 / 4);
  const uint32_t most_bits = 63 - roost_leading_zeros(roost_max(
                                      1, roost_min(room / slot_bytes, (uint64_t)args->rows / teams / 4))),
                 group_bits = (uint32_t)roost_min(roost_ceil_log2((uint64_t)args->groups), most_bits);
  args->copy_bits = on_cpu ? 0 : (uint32_t)roost_min(most_bits - group_bits, LANE_BITS);
  args->cache_bits = group_bits + args->copy_bits;
  args->shared = teams > 1;
  return (roost_league){(int64_t)teams, on_cpu ? 0 : GPU_THREADS, slot_bytes << args->cache_bits};
}

static roost_status run_kernels(roost_context *ctx, const roost_aggregate_args *args, roost_league league) {
  ROOST_TRY(roost_run_own(ctx, &roost_start_aggregates, (uint64_t)args->groups * args->words, args, NULL));
  if (league.teams) ROOST_TRY(roost_run_teams(ctx, &roost_aggregate_rows, league, args));
  return roost_run_own(ctx, &roost_finish_aggregates, (uint64_t)args->groups, args, NULL);
}

static roost_status run_pass(roost_context *ctx, void *const *arrays, void *state) {
  roost_aggregate_args *args = state;
  for (uint32_t i = 0; i < args->aggregate_count; i++, arrays += ARRAYS_EACH) {
    roost_aggregate *aggregate = &args->aggregates[i];
    aggregate->values = arrays[VALUES], aggregate->results = arrays[RESULTS];
    aggregate->valid = roost_mask_at(aggregate->valid, arrays[VALID]);
    add_words(args, *aggregate);
  }
  const roost_league league = args->rows ? plan_teams(ctx, args) : (roost_league){0};
  const size_t bytes = roost_max((uint64_t)args->groups * args->words, 1) * sizeof *args->table,
               for_teams = ctx->backend == ROOST_BACKEND_CPU
                               ? (size_t)league.teams * (league.scratch_bytes + ROOST_ALIGNMENT)
                               : 0;
  /* A graph can own nothing but scratch. */
  if (!ctx->capturing && bytes + for_teams + ROOST_ALIGNMENT > ctx->scratch_limit) {
    ROOST_TRY(roost_allocate(ctx, &ctx->allocator, bytes, "the groups' aggregates", (void **)&args->table));
    const roost_status status = run_kernels(ctx, args, league);
    roost_release(ctx, &ctx->allocator, args->table);
    return status;
  }
  roost_arena arena = {NULL, 0};
  roost_arena_take(&arena, bytes);
  if (!roost_scratch_hold(ctx, &arena, for_teams)) return ROOST_ERROR_NO_MEMORY;
  args->table = (uint64_t *)arena.base;
  const roost_status status = run_kernels(ctx, args, league);
  roost_scratch_end_call(ctx);
  return status;
}

roost_status roost_aggregates_run(roost_context *ctx, const void *ids, size_t id_size, uint64_t rows,
                                  uint64_t groups, const roost_aggregate *aggregates, size_t count) {
  for (size_t done = 0; done < count && (rows || groups); done += ROOST_MAX_AGGREGATES) {
    roost_whole arrays[ROOST_MAX_AGGREGATES * ARRAYS_EACH];
    roost_aggregate_args args = {.ids = ids,
                                 .id_size = (uint32_t)id_size,
                                 .rows = (int64_t)rows,
                                 .groups = (int64_t)groups,
                                 .fault = &ctx->mailbox->faults[ROOST_FAULT_GROUP],
                                 .aggregate_count = (uint32_t)roost_min(count - done, ROOST_MAX_AGGREGATES)};
    for (uint32_t i = 0; i < args.aggregate_count; i++)
      ROOST_TRY(arrays_of(args.aggregates[i] = aggregates[done + i], rows, groups, arrays + i * ARRAYS_EACH));
    ROOST_TRY(roost_whole_run(ctx, arrays, (int)args.aggregate_count * ARRAYS_EACH, run_pass, &args));
  }
  return ROOST_OK;
}

#include "map/growth.h"

#include "core/estimate.h"

#include <math.h>
#include <roost/kernel/bits.h>

/* Room for an estimate that is almost four standard errors too low. */
#define ESTIMATE_MARGIN 1.06
/* A pending row costs about this many times a row of a sketch. */
#define UNSEEN_SHARE 32

_Static_assert(ROOST_SKETCH_REGISTERS * sizeof(uint32_t) <= ROOST_REPLY_BYTES, "a sketch fits one fetch");

roost_growth roost_growth_take(roost_arena *arena) {
  roost_growth growth;
  growth.progress = roost_arena_take(arena, sizeof *growth.progress);
  growth.registers = roost_arena_take(arena, ROOST_SKETCH_REGISTERS * sizeof *growth.registers);
  return growth;
}

static roost_status count_distinct(roost_context *ctx, const roost_write *job, uint32_t *on_device,
                                   double *distinct) {
  uint32_t registers[ROOST_SKETCH_REGISTERS];
  ROOST_TRY(roost_set_bytes(ctx, on_device, sizeof registers, 0));
  ROOST_TRY(roost_map_ops_of(ctx)->sketch(ctx, job, on_device));
  ROOST_TRY(roost_fetch(ctx, registers, on_device, sizeof registers));
  *distinct = roost_estimate_distinct(registers, ROOST_SKETCH_BITS);
  return ROOST_OK;
}

/* An estimate varies with the seed. Keeping only its 5 leading bits lets a table for much the same keys take
 * the memory that the last one has freed, where a slightly larger one would need new pages. */
static uint64_t room_for(double new_keys) {
  const uint64_t keys = (uint64_t)(new_keys * ESTIMATE_MARGIN) + 1,
                 step = roost_max(roost_next_pow2(keys) >> 5, 1);
  return roost_ceil_div(keys, step) * step;
}

/* Doubling makes growth take linear time in all. Near the end of memory less has to do, down to an eighth
 * more. */
static roost_status grow(roost_context *ctx, roost_map *map, double new_keys, uint64_t rows, bool *grown) {
  const uint64_t needed = map->size_bound + roost_min(rows, room_for(new_keys));
  const uint64_t least = map->capacity + map->capacity / 8 + 1;
  roost_status status;
  for (uint64_t wanted = roost_max(needed, 2 * map->capacity);;
       wanted = roost_max(least, wanted > needed ? needed : wanted - wanted / 8 - 1)) {
    status = roost_map_resize(ctx, map, wanted);
    if ((status != ROOST_ERROR_NO_MEMORY && status != ROOST_ERROR_LIMIT) || wanted <= least) break;
  }
  *grown = status == ROOST_OK;
  map->sized_by_caller = false;
  return status == ROOST_ERROR_DEVICE ? status : ROOST_OK;
}

/* A batch has no more keys than runs, and each sample whose next row has another key stands for many runs. */
static double runs_of(roost_findings found, double samples, double rows, double errors) {
  const double ends = samples - found.in_runs;
  return (ends + errors * sqrt(ends + 1)) * rows / samples;
}

/* From the sample alone. Each absent key that was seen once stands for as many keys as a sample stands for
 * rows. That is too many if keys repeat moderately, so a caller's own forecast is doubted only if the sample
 * has too few repeats for it. The keys seen once also give the share of the rows whose key was not seen, and
 * if that is tiny, it costs less to leave those rows pending than to estimate their keys. */
static double guess_new_keys(const roost_map *map, roost_findings found, double samples, double rows) {
  if ((found.absent - found.absent_again) * UNSEEN_SHARE < samples && 2 * found.repeats > samples)
    return found.absent;
  double most = found.absent_again + (found.absent - found.absent_again) * rows / samples;
  double most_repeats = found.repeats + 2 * sqrt(found.repeats) + 3;
  double least = (double)found.absent * found.absent / (2 * most_repeats);
  if (!map->sized_by_caller) return fmin(most, runs_of(found, samples, rows, 3));
  return fmin(fmin(least, most), runs_of(found, samples, rows, -3));
}

/* The sample is of rows, so it overrates keys that repeat. A caller's forecast yields only to a bound that is
 * all but certain: the batch's keys, less as many as can be in the map already. */
static double fewest_new_keys(const roost_map *map, roost_findings found, double samples, double rows,
                              double distinct) {
  double size = (double)map->size_bound, others = samples - found.absent;
  return distinct / (ESTIMATE_MARGIN * ESTIMATE_MARGIN) -
         fmin(size, (others + 5 * sqrt(others) + 16) * rows / samples);
}

roost_status roost_growth_foresee(roost_context *ctx, roost_map *map, const roost_write *job,
                                  uint32_t samples, roost_findings *findings) {
  roost_arena arena = {NULL, 0};
  roost_growth_take(&arena);
  if (!roost_scratch_get(ctx, &arena)) return ROOST_OK;
  const roost_growth scratch = roost_growth_take(&arena);
  roost_survey survey = {.table = map->table,
                         .shape = map->shape,
                         .keys = job->rows[ROOST_ROUTE_DIRECT].keys,
                         .count = job->count,
                         .live = job->live,
                         .routing.samples = samples,
                         .look_up = true,
                         .progress = scratch.progress};
  roost_progress progress;
  ROOST_TRY(roost_map_ops_of(ctx)->survey(ctx, &survey));
  ROOST_TRY(roost_fetch(ctx, &progress, scratch.progress, offsetof(roost_progress, counters)));
  *findings = progress.findings;
  map->size_bound = progress.size_before;
  double room = (double)(map->capacity - map->size_bound);
  if (guess_new_keys(map, *findings, samples, job->count) <= room) return ROOST_OK;

  double distinct;
  ROOST_TRY(count_distinct(ctx, job, scratch.registers, &distinct));
  double absent_share = (double)findings->absent / (samples - findings->repeats);
  double new_keys = fmax(distinct * absent_share, distinct / ESTIMATE_MARGIN - (double)map->size_bound);
  /* If in doubt the write goes ahead, so that a map that is large enough never grows. */
  if (new_keys <= room * ESTIMATE_MARGIN) return ROOST_OK;
  if (map->sized_by_caller && fewest_new_keys(map, *findings, samples, job->count, distinct) <= room)
    return ROOST_OK;
  bool grown;
  return grow(ctx, map, new_keys, job->count, &grown);
}

roost_status roost_growth_catch_up(roost_context *ctx, roost_map *map, const roost_write *job,
                                   roost_growth scratch, bool *pending, bool *grown) {
  roost_table_state state;
  ROOST_TRY(roost_fetch(ctx, &state, job->table.state, sizeof state));
  map->size_bound = state.tally.size;
  *pending = state.deferred > 0;
  if (!*pending) return ROOST_OK;

  ROOST_TRY(roost_set_bytes(ctx, &job->table.state->deferred, sizeof state.deferred, 0));
  double new_keys = (double)state.deferred;
  if (state.deferred > map->capacity / 8) {
    roost_write left = *job;
    left.retry = true;
    ROOST_TRY(count_distinct(ctx, &left, scratch.registers, &new_keys));
  }
  return grow(ctx, map, new_keys, state.deferred, grown);
}

/* The calls that run users' kernels, and their checks. */
#include "core/arrays.h"
#include "primitives/run.h"

#include <inttypes.h>

/* Moves the box's dimensions to the end. */
static roost_status check_box(const roost_kernel *kernel, roost_box given, roost_box *box) {
  *box = roost_line(0, 1);
  bool empty = false, too_large = false;
  uint64_t cells = 1;
  for (uint32_t d = 0; d < 3; d++) {
    int64_t begin = given.begin[d], end = given.end[d];
    if (d >= kernel->rank) {
      ROOST_REQUIRE(!begin && !end, "the box uses dimension %u, but %s is a %u-D kernel", d, kernel->name,
                    kernel->rank);
      continue;
    }
    ROOST_REQUIRE(begin <= end, "the range is reversed: it begins at %" PRId64 " and ends at %" PRId64, begin,
                  end);
    box->begin[d + 3 - kernel->rank] = begin;
    box->end[d + 3 - kernel->rank] = end;
    empty |= begin == end;
    too_large |= __builtin_mul_overflow(cells, roost_box_extent(given, (int)d), &cells);
  }
  if (empty || (!too_large && cells <= ROOST_MAX_INDICES)) return ROOST_OK;
  return ROOST_FAIL(ROOST_ERROR_LIMIT, "the range is past the limit of 2^62 indices");
}

static roost_status check_kept(const roost_context *ctx, const roost_run *run, uint64_t cells) {
  roost_array kept = {"kept", run->kept, cells ? run->kernel->value_alignment : 0, ROOST_OUTPUT};
  bool on_host;
  ROOST_TRY(roost_array_check(&kept, 1));
  ROOST_TRY(roost_array_locate(ctx, &kept, &on_host));
  ROOST_REQUIRE(!on_host, "kept is on the host, where a kernel on a GPU cannot write");
  return ROOST_OK;
}

static roost_status run_box(roost_context *ctx, roost_run *run, roost_pattern pattern, roost_box given,
                            const void *args, void *result) {
  static const char *const result_names[] = {"", "result", "total", "count"};
  roost_box box;
  ROOST_TRY(roost_run_check(ctx, run, pattern, &args));
  ROOST_TRY(check_box(run->kernel, given, &box));
  if (pattern == ROOST_PATTERN_SELECT) ROOST_TRY(check_kept(ctx, run, roost_box_cells(box)));
  ROOST_TRY(roost_run_aim(ctx, run, result_names[pattern], result));
  if (!result) roost_keep_faults(ctx);
  return roost_box_cells(box) || result ? roost_run_range(ctx, run, box, args, true) : ROOST_OK;
}

static roost_status run_line(roost_context *ctx, roost_run *run, roost_pattern pattern, int64_t begin,
                             int64_t end, const void *args, void *result) {
  const roost_kernel *kernel = run->kernel;
  ROOST_TRY(roost_kernel_check(kernel));
  ROOST_REQUIRE(kernel->rank == 1, "%s is a %u-D kernel, so it needs a box", kernel->name, kernel->rank);
  return run_box(ctx, run, pattern, (roost_box){{begin}, {end}}, args, result);
}

roost_status roost_parallel_for(roost_context *ctx, const roost_kernel *kernel, int64_t begin, int64_t end,
                                const void *args) {
  ROOST_CALL(ctx, run_line(ctx, &(roost_run){.kernel = kernel}, ROOST_PATTERN_FOR, begin, end, args, NULL));
}

roost_status roost_parallel_for_box(roost_context *ctx, const roost_kernel *kernel, roost_box box,
                                    const void *args) {
  ROOST_CALL(ctx, run_box(ctx, &(roost_run){.kernel = kernel}, ROOST_PATTERN_FOR, box, args, NULL));
}

roost_status roost_parallel_reduce(roost_context *ctx, const roost_kernel *kernel, int64_t begin, int64_t end,
                                   const void *args, void *result) {
  ROOST_CALL(ctx,
             run_line(ctx, &(roost_run){.kernel = kernel}, ROOST_PATTERN_REDUCE, begin, end, args, result));
}

roost_status roost_parallel_reduce_box(roost_context *ctx, const roost_kernel *kernel, roost_box box,
                                       const void *args, void *result) {
  ROOST_CALL(ctx, run_box(ctx, &(roost_run){.kernel = kernel}, ROOST_PATTERN_REDUCE, box, args, result));
}

roost_status roost_parallel_scan(roost_context *ctx, const roost_kernel *kernel, int64_t begin, int64_t end,
                                 const void *args, void *total) {
  ROOST_CALL(ctx, run_line(ctx, &(roost_run){.kernel = kernel}, ROOST_PATTERN_SCAN, begin, end, args, total));
}

roost_status roost_parallel_select(roost_context *ctx, const roost_kernel *kernel, int64_t begin, int64_t end,
                                   const void *args, void *kept, uint64_t *count) {
  roost_run run = {.kernel = kernel, .kept = kept};
  ROOST_CALL(ctx, run_line(ctx, &run, ROOST_PATTERN_SELECT, begin, end, args, count));
}

static roost_status run_teams(roost_context *ctx, const roost_kernel *kernel, roost_league league,
                              const void *args) {
  roost_run run = {.kernel = kernel, .league = league};
  ROOST_TRY(roost_run_check(ctx, &run, ROOST_PATTERN_TEAM, &args));
  ROOST_REQUIRE(league.teams >= 0 && league.threads >= 0,
                "the league has a negative number of teams or threads");
  if ((uint64_t)league.teams > ROOST_MAX_INDICES)
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "the league is past the limit of 2^62 teams");
  if ((uint32_t)league.threads > run.loaded.max_threads)
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "%d threads per team are too many: %s allows %u", league.threads,
                      kernel->name, run.loaded.max_threads);
  if (league.scratch_bytes > run.loaded.max_scratch_bytes)
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "%zu bytes of scratch per team are too many: %s allows %u on %s",
                      league.scratch_bytes, kernel->name, run.loaded.max_scratch_bytes, ctx->name);
  roost_keep_faults(ctx);
  return league.teams ? roost_run_range(ctx, &run, roost_line(0, league.teams), args, true) : ROOST_OK;
}

roost_status roost_parallel_teams(roost_context *ctx, const roost_kernel *kernel, roost_league league,
                                  const void *args) {
  ROOST_CALL(ctx, run_teams(ctx, kernel, league, args));
}

static roost_status query(roost_context *ctx, const roost_kernel *kernel, roost_kernel_info *info) {
  roost_loaded loaded;
  ROOST_REQUIRE(info, "info is NULL");
  ROOST_REQUIRE(info->struct_size >= sizeof *info,
                "info.struct_size is %zu; start from ROOST_KERNEL_INFO_INIT", info->struct_size);
  ROOST_TRY(roost_kernel_check(kernel));
  ROOST_TRY(ctx->ops->load(ctx, kernel, &loaded));
  *info = (roost_kernel_info){
      .struct_size = info->struct_size,
      .registers = (int32_t)loaded.registers,
      .local_bytes = (int32_t)loaded.local_bytes,
      .shared_bytes = (int32_t)loaded.shared_bytes,
      .threads = (int32_t)loaded.threads,
      .blocks = (int32_t)loaded.blocks,
      .max_threads = (int32_t)loaded.max_threads,
      .max_scratch_bytes = loaded.max_scratch_bytes,
      .occupancy = loaded.blocks ? (double)(loaded.blocks * loaded.threads) / ctx->hardware.unit_threads : 0};
  return ROOST_OK;
}

roost_status roost_kernel_query(roost_context *ctx, const roost_kernel *kernel, roost_kernel_info *info) {
  ROOST_CALL(ctx, query(ctx, kernel, info));
}

#include "primitives/run.h"

#include "core/arrays.h"

#include <roost/kernel.h>

/* Shares out the bits of a tile's cell numbers among the dimensions. */
static void shape_tile(roost_tiling *tiling, bool ordered, uint32_t row_shift) {
  uint32_t left = tiling->cell_shift, wanted[3];
  for (int d = 0; d < 3; d++)
    wanted[d] = roost_ceil_log2(tiling->extent[d]);
  left -= tiling->shift[2] = (uint32_t)roost_min(roost_min(left, wanted[2]), ordered ? left : row_shift);
  for (; left > 0; left--) {
    bool more_rows = tiling->shift[1] < wanted[1], more_planes = tiling->shift[0] < wanted[0];
    bool rows_lead = tiling->shift[1] > tiling->shift[0] && !ordered;
    tiling->shift[more_planes && (rows_lead || !more_rows) ? 0 : more_rows ? 1 : 2]++;
  }
}

roost_tiling roost_tiling_of(const roost_kernel *kernel, roost_box box, uint32_t cell_shift,
                             uint32_t row_shift) {
  roost_tiling tiling = {.count = 1, .cell_shift = cell_shift};
  if (roost_box_cells(box) == 0) box = roost_line(0, 0);
  for (int d = 0; d < 3; d++) {
    tiling.begin[d] = box.begin[d];
    tiling.extent[d] = roost_box_extent(box, d);
  }
  shape_tile(&tiling, !kernel->commutes || kernel->rank == 1, row_shift);
  for (int d = 0; d < 3; d++) {
    tiling.along[d] = ((roost_max(tiling.extent[d], 1) - 1) >> tiling.shift[d]) + 1;
    tiling.count *= tiling.along[d];
  }
  return tiling;
}

roost_status roost_run_check(roost_context *ctx, roost_run *run, roost_pattern pattern, const void **args) {
  static const char *const patterns[] = {"for",  "reduce",      "scan",           "select",       "team",
                                         "sort", "segment for", "segment reduce", "segment scan", "spawn"};
  static const roost_no_args nothing;
  const roost_kernel *kernel = run->kernel;
  ROOST_TRY(roost_kernel_check(kernel));
  ROOST_TRY(ctx->ops->load(ctx, kernel, &run->loaded));
  ROOST_REQUIRE(kernel->pattern == pattern, "%s is a %s kernel, not a %s kernel", kernel->name,
                patterns[kernel->pattern], patterns[pattern]);
  if (!*args && strcmp(kernel->args_name, "roost_no_args") == 0) *args = &nothing;
  ROOST_REQUIRE(*args, "args is NULL");
  return ROOST_OK;
}

roost_status roost_run_aim(roost_context *ctx, roost_run *run, const char *name, void *result) {
  const roost_kernel *kernel = run->kernel;
  if (!result && kernel->pattern != ROOST_PATTERN_REDUCE) return ROOST_OK;
  roost_array target = {name, result,
                        kernel->pattern == ROOST_PATTERN_SELECT ? sizeof(uint64_t) : kernel->value_alignment,
                        ROOST_OUTPUT};
  bool on_host;
  ROOST_TRY(roost_array_check(&target, 1));
  ROOST_TRY(roost_array_locate(ctx, &target, &on_host));
  run->result = on_host ? ctx->mailbox->reply : result;
  run->host_result = on_host ? result : NULL;
  return on_host ? roost_refuse_capture(ctx, "gives a number to the host") : ROOST_OK;
}

roost_status roost_run_range(roost_context *ctx, roost_run *run, roost_box box, const void *args, bool last) {
  if (ctx->backend == ROOST_BACKEND_CPU) ROOST_TRY(roost_run_cpu(ctx, run, box, args, last));
#ifdef ROOST_WITH_CUDA
  if (ctx->backend == ROOST_BACKEND_CUDA) ROOST_TRY(roost_run_cuda(ctx, run, box, args, last));
#endif
  run->ranges++;
  if (!last || !run->host_result) return ROOST_OK;
  ROOST_TRY(roost_wait(ctx));
  memcpy(run->host_result, run->result, roost_result_size(run->kernel));
  return ROOST_OK;
}

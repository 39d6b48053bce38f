#include "segments/counts.h"

#include "segments/walk.h"

#include <roost/segments.h>

enum { COUNTS = ROOST_OFFSETS + 1, ARRAYS };

roost_status roost_counting_prepare(roost_context *ctx, roost_counting *counting, size_t offset_size,
                                    uint64_t count, size_t count_size, uint64_t *total) {
  ROOST_TRY(roost_index_size_check("offset_size", offset_size));
  ROOST_TRY(roost_index_size_check("count_size", count_size));
  if (count >= ROOST_MAX_BYTES / offset_size)
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "the offsets of %llu segments are past the limit of 2^56 bytes",
                      (unsigned long long)count);
  *counting = (roost_counting){.run.kernel = &roost_sum_counts,
                               .args = {.count = (int64_t)count,
                                        .offset_size = (uint32_t)offset_size,
                                        .count_size = (uint32_t)count_size,
                                        .limit = roost_index_limit(offset_size),
                                        .defect = &ctx->mailbox->defect}};
  return roost_run_aim(ctx, &counting->run, "total", total);
}

/* With no segments there need be no offsets either. */
roost_status roost_counting_run(roost_context *ctx, roost_counting *counting) {
  const roost_counts_args *args = &counting->args;
  if (!args->offsets && !counting->run.result) return ROOST_OK;
  return roost_run_range(ctx, &counting->run, roost_line(0, args->offsets ? args->count + 1 : 0), args, true);
}

static roost_status count_up(roost_context *ctx, void *const *arrays, void *state) {
  roost_counting *counting = state;
  counting->args.offsets = arrays[ROOST_OFFSETS];
  counting->args.counts = arrays[COUNTS];
  return roost_counting_run(ctx, counting);
}

static roost_status offsets_from_counts(roost_context *ctx, void *offsets, size_t offset_size, uint64_t count,
                                        const void *counts, size_t count_size, uint64_t *total) {
  roost_counting counting;
  ROOST_TRY(roost_counting_prepare(ctx, &counting, offset_size, count, count_size, total));
  ROOST_REQUIRE(!count || offsets != counts || offset_size == count_size,
                "offsets is counts, but their sizes differ");
  const roost_whole arrays[ARRAYS] = {
      [ROOST_OFFSETS] = {.array = {"offsets", offsets, (uint32_t)offset_size, ROOST_OUTPUT},
                         .count = offsets || count ? count + 1 : 0},
      [COUNTS] = {.array = {"counts", (void *)counts, (uint32_t)count_size, ROOST_INPUT}, .count = count}};
  return roost_whole_run(ctx, arrays, ARRAYS, count_up, &counting);
}

roost_status roost_offsets_from_counts(roost_context *ctx, void *offsets, size_t offset_size, uint64_t count,
                                       const void *counts, size_t count_size, uint64_t *total) {
  ROOST_CALL(ctx, offsets_from_counts(ctx, offsets, offset_size, count, counts, count_size, total));
}

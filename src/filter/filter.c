#include "filter/filter.h"

#include "primitives/run.h"

#include <inttypes.h>

roost_status roost_filter_check_parameters(const roost_flat *flat, int used) {
  const uint64_t size = flat->parameters[ROOST_FILTER_KEY_SIZE],
                 type = flat->parameters[ROOST_FILTER_KEY_TYPE];
  ROOST_REQUIRE(size, "key_size is 0");
  if (size > ROOST_MAX_ITEM_BYTES)
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "key_size is %" PRIu64 "; the limit is %d", size,
                      ROOST_MAX_ITEM_BYTES);
  ROOST_REQUIRE(type <= ROOST_KEY_SIGNED && type != ROOST_KEY_ROW, "key_type %d is not one that a %s takes",
                (int)type, flat->kind->name);
  ROOST_REQUIRE(type != ROOST_KEY_FLOAT || size == 4 || size == 8,
                "key_size is %" PRIu64 "; a float has 4 or 8", size);
  ROOST_REQUIRE(type != ROOST_KEY_HASH || size == 8, "key_size is %" PRIu64 "; a hash has 8", size);
  return roost_flat_check_unused(flat, used);
}

roost_filter roost_filter_of(const roost_context *ctx, const roost_flat *flat, uint32_t cell_shift,
                             uint32_t low_bits) {
  const uint64_t *given = flat->parameters;
  return (roost_filter){.memory = flat->memory,
                        .coder = {given[ROOST_FILTER_SEED], (uint32_t)given[ROOST_FILTER_KEY_SIZE],
                                  (uint32_t)given[ROOST_FILTER_KEY_TYPE], (uint32_t)given[ROOST_FILTER_CELLS],
                                  low_bits, false, false},
                        .cell_shift = cell_shift,
                        .region_shift = roost_ceil_log2(
                            roost_min(given[ROOST_FILTER_CELLS], (uint32_t)ROOST_REGION_BYTES >> cell_shift)),
                        .is_set = given[ROOST_FILTER_IS_SET] != 0,
                        .faults = roost_view_faults(ctx)};
}

roost_status roost_filter_check_rate(double rate) {
  ROOST_REQUIRE(rate >= 0 && rate < 1, "false_positive_rate is %g; it must be above 0 and below 1", rate);
  return ROOST_OK;
}

roost_status roost_filter_view(roost_context *ctx, const roost_flat_kind *kind, const void *handle,
                               roost_filter_describer *describe, roost_backend where, uint32_t layout,
                               void *view) {
  ROOST_TRY(roost_flat_view(ctx, kind, handle, where, layout, view));
  *(roost_filter *)view = describe(ctx, handle);
  return ROOST_OK;
}

roost_status roost_filter_merge(roost_context *ctx, const roost_flat_kind *kind, void *into,
                                const void *other, roost_op op) {
  static const char *const names[] = {"key_size", "key_type", "seed", "size"};
  const roost_flat *flat = into, *second = other;
  ROOST_TRY(roost_flat_check(ctx, kind, flat));
  ROOST_TRY(roost_flat_check(ctx, kind, second));
  for (int i = 0; i <= ROOST_FILTER_CELLS; i++)
    ROOST_REQUIRE(flat->parameters[i] == second->parameters[i], "the two %ss differ in their %s", kind->name,
                  names[i]);
  const roost_words_args args = {(uint64_t *)flat->memory, (const uint64_t *)second->memory, op};
  return roost_run_own(ctx, &roost_merge_words, flat->bytes / 8, &args, NULL);
}

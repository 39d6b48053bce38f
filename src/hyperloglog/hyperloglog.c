/* A HyperLogLog's calls. A register is a 32-bit word, which every device can raise atomically. */
#include "hyperloglog/hyperloglog.h"

#include "core/arrays.h"
#include "core/estimate.h"

#include <math.h>
#include <roost/hyperloglog.h>
#include <stdlib.h>

/* With fewer registers the estimate would have a bias of its own, of about one in their number. */
enum { MIN_PRECISION = 8, DEFAULT_PRECISION = 14, MAX_PRECISION = 18, CELL_SHIFT = 2 };

static uint32_t precision_of(const roost_flat *flat) {
  return roost_ceil_log2(flat->parameters[ROOST_FILTER_CELLS]);
}

static roost_status measure(roost_flat *flat) {
  const uint32_t precision = precision_of(flat);
  ROOST_TRY(roost_filter_check_parameters(flat, ROOST_FILTER_TAG_BITS));
  ROOST_REQUIRE(precision >= MIN_PRECISION && precision <= MAX_PRECISION &&
                    flat->parameters[ROOST_FILTER_CELLS] == 1U << precision,
                "precision must be from %d to %d", MIN_PRECISION, MAX_PRECISION);
  flat->bytes = flat->saved[0].bytes = (uint64_t)1 << (precision + CELL_SHIFT);
  return ROOST_OK;
}

static const roost_flat_kind kind = {"HyperLogLog", ROOST_FILE_HYPERLOGLOG, measure, NULL, NULL};

ROOST_FLAT_CALLS(roost_hyperloglog, sketch, &kind)

static roost_status create(roost_context *ctx, const roost_hyperloglog_options *given,
                           roost_hyperloglog **out) {
  roost_hyperloglog_options options = ROOST_HYPERLOGLOG_OPTIONS_INIT;
  ROOST_REQUIRE(given, "options is NULL");
  ROOST_TRY(roost_options_read(&options, sizeof options, sizeof options, given));
  const uint64_t registers = (uint64_t)1
                             << (options.precision ? roost_min(options.precision, 63) : DEFAULT_PRECISION);
  return roost_flat_create(
      ctx,
      (roost_flat){.kind = &kind,
                   .parameters = {options.key_size, options.key_type, options.seed, registers}},
      out);
}

roost_status roost_hyperloglog_create(roost_context *ctx, const roost_hyperloglog_options *options,
                                      roost_hyperloglog **out) {
  if (out) *out = NULL;
  ROOST_CALL(ctx, create(ctx, options, out));
}

roost_hyperloglog_options roost_hyperloglog_options_of(const roost_hyperloglog *sketch) {
  const roost_flat *flat = (const roost_flat *)sketch;
  return (roost_hyperloglog_options){.struct_size = sizeof(roost_hyperloglog_options),
                                     .key_size = flat->parameters[ROOST_FILTER_KEY_SIZE],
                                     .key_type = (roost_key_type)flat->parameters[ROOST_FILTER_KEY_TYPE],
                                     .precision = precision_of(flat),
                                     .seed = flat->parameters[ROOST_FILTER_SEED]};
}

static roost_filter filter_of(const roost_context *ctx, const void *handle) {
  roost_filter filter = roost_filter_of(ctx, handle, CELL_SHIFT, 0);
  filter.region_shift = precision_of(handle);
  return filter;
}

static roost_status insert(roost_context *ctx, roost_hyperloglog *sketch, const void *keys, uint64_t n) {
  ROOST_TRY(roost_flat_check(ctx, &kind, sketch));
  const roost_filter filter = filter_of(ctx, sketch);
  const roost_filter_op op = {.visit = ROOST_ISA_PICK(ctx, roost_hyperloglog_insert_hashes),
                              .kernels = ROOST_FILTER_KERNELS(roost_hyperloglog_kernels(ctx, filter))};
  return roost_filter_run(ctx, &op, (roost_filter_job){.filter = filter, .keys = keys}, n);
}

roost_status roost_hyperloglog_insert(roost_context *ctx, roost_hyperloglog *sketch, const void *keys,
                                      uint64_t n) {
  ROOST_CALL(ctx, insert(ctx, sketch, keys, n));
}

roost_status roost_hyperloglog_merge(roost_context *ctx, roost_hyperloglog *sketch,
                                     const roost_hyperloglog *other) {
  ROOST_CALL(ctx, roost_filter_merge(ctx, &kind, sketch, other, ROOST_MAX));
}

static roost_status find_estimate(roost_context *ctx, const roost_hyperloglog *sketch, uint64_t *estimate) {
  const roost_flat *flat = (const roost_flat *)sketch;
  ROOST_TRY(roost_flat_check(ctx, &kind, sketch));
  ROOST_REQUIRE(estimate, "estimate is NULL");
  ROOST_TRY(roost_host_check(ctx, "estimate", estimate));
  uint32_t *registers = malloc(flat->bytes);
  if (!registers) return ROOST_FAIL(ROOST_ERROR_NO_MEMORY, "no host memory for a sketch's registers");
  const roost_status status = roost_copy_bytes(ctx, registers, flat->memory, flat->bytes);
  if (status == ROOST_OK) {
    const double distinct = round(roost_estimate_distinct(registers, precision_of(flat)));
    *estimate = distinct < 0x1p64 ? (uint64_t)distinct : UINT64_MAX;
  }
  free(registers);
  return status;
}

roost_status roost_hyperloglog_estimate(roost_context *ctx, const roost_hyperloglog *sketch,
                                        uint64_t *estimate) {
  ROOST_CALL(ctx, find_estimate(ctx, sketch, estimate));
}

roost_status roost_hyperloglog_view_with_layout(roost_context *ctx, roost_hyperloglog *sketch,
                                                roost_backend where, uint32_t layout,
                                                roost_hyperloglog_view *view) {
  ROOST_CALL(ctx, roost_filter_view(ctx, &kind, sketch, filter_of, where, layout, view));
}

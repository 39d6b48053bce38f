/* A bitset's life, and its calls on indices. */
#include "bitset/sweep.h"
#include "core/arrays.h"

#include <inttypes.h>
#include <roost/bitset.h>

#define MAX_BITS (((uint64_t)1 << 39) - 1)

static roost_status measure(roost_flat *flat) {
  const uint64_t size = flat->parameters[0];
  if (size > MAX_BITS)
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "size is %" PRIu64 "; it must be below 2^39", size);
  flat->bytes = ((size >> ROOST_BITSET_LOW_BITS) + 1) << ROOST_BITSET_CELL_SHIFT;
  flat->saved[0].bytes = roost_ceil_div(size, 8);
  return roost_flat_check_unused(flat, 1);
}

/* Another writer's file may have ones in the rest of its last byte. */
static roost_status restore(roost_context *ctx, const roost_flat *flat) {
  return roost_sweep_change(ctx, flat, flat->parameters[0], 8 * flat->bytes, ROOST_BIT_RESET);
}

const roost_flat_kind roost_bitset_kind = {"bitset", ROOST_FILE_BITSET, measure, NULL, restore};

ROOST_FLAT_CALLS(roost_bitset, bits, &roost_bitset_kind)

roost_status roost_bitset_create(roost_context *ctx, uint64_t size, roost_bitset **out) {
  if (out) *out = NULL;
  ROOST_CALL(ctx,
             roost_flat_create(ctx, (roost_flat){.kind = &roost_bitset_kind, .parameters = {size}}, out));
}

uint64_t roost_bitset_size(const roost_bitset *bits) {
  return ((const roost_flat *)bits)->parameters[0];
}

roost_mask roost_bitset_mask(const roost_bitset *bits) {
  return (roost_mask){(const uint8_t *)((const roost_flat *)bits)->memory, 0};
}

static roost_filter filter_of(const roost_context *ctx, const roost_bitset *bits, size_t index_size) {
  const roost_flat *flat = (const roost_flat *)bits;
  return roost_bitset_literal(
      (roost_filter){.memory = flat->memory,
                     .coder = {.seed = roost_bitset_size(bits),
                               .key_size = (uint32_t)index_size,
                               .cells = (uint32_t)(flat->bytes >> ROOST_BITSET_CELL_SHIFT)},
                     .region_shift = roost_ceil_log2(ROOST_REGION_BYTES >> ROOST_BITSET_CELL_SHIFT),
                     .faults = roost_view_faults(ctx)});
}

static roost_status run(roost_context *ctx, const roost_bitset *bits, const roost_filter_op *op,
                        roost_filter_job job, uint64_t n, size_t index_size) {
  ROOST_TRY(roost_flat_check(ctx, &roost_bitset_kind, bits));
  ROOST_TRY(roost_index_size_check("index_size", index_size));
  job.filter = filter_of(ctx, bits, index_size);
  return roost_filter_run(ctx, op, job, n);
}

static roost_status change_bits(roost_context *ctx, roost_bitset *bits, const void *indices, uint64_t n,
                                size_t index_size, uint8_t *old, roost_bit_change change) {
  const roost_filter_op op = {.splits = true,
                              .flags_name = "old",
                              .visit = ROOST_ISA_PICK(ctx, roost_bitset_change_codes),
                              .kernels = ROOST_FILTER_KERNELS(roost_bitset_change_kernels(
                                  n, bits ? roost_bitset_size(bits) : 0, old != NULL))};
  return run(ctx, bits, &op,
             (roost_filter_job){
                 .keys = indices, .flags = old, .usual_flag = change == ROOST_BIT_RESET, .change = change},
             n, index_size);
}

roost_status roost_bitset_set(roost_context *ctx, roost_bitset *bits, const void *indices, uint64_t n,
                              size_t index_size, uint8_t *old) {
  ROOST_CALL(ctx, change_bits(ctx, bits, indices, n, index_size, old, ROOST_BIT_SET));
}

roost_status roost_bitset_reset(roost_context *ctx, roost_bitset *bits, const void *indices, uint64_t n,
                                size_t index_size, uint8_t *old) {
  ROOST_CALL(ctx, change_bits(ctx, bits, indices, n, index_size, old, ROOST_BIT_RESET));
}

roost_status roost_bitset_flip(roost_context *ctx, roost_bitset *bits, const void *indices, uint64_t n,
                               size_t index_size, uint8_t *old) {
  ROOST_CALL(ctx, change_bits(ctx, bits, indices, n, index_size, old, ROOST_BIT_FLIP));
}

static roost_status test_bits(roost_context *ctx, const roost_bitset *bits, const void *indices, uint64_t n,
                              size_t index_size, uint8_t *found) {
  const roost_filter_op op = {.reads = true,
                              .flags_name = "found",
                              .visit = ROOST_ISA_PICK(ctx, roost_bitset_test_codes),
                              .kernels = ROOST_FILTER_KERNELS(roost_bitset_test_kernels())};
  return run(ctx, bits, &op, (roost_filter_job){.keys = indices, .flags = found}, n, index_size);
}

roost_status roost_bitset_test(roost_context *ctx, const roost_bitset *bits, const void *indices, uint64_t n,
                               size_t index_size, uint8_t *found) {
  ROOST_CALL(ctx, test_bits(ctx, bits, indices, n, index_size, found));
}

static roost_status view_of(roost_context *ctx, roost_bitset *bits, roost_backend where, uint32_t layout,
                            roost_bitset_view *view) {
  ROOST_TRY(roost_flat_view(ctx, &roost_bitset_kind, bits, where, layout, view));
  *view = roost_bitset_of_filter(filter_of(ctx, bits, 0));
  return ROOST_OK;
}

roost_status roost_bitset_view_with_layout(roost_context *ctx, roost_bitset *bits, roost_backend where,
                                           uint32_t layout, roost_bitset_view *view) {
  ROOST_CALL(ctx, view_of(ctx, bits, where, layout, view));
}

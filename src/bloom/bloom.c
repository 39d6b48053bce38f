/* A Bloom filter's size, and its calls. */
#include "bloom/bloom.h"

#include <inttypes.h>
#include <math.h>
#include <roost/bloom.h>

#define DEFAULT_RATE 0.01
/* Parquet's limit. */
#define MAX_BLOCKS (((uint64_t)1 << 31) - 1)

static roost_status measure(roost_flat *flat) {
  const uint64_t blocks = flat->parameters[ROOST_FILTER_CELLS];
  ROOST_TRY(roost_filter_check_parameters(flat, ROOST_FILTER_TAG_BITS));
  ROOST_REQUIRE(blocks && !flat->parameters[ROOST_FILTER_SEED],
                "a Bloom filter needs a capacity, or its bytes");
  if (blocks > MAX_BLOCKS)
    return ROOST_FAIL(ROOST_ERROR_LIMIT,
                      "the filter would be past the limit of 64 GiB; ask for fewer keys or a higher rate");
  flat->bytes = flat->saved[0].bytes = blocks * ROOST_SECTOR_BYTES;
  return ROOST_OK;
}

static const roost_flat_kind kind = {"Bloom filter", ROOST_FILE_BLOOM, measure, NULL, NULL};

ROOST_FLAT_CALLS(roost_bloom, filter, &kind)
ROOST_FLAT_SHARE_CALLS(roost_bloom, filter, &kind)

/* The keys of a block have a Poisson distribution with this mean, and each sets one bit of 32 in every word.
 */
static double rate_at(double mean) {
  double rate = 0, chance = exp(-mean), clear = 1;
  for (int keys = 1; keys < mean + 10 * sqrt(mean) + 20; keys++) {
    chance *= mean / keys, clear *= 31.0 / 32;
    rate += chance * pow(1 - clear, ROOST_BLOOM_WORDS);
  }
  return rate;
}

/* By bisection of the logarithm, between a key in all the blocks there can be and blocks that are all but
 * full. */
static uint64_t blocks_for(uint64_t capacity, double rate) {
  double low = 0.5 / (double)MAX_BLOCKS, high = 512;
  for (int round = 0; round < 32; round++) {
    const double middle = sqrt(low * high);
    *(rate_at(middle) <= rate ? &low : &high) = middle;
  }
  return (uint64_t)fmin(ceil((double)capacity / low), (double)MAX_BLOCKS + 1);
}

static roost_status create(roost_context *ctx, const roost_bloom_options *given, roost_bloom **out) {
  roost_bloom_options options = ROOST_BLOOM_OPTIONS_INIT;
  ROOST_REQUIRE(given, "options is NULL");
  ROOST_TRY(roost_options_read(&options, sizeof options, sizeof options, given));
  const double rate = options.false_positive_rate;
  ROOST_TRY(roost_filter_check_rate(rate));
  ROOST_REQUIRE(options.bytes % ROOST_SECTOR_BYTES == 0, "bytes is %" PRIu64 "; it must be a multiple of 32",
                options.bytes);
  ROOST_REQUIRE(!options.bytes || (!options.capacity && rate == 0),
                "give a capacity and a rate, or the bytes, but not both");
  const uint64_t blocks = options.bytes ? options.bytes / ROOST_SECTOR_BYTES
                                        : blocks_for(options.capacity, rate > 0 ? rate : DEFAULT_RATE);
  return roost_flat_create(
      ctx, (roost_flat){.kind = &kind, .parameters = {options.key_size, options.key_type, 0, blocks}}, out);
}

roost_status roost_bloom_create(roost_context *ctx, const roost_bloom_options *options, roost_bloom **out) {
  if (out) *out = NULL;
  ROOST_CALL(ctx, create(ctx, options, out));
}

roost_bloom_options roost_bloom_options_of(const roost_bloom *filter) {
  const roost_flat *flat = (const roost_flat *)filter;
  return (roost_bloom_options){.struct_size = sizeof(roost_bloom_options),
                               .key_size = flat->parameters[ROOST_FILTER_KEY_SIZE],
                               .key_type = (roost_key_type)flat->parameters[ROOST_FILTER_KEY_TYPE],
                               .bytes = flat->bytes};
}

static roost_filter filter_of(const roost_context *ctx, const void *handle) {
  return roost_bloom_literal(roost_filter_of(ctx, handle, ROOST_BLOOM_CELL_SHIFT, ROOST_BLOOM_LOW_BITS));
}

static roost_status insert(roost_context *ctx, roost_bloom *filter, const void *keys, uint64_t n) {
  ROOST_TRY(roost_flat_check(ctx, &kind, filter));
  const roost_filter_op op = {.splits = true,
                              .visit = ROOST_ISA_PICK(ctx, roost_bloom_insert_codes),
                              .kernels = ROOST_FILTER_KERNELS(roost_bloom_insert_kernels())};
  return roost_filter_run(ctx, &op, (roost_filter_job){.filter = filter_of(ctx, filter), .keys = keys}, n);
}

roost_status roost_bloom_insert(roost_context *ctx, roost_bloom *filter, const void *keys, uint64_t n) {
  ROOST_CALL(ctx, insert(ctx, filter, keys, n));
}

static roost_status contains(roost_context *ctx, const roost_bloom *filter, const void *keys, uint64_t n,
                             uint8_t *found) {
  ROOST_TRY(roost_flat_check(ctx, &kind, filter));
  const roost_filter_op op = {.reads = true,
                              .flags_name = "found",
                              .visit = ROOST_ISA_PICK(ctx, roost_bloom_find_codes),
                              .kernels = ROOST_FILTER_KERNELS(roost_bloom_find_kernels())};
  return roost_filter_run(
      ctx, &op, (roost_filter_job){.filter = filter_of(ctx, filter), .keys = keys, .flags = found}, n);
}

roost_status roost_bloom_contains(roost_context *ctx, const roost_bloom *filter, const void *keys, uint64_t n,
                                  uint8_t *found) {
  ROOST_CALL(ctx, contains(ctx, filter, keys, n, found));
}

roost_status roost_bloom_union(roost_context *ctx, roost_bloom *filter, const roost_bloom *other) {
  ROOST_CALL(ctx, roost_filter_merge(ctx, &kind, filter, other, ROOST_OR));
}

roost_status roost_bloom_intersect(roost_context *ctx, roost_bloom *filter, const roost_bloom *other) {
  ROOST_CALL(ctx, roost_filter_merge(ctx, &kind, filter, other, ROOST_AND));
}

static roost_status copy_bits(roost_context *ctx, const roost_bloom *filter, void *bits, uint64_t bytes,
                              bool exports) {
  const roost_flat *flat = (const roost_flat *)filter;
  ROOST_TRY(roost_flat_check(ctx, &kind, filter));
  ROOST_REQUIRE(bytes == flat->bytes, "bytes is %" PRIu64 ", and the filter has %" PRIu64, bytes,
                flat->bytes);
  ROOST_REQUIRE(bits, "bits is NULL");
  ROOST_TRY(roost_copy_bytes(ctx, exports ? bits : flat->memory, exports ? flat->memory : bits, bytes));
  return ctx->ops->place(ctx, bits) == ROOST_ON_PINNED ? roost_wait(ctx) : ROOST_OK;
}

roost_status roost_bloom_export(roost_context *ctx, const roost_bloom *filter, void *bits, uint64_t bytes) {
  ROOST_CALL(ctx, copy_bits(ctx, filter, bits, bytes, true));
}

roost_status roost_bloom_import(roost_context *ctx, roost_bloom *filter, const void *bits, uint64_t bytes) {
  ROOST_CALL(ctx, copy_bits(ctx, filter, (void *)bits, bytes, false));
}

roost_status roost_bloom_view_with_layout(roost_context *ctx, roost_bloom *filter, roost_backend where,
                                          uint32_t layout, roost_bloom_view *view) {
  ROOST_CALL(ctx, roost_filter_view(ctx, &kind, filter, filter_of, where, layout, view));
}

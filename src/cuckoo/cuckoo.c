/* A cuckoo filter's calls. */
#include "cuckoo/cuckoo.h"

#include "primitives/lanes.h"

static const roost_flat_kind kind = {"cuckoo filter", ROOST_FILE_CUCKOO, roost_cuckoo_measure, NULL, NULL};

ROOST_FLAT_CALLS(roost_cuckoo, filter, &kind)
ROOST_FLAT_SHARE_CALLS(roost_cuckoo, filter, &kind)

static roost_status create(roost_context *ctx, const roost_cuckoo_options *given, roost_cuckoo **out) {
  roost_cuckoo_options options = ROOST_CUCKOO_OPTIONS_INIT;
  uint64_t buckets;
  ROOST_REQUIRE(given, "options is NULL");
  ROOST_TRY(roost_options_read(&options, sizeof options, sizeof options, given));
  ROOST_TRY(roost_cuckoo_choose(&options, &buckets));
  const roost_flat described = {
      .kind = &kind,
      .parameters = {options.key_size, options.key_type, options.seed ? options.seed : roost_draw_seed(),
                     buckets, options.tag_bits, options.bucket_slots, options.is_set, options.capacity}};
  return roost_flat_create(ctx, described, out);
}

roost_status roost_cuckoo_create(roost_context *ctx, const roost_cuckoo_options *options,
                                 roost_cuckoo **out) {
  if (out) *out = NULL;
  ROOST_CALL(ctx, create(ctx, options, out));
}

roost_cuckoo_options roost_cuckoo_options_of(const roost_cuckoo *filter) {
  const uint64_t *given = ((const roost_flat *)filter)->parameters;
  return (roost_cuckoo_options){.struct_size = sizeof(roost_cuckoo_options),
                                .key_size = given[ROOST_FILTER_KEY_SIZE],
                                .key_type = (roost_key_type)given[ROOST_FILTER_KEY_TYPE],
                                .capacity = given[ROOST_FILTER_CAPACITY],
                                .false_positive_rate = roost_cuckoo_rate((const roost_flat *)filter),
                                .tag_bits = (uint32_t)given[ROOST_FILTER_TAG_BITS],
                                .bucket_slots = (uint32_t)given[ROOST_FILTER_BUCKET_SLOTS],
                                .is_set = given[ROOST_FILTER_IS_SET] != 0,
                                .seed = given[ROOST_FILTER_SEED]};
}

uint64_t roost_cuckoo_slots(const roost_cuckoo *filter) {
  const uint64_t *given = ((const roost_flat *)filter)->parameters;
  return given[ROOST_FILTER_CELLS] * given[ROOST_FILTER_BUCKET_SLOTS];
}

static roost_filter filter_of(const roost_context *ctx, const void *handle) {
  const uint64_t *given = ((const roost_flat *)handle)->parameters;
  return roost_filter_of(ctx, handle,
                         roost_ceil_log2(given[ROOST_FILTER_BUCKET_SLOTS] * given[ROOST_FILTER_TAG_BITS] / 8),
                         (uint32_t)given[ROOST_FILTER_TAG_BITS]);
}

static roost_status write(roost_context *ctx, roost_cuckoo *filter, const void *keys, uint64_t n,
                          uint8_t *flags, bool erases) {
  ROOST_TRY(roost_flat_check(ctx, &kind, filter));
  const roost_filter_job job = {
      .filter = filter_of(ctx, filter), .keys = keys, .flags = flags, .usual_flag = 1, .erases = erases};
  ROOST_REQUIRE(!erases || !job.filter.is_set,
                "a set cannot erase, since several of its keys may share one tag");
  const roost_filter_op op = {.splits = true,
                              .flags_name = erases ? "erased" : "outcomes",
                              .visit = ROOST_ISA_PICK(ctx, roost_cuckoo_write_codes),
                              .kernels =
                                  ROOST_FILTER_KERNELS(roost_cuckoo_write_kernels(job.filter, erases))};
  return roost_filter_run(ctx, &op, job, n);
}

roost_status roost_cuckoo_insert(roost_context *ctx, roost_cuckoo *filter, const void *keys, uint64_t n,
                                 uint8_t *outcomes) {
  ROOST_CALL(ctx, write(ctx, filter, keys, n, outcomes, false));
}

roost_status roost_cuckoo_erase(roost_context *ctx, roost_cuckoo *filter, const void *keys, uint64_t n,
                                uint8_t *erased) {
  ROOST_CALL(ctx, write(ctx, filter, keys, n, erased, true));
}

static roost_status contains(roost_context *ctx, const roost_cuckoo *filter, const void *keys, uint64_t n,
                             uint8_t *found) {
  ROOST_TRY(roost_flat_check(ctx, &kind, filter));
  const roost_filter_job job = {.filter = filter_of(ctx, filter), .keys = keys, .flags = found};
  const roost_filter_op op = {.reads = true,
                              .flags_name = "found",
                              .visit = ROOST_ISA_PICK(ctx, roost_cuckoo_find_codes),
                              .kernels = ROOST_FILTER_KERNELS(roost_cuckoo_find_kernels(job.filter))};
  return roost_filter_run(ctx, &op, job, n);
}

roost_status roost_cuckoo_contains(roost_context *ctx, const roost_cuckoo *filter, const void *keys,
                                   uint64_t n, uint8_t *found) {
  ROOST_CALL(ctx, contains(ctx, filter, keys, n, found));
}

/* A count that every insert kept up would cost each of them an atomic add. */
static roost_status count(roost_context *ctx, const roost_cuckoo *filter, uint64_t *size) {
  const roost_flat *flat = (const roost_flat *)filter;
  ROOST_TRY(roost_flat_check(ctx, &kind, filter));
  const roost_lanes_args tags = {(const uint64_t *)flat->memory,
                                 (uint32_t)flat->parameters[ROOST_FILTER_TAG_BITS]};
  return roost_lanes_count(ctx, tags, flat->saved[0].bytes, "size", size);
}

roost_status roost_cuckoo_size(roost_context *ctx, const roost_cuckoo *filter, uint64_t *size) {
  ROOST_CALL(ctx, count(ctx, filter, size));
}

roost_status roost_cuckoo_view_with_layout(roost_context *ctx, roost_cuckoo *filter, roost_backend where,
                                           uint32_t layout, roost_cuckoo_view *view) {
  ROOST_CALL(ctx, roost_filter_view(ctx, &kind, filter, filter_of, where, layout, view));
}

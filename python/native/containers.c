/* The calls on containers. A container is the first word. */
#include "calls.h"

#include <roost/kernel.h>

/* A container's key size and type, value size and so on, for a caller that has only loaded it. */
static roost_status describe(call_frame *call, size_t key_size, roost_key_type key_type, size_t value_size,
                             uint64_t size, bool flag) {
  const uint64_t facts[] = {key_size, key_type, value_size, size, flag};
  memcpy(P(1), facts, sizeof facts);
  return ROOST_OK;
}

static roost_status describe_map(call_frame *call, roost_map_options options) {
  return describe(call, options.key_size, options.key_type, options.value_size, options.capacity,
                  options.fixed);
}

static roost_status describe_multimap(call_frame *call, roost_multimap_options options) {
  return describe(call, options.key_size, options.key_type, options.value_size, options.capacity, false);
}

static roost_status describe_cuckoo(call_frame *call, roost_cuckoo_options options) {
  return describe(call, options.key_size, options.key_type, 0, options.capacity, options.is_set);
}

static roost_status describe_bloom(call_frame *call, roost_bloom_options options) {
  return describe(call, options.key_size, options.key_type, 0, options.bytes, false);
}

static roost_status describe_hyperloglog(call_frame *call, roost_hyperloglog_options options) {
  return describe(call, options.key_size, options.key_type, 0, options.precision, false);
}

#define DEFINE_DESTROY(kind)                                                                                 \
  static roost_status destroy_##kind(roost_context *ctx, void *container) {                                  \
    return roost_##kind##_destroy(ctx, container);                                                           \
  }

DEFINE_DESTROY(map)
DEFINE_DESTROY(multimap)
DEFINE_DESTROY(cuckoo)
DEFINE_DESTROY(bloom)
DEFINE_DESTROY(hyperloglog)
DEFINE_DESTROY(bitset)

/* clang-format off */
#define MADE(kind) (call->destroy = destroy_##kind, (roost_##kind **)&call->made)
#define CREATE(kind, ...)                                                                                    \
  roost_##kind##_create(ctx, &(roost_##kind##_options){sizeof(roost_##kind##_options), .key_size = N(0),     \
                                                       .key_type = AS(roost_key_type, 1), __VA_ARGS__},      \
                        MADE(kind))

#define COMMON_CALLS(CALL, kind)                                                                             \
  CALL(kind##_clear, 1, roost_##kind##_clear(ctx, P(0)))                                                     \
  CALL(kind##_memory, 1, give(call, roost_##kind##_memory(P(0))))                                            \
  CALL(kind##_clone, 2, roost_##kind##_clone(ctx, P(0), P(1), MADE(kind)))                                   \
  CALL(kind##_save, 2, roost_##kind##_save(ctx, P(0), P(1)))                                                 \
  CALL(kind##_load, 1, roost_##kind##_load(ctx, P(0), MADE(kind)))                                           \
  CALL(kind##_save_buffer, 3, roost_##kind##_save_buffer(ctx, P(0), P(1), N(2), &call->number))              \
  CALL(kind##_load_buffer, 2, roost_##kind##_load_buffer(ctx, P(0), N(1), MADE(kind)))

/* A view's words are the context for its faults and its room. It gives its size. */
#define VIEW_CALL(CALL, kind, count, ...)                                                                    \
  CALL(kind##_view, count, (call->number = sizeof(roost_##kind##_view),                                      \
                            roost_##kind##_view_of(P(1), P(0), ROOST_BACKEND_AUTO, __VA_ARGS__)))

#define KEYED_CALLS(CALL, kind)                                                                              \
  COMMON_CALLS(CALL, kind)                                                                                   \
  CALL(kind##_describe, 2, describe_##kind(call, roost_##kind##_options_of(P(0))))

#define CONTAINS_CALL(CALL, kind) CALL(kind##_contains, 4, roost_##kind##_contains(ctx, P(0), P(1), N(2), P(3)))

#define MAP_CALLS(CALL)                                                                                      \
  KEYED_CALLS(CALL, map) CONTAINS_CALL(CALL, map) VIEW_CALL(CALL, map, 3, P(2))                              \
  CALL(map_create, 5, CREATE(map, .value_size = N(2), .capacity = N(3), .fixed = N(4)))                      \
  CALL(map_insert, 5, roost_map_insert(ctx, P(0), P(1), P(3), N(2), P(4)))                                   \
  CALL(map_assign, 4, roost_map_assign(ctx, P(0), P(1), P(3), N(2)))                                         \
  CALL(map_accumulate, 6, roost_map_accumulate(ctx, P(0), P(1), P(3), N(2), AS(roost_op, 4),                 \
                                               AS(roost_type, 5)))                                           \
  CALL(map_ids, 4, roost_map_find_or_insert(ctx, P(0), P(1), N(2), P(3)))                                    \
  CALL(map_erase, 4, roost_map_erase(ctx, P(0), P(1), N(2), P(3)))                                           \
  CALL(map_find, 5, roost_map_find(ctx, P(0), P(1), N(2), P(3), P(4)))                                       \
  CALL(map_size, 1, roost_map_size(ctx, P(0), &call->number))                                                \
  CALL(map_export, 4, roost_map_export(ctx, P(0), P(1), P(2), N(3), NULL))                                   \
  CALL(map_reserve, 2, roost_map_reserve(ctx, P(0), N(1)))                                                   \
  CALL(map_shrink, 1, roost_map_shrink(ctx, P(0)))

#define MULTIMAP_CALLS(CALL)                                                                                 \
  KEYED_CALLS(CALL, multimap) CONTAINS_CALL(CALL, multimap)                                                  \
  VIEW_CALL(CALL, multimap, 4, (roost_view_room){N(3), 0}, P(2))                                             \
  CALL(multimap_create, 4, CREATE(multimap, .value_size = N(2), .capacity = N(3)))                           \
  CALL(multimap_insert, 4, roost_multimap_insert(ctx, P(0), P(1), P(3), N(2)))                               \
  CALL(multimap_erase, 3, roost_multimap_erase(ctx, P(0), P(1), N(2)))                                       \
  CALL(multimap_count, 4, roost_multimap_count(ctx, P(0), P(1), N(2), P(3), 8, NULL))                        \
  CALL(multimap_retrieve, 6, even_if_short(roost_multimap_retrieve(ctx, P(0), P(1), N(2),                    \
                                           (roost_values){P(3), 8, P(4), N(5)}, &call->number)))             \
  CALL(multimap_keys, 1, roost_multimap_size(ctx, P(0), &call->number, NULL))                                \
  CALL(multimap_pairs, 1, roost_multimap_size(ctx, P(0), NULL, &call->number))                               \
  CALL(multimap_export, 6, roost_multimap_export(ctx, P(0), P(1), N(2), (roost_values){P(3), 8, P(4), N(5)}))\
  CALL(multimap_shrink, 1, roost_multimap_shrink(ctx, P(0)))

#define FILTER_CALLS(CALL)                                                                                   \
  KEYED_CALLS(CALL, cuckoo) CONTAINS_CALL(CALL, cuckoo) VIEW_CALL(CALL, cuckoo, 3, P(2))                     \
  CALL(cuckoo_create, 5, CREATE(cuckoo, .capacity = N(2), .false_positive_rate = REAL(3), .is_set = N(4)))   \
  CALL(cuckoo_insert, 4, roost_cuckoo_insert(ctx, P(0), P(1), N(2), P(3)))                                   \
  CALL(cuckoo_erase, 4, roost_cuckoo_erase(ctx, P(0), P(1), N(2), P(3)))                                     \
  CALL(cuckoo_size, 1, roost_cuckoo_size(ctx, P(0), &call->number))                                          \
  KEYED_CALLS(CALL, bloom) CONTAINS_CALL(CALL, bloom) VIEW_CALL(CALL, bloom, 3, P(2))                        \
  CALL(bloom_create, 5, CREATE(bloom, .capacity = N(2), .false_positive_rate = REAL(3), .bytes = N(4)))      \
  CALL(bloom_insert, 3, roost_bloom_insert(ctx, P(0), P(1), N(2)))                                           \
  CALL(bloom_union, 2, roost_bloom_union(ctx, P(0), P(1)))                                                   \
  CALL(bloom_intersect, 2, roost_bloom_intersect(ctx, P(0), P(1)))                                           \
  CALL(bloom_export, 3, roost_bloom_export(ctx, P(0), P(1), N(2)))                                           \
  CALL(bloom_import, 3, roost_bloom_import(ctx, P(0), P(1), N(2)))                                           \
  KEYED_CALLS(CALL, hyperloglog) VIEW_CALL(CALL, hyperloglog, 3, P(2))                                       \
  CALL(hyperloglog_create, 3, CREATE(hyperloglog, .precision = AS(uint32_t, 2)))                             \
  CALL(hyperloglog_insert, 3, roost_hyperloglog_insert(ctx, P(0), P(1), N(2)))                               \
  CALL(hyperloglog_merge, 2, roost_hyperloglog_merge(ctx, P(0), P(1)))                                       \
  CALL(hyperloglog_estimate, 1, roost_hyperloglog_estimate(ctx, P(0), &call->number))

#define BIT_CALLS(CALL, change)                                                                              \
  CALL(bitset_##change, 5, roost_bitset_##change(ctx, P(0), P(1), N(2), N(3), P(4)))                         \
  CALL(bitset_##change##_range, 3, roost_bitset_##change##_range(ctx, P(0), N(1), N(2)))

#define BITSET_CALLS(CALL)                                                                                   \
  COMMON_CALLS(CALL, bitset) VIEW_CALL(CALL, bitset, 3, P(2))                                                \
  BIT_CALLS(CALL, set) BIT_CALLS(CALL, reset) BIT_CALLS(CALL, flip)                                          \
  CALL(bitset_create, 1, roost_bitset_create(ctx, N(0), MADE(bitset)))                                       \
  CALL(bitset_describe, 2, describe(call, 0, ROOST_KEY_BYTES, 0, roost_bitset_size(P(0)), false))            \
  CALL(bitset_test, 5, roost_bitset_test(ctx, P(0), P(1), N(2), N(3), P(4)))                                 \
  CALL(bitset_count, 3, roost_bitset_count_range(ctx, P(0), N(1), N(2), &call->number))                      \
  CALL(bitset_and, 2, roost_bitset_and(ctx, P(0), P(1)))                                                     \
  CALL(bitset_or, 2, roost_bitset_or(ctx, P(0), P(1)))                                                       \
  CALL(bitset_xor, 2, roost_bitset_xor(ctx, P(0), P(1)))                                                     \
  CALL(bitset_and_not, 2, roost_bitset_and_not(ctx, P(0), P(1)))                                             \
  CALL(bitset_export, 3, roost_bitset_export(ctx, P(0), P(1), 8, N(2), &call->number))

#define CONTAINER_CALLS(CALL) MAP_CALLS(CALL) MULTIMAP_CALLS(CALL) FILTER_CALLS(CALL) BITSET_CALLS(CALL)
/* clang-format on */

CONTAINER_CALLS(DEFINE_CALL)

call_spec container_calls[] = {CONTAINER_CALLS(LIST_CALL){.run = NULL}};

/* Every call that allocates, short of memory. A key's value is the key, so that it does not matter which row
 * is stored. */
#include "famine.h"

#include <roost/kernel/multimap_view.h>

#define CTX with->ctx
#define OWN with->container
#define OUT(i) (void *)with->out[i]

#define KIND(name, creation, addition, lookup, saving)                                                       \
  static roost_status name##_create(supplies *with) {                                                        \
    roost_##name **made = (roost_##name **)&with->made;                                                      \
    return creation;                                                                                         \
  }                                                                                                          \
  static roost_status name##_add(supplies *with, const uint64_t *keys) {                                     \
    return addition;                                                                                         \
  }                                                                                                          \
  static roost_status name##_look(supplies *with, const uint64_t *keys) {                                    \
    return lookup;                                                                                           \
  }                                                                                                          \
  static roost_status name##_destroy(roost_context *on, void *container) {                                   \
    return roost_##name##_destroy(on, container);                                                            \
  }                                                                                                          \
  static const container_kind name##_kind = {name##_create, name##_add, name##_look, saving, name##_destroy};

#define SAVED_KIND(name, creation, addition, lookup)                                                         \
  static roost_status name##_save(supplies *with, size_t room) {                                             \
    return roost_##name##_save_buffer(CTX, OWN, room ? with->saved : NULL, room, &with->saved_bytes);        \
  }                                                                                                          \
  KIND(name, creation, addition, lookup, name##_save)

#define OPTIONS(name, ...) (&(roost_##name##_options){sizeof(roost_##name##_options), 8, __VA_ARGS__})
#define KEYS(rows) ((roost_keys){rows, 8, ROWS, ROOST_KEY_BYTES, {NULL, 0}})
/* Pairs of rows make tagged keys. */
#define WIDE_KEYS(rows) ((roost_keys){rows, 16, ROWS / 2, ROOST_KEY_BYTES, MASK})
#define MASK ((roost_mask){with->flags, 0})
#define GROUPS ((roost_groups){ROWS, OUT(0), with->out[0] + ROWS, OUT(1), with->out[1] + ROWS, 8})
#define SUMS (&(roost_aggregate){with->rising, ROOST_U64, ROOST_SUM, OUT(2), {NULL, 0}})
#define PAIRS ((roost_join_rows){OUT(0), OUT(1), 8, OUTPUT_WORDS})
#define SEGMENTS ((roost_segments){(const int64_t[]){0, 1, 1, 1000, ROWS}, 8, 4, ROWS, false})
#define STARTS ((roost_intervals){(const int64_t[]){ROWS - 1, 0, 0, 999}, ROWS})
#define SORTED ((roost_sorted){with->rising, ROWS})
#define PLACES ((roost_positions){with->rising, 8, 1000})
#define ORDER ((roost_ordering){ROOST_U64, false})

static roost_status read_vector(supplies *with) {
  const roost_status status = roost_vector_size(CTX, OWN, &with->count);
  return status ? status : roost_copy(CTX, OUT(0), roost_vector_data(OWN), with->count * 8);
}

static roost_status read_deque(supplies *with) {
  const roost_status status = roost_deque_size(CTX, OWN, &with->count);
  return status ? status : roost_deque_read(CTX, OWN, 0, OUT(0), with->count);
}

static roost_status retrieve(supplies *with, const uint64_t *keys) {
  return roost_multimap_retrieve(CTX, OWN, keys, ROWS, (roost_values){OUT(0), 8, OUT(1), OUTPUT_WORDS},
                                 &with->count);
}

/* Offsets depend on the order of the keys, so they are dropped. */
static roost_status export_pairs(supplies *with) {
  const roost_status status =
      roost_multimap_export(CTX, OWN, OUT(0), ROWS, (roost_values){OUT(2), 8, OUT(1), OUTPUT_WORDS});
  memset(OUT(2), 0, (ROWS + 1) * sizeof(uint64_t));
  return status;
}

static roost_status retrieve_window(supplies *with) {
  const roost_status status = retrieve(with, with->old);
  return status ? status
                : roost_multimap_retrieve_window(CTX, OWN, with->old, ROWS,
                                                 (roost_values){OUT(0), 8, OUT(2), 4000}, 0);
}

SAVED_KIND(map, roost_map_create(CTX, OPTIONS(map, .value_size = 8, .seed = 1), made),
           roost_map_insert(CTX, OWN, keys, keys, ROWS, NULL),
           roost_map_find(CTX, OWN, keys, ROWS, OUT(0), OUT(1)))
SAVED_KIND(multimap, roost_multimap_create(CTX, OPTIONS(multimap, .value_size = 8, .seed = 1), made),
           roost_multimap_insert(CTX, OWN, keys, keys, ROWS), retrieve(with, keys))
SAVED_KIND(cuckoo, roost_cuckoo_create(CTX, OPTIONS(cuckoo, .capacity = 4 * (uint64_t)ROWS, .seed = 1), made),
           roost_cuckoo_insert(CTX, OWN, keys, ROWS, NULL),
           roost_cuckoo_contains(CTX, OWN, keys, ROWS, OUT(0)))
SAVED_KIND(bloom, roost_bloom_create(CTX, OPTIONS(bloom, .capacity = 4 * (uint64_t)ROWS), made),
           roost_bloom_insert(CTX, OWN, keys, ROWS), roost_bloom_contains(CTX, OWN, keys, ROWS, OUT(0)))
SAVED_KIND(hyperloglog, roost_hyperloglog_create(CTX, OPTIONS(hyperloglog, .seed = 1), made),
           roost_hyperloglog_insert(CTX, OWN, keys, ROWS),
           ((void)keys, roost_hyperloglog_estimate(CTX, OWN, &with->count)))
SAVED_KIND(bitset, roost_bitset_create(CTX, 1 << 22, made), roost_bitset_set(CTX, OWN, keys, ROWS, 8, NULL),
           roost_bitset_test(CTX, OWN, keys, ROWS, 8, OUT(0)))
SAVED_KIND(vector, roost_vector_create(CTX, 8, 1, made), roost_vector_append(CTX, OWN, keys, ROWS),
           ((void)keys, read_vector(with)))
SAVED_KIND(deque, roost_deque_create(CTX, 8, 1, made), roost_deque_push(CTX, OWN, ROOST_FRONT, keys, ROWS),
           ((void)keys, read_deque(with)))
SAVED_KIND(atomic, roost_atomic_create(CTX, ROOST_U64, made), roost_atomic_store_value(CTX, OWN, keys + 1),
           ((void)keys, roost_atomic_load_value(CTX, OWN, &with->count)))
SAVED_KIND(locks, roost_locks_create(CTX, 1000, made), ((void)keys, roost_locks_clear(CTX, OWN)),
           ((void)keys, roost_locks_held(CTX, OWN, &with->count)))
KIND(join, roost_join_create(CTX, KEYS(with->old), false, made), ((void)with, (void)keys, ROOST_OK),
     roost_join_probe(CTX, OWN, ROOST_JOIN_LEFT, KEYS(keys), PAIRS, &with->count), NULL)

/* Each line has a test's name, its kind of container, whether a failed call may have added keys, and the
 * call. */
#define LIFE(X, name, in_part)                                                                               \
  X(create_##name, &name##_kind, false, name##_create(with))                                                 \
  X(add_to_##name, &name##_kind, in_part, name##_add(with, with->fresh))                                     \
  X(read_from_##name, &name##_kind, false, name##_look(with, with->old))                                     \
  X(clear_##name, &name##_kind, false, roost_##name##_clear(CTX, OWN))                                       \
  X(clone_##name, &name##_kind, false, roost_##name##_clone(CTX, OWN, CTX, (roost_##name **)&with->made))    \
  X(save_##name, &name##_kind, false, name##_save(with, with->saved_bytes))                                  \
  X(load_##name, &name##_kind, false,                                                                        \
    roost_##name##_load_buffer(CTX, with->saved, with->saved_bytes, (roost_##name **)&with->made))

/* clang-format off */
#define TRIALS(X) \
  LIFE(X, map, true) LIFE(X, multimap, false) LIFE(X, cuckoo, false) LIFE(X, bloom, false) \
  LIFE(X, hyperloglog, false) LIFE(X, bitset, false) LIFE(X, vector, false) LIFE(X, deque, false) \
  LIFE(X, atomic, false) LIFE(X, locks, false) \
  X(map_assign, &map_kind, true, roost_map_assign_masked(CTX, OWN, with->fresh, with->fresh, ROWS, MASK)) \
  X(map_accumulate, &map_kind, true, \
    roost_map_accumulate(CTX, OWN, with->fresh, with->fresh, ROWS, ROOST_MAX, ROOST_U64)) \
  X(map_ids, &map_kind, true, roost_map_find_or_insert(CTX, OWN, with->fresh, ROWS, OUT(0))) \
  X(map_erase, &map_kind, false, roost_map_erase_masked(CTX, OWN, with->old, ROWS, MASK, NULL)) \
  X(map_contains, &map_kind, false, roost_map_contains_masked(CTX, OWN, with->old, ROWS, MASK, OUT(0))) \
  X(map_export, &map_kind, false, roost_map_export(CTX, OWN, OUT(0), OUT(1), ROWS, &with->count)) \
  X(map_reserve, &map_kind, false, roost_map_reserve(CTX, OWN, 4 * (uint64_t)ROWS)) \
  X(map_shrink, &map_kind, false, roost_map_shrink(CTX, OWN)) \
  X(map_validate, &map_kind, false, roost_map_validate(CTX, OWN)) \
  X(multimap_extend, &multimap_kind, false, multimap_add(with, with->old)) \
  X(multimap_erase, &multimap_kind, false, roost_multimap_erase(CTX, OWN, with->old, ROWS / 3)) \
  X(multimap_count, &multimap_kind, false, \
    roost_multimap_count(CTX, OWN, with->old, ROWS, OUT(0), 8, &with->count)) \
  X(multimap_contains, &multimap_kind, false, roost_multimap_contains(CTX, OWN, with->old, ROWS, OUT(0))) \
  X(multimap_window, &multimap_kind, false, retrieve_window(with)) \
  X(multimap_export, &multimap_kind, false, export_pairs(with)) \
  X(multimap_shrink, &multimap_kind, false, roost_multimap_shrink(CTX, OWN)) \
  X(multimap_view, &multimap_kind, false, \
    roost_multimap_view_of(CTX, OWN, ROOST_BACKEND_AUTO, (roost_view_room){ROWS, 0}, &(roost_multimap_view){0})) \
  X(cuckoo_outcomes, &cuckoo_kind, false, roost_cuckoo_insert(CTX, OWN, with->fresh, ROWS, OUT(0))) \
  X(cuckoo_erase, &cuckoo_kind, false, roost_cuckoo_erase(CTX, OWN, with->old, ROWS, OUT(0))) \
  X(cuckoo_size, &cuckoo_kind, false, roost_cuckoo_size(CTX, OWN, &with->count)) \
  X(bitset_flip, &bitset_kind, false, roost_bitset_flip(CTX, OWN, with->rising, ROWS, 8, OUT(0))) \
  X(bitset_count, &bitset_kind, false, roost_bitset_count(CTX, OWN, &with->count)) \
  X(bitset_export, &bitset_kind, false, roost_bitset_export(CTX, OWN, OUT(0), 8, ROWS, &with->count)) \
  X(vector_resize, &vector_kind, false, roost_vector_resize(CTX, OWN, 3 * (uint64_t)ROWS)) \
  X(vector_pop, &vector_kind, false, roost_vector_pop(CTX, OWN, OUT(0), 1000)) \
  X(deque_reserve, &deque_kind, false, roost_deque_reserve(CTX, OWN, 3 * (uint64_t)ROWS)) \
  X(deque_pop, &deque_kind, false, roost_deque_pop(CTX, OWN, ROOST_BACK, OUT(0), 1000)) \
  X(create_join, &join_kind, false, join_create(with)) \
  X(create_distinct_join, &join_kind, false, \
    roost_join_create(CTX, KEYS(with->rising), false, (roost_join **)&with->made)) \
  X(full_join, &join_kind, false, \
    roost_join_probe(CTX, OWN, ROOST_JOIN_FULL, KEYS(with->rising), PAIRS, &with->count)) \
  X(unique, NULL, false, roost_unique(CTX, KEYS(with->old), GROUPS, &with->count)) \
  X(unique_rows, NULL, false, roost_unique(CTX, WIDE_KEYS(with->old), GROUPS, &with->count)) \
  X(isin, NULL, false, roost_isin(CTX, KEYS(with->rising), KEYS(with->old), OUT(0))) \
  X(group_by, NULL, false, roost_group_by(CTX, KEYS(with->old), GROUPS, SUMS, 1, &with->count)) \
  X(group_by_ids, NULL, false, roost_group_by_ids(CTX, with->old, 8, ROWS, 2 * (uint64_t)ROWS, SUMS, 1)) \
  X(partition, NULL, false, \
    roost_partition(CTX, (roost_owners){5, 1}, KEYS(with->old), NULL, 0, (roost_parts){OUT(0), NULL, OUT(1), NULL})) \
  X(gather, NULL, false, roost_gather(CTX, OUT(0), with->old, ROWS, 8, with->rising, ROWS, 8)) \
  X(scatter, NULL, false, roost_scatter(CTX, OUT(0), ROWS, with->old, 8, with->rising, ROWS, 8)) \
  X(reduce, NULL, false, roost_reduce(CTX, with->old, ROWS, ROOST_SUM, ROOST_U64, &with->count)) \
  X(scan, NULL, false, roost_inclusive_scan(CTX, OUT(0), with->old, ROWS, ROOST_SUM, ROOST_U64, &with->count)) \
  X(selection, NULL, false, roost_select(CTX, OUT(0), with->old, 8, with->flags, ROWS, &with->count)) \
  X(segment_ids, NULL, false, roost_segment_ids(CTX, SEGMENTS, OUT(0), OUT(1), 8)) \
  X(offsets_from_ids, NULL, false, roost_offsets_from_ids(CTX, OUT(0), 8, ROWS, with->rising, 8, ROWS)) \
  X(offsets_from_counts, NULL, false, \
    roost_offsets_from_counts(CTX, OUT(0), 8, ROWS, with->old, 8, &with->count)) \
  X(segment_expand, NULL, false, roost_segment_expand(CTX, SEGMENTS, OUT(0), with->old, 8)) \
  X(segment_move, NULL, false, roost_segment_move(CTX, SEGMENTS, OUT(0), STARTS, with->old, STARTS, 8)) \
  X(segment_reduce, NULL, false, roost_segment_reduce(CTX, SEGMENTS, OUT(0), with->old, ROOST_SUM, ROOST_U64)) \
  X(segment_scan, NULL, false, \
    roost_segment_exclusive_scan(CTX, SEGMENTS, OUT(0), with->old, ROOST_SUM, ROOST_U64)) \
  X(sort_pairs, NULL, false, roost_sort_pairs(CTX, OUT(0), with->old, ROWS / 2, ORDER, OUT(1), with->fresh, 16)) \
  X(argsort, NULL, false, roost_argsort(CTX, NULL, with->old, ROWS, ORDER, OUT(0), 8)) \
  X(segment_sort, NULL, false, roost_segment_sort(CTX, SEGMENTS, OUT(0), with->old, ORDER)) \
  X(count_sorted, NULL, false, roost_count_sorted(CTX, with->rising, ROWS, ORDER, &with->count)) \
  X(merge, NULL, false, roost_merge_pairs(CTX, OUT(0), SORTED, SORTED, ORDER, OUT(1), with->old, with->fresh, 8)) \
  X(search_each, NULL, false, \
    roost_search_each(CTX, SORTED, with->old, ROWS, ORDER, ROOST_LOWER_BOUND, OUT(0), 8)) \
  X(search_sorted, NULL, false, roost_search_sorted(CTX, SORTED, SORTED, ORDER, ROOST_UPPER_BOUND, OUT(0), 8)) \
  X(join_sorted, NULL, false, roost_join_sorted(CTX, SORTED, SORTED, ORDER, PAIRS, &with->count)) \
  X(reduce_by_key, NULL, false, \
    roost_reduce_by_key(CTX, with->flags, ROWS, ROOST_U8, GROUPS, OUT(2), with->old, ROOST_SUM, ROOST_U64, \
                        &with->count)) \
  X(insert_at, NULL, false, roost_insert_at(CTX, OUT(0), with->old, ROWS, 8, PLACES, with->fresh)) \
  X(remove_at, NULL, false, roost_remove_at(CTX, OUT(0), with->old, ROWS, 8, PLACES))
/* clang-format on */

#define DEFINE(name, kind, in_part, call)                                                                    \
  static roost_status call_##name(supplies *with) {                                                          \
    return call;                                                                                             \
  }                                                                                                          \
  static void starve_##name(void **state) {                                                                  \
    (void)state;                                                                                             \
    run_famine((famine_trial){call_##name, kind, in_part});                                                  \
  }
#define LIST(name, ...) cmocka_unit_test(starve_##name),

TRIALS(DEFINE)

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {TRIALS(LIST)};
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_ONE_VARIANT);
}

/* The passes from keys' words to their counts and values. */
#include "multimap/passes.h"

#include <roost/kernel.h>

ROOST_INLINE uint64_t count_of(int64_t i, const roost_read_args *args) {
  return (uint64_t)roost_count_in(args->words[i]) + (args->chains ? roost_count_in(args->chains[i]) : 0);
}

ROOST_INLINE uint64_t write_count(int64_t i, const roost_read_args *args) {
  const uint64_t count = count_of(i, args);
  if (args->counts) roost_word_set(args->counts, (uint64_t)i, args->count_size, count);
  if (args->flags) args->flags[i] = count > 0;
  return count;
}

ROOST_REDUCE_KERNEL(roost_write_counts, write_count, roost_read_args, roost_sum_u64);

ROOST_FOR_KERNEL(roost_write_counts_alone, write_count, roost_read_args);

ROOST_INLINE uint64_t word_of_offsets(int64_t i, const roost_read_args *args) {
  const uint64_t *offsets = (const uint64_t *)args->counts + i;
  args->words[i] = (offsets[1] - offsets[0]) * ROOST_ONE_VALUE + (args->value_size ? offsets[0] : 0);
  return offsets[1] <= offsets[0] || (i == 0 && offsets[0]);
}

ROOST_REDUCE_KERNEL(roost_words_of_offsets, word_of_offsets, roost_read_args, roost_sum_u64);

ROOST_INLINE roost_window_keys no_window(void) {
  const roost_window_keys none = {0, 0, 0};
  return none;
}

ROOST_REDUCER_OF(one_window, roost_window_keys, no_window(), b_.total ? b_ : a_, ROOST_ORDERED);

ROOST_INLINE roost_window_keys find_window(int64_t i, const roost_read_args *args) {
  (void)i;
  const roost_segments segments = {args->counts, args->count_size, (uint64_t)args->count, 0, false};
  const roost_span span = roost_span_of_items(roost_cuts_of(segments), 1, args->first, args->end);
  const roost_window_keys keys = {span.from.segment, span.to.segment,
                                  roost_segment_begin(segments, args->count)};
  return keys;
}

ROOST_REDUCE_KERNEL(roost_find_window_keys, find_window, roost_read_args, one_window);

ROOST_INLINE uint64_t erased_of(int64_t i, const roost_read_args *args) {
  return args->flags[i] ? ROOST_ONE_VALUE + roost_count_in(args->words[i]) : 0;
}

ROOST_REDUCE_KERNEL(roost_sum_erased, erased_of, roost_read_args, roost_sum_u64);

ROOST_INLINE uint64_t has_only_a_chain(int64_t i, const roost_read_args *args) {
  return !roost_count_in(args->words[i]) && roost_count_in(args->chains[i]);
}

ROOST_REDUCE_KERNEL(roost_count_chained_keys, has_only_a_chain, roost_read_args, roost_sum_u64);

ROOST_INLINE void write_start(int64_t i, const roost_read_args *args) {
  roost_word_set(args->starts, (uint64_t)i, args->count_size, roost_place_in(args->words[i]));
}

ROOST_FOR_KERNEL(roost_write_starts, write_start, roost_read_args);

ROOST_INLINE void write_offset(int64_t i, uint64_t before, uint64_t through, const roost_read_args *args) {
  (void)before;
  if (i == 0) roost_word_set(args->counts, 0, args->count_size, 0);
  roost_word_set(args->counts, (uint64_t)i + 1, args->count_size, through);
  if (args->starts) write_start(i, args);
}

ROOST_SCAN_KERNEL(roost_write_offsets, count_of, write_offset, roost_read_args, roost_sum_u64);

ROOST_INLINE void copy_value(const roost_read_args *args, int64_t index, const char *array, uint64_t place) {
  const roost_column values = {array, args->values, args->value_size, args->value_size};
  roost_column_move(values, (uint64_t)(index - args->first), place);
}

ROOST_INLINE void copy_from_run(int64_t index, int64_t key, int64_t rank, const roost_read_args *args) {
  const uint64_t word = args->words[key];
  if (args->has_singles && roost_count_in(word) == 1)
    roost_word_set(args->values, (uint64_t)(index - args->first), 4, roost_place_in(word));
  else if (rank < roost_count_in(word))
    copy_value(args, index, args->pool, roost_place_in(word) + (uint64_t)rank);
}

ROOST_SEGMENT_FOR_KERNEL(roost_copy_runs, copy_from_run, roost_read_args);

ROOST_INLINE void copy_chain(int64_t key, const roost_read_args *args) {
  int64_t index = roost_index_get(args->counts, key, args->count_size) + roost_count_in(args->words[key]);
  uint32_t node = roost_place_in(args->chains[key]);
  for (uint32_t left = roost_count_in(args->chains[key]); left; left--, node = args->nodes.earlier[node])
    copy_value(args, index++, args->nodes.values, node);
}

ROOST_FOR_KERNEL(roost_copy_chains, copy_chain, roost_read_args);

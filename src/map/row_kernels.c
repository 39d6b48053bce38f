/* Passes over a batch's rows: packing and unpacking them, and the steps that give dense ids. */
#include "map/passes.h"

#include <roost/kernel.h>

ROOST_INLINE void pack_row(uint64_t to, uint64_t from, const roost_pack_args *args) {
  const uint32_t size = args->keys.to_size;
  roost_column_move(args->keys, to, from);
  roost_column_move(args->values, to, from);
  if (args->float_keys && size == 4)
    roost_word_set(args->keys.to, to, 4, roost_float_key(roost_word_get(args->keys.to, to, 4), 4));
  if (args->float_keys && size == 8)
    roost_word_set(args->keys.to, to, 8, roost_float_key(roost_word_get(args->keys.to, to, 8), 8));
}

ROOST_INLINE void pack_in_place(int64_t row, const roost_pack_args *args) {
  pack_row((uint64_t)row, (uint64_t)row, args);
}

ROOST_FOR_KERNEL(roost_pack_rows, pack_in_place, roost_pack_args);

ROOST_INLINE uint32_t is_picked(int64_t row, const roost_pack_args *args) {
  return roost_mask_has(args->mask, (uint64_t)row);
}

ROOST_INLINE void pack_picked(int64_t row, uint32_t before, uint32_t through, const roost_pack_args *args) {
  if (through == before) return;
  pack_row(before, (uint64_t)row, args);
  if (args->ids) args->ids[before] = (uint32_t)row;
}

ROOST_SCAN_KERNEL(roost_pack_masked_rows, is_picked, pack_picked, roost_pack_args, roost_sum_u32);

ROOST_INLINE void unpack_row(int64_t row, const roost_pack_args *args) {
  roost_column values = args->values;
  const bool picked = is_picked(row, args);
  if (!picked) values.from_size = 0;
  if (!picked || values.from != values.to) roost_column_move(values, (uint64_t)row, (uint64_t)row);
  if (!picked && args->flags) args->flags[row] = args->skipped_flag;
}

ROOST_FOR_KERNEL(roost_unpack_rows, unpack_row, roost_pack_args);

/* Keys that came by other calls have values of the caller's, which are most often ids below the size. */
ROOST_INLINE uint64_t next_id(const roost_id_args *args) {
  return roost_max(args->state->next_id, args->state->tally.size);
}

/* All ones is no id. */
ROOST_INLINE bool has_ids_left(const roost_id_args *args) {
  return next_id(args) + args->rows <= roost_word_ones(args->id_size);
}

ROOST_INLINE void copy_key(const roost_id_args *args, void *to_keys, uint64_t to, const void *from_keys,
                           uint64_t from) {
  const roost_column keys = {from_keys, to_keys, args->key_size, args->key_size};
  roost_column_move(keys, to, from);
}

ROOST_INLINE uint32_t is_new(int64_t row, const roost_id_args *args) {
  return roost_mask_has(args->mask, (uint64_t)row) && !args->found[row] && has_ids_left(args);
}

ROOST_INLINE void gather_new(int64_t row, uint32_t before, uint32_t through, const roost_id_args *args) {
  const bool picked = roost_mask_has(args->mask, (uint64_t)row);
  if (row == 0) *args->first_id = next_id(args);
  if (through != before) {
    copy_key(args, args->new_keys, before, args->keys, (uint64_t)row);
    roost_word_set(args->numbers, before, args->id_size, before);
    args->origins[before] = (uint32_t)row;
  } else if (!picked || !args->found[row]) {
    roost_word_set(args->ids, (uint64_t)row, args->id_size, ~(uint64_t)0);
    if (picked) roost_fault_raise(args->fault);
  }
}

ROOST_SCAN_KERNEL(roost_gather_new_rows, is_new, gather_new, roost_id_args, roost_sum_u32);

ROOST_INLINE uint32_t is_first(int64_t i, const roost_id_args *args) {
  return i < *args->new_count && args->found[i] &&
         roost_word_get(args->firsts, (uint64_t)i, args->id_size) == (uint64_t)i;
}

ROOST_INLINE void rank_first(int64_t i, uint32_t before, uint32_t through, const roost_id_args *args) {
  if (through == before) return;
  copy_key(args, args->first_keys, before, args->new_keys, (uint64_t)i);
  roost_word_set(args->numbers, (uint64_t)i, args->id_size, *args->first_id + before);
}

ROOST_SCAN_KERNEL(roost_rank_first_rows, is_first, rank_first, roost_id_args, roost_sum_u32);

ROOST_INLINE void spread_id(int64_t i, const roost_id_args *args) {
  if (i >= *args->new_count) return;
  const uint64_t first = roost_word_get(args->firsts, (uint64_t)i, args->id_size);
  roost_word_set(args->ids, args->origins[i], args->id_size,
                 args->found[i] ? roost_word_get(args->numbers, first, args->id_size) : ~(uint64_t)0);
}

ROOST_FOR_KERNEL(roost_spread_ids, spread_id, roost_id_args);

ROOST_INLINE void list_id(int64_t i, const roost_id_args *args) {
  if (i == 0 && *args->first_count)
    ((roost_table_state *)args->state)->next_id = *args->first_id + *args->first_count;
  if (i < *args->first_count)
    roost_word_set(args->firsts, (uint64_t)i, args->id_size, *args->first_id + (uint64_t)i);
}

ROOST_FOR_KERNEL(roost_list_ids, list_id, roost_id_args);

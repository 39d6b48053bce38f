/* Passes that read a whole table: counting, inspecting, rehashing and exporting it. */
#include "map/passes.h"

#include <roost/kernel.h>

ROOST_INLINE uint64_t keys_of_shard(int64_t i, const roost_table_args *args) {
  const roost_shard *shard = roost_table_shard(args->table, (uint32_t)i);
  return shard->added.size - shard->removed + (i == 0 ? args->table.state->tally.size : 0);
}

ROOST_REDUCE_KERNEL(roost_count_keys, keys_of_shard, roost_table_args, roost_sum_u64);

ROOST_INLINE roost_census no_census(void) {
  roost_census census = {0, 0, 0, ROOST_NO_FLAW};
  return census;
}

ROOST_INLINE roost_census join_censuses(roost_census a, roost_census b) {
  roost_census census = {a.keys + b.keys, a.marks + b.marks, a.stated_marks + b.stated_marks,
                         roost_max(a.flaw, b.flaw)};
  return census;
}

ROOST_REDUCER(censuses, roost_census, no_census, join_censuses, ROOST_COMMUTATIVE);

ROOST_INLINE roost_flaw flaw_of_slot(roost_shape shape, roost_table table, uint64_t index) {
  const roost_shape head = roost_head_shape(shape);
  const char *slot = table.slots + index * roost_slot_size(shape);
  uint64_t word = roost_word_get(slot, 0, head.key_size);
  if (word == roost_mark(head, ROOST_MARK_BUSY)) return ROOST_FLAW_BUSY;
  for (uint32_t i = 0;
       roost_is_empty(head, word) && !roost_is_tagged(shape) && i < roost_slot_size(shape) / 4; i++)
    if (roost_word_get(slot, i, 4) != roost_word_ones(4)) return ROOST_FLAW_EMPTY;
  if (roost_is_mark(head, word)) return ROOST_NO_FLAW;
  const roost_quest quest = roost_quest_for(shape, table, roost_table_key(shape, table, index, &word));
  const roost_seat seat = roost_table_seek(shape, table, &quest, ROOST_QUIET);
  return !seat.found ? ROOST_FLAW_LOST : seat.slot != slot ? ROOST_FLAW_TWICE : ROOST_NO_FLAW;
}

ROOST_INLINE roost_census inspect_slot(int64_t i, const roost_table_args *args) {
  const roost_table table = args->table;
  const roost_shape head = roost_head_shape(args->shape);
  const uint64_t word =
      roost_word_get(table.slots + (uint64_t)i * roost_slot_size(args->shape), 0, head.key_size);
  roost_census census = {!roost_is_mark(head, word), word == roost_mark(head, ROOST_MARK_ERASED),
                         (i == 0 ? table.state->erased : 0) +
                             (i >> table.shard_bits ? 0 : roost_table_shard(table, (uint32_t)i)->removed),
                         (uint64_t)ROOST_WITH_ANY_SHAPE(flaw_of_slot, args->shape, table, (uint64_t)i)};
  return census;
}

ROOST_REDUCE_KERNEL(roost_inspect_slots, inspect_slot, roost_table_args, censuses);

ROOST_INLINE void rehash_entry(int64_t i, const roost_table_args *args) {
  const roost_shape shape = args->shape;
  if (!roost_is_tagged(shape) || !roost_table_holds(shape, args->table, (uint64_t)i)) return;
  char *from = args->table.slots + (uint64_t)i * roost_slot_size(shape), *to;
  const roost_quest quest = roost_quest_for(shape, args->to, from + roost_key_offset(shape));
  roost_entry_add(shape, args->to, &quest, roost_slot_value(shape, from), true, ROOST_UNCOUNTED, &to);
}

ROOST_FOR_KERNEL(roost_rehash_entries, rehash_entry, roost_table_args);

ROOST_INLINE uint64_t is_exported(int64_t i, const roost_export_args *args) {
  const roost_export *job = &args->job;
  return *job->size <= job->room && roost_table_holds(job->shape, job->table, job->first_slot + (uint64_t)i);
}

ROOST_INLINE void export_entry(int64_t i, uint64_t before, uint64_t through, const roost_export_args *args) {
  const roost_export *job = &args->job;
  const uint64_t index = job->first_slot + (uint64_t)i;
  uint64_t word;
  if (i == 0 && *job->size > job->room) roost_fault_raise(job->fault);
  if (through == before) return;
  const void *key = roost_table_key(job->shape, job->table, index, &word);
  const roost_column keys = {key, job->keys, key == &word ? (uint32_t)sizeof word : job->shape.key_size,
                             args->key_size};
  const roost_column values = {
      roost_slot_value(job->shape, job->table.slots + index * roost_slot_size(job->shape)), job->values,
      job->shape.value_size, args->value_size};

  roost_column_move(keys, before, 0);
  roost_column_move(values, before, 0);
}

ROOST_SCAN_KERNEL(roost_export_entries, is_exported, export_entry, roost_export_args, roost_sum_u64);

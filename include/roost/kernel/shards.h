/* How views count a table's keys, and hold them to exactly its capacity.
 *
 * The room that the tally leaves is dealt out evenly among the shards, and a key erased through a shard adds
 * to its room. Erasing never races with adding, so while keys are added a shard that has run out stays so.
 * The next bulk write folds the shards into the tally. */
#ifndef ROOST_KERNEL_SHARDS_H
#define ROOST_KERNEL_SHARDS_H

#include <roost/kernel/table.h>

/* The low half of a turn picks a shard, and the high half is its stride. */
ROOST_INLINE roost_shard *roost_shard_of_turn(roost_table table, uint64_t turn, uint32_t *index) {
  *index = (uint32_t)turn & ((1U << table.shard_bits) - 1);
  return roost_table_shard(table, *index);
}

/* A GPU's threads spread out by their keys. A CPU's thread keeps to one shard, which then stays in its cache.
 */
ROOST_INLINE uint64_t *roost_shard_turn(roost_probe probe, uint64_t *own) {
#ifdef __CUDA_ARCH__
  *own = probe.stride >> 1;
  return own;
#else
  static __thread uint64_t turn;
  (void)probe, (void)own;
  if (ROOST_UNLIKELY(!turn)) turn = roost_mix((uintptr_t)&turn);
  return &turn;
#endif
}

/* Counts a key in, unless the table is full. */
ROOST_INLINE bool roost_shards_add(roost_table table, uint64_t capacity, roost_probe probe) {
  const uint64_t room = capacity - roost_word_peek(&table.state->tally.size);
  uint64_t own, *turn = roost_shard_turn(probe, &own);
  for (uint32_t tries = 0, index; tries < 1U << table.shard_bits; tries++) {
    roost_shard *shard = roost_shard_of_turn(table, *turn, &index);
    const uint64_t quota = ((room + index) >> table.shard_bits) + roost_word_peek(&shard->removed);
    if (tries == 0 || roost_word_load(&shard->added, 8) < quota) {
      if (roost_word_add(&shard->added, 8, 1) < quota) return true;
      roost_word_add(&shard->added, 8, ~(uint64_t)0);
    }
    *turn = (*turn >> 32 << 32) | (uint32_t)(*turn + (*turn >> 32 | 1));
  }
  roost_word_exchange_in(&table.state->full, 8, 1, ROOST_SEQ_CST);
  return false;
}

/* After a yes, every key that the table will take has a slot, though perhaps still a busy one. */
ROOST_INLINE bool roost_shards_are_full(roost_table table) {
  return roost_word_peek(&table.state->full) && roost_word_load_in(&table.state->full, 8, ROOST_ACQUIRE);
}

ROOST_INLINE void roost_shards_remove(roost_table table, roost_probe probe) {
  uint64_t own;
  uint32_t index;
  roost_word_add(&roost_shard_of_turn(table, *roost_shard_turn(probe, &own), &index)->removed, 8, 1);
  if (roost_word_peek(&table.state->full)) roost_word_store(&table.state->full, 8, 0);
}

/* While nothing writes. */
ROOST_INLINE uint64_t roost_table_size(roost_table table) {
  uint64_t size = table.state->tally.size;
  for (uint32_t i = 0; i < 1U << table.shard_bits; i++)
    size += roost_word_load(&roost_table_shard(table, i)->added, 8) -
            roost_word_load(&roost_table_shard(table, i)->removed, 8);
  return size;
}

#endif

/* How views count a table's keys, and hold them to exactly its capacity.
 *
 * The room that the tally leaves is dealt out evenly among the shards, and a key erased through a shard adds
 * to its room. Each shard has tickets as the tally does. Erasing never races with adding, so while keys are
 * added a shard that is full stays so. The next bulk write folds the shards into the tally. */
#ifndef ROOST_KERNEL_SHARDS_H
#define ROOST_KERNEL_SHARDS_H

#include <roost/kernel/party.h>
#include <roost/kernel/table.h>

/* The low half of a turn picks a shard, and the high half is its stride. */
ROOST_INLINE roost_shard *roost_shard_of_turn(roost_table table, uint64_t turn, uint32_t *index) {
  *index = (uint32_t)turn & ((1U << table.shard_bits) - 1);
  return roost_table_shard(table, *index);
}

/* A GPU's warps spread out by their keys. A CPU's thread keeps to one shard, which then stays in its cache.
 * Now and then it goes back to its first, since all threads end up in the same one when a table fills. */
ROOST_INLINE uint64_t *roost_shard_turn(roost_probe probe, uint64_t *own) {
#ifdef __CUDA_ARCH__
  const uint32_t lanes = __activemask(), hash = __shfl_sync(lanes, probe.stride >> 1, __ffs((int)lanes) - 1);
  *own = (uint64_t)(hash >> ROOST_MAX_SHARD_BITS) << 32 | hash;
  return own;
#else
  const uint32_t calls_per_return = 1024;
  static __thread uint64_t turn, calls;
  (void)probe, (void)own;
  if (ROOST_UNLIKELY(calls++ % calls_per_return == 0)) turn = roost_mix((uintptr_t)&turn);
  return &turn;
#endif
}

/* Returns the tally that has given a ticket, or NULL. A thread that has failed before must `look_first`, or
 * those that are bound to fail could keep the tickets out for ever. */
ROOST_INLINE roost_tally *roost_shards_take(roost_table table, uint64_t capacity, roost_probe probe,
                                            bool look_first) {
  if (ROOST_UNLIKELY(roost_word_peek(&table.state->full, 8))) return NULL;
  const uint64_t room = capacity - roost_word_peek(&table.state->tally.size, 8);
  uint64_t own, *turn = roost_shard_turn(probe, &own);
  table.shard_bits = roost_own_copy(table.shard_bits);
  bool full = look_first; /* worth finding out only then */
  for (uint32_t tries = 0, index; tries < 1U << table.shard_bits; tries++, look_first = true) {
    roost_shard *shard = roost_shard_of_turn(table, *turn, &index);
    const uint64_t quota = ((room + index) >> table.shard_bits) + roost_word_peek(&shard->removed, 8);
    if (!look_first || roost_word_load(&shard->added.taken, 8) < quota) {
      if (roost_party_count(&shard->added.taken, 1, true) < quota) return &shard->added;
      roost_party_count(&shard->added.taken, ~(uint64_t)0, false);
    }
    full = full && roost_tally_is_full(&shard->added, quota);
    *turn = (*turn >> 32 << 32) | (uint32_t)(*turn + (*turn >> 32 | 1));
  }
  if (full) roost_word_exchange_in(&table.state->full, 8, 1, ROOST_SEQ_CST);
  return NULL;
}

/* On a GPU the count needs no fence, since it follows from what the claim has returned. */
ROOST_INLINE void roost_shards_settle(roost_tally *ticket, bool added) {
  if (added)
    roost_party_count(&ticket->size, 1, false);
  else
    roost_party_count(&ticket->taken, ~(uint64_t)0, false);
}

/* After a yes, every key that the table will take has a slot, though perhaps still a busy one. */
ROOST_INLINE bool roost_shards_are_full(roost_table table) {
  return roost_word_load_in(&table.state->full, 8, ROOST_ACQUIRE);
}

ROOST_INLINE void roost_shards_remove(roost_table table, roost_probe probe) {
  uint64_t own;
  uint32_t index;
  roost_party_count(&roost_shard_of_turn(table, *roost_shard_turn(probe, &own), &index)->removed, 1, false);
  if (roost_word_peek(&table.state->full, 8)) roost_word_store(&table.state->full, 8, 0);
}

/* While nothing writes. */
ROOST_INLINE uint64_t roost_table_size(roost_table table) {
  uint64_t size = table.state->tally.size;
  for (uint32_t i = 0; i < 1U << table.shard_bits; i++)
    size += roost_word_load(&roost_table_shard(table, i)->added.size, 8) -
            roost_word_load(&roost_table_shard(table, i)->removed, 8);
  return size;
}

#endif

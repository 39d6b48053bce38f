/* One CPU thread's dense ids for keys of 4 or 8 bytes: 1, 2 and so on, in order of first appearance. A slot
 * is only an id, so the table can be sparse and still fit the cache, and most keys are settled by one look.
 */
#ifndef ROOST_RELATIONAL_NUMBERER_CPU_H
#define ROOST_RELATIONAL_NUMBERER_CPU_H

#include "core/memory.h"

typedef struct roost_numberer {
  _Alignas(64) uint32_t *slots;
  /* By id. `counts` is NULL if they are not wanted. */
  uint64_t *keys;
  uint32_t *firsts, *counts;
  uint32_t count, room;
  uint32_t bits; /* of the slots in use */
  uint64_t seed;
} roost_numberer;

roost_numberer roost_numberer_take(roost_arena *arena, uint32_t room, bool with_counts, uint64_t seed);

/* Empties it, with slots for about this many keys. It takes more as it needs them. */
void roost_numberer_start(roost_numberer *numberer, uint32_t expected);

/* Takes rows `begin` to `end - 1`, and gives each its id unless `ids` is NULL. Gives up and returns false if
 * there are more keys than room. */
bool roost_numberer_add(roost_numberer *numberer, const void *keys, uint32_t key_size, uint64_t begin,
                        uint64_t end, uint32_t *ids);

#endif

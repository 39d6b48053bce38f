#include "relational/numberer_cpu.h"

#include "core/isa.h"

enum {
  /* Rows that are all looked up before any is added, with a bit each for what that leaves open. */
  BLOCK_ROWS = 64,
  ROWS_AHEAD = 4 * BLOCK_ROWS,
  /* With fewer slots for a key, more keys would be away from home, and each costs a mispredicted branch. */
  SLOTS_PER_KEY = 4,
  GROWTH_BITS = 2
};

static uint32_t bits_for(uint64_t keys) {
  return roost_ceil_log2(SLOTS_PER_KEY * (keys + 1));
}

/* A block may bring more keys than there is room for before that is noticed. */
roost_numberer roost_numberer_take(roost_arena *arena, uint32_t room, bool with_counts, uint64_t seed) {
  const size_t ids = (size_t)room + BLOCK_ROWS + 1;
  roost_numberer numberer = {.room = room, .seed = seed};
  numberer.slots = roost_arena_take(arena, sizeof(uint32_t) << bits_for(ids));
  numberer.keys = roost_arena_take(arena, ids * sizeof(uint64_t));
  numberer.firsts = roost_arena_take(arena, ids * sizeof(uint32_t));
  numberer.counts = roost_arena_take(arena, with_counts ? ids * sizeof(uint32_t) : 0);
  return numberer;
}

/* No vector instruction hashes here, so the halves of a wide product do the work of a table's shifts. */
ROOST_INLINE uint32_t home_of(const roost_numberer *numberer, uint64_t key) {
  const uint64_t word = key ^ numberer->seed, factor = 0x9e3779b97f4a7c15U,
                 high = (uint64_t)((__uint128_t)word * factor >> 64);
  ROOST_ASSUME(numberer->bits);
  return (uint32_t)((word * factor ^ high) * 0xbf58476d1ce4e5b9U >> (64 - numberer->bits));
}

static void use_slots(roost_numberer *numberer, uint32_t bits) {
  numberer->bits = (uint32_t)roost_min(bits, bits_for((uint64_t)numberer->room + BLOCK_ROWS));
  const roost_numberer in = *numberer;
  memset(in.slots, 0, sizeof(uint32_t) << in.bits);
  for (uint32_t id = 1; id <= in.count; id++) {
    uint32_t slot = home_of(&in, in.keys[id]);
    while (in.slots[slot])
      slot = (slot + 1) & ((1U << in.bits) - 1);
    in.slots[slot] = id;
  }
}

void roost_numberer_start(roost_numberer *numberer, uint32_t expected) {
  numberer->count = 0, numberer->keys[0] = 0;
  use_slots(numberer, bits_for((uint64_t)expected + BLOCK_ROWS));
}

ROOST_INLINE uint32_t add_key(roost_numberer *in, uint64_t key, uint32_t row) {
  uint32_t slot = home_of(in, key);
  for (; in->slots[slot]; slot = (slot + 1) & ((1U << in->bits) - 1))
    if (in->keys[in->slots[slot]] == key) return in->slots[slot];
  const uint32_t id = ++in->count;
  in->slots[slot] = id, in->keys[id] = key, in->firsts[id] = row;
  return id;
}

ROOST_INLINE void add_block(roost_numberer *numberer, const void *keys, uint32_t key_size, uint64_t first,
                            uint32_t rows, uint32_t *ids) {
  roost_numberer in = *numberer;
  uint64_t open = 0;
  keys = (const char *)keys + first * key_size;

  for (size_t i = 0; i < rows; i++) {
    const uint64_t key = roost_word_get(keys, i, key_size);
    const uint32_t id = ids[i] = in.slots[home_of(&in, key)];
    open = 2 * open + ((in.keys[id] != key) | (id == 0));
  }
  for (open <<= BLOCK_ROWS - rows; open;) {
    const size_t i = roost_leading_zeros(open);
    open ^= (uint64_t)1 << (63 - i);
    ids[i] = add_key(&in, roost_word_get(keys, i, key_size), (uint32_t)(first + i));
  }
  if (in.counts) memset(in.counts + numberer->count + 1, 0, (in.count - numberer->count) * sizeof(uint32_t));
  for (size_t i = 0; in.counts && i < rows; i++)
    in.counts[ids[i]]++;
  numberer->count = in.count;
}

bool roost_numberer_add(roost_numberer *numberer, const void *keys, uint32_t key_size, uint64_t begin,
                        uint64_t end, uint32_t *ids) {
  uint32_t unwanted[BLOCK_ROWS];
  for (uint64_t first = begin; first < end && numberer->count <= numberer->room; first += BLOCK_ROWS) {
    const uint32_t rows = (uint32_t)roost_min(end - first, BLOCK_ROWS);
    if (bits_for((uint64_t)numberer->count + rows) > numberer->bits)
      use_slots(numberer, numberer->bits + GROWTH_BITS);
    if (first + ROWS_AHEAD < end)
      roost_prefetch_range((const char *)keys + (first + ROWS_AHEAD) * key_size, BLOCK_ROWS * key_size);
    if (key_size == 4)
      add_block(numberer, keys, 4, first, rows, ids ? ids + first : unwanted);
    else
      add_block(numberer, keys, 8, first, rows, ids ? ids + first : unwanted);
  }
  return numberer->count <= numberer->room;
}

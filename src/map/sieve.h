/* A sieve is a Bloom filter of a plain table's keys that lasts for one lookup on a CPU. It has half a byte
 * for each slot, so it stays in the cache where the table does not, and stops most absent keys there.
 *
 * Each region has its own words, for the keys that it holds. So one sweep of the table weaves the sieve,
 * with no atomic operation. A region that has spilled lets every key pass. */
#ifndef ROOST_MAP_SIEVE_H
#define ROOST_MAP_SIEVE_H

#include "map/cpu.h"

enum {
  ROOST_SLOTS_PER_SIEVE_WORD = 8,
  /* Each lookup of them starts with an empty prefetch pipeline. */
  ROOST_MAX_PASSERS = 8 * ROOST_BLOCK_ROWS
};

/* For a table of whole regions. */
ROOST_INLINE uint32_t roost_sieve_region_words(roost_shape shape) {
  return ROOST_REGION_BYTES / roost_slot_size(shape) / ROOST_SLOTS_PER_SIEVE_WORD;
}

ROOST_INLINE size_t roost_sieve_bytes(roost_shape shape, roost_table table) {
  return sizeof(uint32_t) * table.regions * roost_sieve_region_words(shape);
}

/* The cost model: a lookup gains from a sieve if it has more misses than this. */
uint64_t roost_sieve_least_misses(const roost_context *ctx, const roost_lookup *job);

/* Does the lookup through a sieve if the table, the path or the cost model, and the scratch memory allow.
 * Says whether it has. */
bool roost_sieve_try(roost_context *ctx, const roost_lookup *job, int threads, size_t scratch_budget);

/* The rows that have passed a sieve, and are still to be looked up. */
typedef struct roost_passers {
  uint32_t count, rows[ROOST_MAX_PASSERS];
  uint64_t keys[ROOST_MAX_PASSERS]; /* as wide as the table's */
} roost_passers;

typedef struct roost_sifting {
  const roost_context *ctx;
  roost_lookup job;
  uint32_t *sieve;
} roost_sifting;

/* A roost_task over regions. */
typedef void roost_weaver(void *sifting, uint64_t begin, uint64_t end, int thread);
ROOST_ISA_DECLARE(roost_weaver, roost_sieve_weave);

/* Answers that rows from `begin` on are absent, and notes those that may not be. Returns where it stopped,
 * which is before `end` if there is no room for more. */
typedef uint32_t roost_sifter(const roost_sifting *sifting, uint32_t begin, uint32_t end,
                              roost_passers *passers);
ROOST_ISA_DECLARE(roost_sifter, roost_sieve_sift);

#endif

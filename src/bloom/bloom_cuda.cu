#include "bloom/bloom.h"
#include "filter/cuda.cuh"

/* A direct insert, as split/cost.h counts it. */
#define CACHED_INSERT 108.0
#define UNCACHED_INSERT 270.0
/* An owner never searches. */
#define OWNER_EASE 0.4

/* For a word that is not a literal. Indexing the salts would copy them all to the thread's stack, which costs
 * an owner more than its region does. */
ROOST_DEVICE uint32_t salt_of(uint32_t word) {
  uint32_t salt = 0;
#pragma unroll
  for (uint32_t i = 0; i < ROOST_BLOOM_WORDS; i++)
    salt |= (1U << word >> i & 1) * roost_bloom_salt(i);
  return salt;
}

/* Four lanes take a key at a time, so that its four words are one request. */
static __global__ void __launch_bounds__(ROOST_DIRECT_THREADS)
    insert_kernel(const __grid_constant__ roost_filter_job job) {
  const uint32_t pair = roost_lane() % ROOST_SECTOR_WORDS,
                 salts[] = {salt_of(2 * pair), salt_of(2 * pair + 1)};
  roost_filter_write(job, roost_bloom_literal(job.filter).coder, [&](uint64_t mine, bool) {
    uint64_t *words[ROOST_SECTOR_WORDS], lacking[ROOST_SECTOR_WORDS];
#pragma unroll
    for (int i = 0; i < ROOST_SECTOR_WORDS; i++) {
      const uint64_t code = __shfl_sync(ROOST_WHOLE_WARP, mine, i, ROOST_SECTOR_WORDS);
      words[i] = (uint64_t *)roost_bloom_block(job.filter, code) + pair;
      lacking[i] = ((uint64_t)roost_bloom_bit((uint32_t)code, salts[1]) << 32 |
                    roost_bloom_bit((uint32_t)code, salts[0])) &
                   ~roost_word_peek(words[i], 8);
    }
#pragma unroll
    for (int i = 0; i < ROOST_SECTOR_WORDS; i++)
      if (lacking[i]) roost_word_or_in(words[i], 8, lacking[i], ROOST_RELAXED);
    return 1;
  });
}

/* Lanes take a block's words in different orders, which keeps them off each other's banks. */
static __global__ void __maxnreg__(ROOST_OWNER_REGISTERS)
    own_kernel(const __grid_constant__ roost_filter_job job) {
  const uint32_t turn = roost_lane() % ROOST_BLOOM_WORDS, own_salt = salt_of(turn),
                 last_block = ROOST_REGION_BYTES / ROOST_SECTOR_BYTES - 1;
  uint32_t salts[ROOST_BLOOM_WORDS];
#pragma unroll
  for (uint32_t i = 0; i < ROOST_BLOOM_WORDS; i++)
    salts[i] = __shfl_xor_sync(ROOST_WHOLE_WARP, own_salt, (int)i);
  roost_filter_own(job, [&](roost_owned owned) {
    roost_for_codes<uint64_t>(
        job, owned, [] {},
        [&](uint64_t code, uint32_t) {
          const uint32_t first = ((uint32_t)(code >> 32) & last_block) * ROOST_BLOOM_WORDS + turn;
#pragma unroll
          for (uint32_t i = 0; i < ROOST_BLOOM_WORDS; i++)
            atomicOr((uint32_t *)roost_shared() + (first ^ i), roost_bloom_bit((uint32_t)code, salts[i]));
        });
  });
}

ROOST_DEVICE void ask(const roost_filter &filter, const uint64_t *codes, bool *found) {
  uint32_t blocks[ROOST_ASKED], lows[ROOST_ASKED];
#pragma unroll
  for (uint32_t i = 0; i < ROOST_ASKED; i++)
    blocks[i] = (uint32_t)(codes[i] >> 32), lows[i] = (uint32_t)codes[i];
  roost_sectors_ask(
      filter.memory, blocks, lows, found, [](uint32_t word, uint32_t low, bool upper, uint32_t i) {
        return roost_bloom_bit(low, upper ? roost_bloom_salt(4 + i) : roost_bloom_salt(i)) & ~word;
      });
#pragma unroll
  for (uint32_t i = 0; i < ROOST_ASKED; i++)
    found[i] = !found[i];
}

static __global__ void __launch_bounds__(ROOST_DIRECT_THREADS)
    find_kernel(const __grid_constant__ roost_filter_job job) {
  roost_filter_look_up(job, roost_bloom_literal(job.filter).coder,
                       [&](const uint64_t *codes, bool *found) { ask(job.filter, codes, found); });
}

static __global__ void __launch_bounds__(ROOST_WINDOW_THREADS)
    window_kernel(const __grid_constant__ roost_filter_job job) {
  roost_filter_look_up_window(job,
                              [&](const uint64_t *codes, bool *found) { ask(job.filter, codes, found); });
}

roost_filter_kernels roost_bloom_insert_kernels(void) {
  roost_filter_kernels kernels = roost_write_kernels((const void *)insert_kernel, (const void *)own_kernel, 0,
                                                     CACHED_INSERT, UNCACHED_INSERT);
  kernels.owner_ease = OWNER_EASE;
  return kernels;
}

roost_filter_kernels roost_bloom_find_kernels(void) {
  return roost_lookup_kernels((const void *)find_kernel, (const void *)window_kernel, 1);
}

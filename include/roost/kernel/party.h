/* The lanes of a warp that come to one address together share one atomic operation on it, since an address
 * takes only about 10^9 of them a second. A CPU's thread is a party of its own. */
#ifndef ROOST_KERNEL_PARTY_H
#define ROOST_KERNEL_PARTY_H

#include <roost/kernel/update.h>

/* Words this many bytes apart are mostly served by different parts of a GPU's cache, at the same time. */
enum { ROOST_APART_BYTES = 4096 };

/* The member of rank 0 acts for all. */
typedef struct roost_party {
  uint32_t lanes, rank, size;
} roost_party;

ROOST_INLINE roost_party roost_party_at(const void *address) {
#ifdef __CUDA_ARCH__
  const uint32_t lanes = __match_any_sync(__activemask(), (uint64_t)address);
  uint32_t lower;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lower));
  const roost_party party = {lanes, (uint32_t)__popc(lanes & lower), (uint32_t)__popc(lanes)};
#else
  const roost_party party = {1, 0, 1};
  (void)address;
#endif
  return party;
}

/* Gives all members the word of the first. All must call it, with no wait for other threads since they met.
 */
ROOST_INLINE uint64_t roost_party_share(roost_party party, uint64_t word) {
#ifdef __CUDA_ARCH__
  return __shfl_sync(party.lanes, word, __ffs((int)party.lanes) - 1);
#else
  (void)party;
  return word;
#endif
}

/* Adds `amount`, which is the same for all threads that come here, and returns what the word was if that is
 * `wanted`. */
ROOST_INLINE uint64_t roost_party_count(uint64_t *word, uint64_t amount, bool wanted) {
#ifdef __CUDA_ARCH__
  const roost_party party = roost_party_at(word);
  const uint64_t before = party.rank ? 0 : roost_word_add(word, 8, amount * party.size);
  return wanted ? roost_party_share(party, before) + amount * party.rank : 0;
#else
  (void)wanted;
  return roost_word_add_in(word, 8, amount, ROOST_RELEASE);
#endif
}

#ifdef __CUDA_ARCH__
/* Gives each member the sum of its own amount and those of higher ranks, by following links that double in
 * length. `*next` is the lane of the next rank, or -1. */
static __device__ __forceinline__ uint64_t roost_party_sums(roost_party party, roost_update add,
                                                            uint32_t size, uint64_t amount, int *next) {
  uint32_t higher;
  asm("mov.u32 %0, %%lanemask_gt;" : "=r"(higher));
  int link = *next = __ffs((int)(party.lanes & higher)) - 1;
  for (uint32_t reach = 1; reach < party.size; reach *= 2) {
    const uint64_t above = __shfl_sync(party.lanes, amount, link);
    const int further = __shfl_sync(party.lanes, link, link);
    if (link >= 0) amount = roost_update_apply(add, size, amount, above), link = further;
  }
  return amount;
}
#endif

/* For any amounts, and either kind of add. Members take their turns from the last to the first. */
ROOST_INLINE uint64_t roost_party_fetch_add(roost_update add, uint32_t size, void *word, uint64_t amount) {
#ifdef __CUDA_ARCH__
  const roost_party party = roost_party_at(word);
  int next;
  const uint64_t sum = roost_party_sums(party, add, size, amount, &next),
                 earlier = __shfl_sync(party.lanes, sum, next),
                 before = roost_party_share(
                     party, party.rank ? 0 : roost_update_in(add, size, word, sum, ROOST_RELAXED));
  return next < 0 ? before : roost_update_apply(add, size, before, earlier);
#else
  return roost_update_in(add, size, word, amount, ROOST_RELAXED);
#endif
}

enum { ROOST_RELAYS = 7 };

/* The same without a result, for a word that is followed by its relays, each ROOST_APART_BYTES after the
 * last. A party adds to a relay. Whoever finds one at 0 passes on all that has come by the time it returns,
 * so they are all 0 again when the kernel ends. */
ROOST_INLINE void roost_party_add(roost_update add, uint32_t size, void *word, uint64_t amount) {
#ifdef __CUDA_ARCH__
  const roost_party party = roost_party_at(word);
  int next;
  amount = roost_party_sums(party, add, size, amount, &next);
  if (party.rank) return;
  uint32_t unit;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(unit));
  char *const relay = (char *)word + (size_t)(1 + unit % ROOST_RELAYS) * ROOST_APART_BYTES;
  if (roost_update_in(add, size, relay, amount, ROOST_RELAXED)) return;
  amount = roost_word_exchange_in(relay, size, 0, ROOST_RELAXED);
#endif
  roost_update_in(add, size, word, amount, ROOST_RELAXED);
}

#endif

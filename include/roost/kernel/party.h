/* The lanes of a warp that come to one address together share one atomic operation on it, since an address
 * takes only about 10^9 of them a second. A CPU's thread is a party of its own. */
#ifndef ROOST_KERNEL_PARTY_H
#define ROOST_KERNEL_PARTY_H

#include <roost/kernel/update.h>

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

/* For any amounts, and either kind of add. Members take their turns from the last to the first: each adds up
 * those above it by following links that double in length. */
ROOST_INLINE uint64_t roost_party_add(roost_update add, uint32_t size, void *word, uint64_t amount) {
#ifdef __CUDA_ARCH__
  const roost_party party = roost_party_at(word);
  uint32_t higher;
  asm("mov.u32 %0, %%lanemask_gt;" : "=r"(higher));
  const int next = __ffs((int)(party.lanes & higher)) - 1;
  int link = next;
  for (uint32_t reach = 1; reach < party.size; reach *= 2) {
    const uint64_t above = __shfl_sync(party.lanes, amount, link);
    const int further = __shfl_sync(party.lanes, link, link);
    if (link >= 0) amount = roost_update_apply(add, size, amount, above), link = further;
  }
  const uint64_t earlier = __shfl_sync(party.lanes, amount, next),
                 before = roost_party_share(
                     party, party.rank ? 0 : roost_update_in(add, size, word, amount, ROOST_RELAXED));
  return next < 0 ? before : roost_update_apply(add, size, before, earlier);
#else
  return roost_update_in(add, size, word, amount, ROOST_RELAXED);
#endif
}

#endif

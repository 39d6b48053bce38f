/* Joining values across the blocks of a grid in one pass: each block looks back at what earlier ones have
 * posted. Blocks start in order, so those that one waits for are running.
 *
 * Blocks come in groups of a warp's width. Each posts its own total for the rest of its group, but the last
 * posts the group's, and then the running total. Groups are joined from left to right, from the nearest
 * running total on, so a float's bits do not depend on which one that is. */
#ifndef ROOST_KERNEL_CHAIN_CUH
#define ROOST_KERNEL_CHAIN_CUH

#include <roost/kernel/collective.cuh>

/* What a block has told the later ones. Each 4 bytes of a value travel in one word with the news, so a reader
 * that finds the same news in all the words has a whole value, and nobody needs a fence. */
enum roost_news { ROOST_NO_NEWS, ROOST_OWN_TOTAL, ROOST_RUNNING_TOTAL };

template <class T> ROOST_DEVICE void roost_news_post(void *board, uint32_t block, roost_news news, T value) {
  roost_words<T> parts = {};
  memcpy(&parts, &value, sizeof value);
#pragma unroll
  for (uint32_t i = 0; i < parts.count; i++)
    ((volatile roost_word64 *)board)[block * parts.count + i] = (uint64_t)news << 32 | parts.words[i];
}

template <class T> ROOST_DEVICE roost_news roost_news_await(const void *board, uint32_t block, T *value) {
  for (roost_words<T> parts;;) {
    uint32_t in_all = ~0U;
#pragma unroll
    for (uint32_t i = 0; i < parts.count; i++) {
      uint64_t word = ((const volatile roost_word64 *)board)[block * parts.count + i];
      parts.words[i] = (uint32_t)word;
      in_all &= (uint32_t)(word >> 32);
    }
    if (in_all != ROOST_NO_NEWS) {
      memcpy(value, &parts, sizeof *value);
      return (roost_news)in_all;
    }
  }
}

struct roost_chain {
  void *board;        /* a zeroed word for every 4 bytes of each block's value; unused by a single block */
  const void *before; /* what comes before the first block, or NULL */
  void *total;        /* gets the join of everything, or is NULL */
};

template <class T> struct roost_link {
  T before, through; /* a block; the second is the next block's first, bit for bit */
};

/* Gives what comes before the group, and that joined with `in_group`. One loop does all the joins, so that
 * the compiler cannot round any in a way of its own. */
template <uint32_t Lanes, class T, class Join>
ROOST_DEVICE roost_link<T> roost_link_group(const roost_chain &chain, uint32_t group, T in_group, T identity,
                                            Join join) {
  T seen = group == 0 && chain.before ? *(const T *)chain.before : identity;
  uint32_t running = group == 0;
  while (!running) {
    bool watches = roost_lane() < group;
    running = __ballot_sync(roost_first_lanes(Lanes),
                            watches && roost_news_await(chain.board, (group - roost_lane()) * Lanes - 1,
                                                        &seen) == ROOST_RUNNING_TOTAL);
  }
  const uint32_t nearest = (uint32_t)__ffs((int)running) - 1;
  roost_link<T> link = {identity, roost_from_lane(Lanes, seen, nearest)};
#pragma unroll 1
  for (int back = (int)nearest - 1; back >= -1; back--) {
    const T next = roost_from_lane(Lanes, seen, (uint32_t)max(back, 0));
    link = {link.through, join(link.through, back >= 0 ? next : in_group)};
  }
  return link;
}

/* `own` is the block's total, in all the Lanes threads of its first warp. Passes a barrier. */
template <uint32_t Lanes, class T, class Join>
ROOST_DEVICE roost_link<T> roost_chain_join(const roost_chain &chain, T own, T identity, Join join) {
  __shared__ roost_link<T> link;
  if (roost_warp() == 0) {
    const uint32_t block = blockIdx.x, place = block % Lanes;
    const bool is_own = roost_lane() == place, posts = is_own && block + 1 < gridDim.x,
               closes = place == Lanes - 1;
    if (posts && !closes) roost_news_post(chain.board, block, ROOST_OWN_TOTAL, own);
    __syncwarp(roost_first_lanes(Lanes));
    if (roost_lane() < place) roost_news_await(chain.board, block - place + roost_lane(), &own);
    const T in_group = roost_warp_join(Lanes, own, join), below = roost_from_below(Lanes, in_group, 1);
    if (posts && closes) roost_news_post(chain.board, block, ROOST_OWN_TOTAL, in_group);
    __syncwarp(roost_first_lanes(Lanes));
    const auto [before, through] = roost_link_group<Lanes>(chain, block / Lanes, in_group, identity, join);
    if (posts && closes) roost_news_post(chain.board, block, ROOST_RUNNING_TOTAL, through);
    if (is_own && !posts && chain.total) *(T *)chain.total = through;
    if (is_own) link = {place ? join(before, below) : before, through};
  }
  __syncthreads();
  return link;
}

#endif

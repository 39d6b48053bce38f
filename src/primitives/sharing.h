/* Sharing out a kernel's pieces among CPU threads. Pieces depend on the size of the work alone, and are
 * joined in order, so that no result depends on the threads. */
#ifndef ROOST_PRIMITIVES_SHARING_H
#define ROOST_PRIMITIVES_SHARING_H

#include "core/threads.h"

enum {
  /* This many of even the lightest indices are worth waking the threads for. */
  ROOST_LARGE_RANGE = 1 << 17,
  /* On the stack: a piece's values or items, or all the pieces' values. It stays in a core's L2 cache. */
  ROOST_BUFFER_BYTES = 64 << 10
};

/* Start with the first five, and zeros in the rest. */
typedef struct roost_sharing {
  roost_task work;
  void *state;
  uint64_t pieces;
  bool small;     /* perhaps not worth waking the threads for */
  bool in_turns;  /* pieces take turns at a carry */
  bool alone;     /* no other thread is at work */
  uint64_t first; /* the piece that the threads start from */
  _Alignas(64) uint64_t turn;
} roost_sharing;

/* The logarithm of a piece's size. */
uint32_t roost_piece_shift(uint64_t indices);

void roost_share_out(const roost_context *ctx, roost_sharing *sharing, uint64_t threads);

static inline void roost_turn_await(const roost_sharing *sharing, uint64_t piece) {
  roost_threads_await(&sharing->turn, piece);
}

static inline void roost_turn_end(roost_sharing *sharing, uint64_t piece) {
  roost_word_store_in(&sharing->turn, 8, piece + 1, ROOST_RELEASE);
}

#endif

#include "primitives/sharing.h"

#include <omp.h>

/* About what waking the threads costs. */
#define WAKING_SECONDS 20e-6

enum {
  /* Enough to even out, and few enough for each to be a long stream. */
  GRAINS_PER_THREAD = 64,
  /* Even a tiny range has up to 2^this pieces, in case its indices are heavy. Each costs a light one some 20
     ns. */
  MIN_PIECES_SHIFT = 4,
  /* In the course of a small range, since its later indices may be heavier than its first. */
  CLOCK_CHECKS = 8
};

/* The square root keeps pieces both many and long. */
uint32_t roost_piece_shift(uint64_t indices) {
  const uint32_t bits = roost_ceil_log2(indices);
  return (uint32_t)roost_min(bits / 2 + 3, roost_max(bits, MIN_PIECES_SHIFT) - MIN_PIECES_SHIFT);
}

/* Nobody knows what an index costs, so the caller's thread starts on a small range, and stops once it has
 * spent as long as waking the others takes and has as much left. */
static void start_alone(roost_sharing *sharing) {
  const uint64_t count = sharing->pieces;
  const double start = omp_get_wtime();
  sharing->alone = true;
  for (uint64_t end = 1;;
       end = roost_min(count, end + roost_min(3 * end, roost_ceil_div(count, CLOCK_CHECKS)))) {
    sharing->work(sharing->state, sharing->first, end, 0);
    sharing->first = end;
    if (end == count) return;
    double spent = omp_get_wtime() - start;
    if (spent > WAKING_SECONDS && spent * (double)(count - end) > WAKING_SECONDS * (double)end) return;
  }
}

static void run_rest(void *state, uint64_t begin, uint64_t end, int thread) {
  const roost_sharing *sharing = state;
  sharing->work(sharing->state, sharing->first + begin, sharing->first + end, thread);
}

void roost_share_out(const roost_context *ctx, roost_sharing *sharing, uint64_t threads) {
  if (threads > 1 && sharing->small) start_alone(sharing);
  uint64_t left = sharing->pieces - sharing->first;
  if (left == 0) return;
  threads = roost_min(threads, left);
  sharing->alone = threads == 1;
  uint64_t grain = sharing->in_turns ? 1 : (left - 1) / ((uint64_t)ctx->threads * GRAINS_PER_THREAD) + 1;
  roost_threads_run(ctx, (int)threads, left, grain, run_rest, sharing);
}

/* A kernel over segments on CPU threads. The path is cut into equal pieces, and each piece into stretches
 * whose offsets are checked just before the kernel's loop uses them. */
#include "primitives/sharing.h"
#include "segments/bounds.h"
#include "segments/walk.h"

#include <roost/kernel/reducer.h>

enum {
  /* A piece is worth its two searches from about 2^this steps on, and up to the next stays in a core's cache.
   */
  LONG_PIECE_SHIFT = 16,
  MAX_PIECE_SHIFT = 17,
  MIN_PIECES = 64,
  ROUND_PIECES = 4096
};

typedef struct cpu_walk {
  roost_sharing sharing;
  const roost_kernel *kernel;
  const roost_segment_job *job;
  const void *args;
  roost_bounds_reader *read;
  roost_cuts cuts;
  roost_span whole;
  uint32_t shift;
  uint64_t first_piece; /* of this round */
  /* For each of the round's pieces in a reduction: its first result or NULL, and what is open at its end. */
  char **heads, *tails;
  _Alignas(64) char carry[ROOST_MAX_VALUE_BYTES];
} cpu_walk;

static char *first_result(const cpu_walk *walk, int64_t segment, bool ends) {
  return ends ? (char *)walk->job->results + (size_t)segment * walk->kernel->value_size : NULL;
}

/* Takes `open` across a part of the path, whose first result is at `head` if a segment ends in it. */
static void carry_over(const roost_kernel *kernel, void *open, void *head, const void *tail) {
  kernel->cpu.join(open, head ? head : tail);
  if (!head) return;
  memcpy(head, open, kernel->value_size);
  memcpy(open, tail, kernel->value_size);
}

/* `open` is the value of a reduction or a scan before the span, and then after it. Returns false after a
 * defect. */
static bool walk_span(const cpu_walk *walk, roost_span span, bool joins, void (*loop)(const roost_piece *),
                      void *open) {
  _Alignas(64) int32_t bounds[ROOST_BOUNDS_ROOM];
  _Alignas(64) char tail[ROOST_MAX_VALUE_BYTES];
  const int64_t begin = roost_cuts_begin(walk->cuts, span.from.segment);
  if (!roost_span_is_sound(span, begin)) return false;
  roost_stretch stretch = {span.from.segment,
                           span.from.item,
                           span.from.item - begin,
                           bounds,
                           0,
                           walk->job,
                           walk->whole.to.item - walk->whole.from.item};
  const roost_piece piece = {
      .args = walk->args, .before = open, .result = joins ? tail : open, .stretch = &stretch};
  do {
    const int64_t left = span.to.segment - stretch.segment;
    stretch.ended = (int32_t)roost_min((uint64_t)left, ROOST_STRETCH_ENDS);
    if (!walk->read(walk->cuts, (roost_point){stretch.segment, stretch.item}, stretch.ended, span.to, bounds))
      return false;
    loop(&piece);
    if (joins) carry_over(walk->kernel, open, first_result(walk, stretch.segment, stretch.ended), tail);
    stretch.segment += stretch.ended, stretch.item += bounds[stretch.ended + 1], stretch.rank = 0;
  } while (stretch.segment < span.to.segment);
  return true;
}

/* The piece's last segment is joined first, and is still in the cache when the scan comes to it. */
static bool scan_span(cpu_walk *walk, uint64_t piece, roost_span span) {
  const roost_kernel *kernel = walk->kernel;
  _Alignas(64) char tail[ROOST_MAX_VALUE_BYTES], open[ROOST_MAX_VALUE_BYTES];
  kernel->cpu.identity(tail);
  (void)walk_span(walk, roost_span_tail(walk->cuts, span), true, kernel->cpu.finish, tail);
  roost_turn_await(&walk->sharing, piece);
  memcpy(open, walk->carry, kernel->value_size);
  if (span.to.segment > span.from.segment) kernel->cpu.identity(walk->carry);
  kernel->cpu.join(walk->carry, tail);
  roost_turn_end(&walk->sharing, piece);
  return walk_span(walk, span, false, kernel->cpu.run, open);
}

static bool reduce_span(const cpu_walk *walk, uint64_t piece, roost_span span) {
  const roost_kernel *kernel = walk->kernel;
  _Alignas(64) char open[ROOST_MAX_VALUE_BYTES];
  kernel->cpu.identity(open);
  const bool sound = walk_span(walk, span, true, kernel->cpu.run, open);
  walk->heads[piece] = first_result(walk, span.from.segment, sound && span.to.segment > span.from.segment);
  memcpy(walk->tails + piece * kernel->value_size, open, kernel->value_size);
  return sound;
}

static roost_point start_of(const cpu_walk *walk, uint64_t piece) {
  return roost_span_point(walk->cuts, 1, walk->whole, (int64_t)((walk->first_piece + piece) << walk->shift));
}

static void walk_pieces(void *state, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  cpu_walk *walk = state;
  const roost_pattern pattern = walk->kernel->pattern;
  roost_span span = {.to = start_of(walk, begin)};
  for (uint64_t piece = begin; piece < end; piece++) {
    span = (roost_span){span.to, start_of(walk, piece + 1)};
    if (!(pattern == ROOST_PATTERN_SEGMENT_SCAN ? scan_span(walk, piece, span)
          : pattern == ROOST_PATTERN_SEGMENT_REDUCE
              ? reduce_span(walk, piece, span)
              : walk_span(walk, span, false, walk->kernel->cpu.run, NULL)))
      roost_job_blame(walk->job, walk->cuts, 1, span);
  }
#ifdef __x86_64__
  __builtin_ia32_sfence(); /* for stores that went past the cache */
#endif
}

static uint32_t piece_shift(uint64_t steps) {
  const uint32_t long_shift = (uint32_t)roost_min(roost_ceil_log2(steps / MIN_PIECES), LONG_PIECE_SHIFT);
  return (uint32_t)roost_min(roost_max(roost_piece_shift(steps), long_shift), MAX_PIECE_SHIFT);
}

void roost_walk_cpu(roost_context *ctx, const roost_kernel *kernel, const roost_segment_job *job,
                    const void *args) {
  char *heads[ROUND_PIECES];
  _Alignas(64) char tails[ROOST_BUFFER_BYTES];
  cpu_walk walk = {.kernel = kernel,
                   .job = job,
                   .args = args,
                   .read = ROOST_ISA_PICK(ctx, roost_read_bounds),
                   .heads = heads,
                   .tails = tails};
  walk.whole = roost_job_open(job, 1, 1, &walk.cuts);
  const uint64_t steps = (uint64_t)roost_span_steps(walk.whole),
                 round = roost_min(ROUND_PIECES, sizeof tails / kernel->value_size);
  walk.shift = piece_shift(steps);
  if (kernel->cpu.identity) kernel->cpu.identity(walk.carry);
  for (; walk.first_piece << walk.shift < steps; walk.first_piece += round) {
    const uint64_t pieces = roost_min(round, ((steps - 1) >> walk.shift) + 1 - walk.first_piece);
    walk.sharing = (roost_sharing){.work = walk_pieces,
                                   .state = &walk,
                                   .pieces = pieces,
                                   .small = steps < ROOST_LARGE_RANGE,
                                   .in_turns = kernel->pattern == ROOST_PATTERN_SEGMENT_SCAN};
    roost_share_out(ctx, &walk.sharing, (uint64_t)ctx->threads);
    for (uint64_t piece = 0; kernel->pattern == ROOST_PATTERN_SEGMENT_REDUCE && piece < pieces; piece++)
      carry_over(kernel, walk.carry, heads[piece], tails + piece * kernel->value_size);
  }
}

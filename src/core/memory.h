/* Allocation and scratch memory, for the library's own use. */
#ifndef ROOST_CORE_MEMORY_H
#define ROOST_CORE_MEMORY_H

#include "core/context.h"

enum { ROOST_ALIGNMENT = 256 };

/* No allocation or array is larger, so sums of a few sizes cannot overflow. */
#define ROOST_MAX_BYTES ((uint64_t)1 << 56)

/* `what` names the memory in a failure's message. */
ROOST_INTERNAL roost_status roost_allocate(roost_context *ctx, const roost_allocator *allocator, size_t bytes,
                                           const char *what, void **out);
ROOST_INTERNAL void roost_release(roost_context *ctx, const roost_allocator *allocator, void *memory);

/* Sets bytes on the device. */
ROOST_INTERNAL roost_status roost_set_bytes(roost_context *ctx, void *array, size_t bytes, uint8_t byte);

/* For a clone from `ctx` to `to`. The first is a step on `ctx`, before anything is allocated. The second is
 * between steps of the public call that `call` names. Both wait unless the two are one context. */
ROOST_INTERNAL roost_status roost_clone_start(roost_context *ctx, const roost_context *to);
ROOST_INTERNAL roost_status roost_clone_copy(const char *call, roost_context *ctx, roost_context *to,
                                             void *twin, const void *original, size_t bytes);

/* Copies as roost_copy does, within another call. */
ROOST_INTERNAL roost_status roost_copy_bytes(roost_context *ctx, void *to, const void *from, size_t bytes);

static inline bool roost_is_word_array(const void *array, size_t item_size) {
  return (item_size == 4 || item_size == 8) && (uintptr_t)array % item_size == 0;
}

static inline size_t roost_aligned_size(size_t bytes) {
  return roost_ceil_div(bytes, ROOST_ALIGNMENT) * ROOST_ALIGNMENT;
}

/* Cuts scratch memory into arrays. Lay them out once with a NULL `base` to learn the size, then again. */
typedef struct roost_arena {
  char *base;
  size_t used;
} roost_arena;

static inline void *roost_arena_take(roost_arena *arena, size_t bytes) {
  char *array = arena->base && bytes ? arena->base + arena->used : NULL;
  arena->used += roost_aligned_size(bytes);
  return array;
}

/* Turns an arena that has measured a layout into an empty one with that much memory, from the context's
 * allocator. The caller releases its base. */
static inline roost_status roost_arena_allocate(roost_context *ctx, roost_arena *arena, const char *what) {
  const size_t bytes = arena->used;
  arena->used = 0;
  return roost_allocate(ctx, &ctx->allocator, bytes, what, (void **)&arena->base);
}

/* Calls `work` with an arena that measures, and again with that much memory, which it then frees. That is for
 * memory that a call cannot do without, and so is no part of the scratch memory. */
typedef roost_status roost_arena_work(roost_context *ctx, roost_arena *arena, const void *state);
ROOST_INTERNAL roost_status roost_borrow(roost_context *ctx, const char *what, roost_arena_work *work,
                                         const void *state);

/* Turns an arena that has measured a layout into an empty one with that much room, good until the next such
 * call or the end of the public call. Returns false if there is no memory; the caller does with less. */
ROOST_INTERNAL bool roost_scratch_get(roost_context *ctx, roost_arena *arena);

/* The same for a call with steps that get scratch of their own. The arena is not empty, and lasts until the
 * next hold or the end of the public call, and meanwhile roost_scratch_get gives up to `lent_bytes` beside
 * it, without fail.
 */
ROOST_INTERNAL bool roost_scratch_hold(roost_context *ctx, roost_arena *arena, size_t lent_bytes);
/* Gets the scratch that the steps of a change cannot do without, so that none of them fails half way. */
ROOST_INTERNAL roost_status roost_scratch_secure(roost_context *ctx);

ROOST_INTERNAL void roost_scratch_end_call(roost_context *ctx);
ROOST_INTERNAL void roost_scratch_release(roost_context *ctx);

#endif

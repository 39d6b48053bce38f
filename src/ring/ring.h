/* The host's side of vectors and deques. Memory is the counters, a deque's states, and the elements. A vector
 * is a ring whose front stays at slot 0. */
#ifndef ROOST_RING_INTERNAL_H
#define ROOST_RING_INTERNAL_H

#include "core/flat.h"

#include <roost/kernel/ring.h>
#include <roost/parallel.h>

/* The parameters. Only a file's size is true; a container's is on its device. */
enum { ROOST_RING_ITEM_SIZE, ROOST_RING_CAPACITY, ROOST_RING_SAVED_SIZE, ROOST_RING_PARAMETERS };

/* Slots that follow each other, around the end if need be. */
typedef struct roost_arc {
  uint64_t first, count;
} roost_arc;

ROOST_INTERNAL const roost_flat_kind roost_vector_kind, roost_deque_kind;

/* `faults` is left NULL. */
roost_ring roost_ring_of(const roost_flat *flat);

/* Checks the handle, and gives its elements' slots. Waits. */
roost_status roost_ring_open(roost_context *ctx, const roost_flat_kind *kind, const void *handle,
                             roost_arc *held);

/* Makes `held` the elements' slots, and gives a deque's `changed` slots a state. */
roost_status roost_ring_mark(roost_context *ctx, const roost_flat *flat, roost_arc held, roost_arc changed,
                             uint32_t state);

/* The bodies of public calls. */
roost_status roost_ring_get_size(roost_context *ctx, const roost_flat_kind *kind, const void *handle,
                                 uint64_t *size);
roost_status roost_ring_reserve(roost_context *ctx, const roost_flat_kind *kind, void *handle,
                                uint64_t capacity);
roost_status roost_ring_push(roost_context *ctx, const roost_flat_kind *kind, void *handle, roost_end end,
                             const void *items, uint64_t n);
roost_status roost_ring_pop(roost_context *ctx, const roost_flat_kind *kind, void *handle, roost_end end,
                            void *items, uint64_t n);
roost_status roost_ring_read(roost_context *ctx, const roost_flat_kind *kind, const void *handle,
                             uint64_t first, void *items, uint64_t n);
roost_status roost_ring_resize(roost_context *ctx, const roost_flat_kind *kind, void *handle, uint64_t size);

typedef struct roost_mark_args {
  roost_ring ring;
  roost_arc held, changed;
  uint32_t state;
} roost_mark_args;

ROOST_DECLARE_KERNEL(roost_mark_slots);

#endif

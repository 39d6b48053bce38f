/* Bulk pushes and pops, and growth. A call that changes a ring leaves faults for a later one, so that its
 * failure always means that it did nothing. */
#include "ring/ring.h"

#include "core/arrays.h"
#include "core/memory.h"

#include <inttypes.h>

/* Between slots and an array. A NULL array fills them with zeros. */
static roost_status copy_arc(roost_context *ctx, roost_ring ring, roost_arc arc, char *array, bool fills) {
  for (uint64_t done = 0, count; done < arc.count; done += count, arc.first = 0) {
    count = roost_min(arc.count - done, ring.capacity - arc.first);
    char *const slots = ring.items + arc.first * ring.item_size;
    const size_t bytes = count * ring.item_size, offset = done * ring.item_size;
    ROOST_TRY(
        !array ? roost_set_bytes(ctx, slots, bytes, 0)
               : ctx->ops->copy(ctx, fills ? slots : array + offset, fills ? array + offset : slots, bytes));
  }
  return ROOST_OK;
}

static roost_status check_items(const roost_context *ctx, const roost_flat *flat, const void *items,
                                uint64_t n, bool *on_host) {
  const roost_array array = {"items", (void *)items, (uint32_t)flat->parameters[ROOST_RING_ITEM_SIZE],
                             ROOST_INPUT};
  ROOST_TRY(roost_array_check_unaligned(&array, n));
  return roost_array_locate(ctx, &array, on_host);
}

static roost_status check_end(roost_end end) {
  ROOST_REQUIRE(end == ROOST_FRONT || end == ROOST_BACK, "end is %d, and must be ROOST_FRONT or ROOST_BACK",
                (int)end);
  return ROOST_OK;
}

/* Gives a larger ring with the same elements from slot 0 on. */
static roost_status make_larger(roost_context *ctx, const roost_flat *flat, roost_arc held, uint64_t capacity,
                                roost_flat *larger) {
  const roost_arc moved = {0, held.count};
  *larger = *flat;
  larger->parameters[ROOST_RING_CAPACITY] = capacity;
  ROOST_TRY(flat->kind->measure(larger));
  ROOST_TRY(roost_allocate(ctx, &flat->allocator, larger->bytes, "more elements", (void **)&larger->memory));
  roost_status status = roost_set_bytes(ctx, larger->memory, larger->bytes - larger->loose_bytes, 0);
  if (status == ROOST_OK)
    status = copy_arc(ctx, roost_ring_of(flat), held, roost_ring_of(larger).items, false);
  if (status == ROOST_OK) status = roost_ring_mark(ctx, larger, moved, moved, ROOST_RING_FULL);
  if (status != ROOST_OK) roost_release(ctx, &flat->allocator, larger->memory);
  return status;
}

static void replace(roost_context *ctx, roost_flat *flat, const roost_flat *larger) {
  roost_release(ctx, &flat->allocator, flat->memory);
  *flat = *larger;
}

roost_status roost_ring_get_size(roost_context *ctx, const roost_flat_kind *kind, const void *handle,
                                 uint64_t *size) {
  roost_arc held;
  ROOST_REQUIRE(size, "size is NULL");
  ROOST_TRY(roost_host_check(ctx, "size", size));
  ROOST_TRY(roost_ring_open(ctx, kind, handle, &held));
  *size = held.count;
  return ROOST_OK;
}

roost_status roost_ring_reserve(roost_context *ctx, const roost_flat_kind *kind, void *handle,
                                uint64_t capacity) {
  roost_flat *flat = handle, larger;
  roost_arc held;
  ROOST_TRY(roost_flat_check(ctx, kind, flat));
  if (capacity > flat->parameters[ROOST_RING_CAPACITY]) {
    ROOST_TRY(roost_ring_open(ctx, kind, flat, &held));
    ROOST_TRY(make_larger(ctx, flat, held, capacity, &larger));
    replace(ctx, flat, &larger);
  }
  roost_keep_faults(ctx);
  return ROOST_OK;
}

static roost_status add_within(roost_context *ctx, const roost_flat *flat, roost_arc held, roost_end end,
                               const void *items, uint64_t n) {
  const roost_ring ring = roost_ring_of(flat);
  const roost_arc added = {
      roost_ring_after(ring, held.first, end == ROOST_FRONT ? ring.capacity - n : held.count), n};
  ROOST_TRY(copy_arc(ctx, ring, added, (char *)items, true));
  return roost_ring_mark(ctx, flat,
                         (roost_arc){end == ROOST_FRONT ? added.first : held.first, held.count + n}, added,
                         ROOST_RING_FULL);
}

/* Doubling makes growth take linear time in all. Near the end of memory less has to do. The items may be in
 * the old memory, so that goes last. */
static roost_status add(roost_context *ctx, roost_flat *flat, roost_arc held, roost_end end,
                        const void *items, uint64_t n) {
  const uint64_t capacity = flat->parameters[ROOST_RING_CAPACITY], needed = held.count + n;
  roost_flat larger;
  if (needed <= capacity) return add_within(ctx, flat, held, end, items, n);
  roost_status status;
  for (uint64_t spare = 2 * capacity - roost_min(needed, 2 * capacity);; spare /= 4) {
    status = make_larger(ctx, flat, held, needed + spare, &larger);
    if (status != ROOST_ERROR_NO_MEMORY || !spare) break;
  }
  ROOST_TRY(status);
  status = add_within(ctx, &larger, (roost_arc){0, held.count}, end, items, n);
  replace(ctx, flat, &larger);
  return status;
}

static roost_status finish(roost_context *ctx, bool waits) {
  if (waits) ROOST_TRY(roost_wait(ctx));
  roost_keep_faults(ctx);
  return ROOST_OK;
}

roost_status roost_ring_push(roost_context *ctx, const roost_flat_kind *kind, void *handle, roost_end end,
                             const void *items, uint64_t n) {
  roost_arc held;
  bool on_host;
  ROOST_TRY(check_end(end));
  ROOST_TRY(roost_ring_open(ctx, kind, handle, &held));
  ROOST_TRY(check_items(ctx, handle, items, n, &on_host));
  ROOST_TRY(add(ctx, handle, held, end, items, n));
  return finish(ctx, on_host);
}

/* Of `n` elements from number `first` on. */
static roost_status arc_of(const roost_flat *flat, roost_arc held, uint64_t first, uint64_t n,
                           roost_arc *arc) {
  if (first > held.count || n > held.count - first)
    return ROOST_FAIL(ROOST_ERROR_RANGE,
                      "the %s has %" PRIu64 " elements, and not %" PRIu64 " from number %" PRIu64 " on",
                      flat->kind->name, held.count, n, first);
  *arc = (roost_arc){roost_ring_after(roost_ring_of(flat), held.first, first), n};
  return ROOST_OK;
}

static roost_status take(roost_context *ctx, const roost_flat *flat, roost_arc held, roost_end end,
                         void *items, uint64_t n) {
  const roost_ring ring = roost_ring_of(flat);
  roost_arc taken;
  bool on_host = false;
  ROOST_TRY(arc_of(flat, held, end == ROOST_FRONT ? 0 : held.count - roost_min(n, held.count), n, &taken));
  if (items) ROOST_TRY(check_items(ctx, flat, items, n, &on_host));
  if (items) ROOST_TRY(copy_arc(ctx, ring, taken, items, false));
  const roost_arc left = {roost_ring_after(ring, held.first, end == ROOST_FRONT ? n : 0), held.count - n};
  ROOST_TRY(roost_ring_mark(ctx, flat, left, taken, ROOST_RING_EMPTY));
  return finish(ctx, on_host);
}

roost_status roost_ring_pop(roost_context *ctx, const roost_flat_kind *kind, void *handle, roost_end end,
                            void *items, uint64_t n) {
  roost_arc held;
  ROOST_TRY(check_end(end));
  ROOST_TRY(roost_ring_open(ctx, kind, handle, &held));
  return take(ctx, handle, held, end, items, n);
}

roost_status roost_ring_read(roost_context *ctx, const roost_flat_kind *kind, const void *handle,
                             uint64_t first, void *items, uint64_t n) {
  roost_arc held, wanted;
  bool on_host;
  ROOST_TRY(roost_ring_open(ctx, kind, handle, &held));
  ROOST_TRY(arc_of(handle, held, first, n, &wanted));
  ROOST_TRY(check_items(ctx, handle, items, n, &on_host));
  ROOST_TRY(copy_arc(ctx, roost_ring_of(handle), wanted, items, false));
  return on_host ? roost_wait(ctx) : ROOST_OK;
}

roost_status roost_ring_resize(roost_context *ctx, const roost_flat_kind *kind, void *handle, uint64_t size) {
  roost_arc held;
  ROOST_TRY(roost_ring_open(ctx, kind, handle, &held));
  if (size <= held.count) return take(ctx, handle, held, ROOST_BACK, NULL, held.count - size);
  ROOST_TRY(add(ctx, handle, held, ROOST_BACK, NULL, size - held.count));
  return finish(ctx, false);
}

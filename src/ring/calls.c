/* The public calls of vectors and deques. */
#include "ring/ring.h"

#include <roost/deque.h>
#include <roost/kernel/deque_view.h>
#include <roost/kernel/vector_view.h>
#include <roost/vector.h>

/* A view's only field is its ring. */
static roost_status view_of(roost_context *ctx, const roost_flat_kind *kind, const void *handle,
                            roost_backend where, uint32_t layout, roost_ring *view) {
  ROOST_TRY(roost_flat_view(ctx, kind, handle, where, layout, view));
  *view = roost_ring_of(handle);
  view->faults = roost_view_faults(ctx);
  return ROOST_OK;
}

#define RING_CALLS(T, it)                                                                                    \
  ROOST_FLAT_CALLS(T, it, &T##_kind)                                                                         \
  roost_status T##_create(roost_context *ctx, size_t item_size, uint64_t capacity, struct T **out) {         \
    if (out) *out = NULL;                                                                                    \
    ROOST_CALL(ctx, roost_flat_create(                                                                       \
                        ctx, (roost_flat){.kind = &T##_kind, .parameters = {item_size, capacity}}, out));    \
  }                                                                                                          \
  roost_status T##_size(roost_context *ctx, const struct T *it, uint64_t *size) {                            \
    ROOST_CALL(ctx, roost_ring_get_size(ctx, &T##_kind, it, size));                                          \
  }                                                                                                          \
  roost_status T##_reserve(roost_context *ctx, struct T *it, uint64_t capacity) {                            \
    ROOST_CALL(ctx, roost_ring_reserve(ctx, &T##_kind, it, capacity));                                       \
  }                                                                                                          \
  roost_status T##_view_with_layout(roost_context *ctx, struct T *it, roost_backend where, uint32_t layout,  \
                                    T##_view *view) {                                                        \
    ROOST_CALL(ctx, view_of(ctx, &T##_kind, it, where, layout, (roost_ring *)view));                         \
  }                                                                                                          \
  size_t T##_item_size(const struct T *it) {                                                                 \
    return ((const roost_flat *)(it))->parameters[ROOST_RING_ITEM_SIZE];                                     \
  }                                                                                                          \
  uint64_t T##_capacity(const struct T *it) {                                                                \
    return ((const roost_flat *)(it))->parameters[ROOST_RING_CAPACITY];                                      \
  }

RING_CALLS(roost_vector, vector)
RING_CALLS(roost_deque, deque)

void *roost_vector_data(const roost_vector *vector) {
  return roost_ring_of((const roost_flat *)vector).items;
}

roost_status roost_vector_resize(roost_context *ctx, roost_vector *vector, uint64_t size) {
  ROOST_CALL(ctx, roost_ring_resize(ctx, &roost_vector_kind, vector, size));
}

roost_status roost_vector_append(roost_context *ctx, roost_vector *vector, const void *items, uint64_t n) {
  ROOST_CALL(ctx, roost_ring_push(ctx, &roost_vector_kind, vector, ROOST_BACK, items, n));
}

roost_status roost_vector_pop(roost_context *ctx, roost_vector *vector, void *items, uint64_t n) {
  ROOST_CALL(ctx, roost_ring_pop(ctx, &roost_vector_kind, vector, ROOST_BACK, items, n));
}

roost_status roost_deque_push(roost_context *ctx, roost_deque *deque, roost_end end, const void *items,
                              uint64_t n) {
  ROOST_CALL(ctx, roost_ring_push(ctx, &roost_deque_kind, deque, end, items, n));
}

roost_status roost_deque_pop(roost_context *ctx, roost_deque *deque, roost_end end, void *items, uint64_t n) {
  ROOST_CALL(ctx, roost_ring_pop(ctx, &roost_deque_kind, deque, end, items, n));
}

roost_status roost_deque_read(roost_context *ctx, const roost_deque *deque, uint64_t first, void *items,
                              uint64_t n) {
  ROOST_CALL(ctx, roost_ring_read(ctx, &roost_deque_kind, deque, first, items, n));
}

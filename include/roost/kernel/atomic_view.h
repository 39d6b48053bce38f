/* A roost_atomic inside a kernel, wherever a map's view works. S is i32, u32, i64, u64, f32 or f64, and T its
 * type.
 *
 *   void roost_atomic_view_add_S(roost_atomic_view view, T amount)
 *   T roost_atomic_view_fetch_add_S(roost_atomic_view view, T amount)
 *   T *roost_atomic_view_S(roost_atomic_view view)
 *
 * The lanes of a warp that come to an add together share one relaxed atomic operation. The first add is
 * faster where many threads count, and may reach the value as late as the kernel's end. The second reaches it
 * at once, and returns the old value. The third gives the address, for all the operations of
 * <roost/kernel/atomic.h>. With another S than the value's own they change nothing and give junk, with the
 * fault ROOST_ERROR_INVALID. */
#ifndef ROOST_KERNEL_ATOMIC_VIEW_H
#define ROOST_KERNEL_ATOMIC_VIEW_H

#include <roost/kernel/atomic.h>
#include <roost/kernel/party.h>
#include <roost/kernel/view.h>

/* From roost_atomic_view_of. Pass it by value, and leave its fields alone. */
typedef struct roost_atomic_view {
  uint64_t *words; /* the value, and a spare for operations of the wrong type; then the relays of both */
  roost_type type;
  uint32_t *faults;
} roost_atomic_view;

#define ROOST_ATOMIC_VIEW(S, T, own_type, add)                                                               \
  ROOST_INLINE T *roost_atomic_view_##S(roost_atomic_view view) {                                            \
    return (T *)(view.words + !roost_view_check(view.faults, ROOST_VIEW_MISUSED, view.type == (own_type)));  \
  }                                                                                                          \
  ROOST_INLINE void roost_atomic_view_add_##S(roost_atomic_view view, T amount) {                            \
    roost_party_add(add, sizeof(T), roost_atomic_view_##S(view), roost_bits_of_##S(amount));                 \
  }                                                                                                          \
  ROOST_INLINE T roost_atomic_view_fetch_add_##S(roost_atomic_view view, T amount) {                         \
    return roost_##S##_of_bits(                                                                              \
        roost_party_fetch_add(add, sizeof(T), roost_atomic_view_##S(view), roost_bits_of_##S(amount)));      \
  }

ROOST_ATOMIC_VIEW(i32, int32_t, ROOST_I32, ROOST_UPDATE_ADD)
ROOST_ATOMIC_VIEW(u32, uint32_t, ROOST_U32, ROOST_UPDATE_ADD)
ROOST_ATOMIC_VIEW(i64, int64_t, ROOST_I64, ROOST_UPDATE_ADD)
ROOST_ATOMIC_VIEW(u64, uint64_t, ROOST_U64, ROOST_UPDATE_ADD)
ROOST_ATOMIC_VIEW(f32, float, ROOST_F32, ROOST_UPDATE_ADD_FLOAT)
ROOST_ATOMIC_VIEW(f64, double, ROOST_F64, ROOST_UPDATE_ADD_FLOAT)

#endif

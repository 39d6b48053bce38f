/* Try-locks inside a kernel, wherever a map's view works. A thread that takes a lock sees all that earlier
 * holders wrote. An index that is out of range gives false, with the fault ROOST_ERROR_RANGE. */
#ifndef ROOST_KERNEL_LOCKS_VIEW_H
#define ROOST_KERNEL_LOCKS_VIEW_H

#include <roost/kernel/view.h>

/* From roost_locks_view_of. Pass it by value, and leave its fields alone. */
typedef struct roost_locks_view {
  uint32_t *words;
  uint64_t size;
  uint32_t *faults;
} roost_locks_view;

ROOST_INLINE bool roost_locks_view_is_held(roost_locks_view view, uint64_t index) {
  return roost_view_check(view.faults, ROOST_VIEW_RANGE, index < view.size) &&
         roost_word_load(view.words + index, 4);
}

/* Never waits, and fails only if the lock is held. */
ROOST_INLINE bool roost_locks_view_try(roost_locks_view view, uint64_t index) {
  return !roost_locks_view_is_held(view, index) && index < view.size &&
         !roost_word_exchange_in(view.words + index, 4, 1, ROOST_ACQUIRE);
}

/* Takes both or neither. The two may be one lock. Of threads that want the same two, one succeeds. */
ROOST_INLINE bool roost_locks_view_try_both(roost_locks_view view, uint64_t a, uint64_t b) {
  const uint64_t low = roost_min(a, b), high = roost_max(a, b);
  if (!roost_locks_view_try(view, low)) return false;
  if (low == high || roost_locks_view_try(view, high)) return true;
  roost_word_store_in(view.words + low, 4, 0, ROOST_RELEASE);
  return false;
}

/* A lock that is not held gives the fault ROOST_ERROR_INVALID. */
ROOST_INLINE void roost_locks_view_unlock(roost_locks_view view, uint64_t index) {
  if (roost_view_check(view.faults, ROOST_VIEW_RANGE, index < view.size))
    roost_view_check(view.faults, ROOST_VIEW_MISUSED,
                     roost_word_exchange_in(view.words + index, 4, 0, ROOST_RELEASE));
}

#endif

#include "segments/bounds.h"

/* Gives `count` ends from `origin` on, and says whether they are in order. */
#define READER(name, T)                                                                                      \
  static bool name(const T *restrict cuts, int32_t count, uint32_t origin, int32_t *restrict ends) {         \
    T decreases = 0;                                                                                         \
    for (int32_t i = 0; i + 1 < count; i++) {                                                                \
      decreases |= cuts[i + 1] < cuts[i];                                                                    \
      ends[i] = (int32_t)((uint32_t)cuts[i] - origin);                                                       \
    }                                                                                                        \
    ends[count - 1] = (int32_t)((uint32_t)cuts[count - 1] - origin);                                         \
    return !decreases;                                                                                       \
  }

READER(read_narrow, int32_t)
READER(read_wide, int64_t)

bool ROOST_ISA_NAME(roost_read_bounds)(roost_cuts cuts, roost_point at, int32_t ended, roost_point to,
                                       int32_t *bounds) {
  const int32_t stored = ended - (ended && at.segment + ended == cuts.count);
  const int64_t last = ended ? roost_cuts_end(cuts, at.segment + ended - 1) : at.item;
  if (last < at.item || last > to.item) return false;
  if (stored) {
    const void *from = (const char *)cuts.at + at.segment * cuts.size;
    if (roost_cuts_end(cuts, at.segment) < at.item || roost_cuts_end(cuts, at.segment + stored - 1) > last ||
        !(cuts.size == 4 ? read_narrow(from, stored, (uint32_t)at.item, bounds + 1)
                         : read_wide(from, stored, (uint32_t)at.item, bounds + 1)))
      return false;
  }
  bounds[0] = 0;
  bounds[ended] = (int32_t)(last - at.item);
  const int32_t end = (int32_t)((at.segment + ended == to.segment ? to.item : last) - at.item);
  for (int32_t i = 0; i <= ROOST_BOUNDS_GROUP; i++)
    bounds[ended + 1 + i] = end;
  return true;
}

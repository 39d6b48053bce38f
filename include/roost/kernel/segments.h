/* The load-balancing search. Merging the items' indices with the segments' ends gives a path, each step of
 * which takes an item or ends a segment. Equal parts of that path are equal work, whatever the segments'
 * sizes. */
#ifndef ROOST_KERNEL_SEGMENTS_H
#define ROOST_KERNEL_SEGMENTS_H

#include <roost/kernel/search.h>
#include <roost/kernel/team.h>
#include <roost/types.h>

/* An item of an array of int32_t or int64_t. */
ROOST_INLINE int64_t roost_index_get(const void *array, int64_t i, size_t size) {
  return size == 4 ? ((const int32_t *)array)[i] : ((const int64_t *)array)[i];
}

ROOST_INLINE void roost_index_set(void *array, int64_t i, size_t size, int64_t index) {
  if (size == 4)
    ((int32_t *)array)[i] = (int32_t)index;
  else
    ((int64_t *)array)[i] = index;
}

/* Segments as the `count - 1` cuts between them. Sorted ids are such cuts too: they cut up the range of ids.
 */
typedef struct roost_cuts {
  const void *at;
  int64_t count, total;
  uint32_t size;  /* of a cut */
  uint32_t scale; /* the path has this many items for each of the `total` */
} roost_cuts;

/* A cut outside the items stays outside, and does not overflow. */
ROOST_INLINE int64_t roost_cuts_scaled(roost_cuts cuts, int64_t cut) {
  return cuts.scale == 1 ? cut : (cut < 0 ? -1 : cut > cuts.total ? cuts.total + 1 : cut) * cuts.scale;
}

/* The index after a segment's last item on the path. */
ROOST_INLINE int64_t roost_cuts_end(roost_cuts cuts, int64_t segment) {
  return roost_cuts_scaled(cuts, segment + 1 < cuts.count ? roost_index_get(cuts.at, segment, cuts.size)
                                                          : cuts.total);
}

ROOST_INLINE int64_t roost_cuts_begin(roost_cuts cuts, int64_t segment) {
  return segment ? roost_cuts_end(cuts, segment - 1) : 0;
}

/* The item's segment, which is `least` or a later one. */
ROOST_INLINE int64_t roost_cuts_find(roost_cuts cuts, uint32_t ways, int64_t least, int64_t item) {
  roost_search search = roost_search_by(ways, least, cuts.count - 1);
  while (search.low < search.high)
    roost_search_narrow(&search, roost_cuts_end(cuts, search.probe) <= item);
  return search.low;
}

/* A place on the path: the next segment to end, and the next item. */
typedef struct roost_point {
  int64_t segment, item;
} roost_point;

typedef struct roost_span {
  roost_point from, to;
} roost_span;

ROOST_INLINE int64_t roost_span_steps(roost_span span) {
  return (span.to.segment - span.from.segment) + (span.to.item - span.from.item);
}

/* From item `first` through item `end - 1`, which are at least one. */
ROOST_INLINE roost_span roost_span_of_items(roost_cuts cuts, uint32_t ways, int64_t first, int64_t end) {
  const int64_t segment = roost_cuts_find(cuts, ways, 0, first);
  const roost_span span = {{segment, first}, {roost_cuts_find(cuts, ways, segment, end - 1), end}};
  return span;
}

/* The point after this many steps, or else the span's end. */
ROOST_INLINE roost_point roost_span_point(roost_cuts cuts, uint32_t ways, roost_span span, int64_t steps) {
  steps = steps < roost_span_steps(span) ? steps : roost_span_steps(span);
  const int64_t furthest = span.from.item + steps;
  roost_search path =
      roost_merge_path_by(ways, steps, span.to.segment - span.from.segment, span.to.item - span.from.item);
  while (path.low < path.high)
    roost_search_narrow(&path, roost_cuts_end(cuts, span.from.segment + path.probe) < furthest - path.probe);
  const roost_point point = {span.from.segment + path.low, furthest - path.low};
  return point;
}

/* The rest is for your own kernels. It reads neither `total` nor `at_most`, and checks nothing: unsound
 * offsets give wrong segments, though none outside the count. There must be a segment. */

ROOST_INLINE int64_t roost_segment_begin(roost_segments segments, int64_t segment) {
  return roost_index_get(segments.offsets, segment, segments.offset_size);
}

ROOST_INLINE roost_cuts roost_cuts_of(roost_segments segments) {
  const roost_cuts cuts = {(const char *)segments.offsets + segments.offset_size, (int64_t)segments.count, 0,
                           (uint32_t)segments.offset_size, 1};
  return cuts;
}

/* By a binary search of this thread's own. */
ROOST_INLINE int64_t roost_segment_of(roost_segments segments, int64_t item) {
  return roost_cuts_find(roost_cuts_of(segments), 1, 0, item);
}

/* Writes the segments and the ranks of items `first` to `first + n - 1`, from place 0 on. Either array may be
 * NULL, and any may be in the team's scratch memory. Every thread of the team makes the call, and does an
 * equal share of the items and their segments. It ends with a barrier. */
ROOST_INLINE void roost_team_segment_ids(const roost_team *team, roost_segments segments, int64_t first,
                                         int64_t n, void *ids, void *ranks, size_t index_size) {
  if (n <= 0) {
    roost_team_barrier(team);
    return;
  }
  const roost_cuts cuts = roost_cuts_of(segments);
  const roost_span span = roost_span_of_items(cuts, 1, first, first + n);
  const int64_t share = (roost_span_steps(span) - 1) / ROOST_TEAM_SIZE(team) + 1;
  roost_point at = roost_span_point(cuts, 1, span, share * ROOST_TEAM_RANK(team));
  for (int64_t step = 0; step < share && at.item < span.to.item; step++) {
    if (at.segment < span.to.segment && roost_cuts_end(cuts, at.segment) <= at.item) {
      at.segment++;
      continue;
    }
    const uint64_t rank = (uint64_t)at.item - (uint64_t)roost_segment_begin(segments, at.segment);
    if (ids) roost_index_set(ids, at.item - first, index_size, at.segment);
    if (ranks) roost_index_set(ranks, at.item - first, index_size, (int64_t)rank);
    at.item++;
  }
  roost_team_barrier(team);
}

#endif

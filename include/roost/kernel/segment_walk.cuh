/* How a GPU follows the path through segments. Each warp takes an equal span, and walks it alone, a window of
 * items at a time. It marks in shared memory where segments start in the window, and so finds the next
 * window's first segment too. That needs no barrier, and no memory that grows with the path. */
#ifndef ROOST_KERNEL_SEGMENT_WALK_CUH
#define ROOST_KERNEL_SEGMENT_WALK_CUH

#include <roost/kernel/collective.cuh>
#include <roost/kernel/segment_job.h>

/* A place in a window, in two parts of which the second is a constant, so that addresses share their
 * arithmetic. */
struct roost_spot {
  uint32_t first, step;
};

/* A window's marks or values. Lanes take either neighbouring places or Items in a row each, and gaps keep
 * them off each other's banks both ways. */
template <uint32_t Lanes, uint32_t Items, class T> struct roost_strip {
  static constexpr bool gaps = Lanes == ROOST_WARP && (sizeof(T) == 4 || sizeof(T) == 8 || sizeof(T) == 16);
  static constexpr uint32_t lane_bytes = Items * sizeof(T);

  static constexpr __host__ __device__ uint32_t spread(uint32_t place) {
    return gaps ? place + place / (128 / (gaps ? sizeof(T) : 1)) * (16 / sizeof(T)) : place;
  }

  alignas(16) alignas(T) T items[spread(Lanes * Items)];

  __device__ T &operator[](uint32_t place) {
    return items[spread(place)];
  }

  __device__ T &operator[](roost_spot spot) {
    return (items + spread(spot.first))[spread(spot.step)];
  }

  /* This lane's Items in a row. */
  __device__ T *own() {
    return (T *)__builtin_assume_aligned(&items[spread(roost_lane() * Items)],
                                         (lane_bytes | 16) & -(lane_bytes | 16));
  }
};

/* A mark is 0, or says that a segment starts at its place. A wide one holds the segment's number in the
 * window and then the place, in 16 bits each, and is copied to all the places of that segment. */
typedef uint8_t roost_head_mark;
typedef uint32_t roost_segment_mark;

/* A window stops short once this many segments have ended in it. A reduction reads their offsets again, from
 * the cache. */
static constexpr uint32_t ROOST_WINDOW_ENDS = 1 << 11;
/* That a lane looks at in one step. More share the steps' votes, and are wasted on long segments. */
static constexpr uint32_t ROOST_LANE_ENDS = 4;
/* Far enough to hide the latency of memory from a warp that reads nothing but offsets. */
static constexpr uint32_t ROOST_CUTS_AHEAD = 256;

struct roost_window {
  int64_t base;      /* the index of place 0 */
  int64_t segment;   /* the first that has not ended before the window */
  int64_t rank;      /* that place 0 has in it */
  uint32_t from, to; /* the places of the items */
  uint32_t ended;    /* segments */
  uint32_t last_end; /* the place after the last of those, or else `from` */
  uint32_t heads;    /* a bit for each of this lane's places in a row at which a segment starts */
};

ROOST_DEVICE int64_t roost_index_at(const roost_window &window, roost_spot spot) {
  return window.base + spot.first + spot.step;
}

ROOST_DEVICE int64_t roost_segment_at(const roost_window &window, roost_segment_mark mark) {
  return window.segment + (mark >> 16);
}

ROOST_DEVICE int64_t roost_rank_at(const roost_window &window, roost_spot spot, roost_segment_mark mark) {
  return (mark ? 0 : window.rank) + (spot.first + spot.step - (mark & 0xffff));
}

/* This warp's share of the job. Its halves search for the two ends at once. */
template <uint32_t Threads>
ROOST_DEVICE roost_span roost_span_of_warp(const roost_segment_job &job, uint32_t scale, roost_cuts *cuts) {
  constexpr uint32_t Lanes = roost_lanes_of(Threads), Warps = Threads / Lanes, Ways = (Lanes + 1) / 2;
  const roost_span whole = roost_job_open(&job, scale, Lanes, cuts);
  const int64_t share =
                    (int64_t)roost_max(roost_ceil_div((uint64_t)roost_span_steps(whole), gridDim.x * Warps),
                                       ROOST_MIN_SPAN_STEPS),
                steps = (blockIdx.x * Warps + roost_warp()) * share;
  const roost_point point = roost_span_point(*cuts, Ways, whole, roost_lane() < Ways ? steps : steps + share);
  if (Lanes == 1) return {point, roost_span_point(*cuts, Ways, whole, steps + share)};
  return {roost_from_lane(Lanes, point, 0), roost_from_lane(Lanes, point, Ways)};
}

/* The places of the ends of ROOST_LANE_ENDS segments from number `first` on. One before the window is
 * negative, and one from number `stored` on is far after it. */
ROOST_DEVICE void roost_read_ends(roost_cuts cuts, const roost_window &window, uint32_t first,
                                  uint32_t stored, int32_t *ends) {
  const int32_t far = 0x7fffffff;
  const char *const at = (const char *)cuts.at + (window.segment + first) * cuts.size;
  if (first + ROOST_CUTS_AHEAD < stored) roost_prefetch_far(at + ROOST_CUTS_AHEAD * cuts.size);
  if (cuts.size == 4 && cuts.scale == 1 && cuts.total < far) {
#pragma unroll
    for (uint32_t i = 0; i < ROOST_LANE_ENDS; i++)
      ends[i] = max(first + i < stored ? __ldg((const int32_t *)at + i) : far, -1) - (int32_t)window.base;
    return;
  }
#pragma unroll
  for (uint32_t i = 0; i < ROOST_LANE_ENDS; i++) {
    const int64_t end =
        first + i < stored ? roost_cuts_scaled(cuts, roost_index_get(at, i, cuts.size)) : window.base + far;
    ends[i] = end < window.base ? -1 : (int32_t)roost_min((uint64_t)(end - window.base), far);
  }
}

/* Takes the segments that end in the window, of which `left` are in the span. Returns false if their offsets
 * decrease. */
template <uint32_t Lanes, uint32_t Items, class Mark>
ROOST_DEVICE bool roost_mark_starts(roost_cuts cuts, int64_t left, roost_window *window,
                                    roost_strip<Lanes, Items, Mark> &marks) {
  const bool has_last = left && left <= ROOST_WINDOW_ENDS && window->segment + left == cuts.count;
  const uint32_t lanes = roost_first_lanes(Lanes),
                 stored = (uint32_t)roost_min((uint64_t)left, ROOST_WINDOW_ENDS) - has_last;
  const int32_t to = (int32_t)window->to;
  for (uint32_t whole_lanes = Lanes; whole_lanes == Lanes;) {
    const uint32_t first = window->ended + roost_lane() * ROOST_LANE_ENDS;
    int32_t ends[ROOST_LANE_ENDS];
    roost_read_ends(cuts, *window, first, stored, ends);
    const int32_t below = __shfl_up_sync(lanes, ends[ROOST_LANE_ENDS - 1], 1);
    int32_t begin = roost_lane() ? below : (int32_t)window->last_end;
    uint32_t taken = (uint32_t)begin; /* the lane's last end in the window, and above that their number */
    bool decreases = begin < 0;
#pragma unroll
    for (uint32_t i = 0; i < ROOST_LANE_ENDS; begin = ends[i++]) {
      decreases |= ends[i] < begin;
      if ((i || first) && (uint32_t)begin < (uint32_t)to && begin < ends[i])
        marks[(uint32_t)begin] = (Mark)(sizeof(Mark) > 1 ? (first + i) << 16 | begin : 1);
      if (ends[i] <= to) taken = ((i + 1) << 16) + ends[i];
    }
    if (__any_sync(lanes, decreases)) return false;
    whole_lanes = roost_ones(__ballot_sync(lanes, ends[ROOST_LANE_ENDS - 1] <= to));
    const uint32_t last_lane = min(whole_lanes, Lanes - 1);
    taken = __shfl_sync(lanes, taken, (int)last_lane);
    window->ended += last_lane * ROOST_LANE_ENDS + (taken >> 16);
    window->last_end = taken & 0xffff;
  }
  if (window->ended == ROOST_WINDOW_ENDS) window->to = window->last_end;
  /* The last segment's end is not among the cuts. */
  if (has_last && window->ended == stored && window->base + to == cuts.total * cuts.scale)
    window->ended++, window->last_end = window->to;
  __syncwarp(lanes);
  return true;
}

/* The place after the last item of a segment that has ended in the window. It reads the low half of a wide
 * cut. */
ROOST_DEVICE uint32_t roost_end_of(roost_cuts cuts, const roost_window &window, uint32_t number) {
  const char *const at = (const char *)cuts.at + window.segment * cuts.size;
  return number + 1 < window.ended
             ? __ldg((const uint32_t *)(at + number * cuts.size)) - (uint32_t)window.base
             : window.last_end;
}

/* Notes the lane's heads, and copies wide marks forward. */
template <uint32_t Lanes, uint32_t Items, class Mark>
ROOST_DEVICE void roost_spread_marks(roost_window *window, roost_strip<Lanes, Items, Mark> &marks) {
  Mark *const own = marks.own();
  uint32_t latest[Items];
#pragma unroll
  for (uint32_t i = 0; i < Items; i++) {
    window->heads |= (uint32_t)(own[i] != 0) << i;
    latest[i] = i ? max(latest[i - 1], (uint32_t)own[i]) : own[0];
  }
  if (sizeof(Mark) == 1) return;
  const uint32_t earlier =
      __ballot_sync(roost_first_lanes(Lanes), latest[Items - 1]) & ((1U << roost_lane()) - 1);
  const uint32_t below = roost_from_lane(Lanes, latest[Items - 1], 31 - __clz((int)(earlier | 1)));
#pragma unroll
  for (uint32_t i = 0; i < Items; i++)
    own[i] = (Mark)max(latest[i], earlier ? below : 0);
  __syncwarp(roost_first_lanes(Lanes));
}

template <uint32_t Lanes, uint32_t Items, class Mark>
ROOST_DEVICE void roost_clear_marks(roost_strip<Lanes, Items, Mark> &marks) {
  __syncwarp(roost_first_lanes(Lanes));
#pragma unroll
  for (uint32_t i = 0; i < Items; i++)
    marks.own()[i] = 0;
  __syncwarp(roost_first_lanes(Lanes));
}

/* Does the work on each window of the span. Returns false after a defect. */
template <uint32_t Lanes, uint32_t Items, class Mark, class Work>
ROOST_DEVICE bool roost_walk(roost_cuts cuts, roost_span span, roost_strip<Lanes, Items, Mark> &marks,
                             Work work) {
  int64_t begin = roost_cuts_begin(cuts, span.from.segment), end = roost_cuts_end(cuts, span.from.segment);
  if (!roost_span_is_sound(span, begin)) return false;
  roost_clear_marks(marks);
  for (roost_point at = span.from; at.item < span.to.item || at.segment < span.to.segment;) {
    const uint32_t from = (uint32_t)at.item % Lanes;
    const int64_t base = at.item - from;
    const uint32_t to = (uint32_t)roost_min((uint64_t)(span.to.item - base), Lanes * Items);
    roost_window window = {base, at.segment, base - begin, from, to, 0, from, 0};
    if (end <= base + to && !roost_mark_starts(cuts, span.to.segment - at.segment, &window, marks))
      return false;
    if (!window.ended && from == to) return false;
    at = {at.segment + window.ended, base + window.to};
    if (window.ended) end = roost_cuts_end(cuts, at.segment), roost_spread_marks(&window, marks);
    work(window);
    if (!window.ended) continue;
    begin = base + window.last_end;
    roost_clear_marks(marks);
  }
  return true;
}

/* Hands what `get` gives for Count of the lane's spots to `put`, with no `put` in between, so that the loads
 * overlap. */
template <uint32_t Lanes, uint32_t Count, class Due, class Get, class Put>
ROOST_DEVICE void roost_visit_spots(uint32_t first, Due due, Get get, Put put) {
  decltype(get(roost_spot{})) held[Count] = {};
#pragma unroll
  for (uint32_t i = 0; i < Count; i++)
    if (due(first + i * Lanes)) held[i] = get(roost_spot{first, i * Lanes});
#pragma unroll
  for (uint32_t i = 0; i < Count; i++)
    if (due(first + i * Lanes)) put(roost_spot{first, i * Lanes}, held[i]);
}

/* A whole window goes in groups that need no test. */
template <uint32_t Lanes, uint32_t Items, uint32_t Group, class Get, class Put>
ROOST_DEVICE void roost_visit_window(const roost_window &window, Get get, Put put) {
  constexpr uint32_t Few = (Group + 1) / 2;
  const uint32_t count = window.to - window.from;
  if (Group > 1 && count == Lanes * Items) {
#pragma unroll 1
    for (uint32_t done = 0; done < Items; done += Group)
      roost_visit_spots<Lanes, Group>(done * Lanes + roost_lane(), [](uint32_t) { return true; }, get, put);
    return;
  }
#pragma unroll 1
  for (uint32_t done = 0; done < window.to; done += Few * Lanes)
    roost_visit_spots<Lanes, Few>(
        done + roost_lane(), [&](uint32_t place) { return place - window.from < count; }, get, put);
}

/* An item, as a kernel's functions are told of it. */
struct roost_item {
  int64_t index, segment, rank;
};

/* With heads for marks, only the index is right. */
template <uint32_t Lanes, uint32_t Items, class Mark>
ROOST_DEVICE roost_item roost_item_at(const roost_window &window, roost_strip<Lanes, Items, Mark> &marks,
                                      roost_spot spot) {
  const roost_segment_mark mark = marks[spot];
  return {roost_index_at(window, spot), roost_segment_at(window, mark), roost_rank_at(window, spot, mark)};
}

/* Calls `put(item, get(item))` for every item of the job. */
template <uint32_t Threads, uint32_t Items, uint32_t Group, class Get, class Put>
ROOST_DEVICE void roost_gpu_segment_for(const roost_segment_job &job, uint32_t scale, Get get, Put put) {
  constexpr uint32_t Lanes = roost_lanes_of(Threads);
  __shared__ roost_strip<Lanes, Items, roost_segment_mark> rows[Threads / Lanes];
  auto &marks = rows[roost_warp()];
  roost_cuts cuts;
  const roost_span span = roost_span_of_warp<Threads>(job, scale, &cuts);
  const bool sound = roost_walk(cuts, span, marks, [&](const roost_window &window) {
    roost_visit_window<Lanes, Items, Group>(
        window, [&](roost_spot spot) { return get(roost_item_at(window, marks, spot)); },
        [&](roost_spot spot, auto held) { put(roost_item_at(window, marks, spot), held); });
  });
  if (!sound) roost_job_blame(&job, cuts, Lanes, span);
}

#endif

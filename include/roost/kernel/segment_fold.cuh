/* Segmented reductions and scans on a GPU. A warp scans each window's values in shared memory, starting
 * afresh at each segment. A segment's result is then the value at its last place.
 *
 * What is open at a span's end goes along a chain of the blocks to the spans after it. A reduction joins that
 * to its first result afterwards. A scan needs it beforehand, and so first walks the span's last segment for
 * it. */
#ifndef ROOST_KERNEL_SEGMENT_FOLD_CUH
#define ROOST_KERNEL_SEGMENT_FOLD_CUH

#include <roost/kernel/chain.cuh>
#include <roost/kernel/segment_walk.cuh>

/* Returns the value at the last place. With `keeps`, each place gets the join of its segment's values up to
 * it. */
template <uint32_t Lanes, uint32_t Items, class T, class Join>
ROOST_DEVICE T roost_fold_window(uint32_t heads, bool keeps, roost_strip<Lanes, Items, T> &values, T carry,
                                 T identity, Join join) {
  T *const own = values.own(), items[Items], running = roost_lane() ? identity : carry;
#pragma unroll
  for (uint32_t i = 0; i < Items; i++)
    running = join(heads >> i & 1 ? identity : running, items[i] = own[i]);
  const uint32_t cut = __ballot_sync(roost_first_lanes(Lanes), heads != 0) | 1;
  const uint32_t reach = (uint32_t)__clz((int)(cut << (ROOST_WARP - 1 - roost_lane())));
#pragma unroll(sizeof(T) <= ROOST_SMALL_BYTES ? 5 : 1)
  for (uint32_t step = 0; step < 5; step++) {
    const T below = roost_from_below(Lanes, running, 1U << step);
    if (reach >= 1U << step) running = join(below, running);
  }
  if (keeps) {
    running = roost_from_below(Lanes, running, 1);
    if (roost_lane() == 0) running = carry;
#pragma unroll
    for (uint32_t i = 0; i < Items; i++)
      own[i] = running = join(heads >> i & 1 ? identity : running, items[i]);
  }
  return roost_from_lane(Lanes, running, Lanes - 1);
}

/* A reducer, twice. `with_join(f)` calls `f(join)`, and may pick among several so that a window's loop has no
 * test. */
template <class T, class Join, class WithJoin> struct roost_folder {
  T identity;
  Join join;
  WithJoin with_join;
};

template <class T, class Join, class WithJoin>
ROOST_DEVICE roost_folder<T, Join, WithJoin> roost_folder_of(T identity, Join join, WithJoin with_join) {
  return {identity, join, with_join};
}

/* A warp's shared memory. */
template <uint32_t Lanes, uint32_t Items, class Mark, class T> struct roost_fold_rows {
  roost_strip<Lanes, Items, Mark> marks;
  roost_strip<Lanes, Items, T> values;
};

/* Takes the window's values and folds them. Returns what is open at its end. */
template <uint32_t Lanes, uint32_t Items, class Mark, class T, class Folder, class Value>
ROOST_DEVICE T roost_fold_items(const roost_window &window, bool keeps,
                                roost_fold_rows<Lanes, Items, Mark, T> &rows, T carry, Folder folder,
                                Value value) {
  __syncwarp(roost_first_lanes(Lanes));
  if (window.to - window.from < Lanes * Items) {
#pragma unroll
    for (uint32_t i = 0; i < Items; i++)
      rows.values[roost_spot{roost_lane(), i * Lanes}] = folder.identity;
  }
  roost_visit_window<Lanes, Items, sizeof(Mark) == 1 ? Items : roost_pow2_within(Items, ROOST_GROUP_ITEMS)>(
      window, [&](roost_spot spot) { return value(roost_item_at(window, rows.marks, spot)); },
      [&](roost_spot spot, T held) { rows.values[spot] = held; });
  __syncwarp(roost_first_lanes(Lanes));
  folder.with_join([&](auto join) {
    carry = roost_fold_window(window.heads, keeps, rows.values, carry, folder.identity, join);
  });
  __syncwarp(roost_first_lanes(Lanes));
  return window.ended && window.last_end == window.to ? folder.identity : carry;
}

template <class T> struct roost_open_value {
  T value;
  uint32_t cut; /* a segment has ended, so nothing earlier is open */
};

/* Gives what is open before this warp's span, from what is open at each span's end. Passes barriers. */
template <uint32_t Threads, class T, class Folder>
ROOST_DEVICE T roost_open_before(void *board, roost_span span, T tail, Folder folder) {
  constexpr uint32_t Lanes = roost_lanes_of(Threads);
  const roost_open_value<T> none = {folder.identity, 0}, own = {tail, span.to.segment > span.from.segment};
  const auto join = [&](roost_open_value<T> left, roost_open_value<T> right) {
    return right.cut ? right : roost_open_value<T>{folder.join(left.value, right.value), left.cut};
  };
  roost_open_value<T> total;
  const auto in_block =
      roost_block_join<Threads>(Threads, roost_lane() == Lanes - 1 ? own : none, none, join, &total);
  return join(roost_chain_join<Lanes>({board, NULL, NULL}, total, none, join).before, in_block).value;
}

template <uint32_t Threads, uint32_t Items, class Mark, class Folder, class Value>
ROOST_DEVICE void roost_gpu_segment_reduce(const roost_segment_job &job, void *board, Folder folder,
                                           Value value) {
  constexpr uint32_t Lanes = roost_lanes_of(Threads);
  auto carry = folder.identity, *const results = (decltype(carry) *)job.results;
  __shared__ roost_fold_rows<Lanes, Items, Mark, decltype(carry)> all_rows[Threads / Lanes];
  auto &rows = all_rows[roost_warp()];
  roost_cuts cuts;
  const roost_span span = roost_span_of_warp<Threads>(job, 1, &cuts);
  const bool sound = roost_walk(cuts, span, rows.marks, [&](const roost_window &window) {
    carry = roost_fold_items(window, window.ended, rows, carry, folder, value);
    auto *const ended = results + window.segment;
#pragma unroll 4
    for (uint32_t number = roost_lane(); number < window.ended; number += Lanes) {
      const uint32_t end = roost_end_of(cuts, window, number),
                     begin = number ? roost_end_of(cuts, window, number - 1) : window.from;
      ended[number] = end > begin ? rows.values[end - 1] : folder.identity;
    }
  });
  if (!sound) roost_job_blame(&job, cuts, Lanes, span);
  carry = roost_open_before<Threads>(board, span, carry, folder);
  if (sound && roost_lane() == 0 && span.to.segment > span.from.segment)
    results[span.from.segment] = folder.join(carry, results[span.from.segment]);
}

/* Calls `emit(item, before, through)`. Both passes run one copy of the code. */
template <uint32_t Threads, uint32_t Items, class Mark, class Folder, class Value, class Emit>
ROOST_DEVICE void roost_gpu_segment_scan(const roost_segment_job &job, void *board, Folder folder,
                                         Value value, Emit emit) {
  constexpr uint32_t Lanes = roost_lanes_of(Threads);
  auto carry = folder.identity;
  __shared__ roost_fold_rows<Lanes, Items, Mark, decltype(carry)> all_rows[Threads / Lanes];
  auto &rows = all_rows[roost_warp()];
  roost_cuts cuts;
  const roost_span span = roost_span_of_warp<Threads>(job, 1, &cuts);
#pragma unroll 1
  for (bool emits = false;; emits = true) {
    const bool sound = roost_walk(
        cuts, emits ? span : roost_span_tail(cuts, span), rows.marks, [&](const roost_window &window) {
          const auto open = carry;
          carry = roost_fold_items(window, emits, rows, carry, folder, value);
          if (!emits) return;
          roost_visit_window<Lanes, Items, roost_pow2_within(Items, ROOST_GROUP_ITEMS / 2)>(
              window, [&](roost_spot spot) { return rows.values[spot]; },
              [&](roost_spot spot, decltype(carry) through) {
                const uint32_t place = spot.first + spot.step, mark = rows.marks[spot];
                const bool starts = mark && (sizeof(Mark) == 1 || (mark & 0xffff) == place);
                const auto below = rows.values[max(place, 1U) - 1];
                emit(roost_item_at(window, rows.marks, spot),
                     starts  ? folder.identity
                     : place ? below
                             : open,
                     through);
              });
        });
    if (emits && !sound) roost_job_blame(&job, cuts, Lanes, span);
    if (emits) return;
    carry = roost_open_before<Threads>(board, span, carry, folder);
  }
}

#endif

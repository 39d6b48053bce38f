/* Where a warp leaves the rows that it has merged: in the list, or ahead of a split in its feed, and in the
 * list once that is full.
 *
 * A word takes one atomic add every 1.5 ns, so one for each hand of rows would set the pace. They gather in
 * shared memory first. */
#ifndef ROOST_MAP_OUTLET_CUDA_CUH
#define ROOST_MAP_OUTLET_CUDA_CUH

#include "map/shared_cuda.cuh"

struct roost_outlet {
  const roost_write &job;
  const roost_bins &feed;
  bool feeds;
  roost_rows stage; /* with room for a row from each lane at least */
  uint32_t room, staged;
};

/* The block's warps share `bytes` of shared memory. */
ROOST_DEVICE roost_outlet roost_outlet_open(roost_shape shape, const roost_write &job, const roost_bins &feed,
                                            bool feeds, char *memory, uint32_t bytes) {
  const uint32_t row_bytes = shape.key_size + shape.value_size,
                 room = bytes / blockDim.x / row_bytes * ROOST_WARP;
  memory += roost_warp() * room * row_bytes;
  return {job, feed, feeds, {memory, memory + room * shape.key_size}, room, 0};
}

ROOST_DEVICE uint32_t *roost_outlet_length(const roost_outlet &outlet) {
  roost_bins_counters *counters = &outlet.job.progress->counters;
  return outlet.feeds ? &counters->fed : &counters->listed;
}

/* For a place that the warp has reserved. */
ROOST_DEVICE void roost_outlet_store(roost_shape shape, const roost_outlet &outlet, uint32_t place,
                                     roost_row row) {
  const roost_bins &feed = outlet.feed;
  if (outlet.feeds)
    roost_row_set(shape, outlet.job.rows[ROOST_ROUTE_BOTH], roost_shape_pairs(shape),
                  place < feed.capacity ? feed.start + place : place - feed.capacity, row);
  else
    roost_row_set(shape, outlet.job.rows[ROOST_ROUTE_COMBINE], false, place, row);
}

/* Moves the staged rows to the places from `first` on, which are the last that the warp has reserved. */
ROOST_DEVICE void roost_outlet_flush(roost_shape shape, roost_outlet *outlet, uint32_t first) {
  const uint32_t end = first + outlet->staged;
  if (outlet->feeds && end > outlet->feed.capacity && roost_lane() == 0)
    atomicMax(&outlet->job.progress->counters.listed, end - outlet->feed.capacity);
  __syncwarp();
#pragma unroll 1
  for (uint32_t i = roost_lane(); i < outlet->staged; i += ROOST_WARP)
    roost_outlet_store(shape, *outlet, first + i, roost_row_get(shape, outlet->stage, false, i));
  __syncwarp();
  outlet->staged = 0;
}

/* The whole warp calls it, and the lanes that are `due` leave their rows. */
ROOST_DEVICE void roost_outlet_take(roost_shape shape, roost_outlet *outlet, bool due, roost_row row) {
  const uint32_t dues = __ballot_sync(ROOST_WHOLE_WARP, due);
  if (outlet->staged + roost_ones(dues) > outlet->room)
    roost_outlet_flush(shape, outlet, roost_warp_reserve(roost_outlet_length(*outlet), outlet->staged));
  if (due) roost_row_set(shape, outlet->stage, false, outlet->staged + roost_lanes_before(dues), row);
  outlet->staged += roost_ones(dues);
}

/* The whole block calls it last. Returns the first of `more` places, which the warp must fill. Passes
 * barriers. */
ROOST_DEVICE uint32_t roost_outlet_close(roost_shape shape, roost_outlet *outlet, uint32_t more) {
  const uint32_t first =
      (uint32_t)roost_block_reserve(roost_outlet_length(*outlet), 4, more + outlet->staged);
  roost_outlet_flush(shape, outlet, first + more);
  return first;
}

#endif

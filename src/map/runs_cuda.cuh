/* The runs route: a warp lists one row for each stretch of equal keys that it meets.
 *
 * Every hand gives some rows, and an atomic add for each would set the pace. So they gather in shared memory.
 */
#ifndef ROOST_MAP_RUNS_CUDA_CUH
#define ROOST_MAP_RUNS_CUDA_CUH

#include "map/merge_cuda.cuh"

/* A warp's share of the shared memory, which has room for a row from each lane at least. */
struct roost_stage {
  roost_rows rows;
  uint32_t count, room;
};

ROOST_DEVICE roost_stage roost_stage_open(roost_shape shape, uint32_t shared_bytes) {
  const uint32_t row_bytes = shape.key_size + shape.value_size,
                 room = shared_bytes / (blockDim.x / ROOST_WARP) / row_bytes / ROOST_WARP * ROOST_WARP;
  char *const memory = roost_shared() + roost_warp() * room * row_bytes;
  return {{memory, memory + room * shape.key_size}, 0, room};
}

ROOST_DEVICE void roost_stage_flush(roost_shape shape, const roost_write &job, roost_stage *stage) {
  const uint32_t first = roost_list_reserve(job, stage->count);
  __syncwarp();
#pragma unroll 1
  for (uint32_t i = roost_lane(); i < stage->count; i += ROOST_WARP)
    roost_row_set(shape, job.rows[ROOST_ROUTE_RUNS], false, first + i,
                  roost_row_get(shape, stage->rows, false, i));
  __syncwarp();
  stage->count = 0;
}

ROOST_DEVICE void roost_list_runs(roost_shape shape, roost_update update, const roost_write &job,
                                  uint32_t items, uint32_t shared_bytes) {
  roost_stage stage = roost_stage_open(shape, shared_bytes);
  roost_for_hands(shape, job, items, [&](roost_hand &hand, uint32_t dues, uint32_t) {
#pragma unroll
    for (uint32_t i = 0; i < items; i++) {
      const bool due = dues >> i & 1,
                 leads = roost_merge_runs(shape, update, due, &hand.rows[i]) == roost_lane() && due;
      const uint32_t leaders = __ballot_sync(ROOST_WHOLE_WARP, leads);
      if (stage.count + roost_ones(leaders) > stage.room) roost_stage_flush(shape, job, &stage);
      if (leads)
        roost_row_set(shape, stage.rows, false, stage.count + roost_lanes_before(leaders), hand.rows[i]);
      stage.count += roost_ones(leaders);
    }
  });
  roost_stage_flush(shape, job, &stage);
}

#endif

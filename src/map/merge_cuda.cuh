/* Rows with one key would queue for its slot, so one of them takes the others' values. */
#ifndef ROOST_MAP_MERGE_CUDA_CUH
#define ROOST_MAP_MERGE_CUDA_CUH

#include "map/shared_cuda.cuh"

enum { ROOST_MERGE_THREADS = 256, ROOST_MERGE_CLAIMS = 2 * ROOST_MERGE_THREADS };

ROOST_DEVICE bool roost_repeats_lane_before(roost_held held, uint32_t size) {
  const uint64_t word = roost_held_word(held, size);
  return size == 4 ? (uint32_t)word == __shfl_up_sync(ROOST_WHOLE_WARP, (uint32_t)word, 1)
                   : word == __shfl_up_sync(ROOST_WHOLE_WARP, word, 1);
}

/* For neighbours in a warp. Returns the lane that acts for this one. */
ROOST_DEVICE uint32_t roost_merge_runs(roost_shape shape, roost_update update, bool due, roost_row *row) {
  bool repeats = roost_repeats_lane_before(row->key, min(shape.key_size, 8U));
  if (roost_is_tagged(shape)) repeats &= roost_repeats_lane_before(row->more, shape.key_size - 8);
  const uint32_t dues = __ballot_sync(ROOST_WHOLE_WARP, due),
                 followers = __ballot_sync(ROOST_WHOLE_WARP, repeats) & dues & dues << 1;
  if (!followers) return roost_lane();
  const uint32_t behind = __ffs((int)~(followers >> 1 >> roost_lane())) - 1;
  uint64_t value = roost_held_word(row->value, shape.value_size);
  for (uint32_t distance = 1; shape.value_size && update != ROOST_UPDATE_KEEP && distance < ROOST_WARP;
       distance *= 2) {
    const uint64_t other = shape.value_size == 4
                               ? __shfl_down_sync(ROOST_WHOLE_WARP, (uint32_t)value, distance)
                               : __shfl_down_sync(ROOST_WHOLE_WARP, value, distance);
    if (distance <= behind) value = roost_update_apply(update, shape.value_size, value, other);
  }
  row->value = roost_hold(value);
  return roost_lane() - __clz((int)(~followers << (ROOST_WARP - 1 - roost_lane())));
}

/* In shared memory. */
struct roost_meeting {
  uint4 keys[ROOST_MERGE_THREADS];
  uint64_t values[ROOST_MERGE_THREADS];
  uint32_t claims[ROOST_MERGE_CLAIMS]; /* the last thread to come with such a hash */
  bool left_out[ROOST_MERGE_THREADS];
};

/* For a whole block. Returns the thread that acts for this one. A key that has many rows seldom loses its
 * claim, and if it does its rows act for themselves. Passes barriers. */
ROOST_DEVICE uint32_t roost_merge_block(roost_shape shape, roost_update update, uint64_t seed, bool due,
                                        roost_row *row) {
  roost_meeting *const meeting = (roost_meeting *)roost_shared();
  const roost_shape key_shape = {shape.key_size, 0};
  const roost_rows keys = {meeting->keys};
  uint32_t *const claim =
      meeting->claims +
      roost_hash_word(roost_row_digest(shape, seed, *row), roost_digest_size(shape), seed).fine %
          ROOST_MERGE_CLAIMS;
  roost_row_set(key_shape, keys, false, threadIdx.x, *row);
  meeting->values[threadIdx.x] = roost_held_word(row->value, shape.value_size);
  if (due) atomicExch(claim, threadIdx.x);
  __syncthreads();
  uint32_t leader = due ? *claim : threadIdx.x;
  const roost_row_words own = roost_words_of(*row),
                        its = roost_words_of(roost_row_get(key_shape, keys, false, leader));
  if (!roost_keys_equal(shape, own.key, its.key)) leader = threadIdx.x;
  if (shape.value_size && leader != threadIdx.x)
    roost_shared_update(update, shape.value_size, meeting->values + leader,
                        roost_held_word(row->value, shape.value_size));
  __syncthreads();
  row->value = roost_hold(meeting->values[threadIdx.x]);
  return leader;
}

/* Whether that thread's row has found no room. Passes a barrier. */
ROOST_DEVICE bool roost_merge_is_left_out(uint32_t leader, bool own_is) {
  bool *const left_out = ((roost_meeting *)roost_shared())->left_out;
  left_out[threadIdx.x] = own_is;
  __syncthreads();
  return left_out[leader];
}

#endif

/* The cases that CUB has a call for. */
#include "loops.h"
#include "segments.h"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>

/* With no scratch memory, CUB only says how much it needs. */
static size_t call(const bench_arrays *on, void *scratch, size_t bytes, cudaStream_t stream) {
  const int *in = (const int *)on->in, n = (int)on->n;
  int *out = (int *)on->out;
  if (on->op == BENCH_REDUCE) cub::DeviceReduce::Sum(scratch, bytes, in, (int *)on->result, n, stream);
  if (on->op == BENCH_SCAN || on->op == BENCH_USER_SCAN)
    cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, n, stream);
  if (on->op == BENCH_SELECT)
    cub::DeviceSelect::Flagged(scratch, bytes, in, (const bool *)on->flags, out, (int64_t *)on->result, n,
                               stream);
  return bytes;
}

size_t bench_cub_scratch(const bench_arrays *arrays) {
  return call(arrays, NULL, 0, NULL);
}

void bench_loop_cub(roost_context *ctx, const void *state) {
  const bench_arrays *on = (const bench_arrays *)state;
  call(on, on->peer_scratch, on->peer_scratch_bytes, (cudaStream_t)roost_context_stream(ctx));
}

size_t bench_cub_segment_sum(const bench_segments *on, void *scratch, size_t bytes, void *stream) {
  cub::DeviceSegmentedReduce::Sum(scratch, bytes, on->values, (float *)on->out, on->count, on->offsets,
                                  on->offsets + 1, (cudaStream_t)stream);
  return bytes;
}

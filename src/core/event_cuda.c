#include "core/cuda.h"

static roost_status create(roost_marker *marker) {
  cudaEvent_t event;
  ROOST_TRY(roost_cuda_check(cudaEventCreate(&event)));
  marker->handle = event;
  return ROOST_OK;
}

static void destroy(roost_marker *marker) {
  (void)cudaEventDestroy(marker->handle);
}

static roost_status record(roost_context *ctx, roost_marker *marker) {
  return roost_cuda_check(cudaEventRecord(marker->handle, ctx->stream));
}

static roost_status follow(roost_context *ctx, const roost_marker *marker) {
  return roost_cuda_check(cudaStreamWaitEvent(ctx->stream, marker->handle, 0));
}

static roost_status reach(const roost_marker *marker, bool wait, bool *reached) {
  return roost_cuda_check_ready(wait ? cudaEventSynchronize(marker->handle) : cudaEventQuery(marker->handle),
                                reached);
}

static roost_status elapsed(const roost_marker *start, const roost_marker *stop, double *seconds) {
  float milliseconds;
  ROOST_TRY(roost_cuda_check(cudaEventElapsedTime(&milliseconds, start->handle, stop->handle)));
  *seconds = milliseconds / 1e3;
  return ROOST_OK;
}

const roost_event_ops roost_cuda_event_ops = {create, destroy, record, follow, reach, elapsed};

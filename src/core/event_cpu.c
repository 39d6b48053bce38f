/* On the CPU an event is reached as soon as it is recorded, and is only a reading of the clock. */
#include "core/context.h"

#include <omp.h>

static roost_status create(roost_marker *marker) {
  (void)marker;
  return ROOST_OK;
}

static void destroy(roost_marker *marker) {
  (void)marker;
}

static roost_status record(roost_context *ctx, roost_marker *marker) {
  (void)ctx;
  marker->seconds = omp_get_wtime();
  return ROOST_OK;
}

static roost_status follow(roost_context *ctx, const roost_marker *marker) {
  (void)ctx, (void)marker;
  return ROOST_OK;
}

static roost_status reach(const roost_marker *marker, bool wait, bool *reached) {
  (void)marker, (void)wait;
  *reached = true;
  return ROOST_OK;
}

static roost_status elapsed(const roost_marker *start, const roost_marker *stop, double *seconds) {
  *seconds = stop->seconds - start->seconds;
  return ROOST_OK;
}

const roost_event_ops roost_cpu_event_ops = {create, destroy, record, follow, reach, elapsed};

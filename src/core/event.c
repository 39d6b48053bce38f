#include "core/context.h"

#include <roost/event.h>
#include <stdlib.h>

struct roost_event {
  roost_marker marker;
  roost_backend backend;
  int device;
  bool recorded;
};

static roost_status check_event(const roost_context *ctx, const roost_event *event) {
  ROOST_REQUIRE(event, "the event is NULL");
  return roost_check_device(ctx, event->backend, event->device, "event");
}

static roost_status check_recorded(const roost_context *ctx, const roost_event *event) {
  ROOST_TRY(check_event(ctx, event));
  ROOST_REQUIRE(event->recorded, "the event has not been recorded");
  return ROOST_OK;
}

static roost_status create(roost_context *ctx, roost_event **out) {
  ROOST_REQUIRE(out, "out is NULL");
  roost_event *event = *out = malloc(sizeof *event);
  if (!event) return ROOST_FAIL(ROOST_ERROR_NO_MEMORY, "no host memory for an event");
  *event = (roost_event){.backend = ctx->backend, .device = ctx->device};
  roost_status status = ctx->ops->events->create(&event->marker);
  if (status != ROOST_OK) {
    free(event);
    *out = NULL;
  }
  return status;
}

roost_status roost_event_create(roost_context *ctx, roost_event **out) {
  ROOST_CALL(ctx, create(ctx, out));
}

static roost_status destroy(roost_context *ctx, roost_event *event) {
  ROOST_TRY(check_event(ctx, event));
  ctx->ops->events->destroy(&event->marker);
  free(event);
  return ROOST_OK;
}

roost_status roost_event_destroy(roost_context *ctx, roost_event *event) {
  if (!event) return ROOST_OK;
  ROOST_CALL(ctx, destroy(ctx, event));
}

static roost_status record(roost_context *ctx, roost_event *event) {
  ROOST_TRY(check_event(ctx, event));
  ROOST_TRY(ctx->ops->events->record(ctx, &event->marker));
  event->recorded = true;
  return ROOST_OK;
}

roost_status roost_event_record(roost_context *ctx, roost_event *event) {
  ROOST_CALL(ctx, record(ctx, event));
}

static roost_status follow(roost_context *ctx, const roost_event *event) {
  ROOST_TRY(check_recorded(ctx, event));
  return ctx->ops->events->follow(ctx, &event->marker);
}

roost_status roost_event_follow(roost_context *ctx, const roost_event *event) {
  ROOST_CALL(ctx, follow(ctx, event));
}

static roost_status reach(roost_context *ctx, const roost_event *event, bool wait, bool *reached) {
  ROOST_TRY(check_recorded(ctx, event));
  ROOST_REQUIRE(reached, "reached is NULL");
  ROOST_TRY(roost_refuse_capture(ctx, "asks for an event's state"));
  ctx->waited |= wait;
  return ctx->ops->events->reach(&event->marker, wait, reached);
}

roost_status roost_event_poll(roost_context *ctx, const roost_event *event, bool *reached) {
  ROOST_CALL(ctx, reach(ctx, event, false, reached));
}

roost_status roost_event_sync(roost_context *ctx, const roost_event *event) {
  bool reached;
  ROOST_CALL(ctx, reach(ctx, event, true, &reached));
}

static roost_status elapsed(roost_context *ctx, const roost_event *start, const roost_event *stop,
                            double *seconds) {
  bool reached;
  ROOST_REQUIRE(seconds, "seconds is NULL");
  ROOST_TRY(reach(ctx, start, true, &reached));
  ROOST_TRY(reach(ctx, stop, true, &reached));
  return ctx->ops->events->elapsed(&start->marker, &stop->marker, seconds);
}

roost_status roost_event_elapsed(roost_context *ctx, const roost_event *start, const roost_event *stop,
                                 double *seconds) {
  ROOST_CALL(ctx, elapsed(ctx, start, stop, seconds));
}

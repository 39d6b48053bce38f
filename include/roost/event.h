/* An event marks a point in a context's work, to time it or to order another context after it. */
#ifndef ROOST_EVENT_H
#define ROOST_EVENT_H

#include <roost/context.h>

typedef struct roost_event roost_event;

/* Any context on the same device may use the event. */
ROOST_API roost_status roost_event_create(roost_context *ctx, roost_event **out);

/* NULL is allowed. */
ROOST_API roost_status roost_event_destroy(roost_context *ctx, roost_event *event);

/* Moves the event to the end of the work queued on `ctx` so far. */
ROOST_API roost_status roost_event_record(roost_context *ctx, roost_event *event);

/* Makes later work on `ctx` run after the recorded event. The host does not wait. */
ROOST_API roost_status roost_event_follow(roost_context *ctx, const roost_event *event);

/* Says whether the recorded event has been reached, without waiting. */
ROOST_API roost_status roost_event_poll(roost_context *ctx, const roost_event *event, bool *reached);

/* Waits for the recorded event. */
ROOST_API roost_status roost_event_sync(roost_context *ctx, const roost_event *event);

/* Waits for both recorded events, and gives the time between them. */
ROOST_API roost_status roost_event_elapsed(roost_context *ctx, const roost_event *start,
                                           const roost_event *stop, double *seconds);

#endif

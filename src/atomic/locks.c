#include "core/flat.h"
#include "primitives/lanes.h"

#include <inttypes.h>
#include <roost/kernel/locks_view.h>
#include <roost/locks.h>

/* Locks are counted two to a word. */
static roost_status measure(roost_flat *flat) {
  const uint64_t size = flat->parameters[0];
  if (size >= ROOST_MAX_BYTES / sizeof(uint32_t))
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "size is %" PRIu64 "; it must be below 2^54", size);
  flat->bytes = (size / 2 + 1) * sizeof(uint64_t), flat->saved[0].bytes = size * sizeof(uint32_t);
  return roost_flat_check_unused(flat, 1);
}

static const roost_flat_kind kind = {"set of locks", ROOST_FILE_LOCKS, measure, NULL, NULL};

ROOST_FLAT_CALLS(roost_locks, locks, &kind)

roost_status roost_locks_create(roost_context *ctx, uint64_t size, roost_locks **out) {
  if (out) *out = NULL;
  ROOST_CALL(ctx, roost_flat_create(ctx, (roost_flat){.kind = &kind, .parameters = {size}}, out));
}

uint64_t roost_locks_size(const roost_locks *locks) {
  return ((const roost_flat *)locks)->parameters[0];
}

static roost_status count_held(roost_context *ctx, const roost_locks *locks, uint64_t *count) {
  const roost_flat *flat = (const roost_flat *)locks;
  ROOST_TRY(roost_flat_check(ctx, &kind, flat));
  return roost_lanes_count(ctx, (roost_lanes_args){(const uint64_t *)flat->memory, 32}, flat->bytes, "count",
                           count);
}

roost_status roost_locks_held(roost_context *ctx, const roost_locks *locks, uint64_t *count) {
  ROOST_CALL(ctx, count_held(ctx, locks, count));
}

static roost_status view_of(roost_context *ctx, roost_locks *locks, roost_backend where, uint32_t layout,
                            roost_locks_view *view) {
  ROOST_TRY(roost_flat_view(ctx, &kind, locks, where, layout, view));
  *view = (roost_locks_view){(uint32_t *)((roost_flat *)locks)->memory, roost_locks_size(locks),
                             roost_view_faults(ctx)};
  return ROOST_OK;
}

roost_status roost_locks_view_with_layout(roost_context *ctx, roost_locks *locks, roost_backend where,
                                          uint32_t layout, roost_locks_view *view) {
  ROOST_CALL(ctx, view_of(ctx, locks, where, layout, view));
}

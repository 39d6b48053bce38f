#include "core/arrays.h"
#include "core/flat.h"

#include <roost/atomic.h>
#include <roost/kernel/atomic_view.h>

static roost_status measure(roost_flat *flat) {
  const uint64_t type = flat->parameters[0];
  ROOST_REQUIRE(type >= ROOST_I32 && type <= ROOST_F64, "type %d is not one of 4 or 8 bytes", (int)type);
  flat->bytes = (uint64_t)ROOST_RELAYS * ROOST_APART_BYTES + 2 * sizeof(uint64_t),
  flat->saved[0].bytes = roost_type_size((roost_type)type);
  return roost_flat_check_unused(flat, 1);
}

static const roost_flat_kind kind = {"roost_atomic", ROOST_FILE_ATOMIC, measure, NULL, NULL};

ROOST_FLAT_CALLS(roost_atomic, atomic, &kind)

roost_status roost_atomic_create(roost_context *ctx, roost_type type, roost_atomic **out) {
  if (out) *out = NULL;
  ROOST_CALL(ctx, roost_flat_create(ctx, (roost_flat){.kind = &kind, .parameters = {type}}, out));
}

roost_type roost_atomic_type(const roost_atomic *atomic) {
  return (roost_type)((const roost_flat *)atomic)->parameters[0];
}

/* A value from the host goes as a kernel's argument, which needs no wait. */
static roost_status copy_value(roost_context *ctx, const roost_atomic *atomic, void *value, bool loads) {
  const roost_flat *flat = (const roost_flat *)atomic;
  ROOST_TRY(roost_flat_check(ctx, &kind, flat));
  ROOST_REQUIRE(value, "value is NULL");
  const uint32_t size = (uint32_t)flat->saved[0].bytes;
  uint64_t word = 0;
  bool on_host;
  ROOST_TRY(roost_array_locate(ctx, &(roost_array){"value", value, size, ROOST_INPUT}, &on_host));
  if (!on_host) return ctx->ops->copy(ctx, loads ? value : flat->memory, loads ? flat->memory : value, size);
  if (loads) return roost_fetch(ctx, value, flat->memory, size);
  memcpy(&word, value, size);
  return ctx->ops->fill(ctx, flat->memory, 1, word, size);
}

roost_status roost_atomic_load_value(roost_context *ctx, const roost_atomic *atomic, void *value) {
  ROOST_CALL(ctx, copy_value(ctx, atomic, value, true));
}

roost_status roost_atomic_store_value(roost_context *ctx, roost_atomic *atomic, const void *value) {
  ROOST_CALL(ctx, copy_value(ctx, atomic, (void *)value, false));
}

static roost_status view_of(roost_context *ctx, roost_atomic *atomic, roost_backend where, uint32_t layout,
                            roost_atomic_view *view) {
  ROOST_TRY(roost_flat_view(ctx, &kind, atomic, where, layout, view));
  *view = (roost_atomic_view){(uint64_t *)((roost_flat *)atomic)->memory, roost_atomic_type(atomic),
                              roost_view_faults(ctx)};
  return ROOST_OK;
}

roost_status roost_atomic_view_with_layout(roost_context *ctx, roost_atomic *atomic, roost_backend where,
                                           uint32_t layout, roost_atomic_view *view) {
  ROOST_CALL(ctx, view_of(ctx, atomic, where, layout, view));
}

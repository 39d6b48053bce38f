#include "core/whole.h"

#include "core/memory.h"

/* Gives the bytes that need staging. */
static roost_status inspect(const roost_context *ctx, const roost_whole *whole, size_t *bytes) {
  const roost_array *array = &whole->array;
  const uint32_t alignment = whole->alignment ? whole->alignment : array->item_size;
  bool on_host = false;
  *bytes = 0;
  if (!whole->count || !array->item_size) return ROOST_OK;
  ROOST_TRY(roost_array_check_unaligned(array, whole->count));
  ROOST_REQUIRE((uintptr_t)array->data % alignment == 0, "%s is not aligned to %u bytes", array->name,
                alignment);
  ROOST_TRY(roost_array_locate(ctx, array, &on_host));
  if (on_host) *bytes = whole->count * array->item_size;
  return ROOST_OK;
}

roost_status roost_whole_is_staged(const roost_context *ctx, const roost_whole *arrays, int count,
                                   bool *staged) {
  size_t bytes = 0;
  for (int i = 0; i < count && !bytes; i++)
    ROOST_TRY(inspect(ctx, &arrays[i], &bytes));
  *staged = bytes;
  return ROOST_OK;
}

static bool starts_within(const roost_whole *inner, const roost_whole *outer) {
  const uint32_t size = outer->array.item_size;
  return inner->count && inner->array.item_size && size &&
         ((uintptr_t)inner->array.data - (uintptr_t)outer->array.data) / size < outer->count;
}

roost_status roost_whole_check_apart(const roost_whole *arrays, int count, bool in_place) {
  for (const roost_whole *one = arrays; one < arrays + count; one++)
    ROOST_TRY(roost_array_check_unaligned(&one->array, one->count));
  for (const roost_whole *out = arrays; out < arrays + count; out++)
    for (const roost_whole *other = arrays; out->array.direction == ROOST_OUTPUT && other < arrays + count;
         other++) {
      if (other == out || (in_place && other == out + 1 && other->array.data == out->array.data)) continue;
      ROOST_REQUIRE(!starts_within(out, other) && !starts_within(other, out), "%s overlaps %s",
                    out->array.name, other->array.name);
    }
  return ROOST_OK;
}

static roost_status run_staged(roost_context *ctx, const roost_whole *arrays, int count, const size_t *bytes,
                               void *const *on_device, roost_whole_work *work, void *state) {
  for (int i = 0; i < count; i++)
    if (bytes[i] && (arrays[i].array.direction == ROOST_INPUT || arrays[i].sparse))
      ROOST_TRY(ctx->ops->copy(ctx, on_device[i], arrays[i].array.data, bytes[i]));
  ROOST_TRY(work(ctx, on_device, state));
  for (int i = 0; i < count; i++)
    if (bytes[i] && arrays[i].array.direction == ROOST_OUTPUT)
      ROOST_TRY(ctx->ops->copy(ctx, arrays[i].array.data, on_device[i], bytes[i]));
  return ROOST_OK;
}

roost_status roost_whole_run(roost_context *ctx, const roost_whole *arrays, int count, roost_whole_work *work,
                             void *state) {
  size_t bytes[ROOST_MAX_WHOLE_ARRAYS];
  void *on_device[ROOST_MAX_WHOLE_ARRAYS];
  roost_arena arena = {NULL, 0};
  for (int i = 0; i < count; i++) {
    ROOST_TRY(inspect(ctx, &arrays[i], &bytes[i]));
    on_device[i] = arrays[i].array.item_size ? arrays[i].array.data : NULL;
    roost_arena_take(&arena, bytes[i]);
  }
  if (arena.used == 0) return work(ctx, on_device, state);

  ROOST_TRY(roost_refuse_capture(ctx, "takes a host array"));
  ROOST_TRY(roost_arena_allocate(ctx, &arena, "a staging buffer"));
  for (int i = 0; i < count; i++)
    if (bytes[i]) on_device[i] = roost_arena_take(&arena, bytes[i]);
  const roost_status status = run_staged(ctx, arrays, count, bytes, on_device, work, state);
  roost_release(ctx, &ctx->allocator, arena.base);
  const roost_status waited = roost_wait(ctx);
  return status != ROOST_OK ? status : waited;
}

roost_status roost_whole_mask(roost_mask mask, uint64_t rows, roost_whole *bytes) {
  *bytes = (roost_whole){0};
  if (!mask.bits || !rows) return ROOST_OK;
  ROOST_TRY(roost_mask_check(mask));
  *bytes = (roost_whole){.array = {"a mask", (void *)(mask.bits + mask.offset / 8), 1, ROOST_INPUT},
                         .count = rows / 8 + roost_ceil_div(mask.offset % 8 + rows % 8, 8)};
  return ROOST_OK;
}

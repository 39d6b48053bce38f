#include "core/arrays.h"

#include "core/memory.h"

/* Larger chunks of host arrays gain nothing, since the bus is slower than any path. */
#define MAX_STAGED_BYTES ((size_t)128 << 20)

/* With no memory to stage this many rows, a call fails. */
enum { MIN_STAGED_ROWS = 4096 };

typedef struct staging {
  bool on_host[ROOST_MAX_ARRAYS];
  void *buffers[ROOST_MAX_ARRAYS];
  void *whole; /* on the device */
  size_t staged_whole_bytes;
  bool mask_on_host;
  uint8_t *mask_buffer;
  void *memory;
  uint32_t row_bytes, staged_row_bytes;
  uint64_t chunk_rows;
} staging;

roost_status roost_item_size_check(size_t item_size) {
  ROOST_REQUIRE(item_size == 1 || item_size == 2 || item_size == 4 || item_size == 8,
                "item_size is %zu; it must be 1, 2, 4 or 8", item_size);
  return ROOST_OK;
}

roost_status roost_index_size_check(const char *name, size_t size) {
  ROOST_REQUIRE(size == 4 || size == 8, "%s is %zu; it must be 4 or 8", name, size);
  return ROOST_OK;
}

roost_status roost_wide_size_check(const char *name, size_t size) {
  ROOST_REQUIRE(size > 0, "%s is 0", name);
  if (size <= ROOST_MAX_ITEM_BYTES) return ROOST_OK;
  return ROOST_FAIL(ROOST_ERROR_LIMIT, "%s is %zu; the limit is %d", name, size, ROOST_MAX_ITEM_BYTES);
}

roost_status roost_indices_check(size_t index_size, uint64_t most) {
  ROOST_TRY(roost_index_size_check("index_size", index_size));
  if (index_size == 8 || most <= INT32_MAX) return ROOST_OK;
  return ROOST_FAIL(ROOST_ERROR_LIMIT, "indices up to %llu do not fit 4 bytes", (unsigned long long)most);
}

roost_status roost_array_check_unaligned(const roost_array *array, uint64_t count) {
  if (count == 0 || array->item_size == 0) return ROOST_OK;
  if (count > ROOST_MAX_BYTES / array->item_size)
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "%s would hold %llu items, past the limit of 2^56 bytes",
                      array->name, (unsigned long long)count);
  ROOST_REQUIRE(array->data, "%s is NULL", array->name);
  return ROOST_OK;
}

roost_status roost_array_check(const roost_array *array, uint64_t count) {
  ROOST_TRY(roost_array_check_unaligned(array, count));
  ROOST_REQUIRE(!count || !array->item_size || (uintptr_t)array->data % array->item_size == 0,
                "%s is not aligned to its %u-byte items", array->name, array->item_size);
  return ROOST_OK;
}

roost_status roost_array_locate(const roost_context *ctx, const roost_array *array, bool *on_host) {
  roost_place place = array->item_size ? ctx->ops->place(ctx, array->data) : ROOST_ON_DEVICE;
  *on_host = place != ROOST_ON_DEVICE;
  ROOST_REQUIRE(place != ROOST_ON_OTHER_DEVICE, "%s is on another GPU than the context's", array->name);
  return ROOST_OK;
}

roost_status roost_host_check(const roost_context *ctx, const char *name, const void *address) {
  const roost_place place =
      ctx->backend == ROOST_BACKEND_CPU || !address ? ROOST_ON_HOST : ctx->ops->place(ctx, address);
  ROOST_REQUIRE(place == ROOST_ON_HOST || place == ROOST_ON_PINNED, "%s is on a GPU, and must be on the host",
                name);
  return ROOST_OK;
}

roost_status roost_mask_check(roost_mask mask) {
  return mask.offset <= ROOST_MAX_BYTES
             ? ROOST_OK
             : ROOST_FAIL(ROOST_ERROR_LIMIT, "the mask's offset is past the limit of 2^56");
}

/* A staged mask is reckoned at a byte per row. */
static roost_status inspect_mask(const roost_context *ctx, roost_mask mask, staging *stage) {
  if (!mask.bits) return ROOST_OK;
  ROOST_TRY(roost_mask_check(mask));
  ROOST_TRY(roost_array_locate(
      ctx, &(roost_array){"the mask", (void *)(mask.bits + mask.offset / 8), 1, ROOST_INPUT},
      &stage->mask_on_host));
  stage->staged_row_bytes += stage->mask_on_host;
  return ROOST_OK;
}

static roost_status inspect(roost_context *ctx, const roost_bulk_call *call, staging *stage) {
  roost_status (*const check)(const roost_array *, uint64_t) =
      call->unaligned ? roost_array_check_unaligned : roost_array_check;
  for (int i = 0; i < ROOST_MAX_ARRAYS; i++) {
    const roost_array *array = &call->arrays[i];
    ROOST_TRY(check(array, call->rows));
    ROOST_TRY(roost_array_locate(ctx, array, &stage->on_host[i]));
    stage->row_bytes += array->item_size;
    if (stage->on_host[i]) stage->staged_row_bytes += array->item_size;
  }
  ROOST_TRY(inspect_mask(ctx, call->mask, stage));
  bool whole_on_host = false;
  ROOST_TRY(check(&call->whole, call->whole_items));
  if (call->whole_items) ROOST_TRY(roost_array_locate(ctx, &call->whole, &whole_on_host));
  stage->whole = call->whole.data;
  stage->staged_whole_bytes = whole_on_host ? call->whole_items * call->whole.item_size : 0;
  uint64_t factor = roost_max(call->scratch_factor, stage->staged_row_bytes != 0);
  uint64_t per_row = factor * stage->row_bytes + stage->staged_row_bytes;
  uint64_t room = ctx->scratch_limit - ROOST_BASE_SCRATCH - (size_t)ROOST_MAX_ARRAYS * ROOST_ALIGNMENT;
  uint64_t most = roost_min(ROOST_MAX_CHUNK_ROWS, per_row ? room / per_row : UINT64_MAX);
  if (stage->staged_row_bytes) most = roost_min(most, MAX_STAGED_BYTES / stage->staged_row_bytes);
  /* Equal chunks, so that the last is not too small for the path that the others take. */
  stage->chunk_rows = roost_ceil_div(call->rows, roost_ceil_div(call->rows, most));
  return ROOST_OK;
}

static size_t lay_out_buffers(const roost_bulk_call *call, staging *stage) {
  roost_arena arena = {stage->memory, 0};
  for (int i = 0; i < ROOST_MAX_ARRAYS; i++)
    if (stage->on_host[i])
      stage->buffers[i] = roost_arena_take(&arena, stage->chunk_rows * call->arrays[i].item_size);
  if (stage->staged_whole_bytes) stage->whole = roost_arena_take(&arena, stage->staged_whole_bytes);
  if (stage->mask_on_host) stage->mask_buffer = roost_arena_take(&arena, stage->chunk_rows / 8 + 2);
  return arena.used;
}

static roost_status allocate_buffers(roost_context *ctx, const roost_bulk_call *call, staging *stage) {
  ROOST_TRY(roost_refuse_capture(ctx, "takes a host array"));
  for (;; stage->chunk_rows /= 2) {
    size_t bytes = lay_out_buffers(call, stage);
    if (ctx->scratch_bytes + bytes > ctx->scratch_limit) roost_scratch_release(ctx);
    roost_status status = roost_allocate(ctx, &ctx->allocator, bytes, "a staging buffer", &stage->memory);
    if (status == ROOST_OK) lay_out_buffers(call, stage);
    if (status != ROOST_ERROR_NO_MEMORY || stage->chunk_rows <= MIN_STAGED_ROWS) return status;
  }
}

static char *row_address(const roost_array *array, uint64_t row) {
  return array->item_size ? (char *)array->data + row * array->item_size : NULL;
}

static roost_status bring_mask(roost_context *ctx, roost_mask mask, const staging *stage,
                               roost_chunk *chunk) {
  if (!mask.bits) return ROOST_OK;
  const uint64_t first = mask.offset + chunk->first;
  chunk->mask = (roost_mask){stage->mask_on_host ? stage->mask_buffer : mask.bits + first / 8, first % 8};
  if (!stage->mask_on_host) return ROOST_OK;
  return ctx->ops->copy(ctx, stage->mask_buffer, mask.bits + first / 8,
                        roost_ceil_div(first % 8 + chunk->rows, 8));
}

static roost_status run_chunks(roost_context *ctx, const roost_bulk_call *call, const staging *stage) {
  uint64_t made = 0;
  for (uint64_t first = 0; first < call->rows; first += stage->chunk_rows) {
    uint32_t rows = (uint32_t)roost_min(stage->chunk_rows, call->rows - first);
    roost_chunk chunk = {.whole = stage->whole, .first = first, .rows = rows, .output_rows = rows};
    chunk.scratch_budget = ROOST_BASE_SCRATCH + (size_t)rows * stage->row_bytes * call->scratch_factor;
    for (int i = 0; i < ROOST_MAX_ARRAYS; i++) {
      const roost_array *array = &call->arrays[i];
      char *given = row_address(array, array->direction == ROOST_INPUT ? first : made);
      chunk.arrays[i] = stage->on_host[i] ? stage->buffers[i] : given;
      if (stage->on_host[i] && array->direction == ROOST_INPUT)
        ROOST_TRY(ctx->ops->copy(ctx, stage->buffers[i], given, (size_t)rows * array->item_size));
    }
    ROOST_TRY(bring_mask(ctx, call->mask, stage, &chunk));
    ROOST_TRY(call->work(ctx, &chunk, call->state));
    for (int i = 0; i < ROOST_MAX_ARRAYS; i++) {
      const roost_array *array = &call->arrays[i];
      if (stage->on_host[i] && array->direction == ROOST_OUTPUT)
        ROOST_TRY(ctx->ops->copy(ctx, row_address(array, made), stage->buffers[i],
                                 (size_t)chunk.output_rows * array->item_size));
    }
    made += chunk.output_rows;
  }
  return ROOST_OK;
}

static roost_status run_staged(roost_context *ctx, const roost_bulk_call *call, const staging *stage) {
  size_t bytes = stage->staged_whole_bytes;
  if (bytes) ROOST_TRY(ctx->ops->copy(ctx, stage->whole, call->whole.data, bytes));
  ROOST_TRY(run_chunks(ctx, call, stage));
  if (bytes && call->whole.direction == ROOST_OUTPUT)
    ROOST_TRY(ctx->ops->copy(ctx, call->whole.data, stage->whole, bytes));
  return ROOST_OK;
}

roost_status roost_bulk_run(roost_context *ctx, const roost_bulk_call *call) {
  if (call->rows == 0) return ROOST_OK;
  staging stage = {0};
  ROOST_TRY(inspect(ctx, call, &stage));
  if (stage.staged_row_bytes == 0 && stage.staged_whole_bytes == 0) return run_chunks(ctx, call, &stage);

  ROOST_TRY(allocate_buffers(ctx, call, &stage));
  roost_status status = run_staged(ctx, call, &stage);
  roost_release(ctx, &ctx->allocator, stage.memory);
  roost_status waited = roost_wait(ctx);
  return status != ROOST_OK ? status : waited;
}

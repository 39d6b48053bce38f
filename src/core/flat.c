#include "core/flat.h"

#include "core/memory.h"

#include <stdlib.h>

roost_status roost_flat_check(const roost_context *ctx, const roost_flat_kind *kind, const void *handle) {
  const roost_flat *flat = handle;
  ROOST_REQUIRE(flat, "the %s is NULL", kind->name);
  ROOST_REQUIRE(flat->kind == kind, "a %s was given for a %s", flat->kind->name, kind->name);
  return roost_check_device(ctx, flat->backend, flat->device, kind->name);
}

roost_status roost_flat_view(roost_context *ctx, const roost_flat_kind *kind, const void *handle,
                             roost_backend where, uint32_t layout, const void *view) {
  ROOST_TRY(roost_flat_check(ctx, kind, handle));
  roost_keep_faults(ctx);
  return roost_view_request_check(ctx->backend, kind->name, where, layout, view);
}

roost_status roost_flat_check_unused(const roost_flat *flat, int used) {
  for (int i = used; i < ROOST_FILE_PARAMETERS; i++)
    ROOST_REQUIRE(!flat->parameters[i], "parameter %d is not 0", i);
  return ROOST_OK;
}

/* For a container that has been measured. Its memory is still to be filled. */
static roost_status make(roost_context *ctx, roost_flat described, roost_flat **made) {
  ROOST_TRY(roost_refuse_capture(ctx, "allocates a table"));
  roost_flat *flat = malloc(sizeof *flat);
  if (!flat) return ROOST_FAIL(ROOST_ERROR_NO_MEMORY, "no host memory for a %s", described.kind->name);
  *flat = described;
  flat->backend = ctx->backend, flat->device = ctx->device, flat->allocator = ctx->allocator;
  const roost_status status =
      roost_allocate(ctx, &ctx->allocator, flat->bytes, "a table", (void **)&flat->memory);
  if (status == ROOST_OK)
    *made = flat;
  else
    free(flat);
  roost_keep_faults(ctx);
  return status;
}

static roost_status empty(roost_context *ctx, const roost_flat *flat) {
  return roost_set_bytes(ctx, flat->memory, flat->bytes - flat->loose_bytes, 0);
}

static void unmake(roost_context *ctx, roost_flat *flat) {
  if (flat) roost_release(ctx, &flat->allocator, flat->memory);
  free(flat);
}

/* `out` is the address of a handle. */
static roost_status hand_over(roost_context *ctx, roost_status status, roost_flat *flat, void *out) {
  if (status == ROOST_OK)
    memcpy(out, (const void *)&flat, sizeof(void *));
  else
    unmake(ctx, flat);
  roost_keep_faults(ctx);
  return status;
}

roost_status roost_flat_create(roost_context *ctx, roost_flat described, void *out) {
  roost_flat *flat;
  ROOST_REQUIRE(out, "out is NULL");
  ROOST_TRY(described.kind->measure(&described));
  ROOST_TRY(make(ctx, described, &flat));
  return hand_over(ctx, empty(ctx, flat), flat, out);
}

roost_status roost_flat_destroy(roost_context *ctx, const roost_flat_kind *kind, void *handle) {
  ROOST_TRY(roost_flat_check(ctx, kind, handle));
  ROOST_TRY(roost_refuse_capture(ctx, "frees a table"));
  unmake(ctx, handle);
  return ROOST_OK;
}

roost_status roost_flat_clear(roost_context *ctx, const roost_flat_kind *kind, void *handle) {
  const roost_flat *flat = handle;
  ROOST_TRY(roost_flat_check(ctx, kind, flat));
  return empty(ctx, flat);
}

static roost_status transfer(roost_context *ctx, roost_file *file, const roost_flat *flat) {
  for (int i = 0; i < 2; i++)
    ROOST_TRY(roost_file_transfer(ctx, file, 0, flat->memory + flat->saved[i].start, flat->saved[i].bytes));
  return ROOST_OK;
}

roost_status roost_flat_save(roost_context *ctx, const roost_flat_kind *kind, const void *handle,
                             roost_file_place place, size_t *bytes) {
  ROOST_TRY(roost_save_check(ctx, place, bytes));
  ROOST_TRY(roost_flat_check(ctx, kind, handle));
  ROOST_TRY(roost_refuse_capture(ctx, "waits"));
  roost_flat flat = *(const roost_flat *)handle;
  if (kind->survey) ROOST_TRY(kind->survey(ctx, &flat));
  roost_file_plan plan = {.kind = kind->file_kind,
                          .section_bytes = {flat.saved[0].bytes + flat.saved[1].bytes}};
  roost_file file;
  memcpy(plan.parameters, flat.parameters, sizeof plan.parameters);
  roost_keep_faults(ctx);
  if (bytes) *bytes = roost_file_bytes(&plan);
  if (!place.path && !place.buffer) return ROOST_OK;
  ROOST_TRY(roost_file_create(place, &plan, &file));
  const roost_status status = transfer(ctx, &file, &flat);
  roost_keep_faults(ctx);
  return roost_file_close(&file, status);
}

static roost_status read_flat(roost_context *ctx, const roost_flat_kind *kind, roost_file *file,
                              roost_flat **made) {
  const uint64_t *sections = file->plan.section_bytes;
  roost_flat flat = {.kind = kind};
  memcpy(flat.parameters, file->plan.parameters, sizeof flat.parameters);
  if (kind->measure(&flat) != ROOST_OK || sections[0] != flat.saved[0].bytes || sections[1] || sections[2] ||
      sections[3])
    return roost_file_damaged(file, "its header describes no such container");
  ROOST_TRY(make(ctx, flat, made));
  ROOST_TRY(empty(ctx, *made));
  ROOST_TRY(transfer(ctx, file, *made));
  return kind->restore ? kind->restore(ctx, *made) : ROOST_OK;
}

roost_status roost_flat_load(roost_context *ctx, const roost_flat_kind *kind, roost_file_place place,
                             void *out) {
  roost_file file;
  roost_flat *flat = NULL;
  ROOST_REQUIRE(out, "out is NULL");
  ROOST_TRY(roost_load_start(ctx, place, kind->file_kind, &file));
  const roost_status status = roost_file_close(&file, read_flat(ctx, kind, &file, &flat));
  return hand_over(ctx, status, flat, out);
}

static roost_status check_source(roost_context *ctx, const roost_flat_kind *kind, const roost_flat *flat,
                                 const roost_context *to) {
  ROOST_TRY(roost_flat_check(ctx, kind, flat));
  return roost_clone_start(ctx, to);
}

roost_status roost_flat_clone(const char *call, roost_context *ctx, const roost_flat_kind *kind,
                              const void *handle, roost_context *to, void *out) {
  const roost_flat *flat = handle;
  roost_flat *twin = NULL;
  roost_status status;
  roost_error_scope(call);
  ROOST_REQUIRE(out, "out is NULL");
  memcpy(out, (const void *)&twin, sizeof(void *));
  ROOST_REQUIRE(flat, "the %s is NULL", kind->name);
  ROOST_TRY(ROOST_STEP_OF(call, status, ctx, check_source(ctx, kind, flat, to)));
  (void)ROOST_STEP_OF(call, status, to, make(to, *flat, &twin));
  if (!twin) return status;
  return hand_over(to, roost_clone_copy(call, ctx, to, twin->memory, flat->memory, flat->bytes), twin, out);
}

roost_status roost_flat_share(roost_context *ctx, const roost_flat_kind *kind, const void *handle,
                              roost_ticket *ticket) {
  const roost_flat *flat = handle;
  ROOST_TRY(roost_flat_check(ctx, kind, flat));
  roost_shared_table table = {.kind = kind->file_kind, .bytes = flat->bytes};
  memcpy(table.parameters, flat->parameters, sizeof table.parameters);
  return roost_ticket_write(ctx, table, &flat->allocator, flat->memory, ticket);
}

roost_status roost_flat_attach(roost_context *ctx, const roost_flat_kind *kind, const roost_ticket *ticket,
                               void *out) {
  roost_shared_table table;
  ROOST_REQUIRE(out, "out is NULL");
  roost_flat *flat = malloc(sizeof *flat);
  if (!flat) return ROOST_FAIL(ROOST_ERROR_NO_MEMORY, "no host memory for a %s", kind->name);
  *flat = (roost_flat){.kind = kind, .backend = ctx->backend, .device = ctx->device};
  const roost_status status =
      roost_ticket_open(ctx, ticket, kind->file_kind, &table, &flat->allocator, (void **)&flat->memory);
  if (status == ROOST_OK) memcpy(flat->parameters, table.parameters, sizeof flat->parameters);
  return hand_over(ctx, status == ROOST_OK ? kind->measure(flat) : status, flat, out);
}

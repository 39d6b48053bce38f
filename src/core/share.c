#include "core/share.h"

#include <roost/kernel/view.h>
#include <roost/kernel/xxh64.h>

typedef struct contents {
  uint64_t backend;
  roost_shared_table table;
  roost_memory_name name;
  uint64_t checksum;
} contents;

_Static_assert(sizeof(contents) <= sizeof(roost_ticket), "a ticket has room");

/* A ticket of another version or layout fails it too. */
static uint64_t checksum_of(const contents *inside) {
  return roost_xxh64(inside, offsetof(contents, checksum),
                     roost_xxh64(ROOST_VERSION, sizeof ROOST_VERSION, ROOST_VIEW_LAYOUT));
}

static const roost_share_ops *ops_of(roost_backend backend) {
#ifdef ROOST_WITH_CUDA
  if (backend == ROOST_BACKEND_CUDA) return &roost_cuda_share_ops;
#endif
  (void)backend;
  return &roost_cpu_share_ops;
}

roost_allocator roost_shareable_allocator(roost_backend backend) {
  return ops_of(backend)->allocator;
}

roost_status roost_ticket_write(roost_context *ctx, roost_shared_table table,
                                const roost_allocator *allocator, void *memory, roost_ticket *ticket) {
  const roost_share_ops *ops = ops_of(ctx->backend);
  contents inside = {.backend = ctx->backend, .table = table};
  ROOST_REQUIRE(ticket, "ticket is NULL");
  ROOST_REQUIRE(allocator->allocate == ops->allocator.allocate,
                "the container was not made by a context with roost_shareable_allocator");
  ROOST_TRY(roost_wait(ctx));
  ROOST_TRY(ops->name(memory, &inside.name));
  inside.checksum = checksum_of(&inside);
  *ticket = (roost_ticket){{0}};
  memcpy(ticket, &inside, sizeof inside);
  return ROOST_OK;
}

roost_status roost_ticket_open(roost_context *ctx, const roost_ticket *ticket, roost_file_kind kind,
                               roost_shared_table *table, roost_allocator *allocator, void **memory) {
  contents inside;
  ROOST_REQUIRE(ticket, "ticket is NULL");
  ROOST_TRY(roost_refuse_capture(ctx, "maps a table"));
  memcpy(&inside, ticket, sizeof inside);
  if (inside.checksum != checksum_of(&inside))
    return ROOST_FAIL(ROOST_ERROR_DATA, "the ticket is damaged, or is not from Roost %s", ROOST_VERSION);
  ROOST_REQUIRE(inside.table.kind == kind, "the ticket is for another kind of container");
  ROOST_REQUIRE(inside.backend == ctx->backend, "the ticket is for another back end than %s", ctx->name);
  *table = inside.table;
  *allocator = (roost_allocator){.release = ops_of(ctx->backend)->unmap};
  roost_keep_faults(ctx);
  return ops_of(ctx->backend)->map(&inside.name, table->bytes, memory);
}

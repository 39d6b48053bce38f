/* Memory that other processes can map, and the tickets that name it. */
#ifndef ROOST_CORE_SHARE_H
#define ROOST_CORE_SHARE_H

#include "core/file.h"

#include <roost/share.h>

typedef struct roost_memory_name {
  uint64_t words[8];
} roost_memory_name;

typedef struct roost_share_ops {
  roost_allocator allocator;
  roost_status (*name)(void *memory, roost_memory_name *name);
  roost_status (*map)(const roost_memory_name *name, uint64_t bytes, void **memory);
  void (*unmap)(void *user, void *memory, void *stream);
} roost_share_ops;

extern const roost_share_ops roost_cpu_share_ops, roost_cuda_share_ops;

/* A container as a ticket has it. */
typedef struct roost_shared_table {
  uint64_t kind; /* a roost_file_kind */
  uint64_t parameters[ROOST_FILE_PARAMETERS];
  uint64_t bytes;
} roost_shared_table;

/* `memory` is from `allocator`. Waits. */
roost_status roost_ticket_write(roost_context *ctx, roost_shared_table table,
                                const roost_allocator *allocator, void *memory, roost_ticket *ticket);

/* Gives an allocator that can only release the memory. */
roost_status roost_ticket_open(roost_context *ctx, const roost_ticket *ticket, roost_file_kind kind,
                               roost_shared_table *table, roost_allocator *allocator, void **memory);

#endif

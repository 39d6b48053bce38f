/* One container in several processes of a machine, with no copy: by CUDA IPC on a GPU, and shared memory on
 * the CPU.
 *
 * The rules for a container's calls and views then hold across the processes, which must order their work
 * themselves. Each destroys its own handle, and the one that made the container does so last. */
#ifndef ROOST_SHARE_H
#define ROOST_SHARE_H

#include <roost/bloom.h>
#include <roost/cuckoo.h>
#include <roost/map.h>

/* For the options of a context on that back end. What such a context creates, loads or is cloned to can be
 * shared. Its allocations are slow, so use another context for other calls. */
ROOST_API roost_allocator roost_shareable_allocator(roost_backend backend);

/* Plain bytes, to pass in any way to a trusted process of the same user that has the same version of Roost.
 */
typedef struct roost_ticket {
  uint64_t words[32];
} roost_ticket;

/* Each waits, so that the contents are there. A map must be fixed. */
ROOST_API roost_status roost_map_share(roost_context *ctx, roost_map *map, roost_ticket *ticket);
ROOST_API roost_status roost_cuckoo_share(roost_context *ctx, roost_cuckoo *filter, roost_ticket *ticket);
ROOST_API roost_status roost_bloom_share(roost_context *ctx, roost_bloom *filter, roost_ticket *ticket);

/* In another process, on the same device. They set *out to NULL on failure. */
ROOST_API roost_status roost_map_attach(roost_context *ctx, const roost_ticket *ticket, roost_map **out);
ROOST_API roost_status roost_cuckoo_attach(roost_context *ctx, const roost_ticket *ticket,
                                           roost_cuckoo **out);
ROOST_API roost_status roost_bloom_attach(roost_context *ctx, const roost_ticket *ticket, roost_bloom **out);

#endif

/* Running a kernel's merges, and the library's own kernels for numbers. */
#ifndef ROOST_SORTED_MERGE_H
#define ROOST_SORTED_MERGE_H

#include "core/memory.h"
#include "core/whole.h"
#include "sort/order.h"

#include <roost/kernel/record.h>
#include <roost/sorted.h>

/* Its argument is the order. */
ROOST_INTERNAL const roost_kernel *roost_merge_kernel_for(roost_key_order order);

typedef struct roost_merger {
  const roost_kernel *kernel;
  const void *args;
  roost_loaded loaded;
  int64_t tile; /* the items that a sort's first step puts in order together */
  int64_t *cuts;
} roost_merger;

/* For jobs of `count` items. Takes the room for their cuts. */
roost_status roost_merger_open(roost_context *ctx, const roost_kernel *kernel, const void *args,
                               uint64_t count, roost_arena *arena, roost_merger *merger);

roost_status roost_merger_run(roost_context *ctx, const roost_merger *merger, roost_merge_job job);

/* Opens a merger for one job. */
roost_status roost_merge_once(roost_context *ctx, const roost_kernel *kernel, const void *args,
                              roost_merge_job job);

/* Whether a search for each costs less than a pass over the haystack. */
static inline bool roost_needles_are_few(roost_sorted haystack, roost_sorted needles) {
  const uint64_t keys_per_search = 16;
  return needles.count <= haystack.count / keys_per_search;
}

roost_merge_job roost_bounds_job(roost_sorted haystack, roost_sorted needles, roost_bound bound,
                                 void *indices, size_t index_size);

/* roost_search_sorted on the device. */
roost_status roost_bounds_of_sorted(roost_context *ctx, roost_key_order order, roost_sorted haystack,
                                    roost_sorted needles, roost_bound bound, void *indices,
                                    size_t index_size);

#endif

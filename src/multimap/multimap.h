/* The inside of a multimap. */
#ifndef ROOST_MULTIMAP_INTERNAL_H
#define ROOST_MULTIMAP_INTERNAL_H

#include "core/whole.h"
#include "map/batch.h"

#include <roost/kernel/multimap_view.h>
#include <roost/multimap.h>

/* Keys with a run of values each, in a pool. A key's value in the table is its word. */
typedef struct roost_runs {
  roost_map *table;
  char *pool;
  uint32_t value_size;
  bool roomy;          /* each run has room up to the next power of two; otherwise none has any to spare */
  uint64_t room, used; /* of the pool, in values; what is used may since have been left */
  uint64_t keys, pairs;
} roost_runs;

struct roost_multimap {
  roost_runs runs;
  roost_map *chains; /* NULL until a view has room */
  roost_nodes nodes;
};

/* Pairs on the device. Only those with values may have null keys. */
typedef struct roost_pairs {
  roost_keys keys;
  const void *values;
} roost_pairs;

ROOST_INTERNAL roost_status roost_multimap_check(const roost_context *ctx, const roost_multimap *multimap);
ROOST_INTERNAL roost_status roost_multimap_make(roost_context *ctx, roost_multimap_options options,
                                                uint64_t seed, roost_multimap **out);
ROOST_INTERNAL void roost_multimap_free(roost_context *ctx, roost_multimap *multimap);

/* The keys of a call on these runs. */
ROOST_INTERNAL roost_keys roost_runs_keys(const roost_runs *runs, const void *data, uint64_t count);

ROOST_INTERNAL roost_status roost_runs_check_room(const roost_runs *runs, uint64_t more_pairs);
ROOST_INTERNAL roost_status roost_runs_clear(roost_context *ctx, roost_runs *runs);
ROOST_INTERNAL void roost_runs_free(roost_context *ctx, roost_runs *runs);

/* These wait, and on failure leave the runs with the pairs that they had. The first is for runs that have
 * none. */
ROOST_INTERNAL roost_status roost_runs_build(roost_context *ctx, roost_runs *runs, roost_pairs pairs);
ROOST_INTERNAL roost_status roost_runs_add(roost_context *ctx, roost_runs *runs, roost_pairs pairs);
ROOST_INTERNAL roost_status roost_runs_repack(roost_context *ctx, roost_runs *runs, bool roomy);

/* After an erase: repacks the runs if the pool has become too large for them, and there is the memory. */
ROOST_INTERNAL roost_status roost_runs_trim(roost_context *ctx, roost_runs *runs);

ROOST_INTERNAL uint64_t roost_nodes_bytes(const roost_runs *runs, uint64_t room);
ROOST_INTERNAL void roost_multimap_drop_chains(roost_context *ctx, roost_multimap *multimap);

/* Gives the nodes that views have filled. Waits. */
ROOST_INTERNAL roost_status roost_multimap_chained(roost_context *ctx, const roost_multimap *multimap,
                                                   roost_pairs *pairs);

/* Moves those into the runs, and ends the views' room. */
ROOST_INTERNAL roost_status roost_multimap_fold(roost_context *ctx, roost_multimap *multimap);

/* Calls `work` with runs that have all the pairs: the multimap's, or a passing copy if views have added any.
 */
typedef roost_status roost_runs_work(roost_context *ctx, const roost_runs *runs, void *state);
ROOST_INTERNAL roost_status roost_multimap_with_all(roost_context *ctx, const roost_multimap *multimap,
                                                    roost_runs_work *work, void *state);

/* Writes the keys, their offsets and their values to arrays on the device that have room. */
ROOST_INTERNAL roost_status roost_runs_export(roost_context *ctx, const roost_runs *runs, void *keys,
                                              roost_values out);

#endif

/* A first build through the split engine. An owner takes some regions and all the rows whose keys are at home
 * there. It counts the keys, deals out their runs, which lie together in the pool, and fills those. */
#ifndef ROOST_MULTIMAP_OWN_H
#define ROOST_MULTIMAP_OWN_H

#include "core/isa.h"
#include "multimap/passes.h"

enum {
  ROOST_OWNED_SLOT_BYTES = 16,
  /* The bytes of a probe after which a key is left over, so that a table that is too small stays quick. */
  ROOST_OWNED_REACH = 4096,
  ROOST_OWN_SCRATCH_FACTOR = 3
};

/* What owners leave, in scratch memory. It has all the rows of its keys. */
typedef struct roost_leftovers {
  roost_rows rows;
  uint32_t count;
} roost_leftovers;

/* For an empty table. The runs take the end of the pool, and leave its start to the leftovers. These wait,
 * and do nothing but clear `*done` if there is no scratch memory. */
ROOST_INTERNAL roost_status roost_own_build_cpu(roost_context *ctx, roost_build_args args,
                                                roost_leftovers *left, bool *done);
ROOST_INTERNAL roost_status roost_own_build_cuda(roost_context *ctx, roost_build_args args,
                                                 roost_leftovers *left, bool *done);

/* For a table that has counted the keys. It leaves nothing. */
ROOST_INTERNAL roost_status roost_own_place_cuda(roost_context *ctx, roost_build_args args, bool *done);

static inline roost_split roost_own_split(const roost_build_args *args) {
  return roost_split_of(roost_shape_of(args->shape.key_size, args->value_size), args->count,
                        args->table.regions, args->table.seed);
}

static inline bool roost_own_scratch(roost_context *ctx, const roost_split *split, roost_arena *arena) {
  const size_t batch = (size_t)split->rows * roost_split_row_bytes(split);
  return arena->used <=
             roost_min(ctx->scratch_limit, ROOST_BASE_SCRATCH + ROOST_OWN_SCRATCH_FACTOR * batch) &&
         roost_scratch_get(ctx, arena);
}

/* What the CPU's owners share. */
typedef struct roost_own_job {
  roost_build_args build;
  roost_tiles tiles;
  roost_leftovers left;
  uint64_t used;
  const roost_context *ctx;
} roost_own_job;

typedef void roost_bin_builder(roost_own_job *job, uint32_t bin);
ROOST_ISA_DECLARE(roost_bin_builder, roost_own_bin);

#endif

/* The map's jobs on a GPU. roost_map_ops says what they do. */
#ifndef ROOST_MAP_CUDA_H
#define ROOST_MAP_CUDA_H

#include "map/map.h"

enum { ROOST_FEW_GPU_SAMPLES = 1024 };

ROOST_INTERNAL roost_status roost_map_survey_cuda(roost_context *ctx, const roost_survey *survey);
ROOST_INTERNAL roost_status roost_map_sketch_cuda(roost_context *ctx, const roost_write *write,
                                                  uint32_t *registers);
ROOST_INTERNAL roost_status roost_map_combine_cuda(roost_context *ctx, const roost_write *write,
                                                   const roost_write_split *plan);
ROOST_INTERNAL roost_status roost_map_own_cuda(roost_context *ctx, const roost_write *job,
                                               const roost_write_split *plan);
ROOST_INTERNAL roost_status roost_map_write_cuda(roost_context *ctx, const roost_write *job);
ROOST_INTERNAL roost_routing roost_map_route_lookup_cuda(const roost_context *ctx, const roost_lookup *job);
ROOST_INTERNAL roost_status roost_map_lookup_cuda(roost_context *ctx, const roost_lookup *job,
                                                  size_t scratch_budget);
ROOST_INTERNAL roost_status roost_map_lookup_direct_cuda(roost_context *ctx, const roost_lookup *job);
/* Goes direct if the tiles' gate is shut. `sorted` is for the results in the tiles' order. */
ROOST_INTERNAL roost_status roost_map_lookup_split_cuda(roost_context *ctx, const roost_lookup *batch,
                                                        const roost_tiles *tiles, roost_results sorted);
ROOST_INTERNAL roost_status roost_map_rehash_cuda(roost_context *ctx, roost_shape shape, roost_table from,
                                                  roost_table to);
ROOST_INTERNAL roost_status roost_map_export_cuda(roost_context *ctx, const roost_export *job);

#endif

/* Sorting one tile by bin on a CPU. */
#ifndef ROOST_SPLIT_TILE_CPU_H
#define ROOST_SPLIT_TILE_CPU_H

#include "core/isa.h"
#include "split/tiles.h"

typedef void roost_tile_sorter(const roost_tiles *tiles, roost_rows from, uint32_t tile);
ROOST_ISA_DECLARE(roost_tile_sorter, roost_tile_sort);

#endif

/* Tile placement: each tile of consecutive rows is sorted by bin and stays where it is. A bin is then one run
 * in every tile. It needs no slack and no counting pass, and ranks put results back in the caller's order. */
#ifndef ROOST_SPLIT_TILES_H
#define ROOST_SPLIT_TILES_H

#include "split/split.h"

typedef struct roost_tiles {
  roost_split split; /* on a GPU, its regions may be whole windows */
  uint32_t shift;    /* a bin is 2^shift regions */
  uint32_t bins;
  uint32_t tile_rows, count;
  roost_rows rows;
  uint32_t *starts; /* the first row of each bin in each tile, and then the end of each tile */
  uint16_t *ranks;  /* where in its tile each row went, in the back end's own order; NULL if not kept */
} roost_tiles;

/* A result for each row: a word of `word_size` bytes and a flag. Either array may be NULL. */
typedef struct roost_results {
  void *words;
  uint8_t *flags;
  uint32_t word_size;
} roost_results;

/* Chooses bins of at most `bin_regions` regions if it can, and lays out the arrays. It keeps ranks if
 * `results` are to come back, as they must on a GPU, where only keys move. */
ROOST_INTERNAL roost_tiles roost_tiles_plan(const roost_context *ctx, roost_split split, uint32_t bin_regions,
                                            const roost_results *results, roost_arena *arena);

/* A GPU's arrays for results in the order of the tiles' rows, where `wanted` has them. Words may replace the
 * keys, and a flag is one bit. */
ROOST_INTERNAL roost_results roost_tiles_results(const roost_tiles *tiles, roost_results wanted,
                                                 roost_arena *arena);

/* The first row of a bin in each tile. The next bin's are where its runs end. */
ROOST_INLINE uint32_t *roost_tiles_starts(const roost_tiles *tiles, uint32_t bin) {
  return tiles->starts + (size_t)bin * tiles->count;
}

ROOST_INTERNAL void roost_tiles_split_cpu(roost_context *ctx, const roost_tiles *tiles, roost_rows from);

/* Brings a bin's regions of a table into the core's cache in one stream, if its rows will touch most of them
 * anyway. */
ROOST_INTERNAL void roost_tiles_prefetch_bin(const roost_context *ctx, const roost_tiles *tiles, uint32_t bin,
                                             const char *table, uint64_t table_bytes);

/* Visits rows `begin` to `end - 1` of the tiles. */
typedef void roost_run_visit(void *state, uint32_t begin, uint32_t end);

/* Visits a bin's runs, and fetches each into the cache a little before. */
ROOST_INTERNAL void roost_tiles_visit_cpu(const roost_tiles *tiles, uint32_t bin, roost_run_visit *visit,
                                          void *state);

ROOST_INTERNAL roost_status roost_tiles_split_cuda(roost_context *ctx, const roost_tiles *tiles,
                                                   const void *keys);
ROOST_INTERNAL roost_status roost_tiles_unsplit_cuda(roost_context *ctx, const roost_tiles *tiles,
                                                     roost_results from, roost_results to);

#endif

/* A retrieval asks for each key's values in pieces of one length, so that every row has an answer of one
 * size, and no key is too large for a chunk. A piece is a part of a run, and its key only names the owner. */
#ifndef ROOST_MPI_PIECES_H
#define ROOST_MPI_PIECES_H

#include <roost/multimap.h>
#include <roost/parallel.h>

typedef struct roost_piece_args {
  uint32_t key_size, value_size, length;
  /* Of the caller's keys. */
  const char *keys;
  roost_value_run *runs;
  int64_t *offsets; /* of their values */
  int64_t *counts;
  char *values;
  int32_t *short_offsets;
  /* Of a chunk's pieces. */
  int64_t count;
  int64_t *rows, *ranks;
  char *piece_keys;
  roost_value_run *pieces;
  char *answers;
  const uint32_t *places;
  const char *pool;
} roost_piece_args;

/* Over the offsets, and the keys. */
ROOST_DECLARE_KERNEL(roost_shorten_offsets);
ROOST_DECLARE_KERNEL(roost_count_pieces);

/* Over a chunk's pieces: on their way out, at their owner, and on their way back. */
ROOST_DECLARE_KERNEL(roost_name_pieces);
ROOST_DECLARE_KERNEL(roost_fill_pieces);
ROOST_DECLARE_KERNEL(roost_place_pieces);

#endif

/* A retrieval asks for each key's values in pieces of one length, so that every row has an answer of one
 * size, and no key is too large for a chunk. A piece is a key and the number of its first value. */
#ifndef ROOST_MPI_PIECES_H
#define ROOST_MPI_PIECES_H

#include <roost/kernel/multimap_view.h>
#include <roost/parallel.h>

typedef struct roost_piece_args {
  uint32_t key_size, value_size, length;
  /* Of the caller's keys. */
  const char *keys;
  const int64_t *offsets;
  int64_t *pieces; /* how many each has, and then their offsets */
  char *values;
  int32_t *short_offsets;
  /* Of a chunk's pieces. */
  int64_t *rows, *ranks;
  char *piece_keys;
  uint32_t *firsts;
  char *answers;
  const uint32_t *places;
  roost_multimap_view view;
} roost_piece_args;

/* Over the offsets, and the keys. */
ROOST_DECLARE_KERNEL(roost_shorten_offsets);
ROOST_DECLARE_KERNEL(roost_count_pieces);

/* Over a chunk's pieces: on their way out, at their owner, and on their way back. */
ROOST_DECLARE_KERNEL(roost_name_pieces);
ROOST_DECLARE_KERNEL(roost_fill_pieces);
ROOST_DECLARE_KERNEL(roost_place_pieces);

#endif

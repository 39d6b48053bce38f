#include "pieces.h"

#include <roost/kernel.h>

/* A GPU's memcpy goes byte by byte unless it knows the alignment, and a CPU's is slow to start. */
ROOST_INLINE void copy_bytes(char *to, const char *from, uint64_t bytes) {
  const uint64_t odd = (uintptr_t)to | (uintptr_t)from | bytes;
  if (odd % 4) memcpy(to, from, bytes);
  for (uint64_t i = 0; odd % 8 == 4 && i < bytes / 4; i++)
    roost_word_set(to, i, 4, roost_word_get(from, i, 4));
  for (uint64_t i = 0; odd % 8 == 0 && i < bytes / 8; i++)
    roost_word_set(to, i, 8, roost_word_get(from, i, 8));
}

ROOST_INLINE void shorten_offset(int64_t i, const roost_piece_args *args) {
  args->short_offsets[i] = (int32_t)args->offsets[i];
}

ROOST_FOR_KERNEL(roost_shorten_offsets, shorten_offset, roost_piece_args);

ROOST_INLINE void count_pieces(int64_t row, const roost_piece_args *args) {
  args->counts[row] = args->runs[row].count ? (args->runs[row].count - 1) / args->length + 1 : 0;
}

ROOST_FOR_KERNEL(roost_count_pieces, count_pieces, roost_piece_args);

ROOST_INLINE void name_piece(int64_t piece, const roost_piece_args *args) {
  copy_bytes(args->piece_keys + piece * args->key_size, args->keys + args->rows[piece] * args->key_size,
             args->key_size);
  const roost_value_run run = args->runs[args->rows[piece]];
  const uint32_t skipped = (uint32_t)args->ranks[piece] * args->length;
  args->pieces[piece].first = run.first + skipped;
  args->pieces[piece].count = (uint32_t)roost_min(run.count - skipped, args->length);
}

ROOST_FOR_KERNEL(roost_name_pieces, name_piece, roost_piece_args);

/* A CPU fetches the values of pieces this far ahead. */
enum { PIECES_AHEAD = 16 };

/* The rest of a short piece is zeros, since it is sent. */
ROOST_INLINE void fill_piece(int64_t piece, const roost_piece_args *args) {
  const uint64_t size = args->value_size, bytes = args->pieces[piece].count * size;
#ifndef __CUDA_ARCH__
  const char *later =
      args->pool +
      args->pieces[piece + PIECES_AHEAD < args->count ? piece + PIECES_AHEAD : piece].first * size;
  __builtin_prefetch(later), __builtin_prefetch(later + roost_min(args->length * size, 64) - 1);
#endif
  char *answer = args->answers + (uint64_t)piece * args->length * size;
  copy_bytes(answer, args->pool + args->pieces[piece].first * size, bytes);
  if (bytes < args->length * size) memset(answer + bytes, 0, args->length * size - bytes);
}

ROOST_FOR_KERNEL(roost_fill_pieces, fill_piece, roost_piece_args);

ROOST_INLINE void place_piece(int64_t piece, const roost_piece_args *args) {
  const int64_t row = args->rows[piece], start = args->offsets[row] + args->ranks[piece] * args->length;
  const uint64_t size = args->value_size;
  copy_bytes(args->values + (uint64_t)start * size,
             args->answers + (uint64_t)args->places[piece] * args->length * size,
             roost_min((uint64_t)(args->offsets[row + 1] - start), args->length) * size);
}

ROOST_FOR_KERNEL(roost_place_pieces, place_piece, roost_piece_args);

/* What the calls that read a multimap share. Each looks up its keys' words first. */
#ifndef ROOST_MULTIMAP_READ_H
#define ROOST_MULTIMAP_READ_H

#include "map/keys.h"
#include "multimap/passes.h"
#include "primitives/run.h"

/* A call's arrays. */
enum { KEYS, MASK, OFFSETS, VALUES, ARRAYS };

typedef struct roost_reading {
  const roost_multimap *multimap;
  const void *keys; /* on the device */
  uint64_t n, first;
  roost_values out;
  uint64_t *total;
  roost_run run;
  roost_read_args args;
} roost_reading;

/* A lookup of whole words or of counts, with `singles` as in a roost_lookup. */
typedef struct roost_words_call {
  const roost_map *table;
  char *words;
  uint32_t word_size;
  const uint32_t *singles;
} roost_words_call;

roost_status roost_words_look_up(roost_context *ctx, roost_words_call call, const void *keys, uint64_t n);

/* Takes the memory for the words, and for starts if they are to have a size. */
roost_status roost_reading_look_up(roost_context *ctx, roost_reading *call, const void *keys, uint64_t n,
                                   size_t start_size);

/* Checks the keys, does the work, and frees the words. */
roost_status roost_reading_run(roost_context *ctx, roost_reading *call, const void *keys, roost_whole *arrays,
                               roost_whole_work *work);

#endif

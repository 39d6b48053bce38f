/* Segments of every shape, with their serial model. */
#ifndef TESTS_SHAPES_H
#define TESTS_SHAPES_H

#include "harness.h"

typedef struct layout {
  size_t count, total;
  uint64_t *sizes, *offsets;
  uint64_t *ids, *ranks; /* of each item */
} layout;

layout shape_of(const uint64_t *sizes, size_t count);

/* Runs of empty, single, tiny, long and huge segments, with up to about 2^bits items and segments. */
layout random_shape(uint64_t *random, unsigned bits);

/* The number of random shapes that a test takes, which TEST_SEEDS sets. */
uint64_t shape_seeds(uint64_t usual);

/* Offsets in a guarded array, which `guarded_finish(placed.offsets, NULL)` frees. */
typedef struct placed {
  roost_segments segments;
  guarded offsets;
  bool on_host;
} placed;

placed place_exactly(layout of, size_t offset_size);

/* With offsets of either size, on either side, and with the total known or only bounded. */
placed place_anyhow(uint64_t *random, layout of);

/* An array with room for the segments' items, of which the first `count` are given. The others are junk. */
guarded guarded_items(placed on, const uint64_t *items, size_t count, size_t size);

/* Checks that an array has these items, and junk after them, and frees it. */
void assert_items(guarded array, const uint64_t *items, size_t count);

#endif

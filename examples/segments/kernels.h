#ifndef SEGMENTS_KERNELS_H
#define SEGMENTS_KERNELS_H

#include <roost/roost.h>

/* Each thread takes (768 + 128) / 128 = 7 steps, of which each is an item or a segment's end. */
enum { THREADS = 128, SEGMENTS = 128, ITEMS = 768 };

typedef struct search_args {
  const int32_t *offsets;
  int32_t *ids;
} search_args;

/* A team's scratch memory. */
typedef struct search_scratch {
  int32_t offsets[SEGMENTS + 1], ids[ITEMS];
} search_scratch;

ROOST_DECLARE_KERNEL(search_in_team);

#endif

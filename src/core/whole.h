/* Checking and staging the arrays of a call that cannot be cut into chunks. */
#ifndef ROOST_CORE_WHOLE_H
#define ROOST_CORE_WHOLE_H

#include "core/arrays.h"

enum { ROOST_MAX_WHOLE_ARRAYS = 6 };

typedef struct roost_whole {
  roost_array array;
  uint64_t count;
  uint32_t alignment; /* if it is not the items' size */
  bool sparse;        /* an output of which the work may leave items as they are */
} roost_whole;

/* `arrays` are on the device, and NULL for those left out. */
typedef roost_status roost_whole_work(roost_context *ctx, void *const *arrays, void *state);

/* Takes ROOST_MAX_WHOLE_ARRAYS arrays. Waits if any is on the host. */
roost_status roost_whole_run(roost_context *ctx, const roost_whole *arrays, roost_whole_work *work,
                             void *state);

#endif

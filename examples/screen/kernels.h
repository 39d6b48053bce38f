#ifndef SCREEN_KERNELS_H
#define SCREEN_KERNELS_H

#include <roost/roost.h>

typedef struct flag_args {
  const uint8_t *flags;
} flag_args;

/* Adds them up, in a uint64_t. */
ROOST_DECLARE_KERNEL(count_flags);

#endif

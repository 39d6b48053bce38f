/* The kernels behind the ready-made calls. They are written as a user's are, and compiled once for each
 * instruction set and once for the GPU. */
#ifndef ROOST_PRIMITIVES_BUILTIN_H
#define ROOST_PRIMITIVES_BUILTIN_H

#include "core/isa.h"
#include "primitives/arithmetic.h"

typedef struct roost_builtin_args {
  void *to;
  const void *from;
  const void *indices;
  const uint8_t *flags;
  uint64_t limit;       /* of the indices */
  uint64_t offset;      /* of this range in the whole call */
  uint64_t first, step; /* of a sequence: integers, or the bits of doubles */
  uint32_t *fault;
  uint32_t index_size, item_size;
  bool inclusive;
} roost_builtin_args;

typedef struct roost_combiners {
  const roost_kernel *reduce, *scan;
} roost_combiners;

typedef struct roost_movers {
  const roost_kernel *sequence, *gather, *scatter, *select;
  const roost_kernel *float_sequence, *select_indices; /* NULL below 4 bytes */
} roost_movers;

typedef struct roost_builtins {
  roost_combiners combiners[ROOST_ARITHMETICS];
  roost_movers movers[4]; /* by the logarithm of the item size */
  const roost_kernel *gather_any;
} roost_builtins;

ROOST_ISA_DECLARE(const roost_builtins, roost_builtins);
ROOST_INTERNAL const roost_builtins roost_builtins_cuda;

#endif

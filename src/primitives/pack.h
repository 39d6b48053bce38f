/* Packing flagged items together on a CPU. */
#ifndef ROOST_PRIMITIVES_PACK_H
#define ROOST_PRIMITIVES_PACK_H

#include "core/isa.h"

typedef struct roost_packer {
  /* Of fewer than 2^16 flags. */
  size_t (*count)(const bool *flags, size_t count);
  /* Copies the `kept` items that have a flag, and writes nothing after them. */
  void (*pack)(char *to, const char *items, const bool *flags, size_t kept, size_t size);
} roost_packer;

ROOST_ISA_DECLARE(const roost_packer, roost_packer);

#endif

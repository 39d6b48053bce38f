/* XXH64 with seed 0, of bytes that come in pieces. */
#ifndef ROOST_CORE_CHECKSUM_H
#define ROOST_CORE_CHECKSUM_H

#include <roost/kernel/xxh64.h>

typedef struct roost_checksum {
  roost_xxh_lanes lanes;
  uint64_t bytes;
  uint8_t rest[ROOST_STRIPE_BYTES]; /* the start of the next stripe */
} roost_checksum;

roost_checksum roost_checksum_start(void);
void roost_checksum_add(roost_checksum *sum, const void *data, size_t bytes);
uint64_t roost_checksum_value(const roost_checksum *sum);

#endif

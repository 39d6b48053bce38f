#include "core/checksum.h"

roost_checksum roost_checksum_start(void) {
  return (roost_checksum){.lanes = roost_xxh_start(0)};
}

void roost_checksum_add(roost_checksum *sum, const void *data, size_t bytes) {
  const uint8_t *next = data;
  const size_t held = sum->bytes % ROOST_STRIPE_BYTES, lacking = ROOST_STRIPE_BYTES - held;
  sum->bytes += bytes;
  memcpy(sum->rest + held, next, bytes < lacking ? bytes : lacking);
  if (bytes < lacking) return;
  next += lacking, bytes -= lacking;
  sum->lanes = roost_xxh_add(roost_xxh_add(sum->lanes, sum->rest, 1), next, bytes / ROOST_STRIPE_BYTES);
  memcpy(sum->rest, next + bytes - bytes % ROOST_STRIPE_BYTES, bytes % ROOST_STRIPE_BYTES);
}

uint64_t roost_checksum_value(const roost_checksum *sum) {
  return roost_xxh_finish(roost_xxh_fold(sum->lanes, 0, sum->bytes), sum->rest,
                          sum->bytes % ROOST_STRIPE_BYTES);
}

#include "core/checksum.h"

#include <string.h>

static const uint64_t primes[5] = {0x9e3779b185ebca87U, 0xc2b2ae3d27d4eb4fU, 0x165667b19e3779f9U,
                                   0x85ebca77c2b2ae63U, 0x27d4eb2f165667c5U};

static uint64_t rotate(uint64_t word, unsigned bits) {
  return word << bits | word >> (64 - bits);
}

static uint64_t word_at(const unsigned char *bytes, size_t size) {
  uint64_t word = 0;
  memcpy(&word, bytes, size);
  return word;
}

static uint64_t stir(uint64_t lane, uint64_t word) {
  return rotate(lane + word * primes[1], 31) * primes[0];
}

/* Four named lanes stay in scalar registers, whose multiplications are the faster ones. */
static void add_stripes(uint64_t *lanes, const unsigned char *bytes, size_t count) {
  uint64_t a = lanes[0], b = lanes[1], c = lanes[2], d = lanes[3];
  for (; count; count--, bytes += ROOST_STRIPE_BYTES) {
    a = stir(a, word_at(bytes, 8));
    b = stir(b, word_at(bytes + 8, 8));
    c = stir(c, word_at(bytes + 16, 8));
    d = stir(d, word_at(bytes + 24, 8));
  }
  lanes[0] = a, lanes[1] = b, lanes[2] = c, lanes[3] = d;
}

roost_checksum roost_checksum_start(void) {
  return (roost_checksum){.lanes = {primes[0] + primes[1], primes[1], 0, 0 - primes[0]}};
}

void roost_checksum_add(roost_checksum *sum, const void *data, size_t bytes) {
  const unsigned char *next = data;
  const size_t held = sum->bytes % ROOST_STRIPE_BYTES, lacking = ROOST_STRIPE_BYTES - held;
  sum->bytes += bytes;
  memcpy(sum->rest + held, next, bytes < lacking ? bytes : lacking);
  if (bytes < lacking) return;
  add_stripes(sum->lanes, sum->rest, 1);
  next += lacking, bytes -= lacking;
  add_stripes(sum->lanes, next, bytes / ROOST_STRIPE_BYTES);
  memcpy(sum->rest, next + bytes - bytes % ROOST_STRIPE_BYTES, bytes % ROOST_STRIPE_BYTES);
}

uint64_t roost_checksum_value(const roost_checksum *sum) {
  const uint64_t *lanes = sum->lanes;
  uint64_t hash = primes[4];
  if (sum->bytes >= ROOST_STRIPE_BYTES) {
    hash = rotate(lanes[0], 1) + rotate(lanes[1], 7) + rotate(lanes[2], 12) + rotate(lanes[3], 18);
    for (int i = 0; i < 4; i++)
      hash = (hash ^ stir(0, lanes[i])) * primes[0] + primes[3];
  }
  hash += sum->bytes;
  const unsigned char *next = sum->rest, *end = next + sum->bytes % ROOST_STRIPE_BYTES;
  for (; end - next >= 8; next += 8)
    hash = rotate(hash ^ stir(0, word_at(next, 8)), 27) * primes[0] + primes[3];
  for (; end - next >= 4; next += 4)
    hash = rotate(hash ^ word_at(next, 4) * primes[0], 23) * primes[1] + primes[2];
  for (; next < end; next++)
    hash = rotate(hash ^ *next * primes[4], 11) * primes[0];
  hash = (hash ^ hash >> 33) * primes[1];
  hash = (hash ^ hash >> 29) * primes[2];
  return hash ^ hash >> 32;
}

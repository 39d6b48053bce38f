/* Keys of every type and spread, and a serial model of their order. Keys are held as 64-bit words. */
#ifndef TESTS_ORDERED_H
#define TESTS_ORDERED_H

#include "arithmetic.h"
#include "shapes.h"

typedef enum key_spread {
  EVEN_KEYS,
  ONE_KEY,
  FEW_KEYS,
  NARROW_KEYS, /* around 0, or anywhere */
  ZIPF_KEYS,
  ANY_SCALE_KEYS, /* as many of each length in bits */
  CLUSTERED_KEYS, /* each byte has one of a few values */
  EDGE_KEYS,      /* extremes, zeros, infinities and NaNs */
  KEY_SPREADS
} key_spread;

roost_ordering random_ordering(uint64_t *random);

/* Small and large numbers are equally likely. */
size_t random_count(uint64_t *random, unsigned bits);

uint64_t *spread_keys(uint64_t *random, roost_type type, key_spread spread, size_t count);

/* Of any spread, and now and then sorted one way or the other. */
uint64_t *random_keys_of(uint64_t *random, roost_type type, size_t count);

/* Negative, 0 or positive, by C's own comparisons. */
int model_compare(roost_ordering order, uint64_t a, uint64_t b);

/* The stable order of the keys, within the segments that `ids` gives them unless that is NULL. */
uint64_t *model_argsort(roost_ordering order, const uint64_t *keys, const uint64_t *ids, size_t count);

uint64_t *permuted(const uint64_t *items, const uint64_t *indices, size_t count);
uint64_t *model_sorted(roost_ordering order, const uint64_t *keys, size_t count);

/* As `guarded_make`, for an input that the test frees at its end. */
const void *given_items(const uint64_t *items, size_t count, size_t size, bool on_host);

#endif

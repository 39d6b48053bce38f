#include "ordered.h"

#include <math.h>
#include <roost/kernel/hash.h>

roost_ordering random_ordering(uint64_t *random) {
  const roost_type type = (roost_type)(ROOST_I8 + random_below(random, ROOST_F64));
  return (roost_ordering){type, random_below(random, 2)};
}

size_t random_count(uint64_t *random, unsigned bits) {
  const uint64_t scale =
      random_below(random, 2) ? bits - random_below(random, 4) : random_below(random, bits);
  return random_below(random, ((uint64_t)1 << scale) + 1);
}

static uint64_t edge_key(uint64_t *random, size_t size) {
  const uint64_t sign = (uint64_t)1 << (8 * size - 1),
                 infinity = size == 4 ? 0x7f800000U : 0x7ff0000000000000U;
  const uint64_t magnitudes[] = {0, 1, infinity - 1, infinity, infinity + 1, sign - 2, sign - 1};
  const uint64_t magnitude = magnitudes[random_below(random, COUNT_OF(magnitudes))];
  return magnitude ^ sign * random_below(random, 2);
}

uint64_t *spread_keys(uint64_t *random, roost_type type, key_spread spread, size_t count) {
  const size_t size = type_sizes[type];
  const uint64_t salt = random_next(random), width = 2 + random_count(random, 24),
                 centre = salt % 2 ? salt : 0;
  uint64_t *keys = scratch(count, sizeof *keys);
  for (size_t i = 0; i < count; i++) {
    const uint64_t draw = random_next(random);
    switch (spread) {
    case ONE_KEY: keys[i] = salt; break;
    case FEW_KEYS: keys[i] = roost_mix(salt + draw % (2 + salt % 40)); break;
    case NARROW_KEYS: keys[i] = centre + draw % width - width / 2; break;
    case ZIPF_KEYS:
      keys[i] = roost_mix(salt + (uint64_t)pow((double)count, (double)(draw % 1000000) / 1e6));
      break;
    case ANY_SCALE_KEYS: keys[i] = (draw & ones(size)) >> random_below(random, 8 * size); break;
    case CLUSTERED_KEYS: keys[i] = draw & random_next(random) & roost_mix(salt) & 0x8181818181818181U; break;
    case EDGE_KEYS: keys[i] = edge_key(random, size); break;
    default: keys[i] = draw;
    }
    keys[i] &= ones(size);
  }
  return keys;
}

uint64_t *random_keys_of(uint64_t *random, roost_type type, size_t count) {
  uint64_t *keys = spread_keys(random, type, (key_spread)random_below(random, KEY_SPREADS + 2), count);
  return random_below(random, 6) ? keys
                                 : model_sorted((roost_ordering){type, random_below(random, 2)}, keys, count);
}

int model_compare(roost_ordering order, uint64_t a, uint64_t b) {
  const uint32_t size = type_sizes[order.type], unused = 64 - 8 * size;
  int sign = (a > b) - (a < b);
  if (order.type >= ROOST_F32) {
    const double x = roost_word_to_real(a, size), y = roost_word_to_real(b, size);
    if (isnan(x) || isnan(y)) return !!isnan(x) - !!isnan(y);
    sign = (x > y) - (x < y);
  } else if (order.type % 2 == ROOST_I8 % 2) {
    const int64_t x = (int64_t)(a << unused), y = (int64_t)(b << unused);
    sign = (x > y) - (x < y);
  }
  return order.descending ? -sign : sign;
}

static struct {
  roost_ordering order;
  const uint64_t *keys, *ids;
} sorting;

static int compare_rows(const void *left, const void *right) {
  const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
  const int sign = sorting.ids && sorting.ids[a] != sorting.ids[b]
                       ? 0
                       : model_compare(sorting.order, sorting.keys[a], sorting.keys[b]);
  return sign ? sign : (a > b) - (a < b);
}

uint64_t *model_argsort(roost_ordering order, const uint64_t *keys, const uint64_t *ids, size_t count) {
  uint64_t *rows = sequence(0, count);
  sorting.order = order, sorting.keys = keys, sorting.ids = ids;
  qsort(rows, count, sizeof *rows, compare_rows);
  return rows;
}

uint64_t *permuted(const uint64_t *items, const uint64_t *indices, size_t count) {
  uint64_t *made = scratch(count, sizeof *made);
  for (size_t i = 0; i < count; i++)
    made[i] = items[indices[i]];
  return made;
}

uint64_t *model_sorted(roost_ordering order, const uint64_t *keys, size_t count) {
  return permuted(keys, model_argsort(order, keys, NULL, count), count);
}

const void *given_items(const uint64_t *items, size_t count, size_t size, bool on_host) {
  const guarded made = guarded_make(items, count, size, true);
  char *copy = scratch(count + 1, size);
  memcpy(copy + size, made.data, count * size);
  guarded_finish(made, NULL);
  return (on_host ? copy : (char *)upload(copy, (count + 1) * size)) + size;
}

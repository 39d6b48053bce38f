/* Random columns of keys, with their serial model. */
#ifndef TESTS_COLUMNS_H
#define TESTS_COLUMNS_H

#include "shapes.h"

/* A column of keys on the device or the host, and its groups. */
typedef struct column {
  roost_keys keys;
  guarded array;
  size_t groups;
  uint64_t *words, *distinct, *first, *counts, *inverse;
} column;

enum { KEY_SIZES = 10 };

extern const size_t key_sizes[KEY_SIZES];

/* On either side, or NULL. */
roost_mask random_mask(uint64_t *random, size_t rows, bool **picked);

/* A member's key. Member 0's looks like a table's mark. */
uint64_t key_of(uint64_t member, size_t size);

/* Up to 2^bits rows of the first members, evenly or with skew. */
column random_column(uint64_t *random, size_t size, unsigned bits);

int compare_words(const void *a, const void *b);

#endif

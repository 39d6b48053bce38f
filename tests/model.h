/* A serial map of 64-bit words, and plain arithmetic on values, for the real ones to be compared with. */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include <roost/types.h>

typedef struct model_entry {
  uint64_t key, value;
  bool used, ticked;
} model_entry;

typedef struct model {
  model_entry *entries;
  size_t slots, size;
} model;

/* NULL if the key is absent. */
model_entry *model_find(const model *map, uint64_t key);
/* The key must be absent. */
model_entry *model_add(model *map, uint64_t key, uint64_t value);
/* Returns whether the key was there. */
bool model_remove(model *map, uint64_t key);
void model_clear(model *map);

size_t type_size(roost_type type);
uint64_t word_of(roost_type type, double real);
uint64_t model_combine(roost_op op, roost_type type, uint64_t a, uint64_t b);

#endif

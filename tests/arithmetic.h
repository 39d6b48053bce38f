/* A serial model of the ready-made ops. Items are held as 64-bit words. */
#ifndef TESTS_ARITHMETIC_H
#define TESTS_ARITHMETIC_H

#include "harness.h"

/* Those that floats have come first. */
enum { OPS = 6, FLOAT_OPS = 4 };

extern const roost_op ops[OPS];
extern const uint32_t type_sizes[];

uint64_t ones(size_t size);
uint64_t model_identity(roost_op op, roost_type type);
uint64_t model_join(roost_op op, roost_type type, uint64_t a, uint64_t b);

/* One of `n`: floats whose results are exact, and integers whose results keep changing. */
uint64_t random_item(uint64_t *random, roost_op op, roost_type type, size_t n);

#endif

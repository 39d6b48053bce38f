/* The tests of the manual's snippets. They run on the CPU, so any array is on the device.
 *
 * Each file runs its own tests, which are static, so that the compiler warns of one that is never run. */
#ifndef TESTS_MANUAL_H
#define TESTS_MANUAL_H

#include "harness.h"

#include <stdio.h>

/* The array starts with these items. */
#define assert_items(array, type, ...)                                                                       \
  assert_memory_equal(array, ((const type[]){__VA_ARGS__}), sizeof((const type[]){__VA_ARGS__}))

roost_map *open_map(size_t key_size, size_t value_size, uint64_t capacity);
uint64_t size_of_map(const roost_map *map);

int run_columns(int argc, char **argv);
int run_containers(int argc, char **argv);
int run_patterns(int argc, char **argv);
int run_views(int argc, char **argv);

#endif

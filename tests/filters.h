/* What the tests of filters and sketches share. */
#ifndef TESTS_FILTERS_H
#define TESTS_FILTERS_H

#include "columns.h"
#include "filter_kernels.h"

enum { HEADER_BYTES = 192 };

/* `count` members from `first` on, each `step` after the last, as keys of that size. Finish the array. */
guarded member_keys(uint64_t first, uint64_t step, size_t count, size_t size, bool on_host);

/* The hash of such a key, worked out on the host. */
uint64_t member_hash(uint64_t member, size_t size, uint64_t seed, bool as_parquet);

/* Runs an operation on each key, and gives what it returns. */
uint8_t *through_view(filter_args args, guarded keys);

size_t count_ones(const uint8_t *flags, size_t count);

/* Fails unless `count` is within five standard deviations, and `share` of the mean, of what `trials` at that
 * rate give. */
void assert_rate(size_t count, size_t trials, double rate, double share);

/* Of a file in tests/saved. */
const char *saved_path(const char *name);

#endif

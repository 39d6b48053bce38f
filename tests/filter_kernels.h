/* The kernel of the tests of filters and sketches. */
#ifndef TESTS_FILTER_KERNELS_H
#define TESTS_FILTER_KERNELS_H

#include <roost/kernel.h>

typedef enum filter_use {
  CUCKOO_INSERT,
  CUCKOO_CONTAINS,
  CUCKOO_ERASE,
  BLOOM_INSERT,
  BLOOM_CONTAINS,
  SKETCH_INSERT
} filter_use;

typedef struct filter_args {
  filter_use use;
  roost_cuckoo_view cuckoo;
  roost_bloom_view bloom;
  roost_hyperloglog_view sketch;
  const char *keys;
  uint32_t key_size;
  uint8_t *flags;
} filter_args;

ROOST_DECLARE_KERNEL(use_filter);

#endif

#include "filter_kernels.h"

ROOST_INLINE void use_key(int64_t i, const filter_args *args) {
  const size_t size = args->key_size;
  const char *key = args->keys + (size_t)i * size;
  uint8_t flag = 1;
  switch (args->use) {
  case CUCKOO_INSERT: flag = (uint8_t)roost_cuckoo_view_insert(args->cuckoo, key, size); break;
  case CUCKOO_CONTAINS: flag = roost_cuckoo_view_contains(args->cuckoo, key, size); break;
  case CUCKOO_ERASE: flag = roost_cuckoo_view_erase(args->cuckoo, key, size); break;
  case BLOOM_INSERT: roost_bloom_view_insert(args->bloom, key, size); break;
  case BLOOM_CONTAINS: flag = roost_bloom_view_contains(args->bloom, key, size); break;
  default: roost_hyperloglog_view_insert(args->sketch, key, size);
  }
  args->flags[i] = flag;
}

ROOST_FOR_KERNEL(use_filter, use_key, filter_args);

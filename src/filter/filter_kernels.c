/* The filters' streaming passes, written once for both back ends. */
#include "filter/filter.h"

#include <roost/kernel.h>

/* A GPU would read a key byte by byte, unless it is told of its alignment. */
ROOST_INLINE void hash_key(int64_t i, const roost_hash_args *args) {
  const size_t size = args->coder.key_size;
  const char *key = args->keys + (size_t)i * size;
  if (((uintptr_t)args->keys | size) % 8 == 0)
    args->hashes[i] = roost_key_hash(args->coder, __builtin_assume_aligned(key, 8), size & ~(size_t)7);
  else if (((uintptr_t)args->keys | size) % 4 == 0)
    args->hashes[i] = roost_key_hash(args->coder, __builtin_assume_aligned(key, 4), size & ~(size_t)3);
  else
    args->hashes[i] = roost_key_hash(args->coder, key, size);
}

ROOST_FOR_KERNEL(roost_hash_keys, hash_key, roost_hash_args);

ROOST_INLINE void merge_word(int64_t i, const roost_words_args *args) {
  const uint64_t mine = args->words[i], other = args->others[i];
  args->words[i] = args->op == ROOST_OR    ? mine | other
                   : args->op == ROOST_AND ? mine & other
                                           : roost_max(mine >> 32, other >> 32) << 32 |
                                                 roost_max((uint32_t)mine, (uint32_t)other);
}

ROOST_FOR_KERNEL(roost_merge_words, merge_word, roost_words_args);

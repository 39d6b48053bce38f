#include "filters.h"

#include <math.h>
#include <stdio.h>

guarded member_keys(uint64_t first, uint64_t step, size_t count, size_t size, bool on_host) {
  uint64_t *keys = scratch(count, 8);
  for (size_t i = 0; i < count; i++)
    keys[i] = key_of(first + i * step, size);
  return guarded_make(keys, count, size, on_host);
}

uint64_t member_hash(uint64_t member, size_t size, uint64_t seed, bool as_parquet) {
  const uint64_t word = key_of(member, size);
  if (!as_parquet && size <= 8 && roost_next_pow2(size) == size)
    return roost_mix(word ^ (seed + 1) * ROOST_XXH_1);
  char key[ROOST_MAX_ITEM_BYTES + 8];
  for (size_t at = 0; at < size; at += word_size_of(size))
    memcpy(key + at, &word, 8);
  return roost_xxh64(key, size <= 2 ? 4 : size, seed);
}

uint8_t *through_view(filter_args args, guarded keys) {
  args.keys = keys.data, args.key_size = (uint32_t)keys.size, args.flags = upload(NULL, keys.count);
  assert_ok(roost_parallel_for(ctx, &use_filter, 0, (int64_t)keys.count, &args));
  uint8_t *flags = scratch(keys.count, 1);
  const roost_status status = roost_copy(ctx, flags, args.flags, keys.count), later = roost_sync(ctx);
  assert_int_equal(status ? status : later,
                   memchr(flags, ROOST_REFUSED, keys.count) ? ROOST_ERROR_FULL : ROOST_OK);
  return flags;
}

size_t count_ones(const uint8_t *flags, size_t count) {
  size_t ones = 0;
  for (size_t i = 0; i < count; i++)
    ones += flags[i] == 1;
  return ones;
}

void assert_rate(size_t count, size_t trials, double rate, double share) {
  const double mean = (double)trials * rate;
  if (fabs((double)count - mean) > 5 * sqrt(mean) + share * mean + 0.99)
    fail_msg("%zu of %zu, where %.1f are due", count, trials, mean);
}

const char *saved_path(const char *name) {
  const char *folder = getenv("SAVED_FILES");
  char *path = scratch(4096, 1);
  (void)snprintf(path, 4096, "%s/%s", folder ? folder : SAVED_FILES, name);
  return path;
}

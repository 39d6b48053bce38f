/* A target for libFuzzer. It loads its input as a saved container. What loads must then work, and be saved
 * and loaded again. */
#include <roost/kernel/xxh64.h>
#include <roost/roost.h>
#include <stdio.h>
#include <stdlib.h>

/* As docs/files.md gives it. */
typedef struct header {
  char magic[8];
  uint32_t version, kind;
  uint64_t parameters[12], section_bytes[4], section_sums[4], unused, sum;
} header;

enum {
  /* A sound file may ask for any table, and a larger one is refused here as a user's allocator would. */
  MAX_TABLE_BYTES = 1 << 20,
  KEYS = 16
};

static roost_context *ctx;
static uint8_t keys[KEYS * ROOST_MAX_ITEM_BYTES], flags[KEYS];
static _Alignas(8) uint8_t output[8 * MAX_TABLE_BYTES];

static void check(bool holds, int line) {
  if (holds) return;
  (void)fprintf(stderr, "%s:%d: a check has failed; the last error was %s\n", __FILE__, line,
                roost_last_error());
  abort();
}

#define CHECK(condition) check(condition, __LINE__)
#define MUST(call) CHECK((call) == ROOST_OK)

/* Whether the call has worked. It may only have run out of room. */
static bool fits(roost_status status) {
  CHECK(status == ROOST_OK || status == ROOST_ERROR_FULL || status == ROOST_ERROR_NO_MEMORY);
  return status == ROOST_OK;
}

static bool all_found(roost_status status) {
  return !fits(status) || !memchr(flags, 0, KEYS);
}

static void use_map(roost_map *map) {
  const roost_map_options options = roost_map_options_of(map);
  (void)fits(roost_map_validate(ctx, map));
  if (options.key_type != ROOST_KEY_ROW &&
      fits(roost_map_insert(ctx, map, keys, options.value_size ? keys : NULL, KEYS, NULL)))
    CHECK(all_found(roost_map_contains(ctx, map, keys, KEYS, flags)));
}

static void use_multimap(roost_multimap *multimap) {
  const size_t value_size = roost_multimap_options_of(multimap).value_size;
  static int64_t offsets[MAX_TABLE_BYTES];
  uint64_t distinct, pairs;
  MUST(roost_multimap_size(ctx, multimap, &distinct, &pairs));
  const roost_values out = {offsets, sizeof *offsets, value_size ? output + sizeof output / 2 : NULL, pairs};
  if (fits(roost_multimap_export(ctx, multimap, output, distinct, out)))
    CHECK((uint64_t)offsets[distinct] == pairs);
  if (pairs <= ROOST_MULTIMAP_MAX_PAIRS - KEYS &&
      fits(roost_multimap_insert(ctx, multimap, keys, value_size ? keys : NULL, KEYS)))
    CHECK(all_found(roost_multimap_contains(ctx, multimap, keys, KEYS, flags)));
}

static void use_cuckoo(roost_cuckoo *filter) {
  uint64_t size;
  if (fits(roost_cuckoo_insert(ctx, filter, keys, KEYS, NULL)))
    CHECK(all_found(roost_cuckoo_contains(ctx, filter, keys, KEYS, flags)));
  MUST(roost_cuckoo_size(ctx, filter, &size));
  CHECK(size <= roost_cuckoo_slots(filter));
}

static void use_bloom(roost_bloom *filter) {
  MUST(roost_bloom_insert(ctx, filter, keys, KEYS));
  CHECK(all_found(roost_bloom_contains(ctx, filter, keys, KEYS, flags)));
}

static void use_hyperloglog(roost_hyperloglog *sketch) {
  uint64_t estimate;
  MUST(roost_hyperloglog_insert(ctx, sketch, keys, KEYS));
  MUST(roost_hyperloglog_estimate(ctx, sketch, &estimate));
}

static void use_bitset(roost_bitset *bits) {
  uint64_t ones, zeros;
  MUST(roost_bitset_count(ctx, bits, &ones));
  MUST(roost_bitset_flip_range(ctx, bits, 0, roost_bitset_size(bits)));
  MUST(roost_bitset_count(ctx, bits, &zeros));
  CHECK(ones + zeros == roost_bitset_size(bits));
}

static void use_atomic(roost_atomic *atomic) {
  MUST(roost_atomic_load_value(ctx, atomic, output));
}

static void use_locks(roost_locks *locks) {
  uint64_t held;
  MUST(roost_locks_held(ctx, locks, &held));
  CHECK(held <= roost_locks_size(locks));
}

static void use_vector(roost_vector *vector) {
  uint64_t size;
  MUST(roost_vector_size(ctx, vector, &size));
  CHECK(size <= roost_vector_capacity(vector));
  (void)fits(roost_vector_append(ctx, vector, roost_vector_data(vector), size));
}

static void use_deque(roost_deque *deque) {
  uint64_t size;
  MUST(roost_deque_size(ctx, deque, &size));
  MUST(roost_deque_pop(ctx, deque, ROOST_FRONT, output, size / 2));
  (void)fits(roost_deque_push(ctx, deque, ROOST_BACK, output, size));
}

/* In the order of their numbers in a file. */
#define KINDS(X)                                                                                             \
  X(map) X(multimap) X(cuckoo) X(bloom) X(hyperloglog) X(bitset) X(atomic) X(locks) X(vector) X(deque)

#define TRY(name)                                                                                            \
  static void try_##name(const void *file, size_t bytes) {                                                   \
    roost_##name *loaded;                                                                                    \
    const roost_status status = roost_##name##_load_buffer(ctx, file, bytes, &loaded);                       \
    CHECK(status == ROOST_OK                                                                                 \
              ? loaded != NULL                                                                               \
              : !loaded && (status == ROOST_ERROR_DATA || status == ROOST_ERROR_LIMIT || !fits(status)));    \
    if (!loaded) return;                                                                                     \
    use_##name(loaded);                                                                                      \
    const bool saved = fits(roost_##name##_save_buffer(ctx, loaded, output, sizeof output, &bytes));         \
    MUST(roost_##name##_destroy(ctx, loaded));                                                               \
    if (saved && fits(roost_##name##_load_buffer(ctx, output, bytes, &loaded)))                              \
      MUST(roost_##name##_destroy(ctx, loaded));                                                             \
  }
#define LIST(name) try_##name,

KINDS(TRY)

/* Without the right checksums, no change would get past them. */
static void seal(header *head, uint64_t bytes) {
  uint64_t start = sizeof *head;
  for (int i = 0; i < 4 && head->section_bytes[i] <= bytes - start; start += head->section_bytes[i++])
    head->section_sums[i] = roost_xxh64((const char *)head + start, head->section_bytes[i], 0);
  head->sum = roost_xxh64(head, offsetof(header, sum), 0);
}

static void *allocate(void *user, size_t bytes, void *stream) {
  void *memory;
  (void)user, (void)stream;
  return bytes > MAX_TABLE_BYTES || posix_memalign(&memory, 256, bytes) ? NULL : memory;
}

static void release(void *user, void *memory, void *stream) {
  (void)user, (void)stream;
  free(memory);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
  roost_context_options options = ROOST_CONTEXT_OPTIONS_INIT;
  (void)argc, (void)argv;
  options.backend = ROOST_BACKEND_CPU, options.threads = 1,
  options.allocator = (roost_allocator){allocate, release, NULL};
  for (size_t i = 0; i < sizeof keys; i++)
    keys[i] = (uint8_t)(i * i / 3 + i);
  MUST(roost_context_create(&options, &ctx));
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
  static void (*const tries[])(const void *, size_t) = {KINDS(LIST)};
  header *file = malloc(bytes + !bytes);
  CHECK(file);
  memcpy(file, data, bytes);
  const bool whole = bytes >= sizeof *file;
  if (whole && !file->unused) seal(file, bytes);
  tries[(whole ? file->kind - 1 : bytes) % (sizeof tries / sizeof *tries)](file, bytes);
  free(file);
  return 0;
}

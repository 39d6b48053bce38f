/* Clones, files and buffers. */
#include "twin.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEADER_BYTES = 192, VERSION_AT = 8, KIND_AT = 12, CAPACITY_AT = 48, SECTION_BYTES_AT = 112 };

static char folder[] = "/tmp/roost-test-XXXXXX";

static const char *path_of(const char *name) {
  char *path = scratch(sizeof folder + strlen(name) + 1, 1);
  (void)sprintf(path, "%s/%s", folder, name);
  return path;
}

static void write_file(const char *path, const void *data, size_t bytes) {
  FILE *file = fopen(path, "wb");
  assert_true(file && fwrite(data, 1, bytes, file) == bytes && fclose(file) == 0);
}

static size_t count_files(void) {
  DIR *entries = opendir(folder);
  size_t count = 0;
  if (!entries) abort();
  while (readdir(entries))
    count++;
  closedir(entries);
  return count - 2;
}

static roost_context *open_cpu(void) {
  roost_context_options options = variant_options();
  options.backend = ROOST_BACKEND_CPU;
  return open_context(options);
}

/* The copy must answer as the model does, on its own context. */
static void check_copy(const twin *both, roost_context *on, roost_map *copy) {
  twin other = *both;
  other.ctx = on, other.map = copy, other.host_arrays = true;
  twin_check_contents(&other);
  twin_check_lookups(&other, sequence(0, 3000), 3000);
  assert_ok(roost_map_destroy(on, copy));
}

static twin open_filled(size_t shape, size_t rows) {
  roost_map_options options = any_shape_options(shape);
  options.fixed = shape % 2, options.capacity = rows + 5;
  twin both = twin_open(options);
  const uint64_t ones = word_ones_of(options.key_size);
  twin_insert(&both, sequence(0, rows), rows);
  twin_insert(&both, (uint64_t[]){ones, ones - 1, ones - 2, ones / 2 + 1}, rows ? 4 : 0);
  twin_erase(&both, sequence(rows / 4, rows / 2), rows / 2, NULL, false);
  return both;
}

static void a_map_moves_between_back_ends(void **state) {
  (void)state;
  roost_context *cpu = open_cpu();
  const char *path = path_of("map");
  for (size_t shape = 0; shape < ALL_SHAPES; shape++) {
    twin both = open_filled(shape, shape == 1 || shape == 7 ? 700000 : shape == 2 ? 0 : 5000);
    roost_map *on_cpu, *back;
    assert_ok(roost_map_clone(ctx, both.map, cpu, &on_cpu));
    assert_ok(roost_map_clone(cpu, on_cpu, ctx, &back));
    check_copy(&both, cpu, on_cpu);
    check_copy(&both, ctx, back);
    assert_ok(roost_map_save(ctx, both.map, path));
    assert_ok(roost_map_load(cpu, path, &on_cpu));
    if (both.options.fixed) assert_int_equal(roost_map_capacity(on_cpu), both.options.capacity);
    assert_ok(roost_map_save(cpu, on_cpu, path));
    assert_ok(roost_map_load(ctx, path, &back));
    check_copy(&both, cpu, on_cpu);
    check_copy(&both, ctx, back);
    twin_close(&both);
  }
  assert_int_equal(unlink(path), 0);
  assert_ok(roost_context_destroy(cpu));
}

/* format-1.roost is a fixed map for 50 keys. It gave dense ids to the 12-byte keys 100 to 139, and 100 to 109
 * were erased. */
static void a_file_of_each_format_version_loads(void **state) {
  (void)state;
  const char *saved = getenv("SAVED_FILES");
  char path[4096];
  (void)snprintf(path, sizeof path, "%s/format-1.roost", saved ? saved : SAVED_FILES);
  twin both = {.ctx = ctx, .options = any_shape_options(6), .next_id = 40};
  both.options.fixed = true;
  assert_ok(roost_map_load(ctx, path, &both.map));
  for (uint64_t id = 10; id < 40; id++)
    model_add(&both.expected, 100 + id, id);
  twin_check_contents(&both);
  assert_status(twin_give_ids(&both, sequence(90, 50), 50, NULL), ROOST_OK, "");
  assert_status(twin_insert(&both, sequence(0, 1), 1), ROOST_ERROR_FULL, "");
  twin_close(&both);
}

static size_t largest_request;

static void *refuse_large(void *user, size_t bytes, void *stream) {
  (void)user, (void)stream;
  largest_request = roost_max(largest_request, bytes);
  return bytes < 1 << 24 ? aligned_alloc(256, (bytes + 255) / 256 * 256) : NULL;
}

static void release(void *user, void *memory, void *stream) {
  (void)user, (void)stream;
  free(memory);
}

static void expect_refusal(roost_context *on, const void *data, size_t bytes, const char *words) {
  roost_map *map = (roost_map *)on;
  assert_status(roost_map_load_buffer(on, data, bytes, &map), ROOST_ERROR_DATA, words);
  assert_null(map);
}

static uint8_t *save_small(size_t *bytes) {
  twin both = open_filled(1, 20);
  assert_ok(roost_map_save_buffer(ctx, both.map, NULL, 0, bytes));
  uint8_t *saved = scratch(*bytes + 1, 1);
  size_t needed = 0;
  assert_status(roost_map_save_buffer(ctx, both.map, saved, *bytes - 1, &needed), ROOST_ERROR_SHORT, "room");
  assert_int_equal(needed, HEADER_BYTES + 16 * both.expected.size);
  assert_ok(roost_map_save_buffer(ctx, both.map, saved, *bytes, bytes));
  twin_close(&both);
  return saved;
}

static void every_cut_and_every_flipped_bit_is_noticed(void **state) {
  (void)state;
  size_t bytes;
  uint8_t *saved = save_small(&bytes);
  for (size_t at = 0; at < bytes; at++) {
    expect_refusal(ctx, saved, at, "cut short");
    saved[at] ^= (uint8_t)(1 << at % 8);
    expect_refusal(ctx, saved, bytes, at < 6 ? "not a Roost file" : "damaged");
    saved[at] ^= (uint8_t)(1 << at % 8);
  }
  roost_map *map;
  write_file(path_of("long"), saved, bytes + 1);
  assert_status(roost_map_load(ctx, path_of("long"), &map), ROOST_ERROR_DATA,
                "long is damaged: it has bytes past its end");
  assert_int_equal(unlink(path_of("long")), 0);
}

static uint64_t rotate(uint64_t word, int bits) {
  return word << bits | word >> (64 - bits);
}

/* XXH64 of a header's 184 bytes, from its specification. */
static uint64_t sum_of_header(const uint8_t *header) {
  const uint64_t p1 = 11400714785074694791U, p2 = 14029467366897019727U, p3 = 1609587929392839161U,
                 p4 = 9650029242287828579U;
  uint64_t lanes[4] = {p1 + p2, p2, 0, -p1}, words[23];
  memcpy(words, header, sizeof words);
  for (int i = 0; i < 20; i++)
    lanes[i % 4] = rotate(lanes[i % 4] + words[i] * p2, 31) * p1;
  uint64_t sum = rotate(lanes[0], 1) + rotate(lanes[1], 7) + rotate(lanes[2], 12) + rotate(lanes[3], 18);
  for (int i = 0; i < 4; i++)
    sum = (sum ^ rotate(lanes[i] * p2, 31) * p1) * p1 + p4;
  sum += sizeof words;
  for (int i = 20; i < 23; i++)
    sum = rotate(sum ^ rotate(words[i] * p2, 31) * p1, 27) * p1 + p4;
  sum = (sum ^ sum >> 33) * p2;
  sum = (sum ^ sum >> 29) * p3;
  return sum ^ sum >> 32;
}

/* A copy with one field changed, and a header that is sound again. */
static uint8_t *with_field(const uint8_t *saved, size_t bytes, size_t at, uint64_t value) {
  uint8_t *copy = memcpy(scratch(bytes, 1), saved, bytes);
  memcpy(copy + at, &value, at < 16 ? 4 : 8);
  const uint64_t sum = sum_of_header(copy);
  memcpy(copy + HEADER_BYTES - 8, &sum, 8);
  return copy;
}

static void a_header_is_not_trusted(void **state) {
  (void)state;
  roost_context_options options = ROOST_CONTEXT_OPTIONS_INIT;
  options.backend = ROOST_BACKEND_CPU, options.allocator = (roost_allocator){refuse_large, release, NULL};
  roost_context *watched = open_context(options);
  size_t bytes;
  uint8_t *saved = save_small(&bytes);
  largest_request = 0;
  expect_refusal(watched, with_field(saved, bytes, VERSION_AT, 2), bytes, "newer Roost");
  expect_refusal(watched, with_field(saved, bytes, KIND_AT, 9), bytes, "another kind");
  expect_refusal(watched, with_field(saved, bytes, SECTION_BYTES_AT, UINT64_MAX - 7), bytes, "cut short");
  expect_refusal(watched, with_field(saved, bytes, SECTION_BYTES_AT, 8), bytes, "describes no map");
  expect_refusal(watched, with_field(saved, bytes, CAPACITY_AT, 2), bytes, "describes no map");
  expect_refusal(watched, with_field(saved, bytes, 16, 0), bytes, "describes no map");
  expect_refusal(watched, with_field(saved, bytes, 16, 300), bytes, "describes no map");
  uint8_t *vast = with_field(saved, bytes, CAPACITY_AT, 1 << 30);
  vast[bytes - 1] ^= 1;
  expect_refusal(watched, vast, bytes, "checksum");
  roost_map *map;
  assert_status(
      roost_map_load_buffer(watched, with_field(saved, bytes, CAPACITY_AT, UINT64_MAX), bytes, &map),
      ROOST_ERROR_LIMIT, "512 GiB");
  assert_int_equal(largest_request, 0);
  assert_ok(roost_context_destroy(watched));
}

static void a_failed_save_leaves_the_old_file(void **state) {
  (void)state;
  twin old = open_filled(0, 100), large = open_filled(0, 100000);
  const char *path = path_of("kept");
  struct rlimit before, tight;
  roost_map *map;
  assert_ok(roost_map_save(ctx, old.map, path));
  assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
  tight = (struct rlimit){100000, before.rlim_max};
  (void)signal(SIGXFSZ, SIG_IGN);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &tight), 0);
  const roost_status status = roost_map_save(ctx, large.map, path);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
  assert_status(status, ROOST_ERROR_IO, "kept: File too large");
  assert_int_equal(count_files(), 1);
  assert_ok(roost_map_load(ctx, path, &map));
  check_copy(&old, ctx, map);
  assert_int_equal(unlink(path), 0);
  twin_close(&old);
  twin_close(&large);
}

static void a_save_keeps_links_and_permissions(void **state) {
  (void)state;
  twin both = open_filled(0, 100);
  struct stat found;
  write_file(path_of("target"), "old", 3);
  assert_true(chmod(path_of("target"), 0600) == 0 && symlink("target", path_of("link")) == 0);
  assert_ok(roost_map_save(ctx, both.map, path_of("link")));
  assert_true(lstat(path_of("link"), &found) == 0 && S_ISLNK(found.st_mode));
  assert_true(stat(path_of("target"), &found) == 0 && (found.st_mode & 0777) == 0600 &&
              found.st_size > HEADER_BYTES);
  assert_true(unlink(path_of("link")) == 0 && unlink(path_of("target")) == 0);
  twin_close(&both);
}

static void bad_paths_are_named(void **state) {
  (void)state;
  twin both = open_filled(0, 1);
  roost_map *map;
  assert_status(roost_map_load(ctx, path_of("none"), &map), ROOST_ERROR_IO, "none: No such file");
  assert_status(roost_map_save(ctx, both.map, path_of("none/map")), ROOST_ERROR_IO, "none/map: No such file");
  assert_status(roost_map_load(ctx, folder, &map), ROOST_ERROR_IO, "not a regular file");
  assert_status(roost_map_save(ctx, both.map, folder), ROOST_ERROR_IO, "not a regular file");
  assert_invalid(roost_map_save(ctx, both.map, NULL), "path is NULL");
  assert_invalid(roost_map_load(ctx, NULL, &map), "is NULL");
  assert_invalid(roost_map_clone(ctx, both.map, NULL, &map), "context is NULL");
  if (on_gpu()) assert_invalid(roost_map_load_buffer(ctx, upload(NULL, 256), 256, &map), "on the host");
  twin_close(&both);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_map_moves_between_back_ends),
      cmocka_unit_test(a_file_of_each_format_version_loads),
      cmocka_unit_test(every_cut_and_every_flipped_bit_is_noticed),
      cmocka_unit_test(a_header_is_not_trusted),
      cmocka_unit_test(a_failed_save_leaves_the_old_file),
      cmocka_unit_test(a_save_keeps_links_and_permissions),
      cmocka_unit_test(bad_paths_are_named),
  };
  if (!mkdtemp(folder)) return 1;
  const int status = run_suite(argc, argv, tests, COUNT_OF(tests), ON_ONE_VARIANT);
  (void)rmdir(folder);
  return status;
}

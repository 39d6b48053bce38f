/* A multimap in a file: its options, and its keys, their offsets and their values as three sections. */
#include "core/file.h"
#include "map/keys.h"
#include "multimap/passes.h"
#include "primitives/run.h"

enum { KEY_SIZE, VALUE_SIZE, KEY_TYPE, MAX_LOAD, SEED };

enum { KEYS, OFFSETS, VALUES, SECTIONS };

/* On the device, for the first `count` sections. The first array is the one to release. */
static roost_status take_sections(roost_context *ctx, const roost_file_plan *plan, int count, size_t more,
                                  char **arrays) {
  roost_arena arena = {NULL, 0};
  for (int round = 0; round < 2; round++) {
    for (int i = 0; i <= count; i++)
      arrays[i] = roost_arena_take(&arena, (i < count ? plan->section_bytes[i] : more) + 1);
    if (round == 0) ROOST_TRY(roost_arena_allocate(ctx, &arena, "a multimap's file"));
  }
  return ROOST_OK;
}

typedef struct saving {
  roost_file_place place;
  size_t *bytes;
} saving;

static roost_status write_sections(roost_context *ctx, const roost_runs *runs, roost_file *file) {
  char *arrays[SECTIONS + 1];
  ROOST_TRY(take_sections(ctx, &file->plan, SECTIONS, 0, arrays));
  roost_status status =
      roost_runs_export(ctx, runs, arrays[KEYS],
                        (roost_values){arrays[OFFSETS], 8, runs->value_size ? arrays[VALUES] : NULL, 0});
  for (int i = 0; i < SECTIONS && status == ROOST_OK; i++)
    status = roost_file_transfer(ctx, file, i, arrays[i], file->plan.section_bytes[i]);
  roost_release(ctx, &ctx->allocator, arrays[0]);
  return status;
}

static roost_status save_runs(roost_context *ctx, const roost_runs *runs, void *state) {
  const saving *call = state;
  const roost_map *table = runs->table;
  const roost_file_plan plan = {
      .kind = ROOST_FILE_MULTIMAP,
      .parameters = {[KEY_SIZE] = table->key_size,
                     [VALUE_SIZE] = runs->value_size,
                     [KEY_TYPE] = table->table.key_type,
                     [MAX_LOAD] = roost_bits_of_f64(table->max_load),
                     [SEED] = table->table.seed},
      .section_bytes = {runs->keys * table->key_size, (runs->keys + 1) * 8, runs->pairs * runs->value_size}};
  roost_file file;
  if (call->bytes) *call->bytes = roost_file_bytes(&plan);
  if (!call->place.path && !call->place.buffer) return ROOST_OK;
  ROOST_TRY(roost_file_create(call->place, &plan, &file));
  const roost_status status = write_sections(ctx, runs, &file);
  roost_keep_faults(ctx);
  return roost_file_close(&file, status);
}

static roost_status save(roost_context *ctx, const roost_multimap *multimap, roost_file_place place,
                         size_t *bytes) {
  ROOST_TRY(roost_save_check(ctx, place, bytes));
  return roost_multimap_with_all(ctx, multimap, save_runs, &(saving){place, bytes});
}

roost_status roost_multimap_save(roost_context *ctx, const roost_multimap *multimap, const char *path) {
  ROOST_CALL(ctx, save(ctx, multimap, (roost_file_place){.path = path}, NULL));
}

roost_status roost_multimap_save_buffer(roost_context *ctx, const roost_multimap *multimap, void *buffer,
                                        size_t room, size_t *bytes) {
  ROOST_CALL(ctx, save(ctx, multimap, (roost_file_place){NULL, buffer, room}, bytes));
}

static roost_status read_options(const roost_file *file, roost_multimap_options *options) {
  const uint64_t *given = file->plan.parameters, *bytes = file->plan.section_bytes,
                 keys = bytes[OFFSETS] / 8 - 1;
  uint64_t table_bytes;
  *options = (roost_multimap_options){.key_size = given[KEY_SIZE],
                                      .value_size = given[VALUE_SIZE],
                                      .capacity = keys,
                                      .max_load = roost_f64_of_bits(given[MAX_LOAD]),
                                      .key_type = (roost_key_type)(given[KEY_TYPE] != 0)};
  const roost_map_options table = {.key_size = options->key_size,
                                   .value_size = 8,
                                   .max_load = options->max_load,
                                   .key_type = options->key_type};
  if (roost_map_measure(table, &table_bytes) != ROOST_OK || given[KEY_TYPE] > ROOST_KEY_FLOAT ||
      options->value_size > ROOST_MAX_ITEM_BYTES || bytes[OFFSETS] % 8 || keys > ROOST_MULTIMAP_MAX_PAIRS ||
      bytes[KEYS] != keys * options->key_size || bytes[SECTIONS])
    return roost_file_damaged(file, "its header describes no multimap");
  return ROOST_OK;
}

/* `arrays` are the keys, the offsets, and room for the words. */
static roost_status read_runs(roost_context *ctx, roost_file *file, roost_runs *runs, char *const *arrays,
                              uint64_t keys) {
  const uint64_t value_bytes = file->plan.section_bytes[VALUES];
  const roost_read_args args = {
      .words = (uint64_t *)arrays[OFFSETS + 1], .counts = arrays[OFFSETS], .value_size = runs->value_size};
  uint64_t unsound;
  for (int i = KEYS; i <= OFFSETS; i++)
    ROOST_TRY(roost_file_transfer(ctx, file, i, arrays[i], file->plan.section_bytes[i]));
  ROOST_TRY(roost_fetch(ctx, &runs->pairs, arrays[OFFSETS] + keys * 8, sizeof runs->pairs));
  ROOST_TRY(roost_run_to_host(ctx, &roost_words_of_offsets, keys, &args, &unsound));
  if (unsound || runs->pairs > (keys ? ROOST_MULTIMAP_MAX_PAIRS : 0) ||
      runs->pairs * runs->value_size != value_bytes)
    return roost_file_damaged(file, "its offsets do not fit its values");
  if (value_bytes)
    ROOST_TRY(roost_allocate(ctx, &ctx->allocator, value_bytes, "a multimap's values", (void **)&runs->pool));
  runs->room = runs->used = value_bytes ? runs->pairs : 0;
  ROOST_TRY(roost_file_transfer(ctx, file, VALUES, runs->pool, file->plan.section_bytes[VALUES]));
  ROOST_TRY(roost_keys_write(ctx, roost_runs_keys(runs, arrays[KEYS], keys),
                             (roost_write_call){.map = runs->table}, args.words));
  ROOST_TRY(roost_map_count(ctx, runs->table, &runs->keys));
  return runs->keys == keys ? ROOST_OK : roost_file_damaged(file, "it has a key twice");
}

static roost_status read_multimap(roost_context *ctx, roost_file *file, roost_multimap **multimap) {
  roost_multimap_options options;
  char *arrays[OFFSETS + 2];
  ROOST_TRY(read_options(file, &options));
  ROOST_TRY(roost_multimap_make(ctx, options, file->plan.parameters[SEED], multimap));
  ROOST_TRY(take_sections(ctx, &file->plan, OFFSETS + 1, options.capacity * sizeof(uint64_t), arrays));
  const roost_status status = read_runs(ctx, file, &(*multimap)->runs, arrays, options.capacity);
  roost_release(ctx, &ctx->allocator, arrays[0]);
  return status;
}

static roost_status load(roost_context *ctx, roost_file_place place, roost_multimap **out) {
  roost_file file;
  roost_multimap *multimap = NULL;
  ROOST_REQUIRE(out, "out is NULL");
  ROOST_TRY(roost_load_start(ctx, place, ROOST_FILE_MULTIMAP, &file));
  const roost_status status = roost_file_close(&file, read_multimap(ctx, &file, &multimap));
  if (status == ROOST_OK)
    *out = multimap;
  else if (multimap)
    roost_multimap_free(ctx, multimap);
  roost_keep_faults(ctx);
  return status;
}

roost_status roost_multimap_load(roost_context *ctx, const char *path, roost_multimap **out) {
  if (out) *out = NULL;
  ROOST_CALL(ctx, load(ctx, (roost_file_place){.path = path}, out));
}

roost_status roost_multimap_load_buffer(roost_context *ctx, const void *buffer, size_t bytes,
                                        roost_multimap **out) {
  if (out) *out = NULL;
  ROOST_CALL(ctx, load(ctx, (roost_file_place){NULL, (void *)buffer, bytes}, out));
}

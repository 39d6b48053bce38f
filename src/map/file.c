/* A map in a file: its options, and its keys and values as two sections. They are saved as entries and not as
 * the table's bytes, so a file has no empty slots, nothing of erased keys, and nothing that a later layout
 * would not read. */
#include "core/file.h"
#include "map/batch.h"

#include <stdlib.h>

enum { KEY_SIZE, VALUE_SIZE, KEY_TYPE, FIXED, CAPACITY, MAX_LOAD, SEED, NEXT_ID };

enum { KEYS, VALUES };

enum {
  /* A piece is still in the CPU's cache when it is summed and copied, and is worth a GPU's launches. */
  PIECE_BYTES = 8 << 20,
  /* A table of more than this many times its file, and a piece, is made only once the whole file has proved
     sound. */
  TRUSTED_GROWTH = 8
};

/* Entries on their way between a map and a file. */
typedef struct piece {
  roost_map *map; /* with row ids as they are stored, hashes included */
  uint64_t rows;
  void *columns[2];
  uint32_t sizes[2];
} piece;

static uint32_t saved_key_size(uint64_t key_size, uint64_t key_type) {
  return key_type == ROOST_KEY_ROW ? ROOST_ROW_KEY_SIZE : (uint32_t)key_size;
}

static roost_status open_piece(roost_map *map, uint64_t rows, piece *out) {
  *out = (piece){.map = map, .sizes = {map->key_size, map->value_size}};
  out->rows =
      roost_min(roost_round_up(PIECE_BYTES / (map->key_size + map->value_size), 16), 16 * (rows / 16 + 1));
  out->columns[KEYS] = malloc(out->rows * (map->key_size + map->value_size));
  if (!out->columns[KEYS]) return ROOST_FAIL(ROOST_ERROR_NO_MEMORY, "no host memory for a piece of a file");
  if (map->value_size) out->columns[VALUES] = (char *)out->columns[KEYS] + out->rows * map->key_size;
  return ROOST_OK;
}

static roost_status write_entries(roost_context *ctx, const piece *part, roost_file *file) {
  const uint64_t slots = roost_table_slot_count(part->map->shape, part->map->table);
  for (uint64_t first = 0, made; first < slots; first += part->rows) {
    ROOST_TRY(roost_map_export_range(ctx, part->map, first, roost_min(part->rows, slots - first),
                                     part->columns[KEYS], part->columns[VALUES], &made));
    for (int i = KEYS; i <= VALUES; i++)
      ROOST_TRY(roost_file_write(file, i, part->columns[i], made * part->sizes[i]));
  }
  return ROOST_OK;
}

static roost_status save(roost_context *ctx, const roost_map *map, roost_file_place place, size_t *bytes) {
  ROOST_TRY(roost_save_check(ctx, place, bytes));
  ROOST_TRY(roost_map_check(ctx, map));
  roost_map stored = *map;
  uint64_t size, next_id;
  stored.key_size = saved_key_size(map->key_size, map->table.key_type);
  ROOST_TRY(roost_map_count(ctx, map, &size));
  ROOST_TRY(roost_fetch(ctx, &next_id, &map->table.state->next_id, sizeof next_id));
  const roost_file_plan plan = {.kind = ROOST_FILE_MAP,
                                .parameters = {[KEY_SIZE] = map->key_size,
                                               [VALUE_SIZE] = map->value_size,
                                               [KEY_TYPE] = map->table.key_type,
                                               [FIXED] = map->fixed,
                                               [CAPACITY] = map->fixed ? map->capacity : 0,
                                               [MAX_LOAD] = roost_bits_of_f64(map->max_load),
                                               [SEED] = map->table.seed,
                                               [NEXT_ID] = next_id},
                                .section_bytes = {size * stored.key_size, size * stored.value_size}};
  roost_keep_faults(ctx);
  if (bytes) *bytes = roost_file_bytes(&plan);
  if (!place.path && !place.buffer) return ROOST_OK;
  roost_file file;
  piece part = {0};
  ROOST_TRY(roost_file_create(place, &plan, &file));
  roost_status status = open_piece(&stored, roost_table_slot_count(map->shape, map->table), &part);
  if (status == ROOST_OK) status = write_entries(ctx, &part, &file);
  free(part.columns[KEYS]);
  roost_keep_faults(ctx);
  return roost_file_close(&file, status);
}

roost_status roost_map_save(roost_context *ctx, const roost_map *map, const char *path) {
  ROOST_CALL(ctx, save(ctx, map, (roost_file_place){.path = path}, NULL));
}

roost_status roost_map_save_buffer(roost_context *ctx, const roost_map *map, void *buffer, size_t room,
                                   size_t *bytes) {
  ROOST_CALL(ctx, save(ctx, map, (roost_file_place){NULL, buffer, room}, bytes));
}

static roost_status read_options(const roost_file *file, roost_map_options *options, uint64_t *size,
                                 uint64_t *table_bytes) {
  const uint64_t *given = file->plan.parameters, *bytes = file->plan.section_bytes;
  const uint32_t key_size = saved_key_size(given[KEY_SIZE], given[KEY_TYPE]);
  *size = key_size ? bytes[KEYS] / key_size : 0;
  *options = (roost_map_options){.key_size = given[KEY_SIZE],
                                 .value_size = given[VALUE_SIZE],
                                 .capacity = given[FIXED] ? given[CAPACITY] : *size,
                                 .max_load = roost_f64_of_bits(given[MAX_LOAD]),
                                 .fixed = given[FIXED] != 0,
                                 .key_type = (roost_key_type)roost_min(given[KEY_TYPE], INT32_MAX)};
  const roost_status status = roost_map_measure(*options, table_bytes);
  if (status == ROOST_ERROR_LIMIT &&
      roost_max(options->key_size, options->value_size) <= ROOST_MAX_ITEM_BYTES)
    return status;
  if (status != ROOST_OK || *size > options->capacity || bytes[KEYS] != *size * key_size ||
      bytes[VALUES] != *size * options->value_size || bytes[2] || bytes[3])
    return roost_file_damaged(file, "its header describes no map");
  return ROOST_OK;
}

static roost_status read_entries(roost_context *ctx, const piece *part, roost_file *file, uint64_t size) {
  uint64_t held;
  for (uint64_t first = 0; first < size; first += part->rows) {
    const uint64_t rows = roost_min(part->rows, size - first);
    for (int i = KEYS; i <= VALUES; i++)
      ROOST_TRY(roost_file_read(file, i, part->columns[i], rows * part->sizes[i]));
    ROOST_TRY(roost_map_write_rows(ctx, (roost_write_call){.map = part->map}, part->columns[KEYS],
                                   part->columns[VALUES], rows, (roost_mask){NULL, 0}, NULL));
  }
  ROOST_TRY(ctx->ops->copy(ctx, &part->map->table.state->next_id, &file->plan.parameters[NEXT_ID],
                           sizeof(uint64_t)));
  ROOST_TRY(roost_map_count(ctx, part->map, &held));
  return held == size ? ROOST_OK : roost_file_damaged(file, "it has a key twice");
}

static roost_status read_map(roost_context *ctx, roost_file *file, roost_map **map) {
  roost_map_options options;
  uint64_t size, table_bytes;
  piece part;
  ROOST_TRY(read_options(file, &options, &size, &table_bytes));
  if (table_bytes > TRUSTED_GROWTH * roost_file_bytes(&file->plan) + PIECE_BYTES)
    ROOST_TRY(roost_file_verify(file));
  ROOST_TRY(roost_map_make(ctx, options, file->plan.parameters[SEED], map));
  (*map)->key_size = saved_key_size(options.key_size, options.key_type);
  ROOST_TRY(open_piece(*map, size, &part));
  const roost_status status = read_entries(ctx, &part, file, size);
  free(part.columns[KEYS]);
  (*map)->key_size = (uint32_t)options.key_size;
  return status;
}

static roost_status load(roost_context *ctx, roost_file_place place, roost_map **out) {
  roost_file file;
  roost_map *map = NULL;
  ROOST_REQUIRE(out, "out is NULL");
  ROOST_TRY(roost_load_start(ctx, place, ROOST_FILE_MAP, &file));
  const roost_status status = roost_file_close(&file, read_map(ctx, &file, &map));
  if (status == ROOST_OK)
    *out = map;
  else if (map)
    roost_map_free(ctx, map);
  roost_keep_faults(ctx);
  return status;
}

roost_status roost_map_load(roost_context *ctx, const char *path, roost_map **out) {
  if (out) *out = NULL;
  ROOST_CALL(ctx, load(ctx, (roost_file_place){.path = path}, out));
}

roost_status roost_map_load_buffer(roost_context *ctx, const void *buffer, size_t bytes, roost_map **out) {
  if (out) *out = NULL;
  ROOST_CALL(ctx, load(ctx, (roost_file_place){NULL, (void *)buffer, bytes}, out));
}

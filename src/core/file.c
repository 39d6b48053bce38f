#include "core/file.h"

#include "core/arrays.h"
#include "core/memory.h"

#include <stdlib.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files hold numbers as this machine does");

enum { FORMAT_VERSION = 1, MAGIC_NAME_BYTES = 6, VERIFY_BYTES = 1 << 16 };

/* A transfer as text would change the first byte or the line end. */
static const char magic[8] = {'\x89', 'R', 'O', 'O', 'S', 'T', '\r', '\n'};

/* Every version keeps the size, and the places of the magic, the version and the sum. */
typedef struct header {
  char magic[8];
  uint32_t version, kind;
  uint64_t parameters[ROOST_FILE_PARAMETERS];
  uint64_t section_bytes[ROOST_FILE_SECTIONS], section_sums[ROOST_FILE_SECTIONS];
  uint64_t unused;
  uint64_t sum;
} header;

static uint64_t sum_of_header(const header *head) {
  roost_checksum sum = roost_checksum_start();
  roost_checksum_add(&sum, head, offsetof(header, sum));
  return roost_checksum_value(&sum);
}

static uint64_t section_start(const roost_file_plan *plan, int section) {
  uint64_t start = sizeof(header);
  for (int i = 0; i < section; i++)
    start += roost_min(plan->section_bytes[i], ROOST_MAX_BYTES);
  return start;
}

uint64_t roost_file_bytes(const roost_file_plan *plan) {
  return section_start(plan, ROOST_FILE_SECTIONS);
}

static void rewind_sections(roost_file *file) {
  for (int i = 0; i < ROOST_FILE_SECTIONS; i++)
    file->sums[i] = roost_checksum_start();
}

roost_status roost_file_create(roost_file_place place, const roost_file_plan *plan, roost_file *file) {
  file->plan = *plan;
  rewind_sections(file);
  return roost_store_create(place, roost_file_bytes(plan), &file->store);
}

static roost_status changed_meanwhile(void) {
  return ROOST_FAIL(ROOST_ERROR_INVALID, "the container was changed while it was being saved");
}

roost_status roost_file_write(roost_file *file, int section, const void *data, size_t bytes) {
  roost_checksum *sum = &file->sums[section];
  if (bytes == 0) return ROOST_OK;
  if (bytes > file->plan.section_bytes[section] - sum->bytes) return changed_meanwhile();
  ROOST_TRY(roost_store_write(&file->store, section_start(&file->plan, section) + sum->bytes, data, bytes));
  roost_checksum_add(sum, data, bytes);
  return ROOST_OK;
}

static roost_status write_header(const roost_file *file) {
  header head = {.version = FORMAT_VERSION, .kind = file->plan.kind};
  memcpy(head.magic, magic, sizeof magic);
  memcpy(head.parameters, file->plan.parameters, sizeof head.parameters);
  for (int i = 0; i < ROOST_FILE_SECTIONS; i++) {
    if (file->sums[i].bytes != file->plan.section_bytes[i]) return changed_meanwhile();
    head.section_bytes[i] = file->sums[i].bytes;
    head.section_sums[i] = roost_checksum_value(&file->sums[i]);
  }
  head.sum = sum_of_header(&head);
  return roost_store_write(&file->store, 0, &head, sizeof head);
}

static roost_status check_length(const roost_file *file, uint64_t wanted) {
  const size_t bytes = file->store.place.bytes;
  if (bytes >= wanted) return ROOST_OK;
  return ROOST_FAIL(ROOST_ERROR_DATA, "%.300s is cut short: it has %zu bytes, and needs %llu",
                    roost_store_name(&file->store), bytes, (unsigned long long)wanted);
}

static roost_status read_header(roost_file *file, roost_file_kind kind) {
  const char *name = roost_store_name(&file->store);
  const size_t bytes = file->store.place.bytes;
  header head = {0};
  ROOST_TRY(roost_store_read(&file->store, 0, &head, roost_min(bytes, sizeof head)));
  if (memcmp(head.magic, magic, roost_min(bytes, MAGIC_NAME_BYTES)) != 0)
    return ROOST_FAIL(ROOST_ERROR_DATA, "%.300s is not a Roost file", name);
  if (memcmp(head.magic, magic, roost_min(bytes, sizeof magic)) != 0)
    return roost_file_damaged(file, "its line ends have been changed, as if it were text");
  ROOST_TRY(check_length(file, sizeof head));
  if (head.sum != sum_of_header(&head) || head.version == 0)
    return roost_file_damaged(file, "its header's checksum is wrong");
  if (head.version > FORMAT_VERSION)
    return ROOST_FAIL(ROOST_ERROR_DATA,
                      "%.300s is from a newer Roost: it has format %u, and Roost %s reads up to %d", name,
                      head.version, ROOST_VERSION, FORMAT_VERSION);
  if (head.kind != kind)
    return ROOST_FAIL(ROOST_ERROR_DATA, "%.300s holds another kind of container (kind %u)", name, head.kind);
  file->plan.kind = kind;
  memcpy(file->plan.parameters, head.parameters, sizeof head.parameters);
  memcpy(file->plan.section_bytes, head.section_bytes, sizeof head.section_bytes);
  memcpy(file->stated_sums, head.section_sums, sizeof head.section_sums);
  ROOST_TRY(check_length(file, roost_file_bytes(&file->plan)));
  /* A buffer may have been given with all its room. */
  return file->store.place.path && bytes > roost_file_bytes(&file->plan)
             ? roost_file_damaged(file, "it has bytes past its end")
             : ROOST_OK;
}

roost_status roost_file_open(roost_file_place place, roost_file_kind kind, roost_file *file) {
  rewind_sections(file);
  ROOST_TRY(roost_store_open(place, &file->store));
  const roost_status status = read_header(file, kind);
  return status == ROOST_OK ? status : roost_store_close(&file->store, status);
}

roost_status roost_file_read(roost_file *file, int section, void *data, size_t bytes) {
  roost_checksum *sum = &file->sums[section];
  if (bytes == 0) return ROOST_OK;
  ROOST_TRY(roost_store_read(&file->store, section_start(&file->plan, section) + sum->bytes, data, bytes));
  roost_checksum_add(sum, data, bytes);
  if (sum->bytes < file->plan.section_bytes[section] ||
      roost_checksum_value(sum) == file->stated_sums[section])
    return ROOST_OK;
  return roost_file_damaged(file, "its contents' checksum is wrong");
}

/* A piece is still in the CPU's cache when it is summed and copied. */
enum { PIECE_BYTES = 8 << 20 };

roost_status roost_file_transfer(roost_context *ctx, roost_file *file, int section, char *array,
                                 uint64_t bytes) {
  const bool writes = file->store.writes;
  char *piece = malloc(roost_min(bytes, PIECE_BYTES) + 1);
  roost_status status =
      piece ? ROOST_OK : ROOST_FAIL(ROOST_ERROR_NO_MEMORY, "no host memory for a piece of a file");
  for (uint64_t done = 0; done < bytes && status == ROOST_OK; done += PIECE_BYTES) {
    const size_t count = roost_min(bytes - done, PIECE_BYTES);
    if (!writes) status = roost_file_read(file, section, piece, count);
    if (status == ROOST_OK)
      status = ctx->ops->copy(ctx, writes ? piece : array + done, writes ? array + done : piece, count);
    if (status == ROOST_OK) status = roost_wait(ctx);
    if (status == ROOST_OK && writes) status = roost_file_write(file, section, piece, count);
  }
  free(piece);
  return status;
}

roost_status roost_file_verify(roost_file *file) {
  char piece[VERIFY_BYTES];
  for (int i = 0; i < ROOST_FILE_SECTIONS; i++)
    while (file->sums[i].bytes < file->plan.section_bytes[i])
      ROOST_TRY(roost_file_read(file, i, piece,
                                roost_min(sizeof piece, file->plan.section_bytes[i] - file->sums[i].bytes)));
  rewind_sections(file);
  return ROOST_OK;
}

roost_status roost_file_close(roost_file *file, roost_status status) {
  return roost_store_close(&file->store,
                           file->store.writes && status == ROOST_OK ? write_header(file) : status);
}

roost_status roost_load_start(roost_context *ctx, roost_file_place place, roost_file_kind kind,
                              roost_file *file) {
  ROOST_REQUIRE(place.path || place.buffer, "the path or the buffer is NULL");
  ROOST_TRY(roost_host_check(ctx, "buffer", place.buffer));
  ROOST_TRY(roost_refuse_capture(ctx, "allocates a table"));
  return roost_file_open(place, kind, file);
}

roost_status roost_save_check(const roost_context *ctx, roost_file_place place, const size_t *bytes) {
  ROOST_REQUIRE(place.path || bytes, "`bytes` or the path is NULL");
  return roost_host_check(ctx, "buffer", place.buffer);
}

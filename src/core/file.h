/* The file format that all containers share, as docs/files.md gives it: a header, and sections of bytes. */
#ifndef ROOST_CORE_FILE_H
#define ROOST_CORE_FILE_H

#include "core/checksum.h"
#include "core/context.h"
#include "core/store.h"

enum { ROOST_FILE_PARAMETERS = 12, ROOST_FILE_SECTIONS = 4 };

typedef enum roost_file_kind {
  ROOST_FILE_MAP = 1,
  ROOST_FILE_MULTIMAP,
  ROOST_FILE_CUCKOO,
  ROOST_FILE_BLOOM,
  ROOST_FILE_HYPERLOGLOG,
  ROOST_FILE_BITSET,
  ROOST_FILE_ATOMIC,
  ROOST_FILE_LOCKS,
  ROOST_FILE_VECTOR,
  ROOST_FILE_DEQUE
} roost_file_kind;

/* What a container says of itself. */
typedef struct roost_file_plan {
  roost_file_kind kind;
  uint64_t parameters[ROOST_FILE_PARAMETERS];
  uint64_t section_bytes[ROOST_FILE_SECTIONS];
} roost_file_plan;

typedef struct roost_file {
  roost_file_plan plan;
  roost_store store;
  uint64_t stated_sums[ROOST_FILE_SECTIONS];
  roost_checksum sums[ROOST_FILE_SECTIONS]; /* of what has been written or read */
} roost_file;

uint64_t roost_file_bytes(const roost_file_plan *plan);

/* On failure there is nothing to close. An open file has a sound header, and is as long as that says. */
roost_status roost_file_create(roost_file_place place, const roost_file_plan *plan, roost_file *file);
roost_status roost_file_open(roost_file_place place, roost_file_kind kind, roost_file *file);

/* What every load starts with, up to opening the file, and every save. `bytes` is where a buffer's size will
 * go. */
roost_status roost_load_start(roost_context *ctx, roost_file_place place, roost_file_kind kind,
                              roost_file *file);
roost_status roost_save_check(const roost_context *ctx, roost_file_place place, const size_t *bytes);

/* The next bytes of a section. The read that ends a section checks its sum. */
roost_status roost_file_write(roost_file *file, int section, const void *data, size_t bytes);
roost_status roost_file_read(roost_file *file, int section, void *data, size_t bytes);

/* Writes the next bytes of a section from an array on the device, or reads them to there. Waits. */
roost_status roost_file_transfer(roost_context *ctx, roost_file *file, int section, char *array,
                                 uint64_t bytes);

/* Checks every section ahead of the reads. */
roost_status roost_file_verify(roost_file *file);

/* Fails, with `how` in the message. */
static inline roost_status roost_file_damaged(const roost_file *file, const char *how) {
  return ROOST_FAIL(ROOST_ERROR_DATA, "%.300s is damaged: %s", roost_store_name(&file->store), how);
}

/* A new file takes the old one's place only if `status` is ROOST_OK. Returns the first failure. */
roost_status roost_file_close(roost_file *file, roost_status status);

#endif

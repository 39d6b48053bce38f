/* Where a file's bytes are: on a disk, or in a caller's buffer. A file on a disk is replaced whole or not at
 * all. */
#ifndef ROOST_CORE_STORE_H
#define ROOST_CORE_STORE_H

#include "core/error.h"

#include <limits.h>

/* A path, or else a buffer on the host. */
typedef struct roost_file_place {
  const char *path;
  void *buffer;
  size_t bytes;
} roost_file_place;

typedef struct roost_store {
  roost_file_place place; /* `bytes` is also the length of a file that is read */
  int descriptor;
  bool writes;
  char target[PATH_MAX],
      draft[PATH_MAX + 32]; /* the file that a path leads to, and the one that will replace it */
} roost_store;

/* On failure there is nothing to close. */
roost_status roost_store_create(roost_file_place place, uint64_t bytes, roost_store *store);
roost_status roost_store_open(roost_file_place place, roost_store *store);

/* Within the store's bytes. */
roost_status roost_store_write(const roost_store *store, uint64_t offset, const void *data, size_t bytes);
roost_status roost_store_read(const roost_store *store, uint64_t offset, void *data, size_t bytes);

/* Puts a new file in its place if `status` is ROOST_OK, and otherwise removes it. Returns the first failure.
 */
roost_status roost_store_close(const roost_store *store, roost_status status);

/* For messages. */
const char *roost_store_name(const roost_store *store);

#endif

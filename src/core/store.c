#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): sync_file_range */
#include "core/store.h"

#include "core/context.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *roost_store_name(const roost_store *store) {
  return store->place.path ? store->place.path : "the buffer";
}

static roost_status fail(const roost_store *store) {
  return ROOST_FAIL(ROOST_ERROR_IO, "cannot %s %.300s: %m", store->writes ? "write" : "read",
                    store->place.path);
}

static roost_status refuse_irregular(const roost_store *store) {
  return ROOST_FAIL(ROOST_ERROR_IO, "%.300s is not a regular file", store->place.path);
}

/* With its last slash. */
static int folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (int)(slash + 1 - path) : 0;
}

/* The new file takes the place and the permissions of the one that the path leads to. */
static roost_status create_draft(roost_store *store) {
  const char *path = store->place.path;
  struct stat old;
  const bool replaces = stat(path, &old) == 0;
  if (!replaces && (errno != ENOENT || !*path)) return fail(store);
  if (replaces && !S_ISREG(old.st_mode)) return refuse_irregular(store);
  if (replaces && (access(path, W_OK) != 0 || !realpath(path, store->target))) return fail(store);
  if (!replaces) (void)snprintf(store->target, sizeof store->target, "%s", path);
  (void)snprintf(store->draft, sizeof store->draft, "%.*s.roost-%016llx", folder_length(store->target),
                 store->target, (unsigned long long)roost_draw_seed());
  store->descriptor =
      open(store->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? old.st_mode & 0777 : 0666);
  if (store->descriptor < 0) return fail(store);
  if (!replaces) return ROOST_OK;
  /* Only root may give a file away, so the group is tried by itself. */
  (void)!fchown(store->descriptor, (uid_t)-1, old.st_gid);
  (void)!fchown(store->descriptor, old.st_uid, (gid_t)-1);
  (void)fchmod(store->descriptor, old.st_mode & 0777);
  return ROOST_OK;
}

roost_status roost_store_create(roost_file_place place, uint64_t bytes, roost_store *store) {
  store->place = place;
  store->writes = true;
  if (place.path) return create_draft(store);
  if (bytes <= place.bytes) return ROOST_OK;
  return ROOST_FAIL(ROOST_ERROR_SHORT, "the buffer has room for %zu bytes, and needs %llu", place.bytes,
                    (unsigned long long)bytes);
}

roost_status roost_store_open(roost_file_place place, roost_store *store) {
  store->place = place;
  store->writes = false;
  if (!place.path) return ROOST_OK;
  /* A pipe would otherwise keep the call waiting for a writer. */
  store->descriptor = open(place.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (store->descriptor < 0) return fail(store);
  struct stat found;
  if (fstat(store->descriptor, &found) != 0) return roost_store_close(store, fail(store));
  if (!S_ISREG(found.st_mode)) return roost_store_close(store, refuse_irregular(store));
  store->place.bytes = (size_t)found.st_size;
  (void)posix_fadvise(store->descriptor, 0, 0, POSIX_FADV_SEQUENTIAL);
  return ROOST_OK;
}

static roost_status transfer(const roost_store *store, uint64_t offset, char *data, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const off_t at = (off_t)(offset + done);
    const ssize_t moved = store->writes ? pwrite(store->descriptor, data + done, bytes - done, at)
                                        : pread(store->descriptor, data + done, bytes - done, at);
    if (moved == 0) return ROOST_FAIL(ROOST_ERROR_DATA, "%.300s was cut short meanwhile", store->place.path);
    if (moved < 0 && errno != EINTR) return fail(store);
    if (moved > 0) done += (size_t)moved;
  }
  return ROOST_OK;
}

/* The disk starts on each piece at once, and so works while the next is prepared. */
roost_status roost_store_write(const roost_store *store, uint64_t offset, const void *data, size_t bytes) {
  if (!store->place.path) {
    memcpy((char *)store->place.buffer + offset, data, bytes);
    return ROOST_OK;
  }
  ROOST_TRY(transfer(store, offset, (char *)data, bytes));
  (void)sync_file_range(store->descriptor, (off_t)offset, (off_t)bytes, SYNC_FILE_RANGE_WRITE);
  return ROOST_OK;
}

/* Likewise it reads the next piece while this one is used. */
roost_status roost_store_read(const roost_store *store, uint64_t offset, void *data, size_t bytes) {
  if (!store->place.path) {
    memcpy(data, (const char *)store->place.buffer + offset, bytes);
    return ROOST_OK;
  }
  ROOST_TRY(transfer(store, offset, data, bytes));
  (void)posix_fadvise(store->descriptor, (off_t)(offset + bytes), (off_t)bytes, POSIX_FADV_WILLNEED);
  return ROOST_OK;
}

/* The file is in place by now, whether or not its folder can be flushed. */
static void flush_folder(const char *path) {
  char folder[PATH_MAX + 1];
  (void)snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path);
  const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  (void)fsync(descriptor);
  (void)close(descriptor);
}

roost_status roost_store_close(const roost_store *store, roost_status status) {
  if (!store->place.path) return status;
  if (store->writes && status == ROOST_OK && fsync(store->descriptor) != 0) status = fail(store);
  (void)close(store->descriptor);
  if (!store->writes) return status;
  if (status == ROOST_OK && rename(store->draft, store->target) != 0) status = fail(store);
  if (status == ROOST_OK)
    flush_folder(store->target);
  else
    (void)unlink(store->draft);
  return status;
}

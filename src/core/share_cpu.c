/* Memory in a file that has no name, and so goes with its last user. Others open it through /proc. */
#define _GNU_SOURCE /* NOLINT: for memfd_create */
#include "core/memory.h"
#include "core/share.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PROCESS, DESCRIPTOR, INODE };

/* At the start of the file. */
typedef struct header {
  _Alignas(ROOST_ALIGNMENT) size_t bytes;
  int descriptor; /* in the process that made it */
} header;

static header *map_file(int descriptor, size_t bytes) {
  void *start = mmap(NULL, sizeof(header) + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (start == MAP_FAILED) return NULL;
  (void)madvise(start, sizeof(header) + bytes, MADV_HUGEPAGE);
  return start;
}

static void *allocate(void *user, size_t bytes, void *stream) {
  (void)user, (void)stream;
  const int descriptor = memfd_create("roost", MFD_CLOEXEC);
  if (descriptor < 0) return NULL;
  header *start = ftruncate(descriptor, (off_t)(sizeof(header) + bytes)) ? NULL : map_file(descriptor, bytes);
  if (start)
    *start = (header){bytes, descriptor};
  else
    (void)close(descriptor);
  return start ? start + 1 : NULL;
}

static void unmap(void *user, void *memory, void *stream) {
  (void)user, (void)stream;
  header *start = (header *)memory - 1;
  (void)munmap(start, sizeof *start + start->bytes);
}

static void release(void *user, void *memory, void *stream) {
  (void)close(((header *)memory - 1)->descriptor);
  unmap(user, memory, stream);
}

static roost_status name_memory(void *memory, roost_memory_name *name) {
  const int descriptor = ((header *)memory - 1)->descriptor;
  struct stat file;
  if (fstat(descriptor, &file))
    return ROOST_FAIL(ROOST_ERROR_IO, "the shared memory has been closed: %s", strerror(errno));
  *name = (roost_memory_name){
      {[PROCESS] = (uint64_t)getpid(), [DESCRIPTOR] = (uint64_t)descriptor, [INODE] = file.st_ino}};
  return ROOST_OK;
}

/* The descriptor may since have become another file's. */
static roost_status map_memory(const roost_memory_name *name, uint64_t bytes, void **memory) {
  char path[64];
  struct stat file;
  (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)name->words[PROCESS],
                 (int)name->words[DESCRIPTOR]);
  if (stat(path, &file) || file.st_ino != name->words[INODE] ||
      (uint64_t)file.st_size != sizeof(header) + bytes)
    return ROOST_FAIL(ROOST_ERROR_IO, "the ticket's container is gone, or is another user's or machine's");
  const int descriptor = open(path, O_RDWR | O_CLOEXEC);
  header *start = descriptor < 0 ? NULL : map_file(descriptor, bytes);
  const int error = errno;
  if (descriptor >= 0) (void)close(descriptor);
  if (!start) return ROOST_FAIL(ROOST_ERROR_IO, "cannot map %s: %s", path, strerror(error));
  *memory = start + 1;
  return ROOST_OK;
}

const roost_share_ops roost_cpu_share_ops = {{allocate, release, NULL}, name_memory, map_memory, unmap};

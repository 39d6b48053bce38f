/* The CPU's built-in allocator. It keeps a few large blocks for reuse, as a GPU's pool does: the system would
 * clear their pages again, which takes a third of the time of a call that makes a table. */
#include "core/pool_cpu.h"

#include "core/memory.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  /* malloc keeps smaller blocks itself. */
  MIN_KEPT_BYTES = 32 << 20,
  KEPT_BLOCKS = 4,
  /* Of the machine's memory, the most that all the kept blocks have. */
  KEPT_SHARE = 8,
  /* Tables that are sized by an estimate differ a little, so a large block has this share more. Its pages
     cost nothing until they are used. */
  SPARE_SHARE = 16
};

/* Containers outlive contexts, so these belong to the process. They need no lock, which a fork could strand.
 */
static void *kept[KEPT_BLOCKS];

static void *swap_kept(unsigned place, void *block) {
  return __atomic_exchange_n(&kept[place], block, __ATOMIC_ACQ_REL);
}

void roost_host_trim(void) {
  for (unsigned place = 0; place < KEPT_BLOCKS; place++)
    free(swap_kept(place, NULL));
}

static void *take_kept(size_t bytes) {
  for (unsigned place = 0; place < KEPT_BLOCKS; place++) {
    void *block = swap_kept(place, NULL);
    const size_t room = malloc_usable_size(block);
    if (room >= bytes && room - bytes <= 2 * (bytes / SPARE_SHARE)) return block;
    free(swap_kept(place, block));
  }
  return NULL;
}

/* Random access to a large table would otherwise miss the TLB every time. */
void *roost_host_allocate(size_t bytes) {
  const bool huge = bytes >= ROOST_HUGE_PAGE_BYTES;
  void *memory = bytes >= MIN_KEPT_BYTES ? take_kept(bytes) : NULL;
  if (memory) return memory;
  if (bytes >= MIN_KEPT_BYTES) {
    roost_host_trim(); /* so that what is kept adds nothing to a new peak */
    bytes += bytes / SPARE_SHARE;
  }
  if (posix_memalign(&memory, huge ? ROOST_HUGE_PAGE_BYTES : ROOST_ALIGNMENT, bytes) != 0) return NULL;
  if (huge) (void)madvise(memory, bytes - bytes % ROOST_HUGE_PAGE_BYTES, MADV_HUGEPAGE);
  return memory;
}

/* The system may take back the pages of a kept block if it runs short. */
void roost_host_release(void *memory) {
  const size_t bytes = malloc_usable_size(memory);
  if (bytes >= MIN_KEPT_BYTES &&
      bytes <= (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) / KEPT_SHARE / KEPT_BLOCKS) {
    (void)madvise(memory, bytes - bytes % ROOST_HUGE_PAGE_BYTES, MADV_FREE);
    for (unsigned place = 0; place < KEPT_BLOCKS && memory; place++)
      memory = swap_kept(place, memory);
  }
  free(memory);
}

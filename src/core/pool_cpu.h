/* Host memory, for any thread. */
#ifndef ROOST_CORE_POOL_CPU_H
#define ROOST_CORE_POOL_CPU_H

#include <stddef.h>

enum { ROOST_HUGE_PAGE_BYTES = 2 << 20 };

/* NULL if there is none. */
void *roost_host_allocate(size_t bytes);
void roost_host_release(void *memory);

/* Gives the blocks that are kept for reuse back to the system. */
void roost_host_trim(void);

#endif

/* CPU threads. Every parallel region of the library starts here. */
#ifndef ROOST_CORE_THREADS_H
#define ROOST_CORE_THREADS_H

#include "core/context.h"

/* Items `begin` to `end - 1` of a job. `thread` is below the job's thread count. */
typedef void (*roost_task)(void *state, uint64_t begin, uint64_t end, int thread);

/* Makes threads safe across fork, and returns the number to use if `wanted` (0 for the default) are asked
 * for. */
ROOST_INTERNAL int roost_threads_init(int wanted);

/* The threads that are worth waking for `items`, if each should get at least `least` of them. */
ROOST_INTERNAL int roost_threads_for(const roost_context *ctx, uint64_t items, uint64_t least);

/* Runs the task on pieces of `grain` items, each taken by the next free thread. A single thread gets all the
 * items as one piece. */
ROOST_INTERNAL void roost_threads_run(const roost_context *ctx, int threads, uint64_t items, uint64_t grain,
                                      roost_task task, void *state);

/* Waits for another thread to release-store the value. Pieces start in order, so one may wait for an earlier
 * one. */
void roost_threads_await(const uint64_t *word, uint64_t value);

#endif

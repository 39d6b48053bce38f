#include "core/threads.h"

#include <omp.h>
#include <pthread.h>
#include <roost/kernel/atomic_word.h>
#include <sched.h>

/* A few microseconds. After that, the thread waited for may need this core. */
enum { SPINS = 256 };

/* libgomp would wait in a forked child for threads that only the parent has. LLVM's runtime sees to that
 * itself, and would hang if it were paused while another thread uses it. */
static void stop_threads(void) {
#ifndef KMP_VERSION_MAJOR
  (void)omp_pause_resource_all(omp_pause_hard);
#endif
}

static void register_fork_handler(void) {
  (void)pthread_atfork(stop_threads, NULL, NULL);
}

int roost_threads_init(int wanted) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  (void)pthread_once(&once, register_fork_handler);
  return wanted ? wanted : (int)roost_min((uint64_t)omp_get_max_threads(), ROOST_MAX_THREADS);
}

int roost_threads_for(const roost_context *ctx, uint64_t items, uint64_t least) {
  return (int)roost_max(1, roost_min((uint64_t)ctx->threads, items / least));
}

void roost_threads_run(const roost_context *ctx, int threads, uint64_t items, uint64_t grain, roost_task task,
                       void *state) {
  if (items == 0) return;
  if (threads == 1) {
    task(state, 0, items, 0);
    return;
  }
  _Alignas(64) uint64_t next = 0;
  /* libgomp ends the threads that a smaller team leaves out, and would have to start them again. */
#pragma omp parallel num_threads(ctx->threads)
  for (const int thread = omp_get_thread_num(); thread < threads;) {
    uint64_t first = roost_word_add(&next, 8, grain);
    if (first >= items) break;
    task(state, first, roost_min(items, first + grain), thread);
  }
}

void roost_threads_await(const uint64_t *word, uint64_t value) {
  for (uint64_t tries = 1; roost_word_load_in(word, 8, ROOST_ACQUIRE) != value; tries++) {
#ifdef __x86_64__
    __builtin_ia32_pause(); /* leaves the core to its other thread */
#endif
    if (tries % SPINS == 0) (void)sched_yield();
  }
}

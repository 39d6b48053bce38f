/* The CPU back end. Work is done when a call returns, so there is nothing to wait for. */
#include "core/memory.h"
#include "core/pool_cpu.h"
#include "core/threads.h"

#include <roost/kernel/record.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {

  /* For systems that do not say. */
  USUAL_CACHE_BYTES = 1 << 20,
  /* Enough streaming to pay for waking a thread. */
  STREAM_GRAIN_BYTES = 1 << 20
};

static void *allocate(void *user, size_t bytes, void *stream) {
  (void)user, (void)stream;
  return roost_host_allocate(bytes);
}

static void release(void *user, void *memory, void *stream) {
  (void)user, (void)stream;
  roost_host_release(memory);
}

static roost_isa best_isa(void) {
#ifdef __x86_64__
  bool avx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  if (avx2) return avx512 ? ROOST_ISA_AVX512 : ROOST_ISA_AVX2;
#endif
  return ROOST_ISA_PORTABLE;
}

static roost_status open_cpu(roost_context *ctx) {
  static const char *const isa_names[] = {"", "portable", "AVX2", "AVX-512"};
  ctx->mailbox = calloc(1, sizeof *ctx->mailbox);
  if (!ctx->mailbox) return ROOST_FAIL(ROOST_ERROR_NO_MEMORY, "no host memory for a context");
  long cache_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
  ctx->device = 0;
  if (ctx->isa == ROOST_ISA_BEST || ctx->isa > best_isa()) ctx->isa = best_isa();
  ctx->builtin_allocator = (roost_allocator){allocate, release, NULL};
  ctx->hardware =
      (roost_hardware){.units = (uint32_t)ctx->threads,
                       .cache_bytes = cache_bytes > 0 ? (uint64_t)cache_bytes : USUAL_CACHE_BYTES};
  (void)snprintf(ctx->name, sizeof ctx->name, "CPU (%d thread%s, %s)", ctx->threads,
                 ctx->threads > 1 ? "s" : "", isa_names[ctx->isa]);
  return ROOST_OK;
}

static void close_cpu(roost_context *ctx) {
  free(ctx->mailbox);
}

static roost_status succeed(roost_context *ctx) {
  (void)ctx;
  return ROOST_OK;
}

static roost_status trim(roost_context *ctx) {
  (void)ctx;
  roost_host_trim();
  return ROOST_OK;
}

static void leave(roost_context *ctx) {
  (void)ctx;
}

static roost_status is_idle(roost_context *ctx, bool *idle) {
  (void)ctx;
  *idle = true;
  return ROOST_OK;
}

static roost_status set_stream(roost_context *ctx, void *stream) {
  (void)ctx;
  ROOST_REQUIRE(!stream, "a CPU context has no stream");
  return ROOST_OK;
}

static roost_place place(const roost_context *ctx, const void *address) {
  (void)ctx, (void)address;
  return ROOST_ON_DEVICE;
}

typedef struct stream_job {
  char *to;
  const char *from;
  uint64_t item;
  uint32_t item_size;
} stream_job;

static void run_stream(const roost_context *ctx, size_t bytes, roost_task task, stream_job job) {
  roost_threads_run(ctx, roost_threads_for(ctx, bytes, STREAM_GRAIN_BYTES), bytes, ROOST_HUGE_PAGE_BYTES,
                    task, &job);
}

static void copy_piece(void *state, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  const stream_job *job = state;
  memcpy(job->to + begin, job->from + begin, end - begin);
}

static roost_status copy(roost_context *ctx, void *to, const void *from, size_t bytes) {
  run_stream(ctx, bytes, copy_piece, (stream_job){.to = to, .from = from});
  return ROOST_OK;
}

static void fill_piece(void *state, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  stream_job job = *(const stream_job *)state;
  if (job.item_size == 1) {
    memset(job.to + begin, (int)job.item, end - begin);
    return;
  }
  for (uint32_t size = job.item_size; size < 8; size *= 2)
    job.item |= job.item << 8 * size;
  for (; begin + 8 <= end; begin += 8)
    memcpy(job.to + begin, &job.item, 8);
  memcpy(job.to + begin, &job.item, end - begin);
}

static roost_status fill(roost_context *ctx, void *array, uint64_t count, uint64_t item, uint32_t item_size) {
  run_stream(ctx, count * item_size, fill_piece,
             (stream_job){.to = array, .item = item, .item_size = item_size});
  return ROOST_OK;
}

/* A team's threads are held to a GPU's limits, so that a mistake shows on either back end. */
static roost_status load(roost_context *ctx, const roost_kernel *kernel, roost_loaded *loaded) {
  (void)ctx;
  *loaded = (roost_loaded){.kernel = kernel,
                           .threads = 1,
                           .max_threads = kernel->max_threads ? kernel->max_threads : ROOST_MAX_TEAM_THREADS,
                           .max_scratch_bytes = ROOST_MAX_CPU_TEAM_SCRATCH};
  return ROOST_OK;
}

const roost_backend_ops roost_cpu_ops = {
    .open = open_cpu,
    .close = close_cpu,
    .enter = succeed,
    .leave = leave,
    .wait = succeed,
    .wait_for_device = succeed,
    .trim = trim,
    .is_idle = is_idle,
    .set_stream = set_stream,
    .place = place,
    .copy = copy,
    .fill = fill,
    .load = load,
    .alloc_pinned = roost_host_allocate,
    .free_pinned = roost_host_release,
    .events = &roost_cpu_event_ops,
};

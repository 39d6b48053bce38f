/* Kernels on CPU threads. A range's pieces depend on its size alone, and are joined in order, so that no
 * result depends on the threads. */
#include "core/threads.h"
#include "primitives/pack.h"
#include "primitives/run.h"

#include <omp.h>

/* About what waking the threads costs. */
#define WAKING_SECONDS 20e-6

enum {
  /* This many of even the lightest indices are worth waking the threads for. */
  LARGE_RANGE = 1 << 17,
  /* On the stack: a piece's values or items, or all the pieces' values. It stays in a core's L2
     cache. */
  BUFFER_BYTES = 64 << 10,
  MAX_BUFFERED = 16 << 10,
  /* With no turns to wait for, short pieces let a selection's reads and writes overlap. Its result is the
     same. */
  LONE_SELECT_BYTES = 4 << 10,
  /* Enough to even out, and few enough for each to be a long stream. */
  GRAINS_PER_THREAD = 64,
  /* Even a tiny range has up to 2^this pieces, in case its indices are heavy. Each costs a light one some 20
     ns. */
  MIN_PIECES_SHIFT = 4,
  /* In the course of a small range, since its later indices may be heavier than its first. */
  CLOCK_CHECKS = 8,
  /* Rows of a tile long enough for the hardware to prefetch. */
  ROW_SHIFT = 10
};

typedef struct cpu_task {
  /* Pieces of a scan or a selection take turns to join their value to the carry. */
  _Alignas(64) uint64_t turn;

  _Alignas(64) roost_run *run;
  const void *args;
  roost_tiling tiling;
  roost_task work;
  const roost_packer *packer;
  uint64_t first; /* the piece that the threads start from */

  bool alone;   /* no other thread is at work */
  char *memory; /* each piece's value, or each thread's scratch */
  size_t stride;
} cpu_task;

static roost_piece piece_of(const cpu_task *task, uint64_t tile) {
  return (roost_piece){.args = task->args,
                       .box = roost_tile_box(&task->tiling, task->run->kernel->rank, tile)};
}

/* A tile is one index here. */
static void run_line(void *state, uint64_t begin, uint64_t end, int thread) {
  const cpu_task *task = state;
  roost_piece piece = piece_of(task, begin);
  piece.box.end[2] = piece.box.begin[2] + (int64_t)(end - begin);
  piece.teams = task->run->league.teams;
  if (task->memory) piece.buffer = task->memory + (size_t)thread * task->stride;
  task->run->kernel->cpu.run(&piece);
}

static void run_tiles(void *state, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  const cpu_task *task = state;
  for (uint64_t tile = begin; tile < end; tile++) {
    roost_piece piece = piece_of(task, tile);
    if (task->memory) piece.result = task->memory + tile * task->stride;
    task->run->kernel->cpu.run(&piece);
  }
}

static void end_turn(cpu_task *task, uint64_t tile) {
  roost_word_store_in(&task->turn, 8, tile + 1, ROOST_RELEASE);
}

/* Each piece is read from memory once, and waits in the cache for its turn. */
static void scan_pieces(void *state, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  cpu_task *task = state;
  const roost_kernel *kernel = task->run->kernel;
  _Alignas(64) char values[BUFFER_BYTES], total[ROOST_MAX_VALUE_BYTES], before[ROOST_MAX_VALUE_BYTES];
  for (uint64_t tile = begin; tile < end; tile++) {
    roost_piece piece = piece_of(task, tile);
    piece.before = task->alone ? task->run->carry : NULL;
    piece.buffer = values;
    piece.result = total;
    kernel->cpu.run(&piece);
    roost_threads_await(&task->turn, tile);
    piece.before = memcpy(before, task->run->carry, kernel->value_size);
    kernel->cpu.join(task->run->carry, total);
    end_turn(task, tile);
    if (!task->alone) kernel->cpu.finish(&piece);
  }
}

static void select_pieces(void *state, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  cpu_task *task = state;
  roost_run *run = task->run;
  const size_t size = run->kernel->value_size;
  _Alignas(64) char items[BUFFER_BYTES];
  _Alignas(64) bool flags[MAX_BUFFERED];
  for (uint64_t tile = begin; tile < end; tile++) {
    roost_piece piece = piece_of(task, tile);
    piece.buffer = items;
    piece.flags = flags;
    run->kernel->cpu.run(&piece);
    size_t kept = task->packer->count(flags, roost_box_cells(piece.box));
    roost_threads_await(&task->turn, tile);
    uint64_t before = roost_word_get(run->carry, 0, 8);
    roost_word_set(run->carry, 0, 8, before + kept);
    end_turn(task, tile);
    if (kept) task->packer->pack((char *)run->kept + before * size, items, flags, kept, size);
  }
}

/* Nobody knows what an index costs, so the caller's thread starts on a small range, and stops once it has
 * spent as long as waking the others takes and has as much left. */
static void start_alone(cpu_task *task) {
  const uint64_t count = task->tiling.count;
  const double start = omp_get_wtime();
  task->alone = true;

  for (uint64_t end = 1;;
       end = roost_min(count, end + roost_min(3 * end, roost_ceil_div(count, CLOCK_CHECKS)))) {
    task->work(task, task->first, end, 0);
    task->first = end;
    if (end == count) return;
    double spent = omp_get_wtime() - start;
    if (spent > WAKING_SECONDS && spent * (double)(count - end) > WAKING_SECONDS * (double)end) return;
  }
}

static void run_rest(void *state, uint64_t begin, uint64_t end, int thread) {
  cpu_task *task = state;
  task->work(task, task->first + begin, task->first + end, thread);
}

static void share_out(const roost_context *ctx, cpu_task *task, uint64_t threads, bool small) {
  if (threads > 1 && small) start_alone(task);
  uint64_t left = task->tiling.count - task->first;
  if (left == 0) return;
  threads = roost_min(threads, left);
  task->alone = threads == 1;
  uint64_t grain =
      roost_is_chained(task->run->kernel) ? 1 : (left - 1) / ((uint64_t)ctx->threads * GRAINS_PER_THREAD) + 1;
  roost_threads_run(ctx, (int)threads, left, grain, run_rest, task);
}

static roost_status run_teams(roost_context *ctx, cpu_task *task) {
  task->stride = roost_ceil_div(task->run->league.scratch_bytes, ROOST_ALIGNMENT) * ROOST_ALIGNMENT;
  uint64_t threads = roost_min(roost_min((uint64_t)ctx->threads, task->tiling.count),
                               ctx->scratch_limit / roost_max(task->stride, 1));
  roost_arena arena = {NULL, threads * task->stride};
  if (!roost_scratch_get(ctx, &arena)) return ROOST_ERROR_NO_MEMORY;
  task->memory = arena.base;
  share_out(ctx, task, threads, false);
  return ROOST_OK;
}

static void reduce(const roost_context *ctx, cpu_task *task, bool small) {
  const roost_kernel *kernel = task->run->kernel;
  _Alignas(64) char values[BUFFER_BYTES];
  task->memory = values;
  task->stride = kernel->value_size;
  share_out(ctx, task, (uint64_t)ctx->threads, small);
  for (uint64_t tile = 0; tile < task->tiling.count; tile++)
    kernel->cpu.join(task->run->carry, values + tile * task->stride);
  task->memory = NULL;
}

/* The square root keeps pieces both many and long. */
static roost_tiling pieces_of(const roost_context *ctx, const roost_kernel *kernel, roost_box box) {
  const bool selects_alone = kernel->pattern == ROOST_PATTERN_SELECT && ctx->threads == 1;
  const uint64_t buffered =
      roost_min(MAX_BUFFERED, (selects_alone ? LONE_SELECT_BYTES : BUFFER_BYTES) / kernel->value_size);
  const uint32_t bits = roost_ceil_log2(roost_box_cells(box));
  uint32_t shift = (uint32_t)roost_min(bits / 2 + 3, roost_max(bits, MIN_PIECES_SHIFT) - MIN_PIECES_SHIFT);
  if (roost_is_chained(kernel)) shift = (uint32_t)roost_min(shift, 63 - roost_leading_zeros(buffered));
  for (;; shift++) {
    roost_tiling tiling = roost_tiling_of(kernel, box, shift, ROW_SHIFT);
    if (kernel->pattern != ROOST_PATTERN_REDUCE || tiling.count <= buffered) return tiling;
  }
}

roost_status roost_run_cpu(roost_context *ctx, roost_run *run, roost_box box, const void *args, bool last) {
  const roost_kernel *kernel = run->kernel;
  static const roost_task works[] = {run_tiles, run_tiles, scan_pieces, select_pieces};
  const roost_pattern pattern = kernel->pattern;
  const bool small = roost_box_cells(box) < LARGE_RANGE;
  const bool by_index = pattern == ROOST_PATTERN_TEAM || (pattern == ROOST_PATTERN_FOR && kernel->rank == 1);
  cpu_task task = {.run = run,
                   .args = args,
                   .tiling = by_index ? roost_tiling_of(kernel, box, 0, 0) : pieces_of(ctx, kernel, box),
                   .work = by_index ? run_line : works[pattern],
                   .packer = ROOST_ISA_PICK(ctx, roost_packer)};
  if (pattern == ROOST_PATTERN_TEAM) return run_teams(ctx, &task);
  if (run->ranges == 0 && kernel->cpu.identity) kernel->cpu.identity(run->carry);
  if (pattern == ROOST_PATTERN_REDUCE)
    reduce(ctx, &task, small);
  else
    share_out(ctx, &task, (uint64_t)ctx->threads, small);
  if (last && run->result) memcpy(run->result, run->carry, roost_result_size(kernel));
  return ROOST_OK;
}

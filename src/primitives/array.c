/* The ready-made calls: their checks, and their kernels run over each chunk of the arrays. */
#include "core/arrays.h"
#include "core/whole.h"
#include "primitives/builtin.h"
#include "primitives/run.h"

#include <roost/array.h>
#include <roost/partition.h>

enum { TO, FROM, INDICES, FLAGS };

typedef struct array_call {
  roost_run run;
  roost_bulk_call bulk;
  roost_builtin_args args;
  uint64_t made; /* items that a selection has given to the host */
} array_call;

static const roost_builtins *builtins(const roost_context *ctx) {
#ifdef ROOST_WITH_CUDA
  if (ctx->backend == ROOST_BACKEND_CUDA) return &roost_builtins_cuda;
#endif
  return ROOST_ISA_PICK(ctx, roost_builtins);
}

static roost_status movers_for(const roost_context *ctx, size_t item_size, const roost_movers **movers) {
  ROOST_TRY(roost_item_size_check(item_size));
  *movers = &builtins(ctx)->movers[roost_ceil_log2(item_size)];
  return ROOST_OK;
}

static void point_at(array_call *call, const roost_chunk *chunk) {
  bool scatters = call->bulk.whole.direction == ROOST_OUTPUT;
  call->args.to = chunk->whole && scatters ? chunk->whole : chunk->arrays[TO];
  call->args.from = chunk->whole && !scatters ? chunk->whole : chunk->arrays[FROM];
  call->args.indices = chunk->arrays[INDICES];
  call->args.flags = chunk->arrays[FLAGS];
  call->args.offset = chunk->first;
}

static roost_status run_chunk(roost_context *ctx, roost_chunk *chunk, void *state) {
  array_call *call = state;
  point_at(call, chunk);
  return roost_run_range(ctx, &call->run, roost_line(0, chunk->rows), &call->args,
                         chunk->first + chunk->rows == call->bulk.rows);
}

static roost_status run_call(roost_context *ctx, array_call *call, uint64_t n) {
  if (n == 0 && call->run.result)
    return roost_run_range(ctx, &call->run, roost_line(0, 0), &call->args, true);
  call->bulk.rows = n;
  call->bulk.state = call;
  if (!call->bulk.work) call->bulk.work = run_chunk;
  return roost_bulk_run(ctx, &call->bulk);
}

/* As a sequence's kernel takes it. */
static uint64_t sequence_term(const void *given, uint32_t size, bool real, uint64_t otherwise) {
  uint64_t word = 0;
  if (!given) return real ? roost_bits_of_f64((double)otherwise) : otherwise;
  memcpy(&word, given, size);
  return real ? roost_bits_of_f64(roost_word_to_real(word, size)) : word;
}

static roost_status sequence(roost_context *ctx, void *array, uint64_t n, roost_type type, const void *first,
                             const void *step) {
  uint32_t size;
  const roost_movers *movers;
  ROOST_TRY(roost_type_check(type, &size));
  ROOST_TRY(movers_for(ctx, size, &movers));
  bool real = type >= ROOST_F32;
  array_call call = {
      .run.kernel = real ? movers->float_sequence : movers->sequence,
      .bulk.arrays[TO] = {"array", array, size, ROOST_OUTPUT},
      .args = {.first = sequence_term(first, size, real, 0), .step = sequence_term(step, size, real, 1)}};
  return run_call(ctx, &call, n);
}

roost_status roost_sequence(roost_context *ctx, void *array, uint64_t n, roost_type type, const void *first,
                            const void *step) {
  ROOST_CALL(ctx, sequence(ctx, array, n, type, first, step));
}

/* The indices point into the array numbered `indexed`, which has `limit` items. */
static roost_status move(roost_context *ctx, const roost_kernel *kernel, int indexed, void *to,
                         const void *from, uint64_t limit, size_t item_size, const void *indices, uint64_t n,
                         size_t index_size) {
  ROOST_TRY(roost_index_size_check("index_size", index_size));
  array_call call = {
      .run.kernel = kernel,
      .bulk = {.arrays = {[TO] = {"to", to, (uint32_t)item_size, ROOST_OUTPUT},
                          [FROM] = {"from", (void *)from, (uint32_t)item_size, ROOST_INPUT},
                          [INDICES] = {"indices", (void *)indices, (uint32_t)index_size, ROOST_INPUT}},
               .whole_items = limit,
               .unaligned = kernel == builtins(ctx)->gather_any},
      .args = {.limit = limit,
               .index_size = (uint32_t)index_size,
               .item_size = (uint32_t)item_size,
               .fault = &ctx->mailbox->faults[ROOST_FAULT_INDEX]}};
  const roost_whole apart[] = {roost_whole_output("to", to, item_size, indexed == TO ? limit : n),
                               roost_whole_input("from", from, item_size, indexed == FROM ? limit : n)};
  ROOST_TRY(roost_array_check(&call.bulk.arrays[INDICES], n));
  ROOST_TRY(roost_whole_check_apart(apart, 2, false));
  call.bulk.whole = call.bulk.arrays[indexed];
  call.bulk.arrays[indexed].item_size = 0;
  return run_call(ctx, &call, n);
}

static roost_status gather(roost_context *ctx, void *to, const void *from, uint64_t from_count,
                           size_t item_size, const void *indices, uint64_t n, size_t index_size) {
  ROOST_TRY(roost_wide_size_check("item_size", item_size));
  const bool words = 8 % item_size == 0 && ((uintptr_t)to | (uintptr_t)from) % item_size == 0;
  const roost_builtins *kernels = builtins(ctx);
  return move(ctx, words ? kernels->movers[roost_ceil_log2(item_size)].gather : kernels->gather_any, FROM, to,
              from, from_count, item_size, indices, n, index_size);
}

roost_status roost_gather(roost_context *ctx, void *to, const void *from, uint64_t from_count,
                          size_t item_size, const void *indices, uint64_t n, size_t index_size) {
  ROOST_CALL(ctx, gather(ctx, to, from, from_count, item_size, indices, n, index_size));
}

roost_status roost_unpartition(roost_context *ctx, void *to, const void *answers, size_t answer_size,
                               const uint32_t *places, uint64_t n) {
  ROOST_CALL(ctx, gather(ctx, to, answers, n, answer_size, places, n, sizeof *places));
}

static roost_status scatter(roost_context *ctx, void *to, uint64_t to_count, const void *from,
                            size_t item_size, const void *indices, uint64_t n, size_t index_size) {
  const roost_movers *movers;
  ROOST_TRY(movers_for(ctx, item_size, &movers));
  return move(ctx, movers->scatter, TO, to, from, to_count, item_size, indices, n, index_size);
}

roost_status roost_scatter(roost_context *ctx, void *to, uint64_t to_count, const void *from,
                           size_t item_size, const void *indices, uint64_t n, size_t index_size) {
  ROOST_CALL(ctx, scatter(ctx, to, to_count, from, item_size, indices, n, index_size));
}

typedef enum combining { REDUCE, INCLUSIVE, EXCLUSIVE } combining;

static roost_status combine(roost_context *ctx, combining how, void *to, const void *from, uint64_t n,
                            roost_op op, roost_type type, void *result) {
  uint32_t size;
  roost_arithmetic arithmetic;
  ROOST_TRY(roost_arithmetic_pick(op, type, &arithmetic, &size));
  const roost_combiners kernels = builtins(ctx)->combiners[arithmetic];
  array_call call = {.run.kernel = how == REDUCE ? kernels.reduce : kernels.scan,
                     .bulk.arrays = {[TO] = {"to", to, how == REDUCE ? 0 : size, ROOST_OUTPUT},
                                     [FROM] = {"from", (void *)from, size, ROOST_INPUT}},
                     .args.inclusive = how == INCLUSIVE};
  ROOST_TRY(roost_run_aim(ctx, &call.run, how == REDUCE ? "result" : "total", result));
  return run_call(ctx, &call, n);
}

roost_status roost_reduce(roost_context *ctx, const void *from, uint64_t n, roost_op op, roost_type type,
                          void *result) {
  ROOST_CALL(ctx, combine(ctx, REDUCE, NULL, from, n, op, type, result));
}

roost_status roost_inclusive_scan(roost_context *ctx, void *to, const void *from, uint64_t n, roost_op op,
                                  roost_type type, void *total) {
  ROOST_CALL(ctx, combine(ctx, INCLUSIVE, to, from, n, op, type, total));
}

roost_status roost_exclusive_scan(roost_context *ctx, void *to, const void *from, uint64_t n, roost_op op,
                                  roost_type type, void *total) {
  ROOST_CALL(ctx, combine(ctx, EXCLUSIVE, to, from, n, op, type, total));
}

/* On the device, the run's carry says where each chunk's items go. */
static roost_status select_chunk(roost_context *ctx, roost_chunk *chunk, void *state) {
  chunk->output_rows = 0;
  return run_chunk(ctx, chunk, state);
}

/* For the host each chunk is a run of its own, whose count says how much to copy. */
static roost_status select_staged_chunk(roost_context *ctx, roost_chunk *chunk, void *state) {
  array_call *call = state;
  uint64_t made;
  roost_run run = {.kernel = call->run.kernel, .kept = chunk->arrays[TO]};
  point_at(call, chunk);
  ROOST_TRY(roost_run_aim(ctx, &run, "count", &made));
  ROOST_TRY(roost_run_range(ctx, &run, roost_line(0, chunk->rows), &call->args, true));
  chunk->output_rows = (uint32_t)made;
  call->made += made;
  return ROOST_OK;
}

/* It keeps the indices if `from` is left out. */
static roost_status select_flagged(roost_context *ctx, const roost_kernel *kernel, void *to, roost_array from,
                                   const uint8_t *flags, uint64_t n, uint64_t *count) {
  array_call call = {.run = {.kernel = kernel, .kept = to},
                     .bulk.arrays = {[TO] = {"to", to, kernel->value_size, ROOST_OUTPUT},
                                     [FROM] = from,
                                     [FLAGS] = {"flags", (void *)flags, 1, ROOST_INPUT}}};
  bool staged = false;
  if (n) ROOST_TRY(roost_array_locate(ctx, &call.bulk.arrays[TO], &staged));
  call.bulk.work = staged ? select_staged_chunk : select_chunk;
  ROOST_TRY(roost_run_aim(ctx, &call.run, "count", count));
  ROOST_TRY(run_call(ctx, &call, n));
  if (!staged || !count) return ROOST_OK;
  ROOST_TRY(ctx->ops->copy(ctx, count, &call.made, sizeof *count));
  return roost_wait(ctx);
}

static roost_status select_items(roost_context *ctx, void *to, const void *from, size_t item_size,
                                 const uint8_t *flags, uint64_t n, uint64_t *count) {
  const roost_movers *movers;
  ROOST_TRY(movers_for(ctx, item_size, &movers));
  return select_flagged(ctx, movers->select, to,
                        (roost_array){"from", (void *)from, (uint32_t)item_size, ROOST_INPUT}, flags, n,
                        count);
}

roost_status roost_select(roost_context *ctx, void *to, const void *from, size_t item_size,
                          const uint8_t *flags, uint64_t n, uint64_t *count) {
  ROOST_CALL(ctx, select_items(ctx, to, from, item_size, flags, n, count));
}

static roost_status select_indices(roost_context *ctx, void *to, size_t index_size, const uint8_t *flags,
                                   uint64_t n, uint64_t *count) {
  const roost_movers *movers;
  ROOST_TRY(roost_index_size_check("index_size", index_size));
  ROOST_TRY(movers_for(ctx, index_size, &movers));
  if (index_size == 4 && n > (uint64_t)UINT32_MAX + 1)
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "the indices of %llu flags do not fit 4 bytes",
                      (unsigned long long)n);
  return select_flagged(ctx, movers->select_indices, to, (roost_array){0}, flags, n, count);
}

roost_status roost_select_indices(roost_context *ctx, void *to, size_t index_size, const uint8_t *flags,
                                  uint64_t n, uint64_t *count) {
  ROOST_CALL(ctx, select_indices(ctx, to, index_size, flags, n, count));
}

/* The calls on ranges of a bitset, and on whole ones. */
#include "bitset/sweep.h"

#include "core/whole.h"
#include "primitives/run.h"

#include <inttypes.h>
#include <roost/bitset.h>

static const roost_sweeps *sweeps(const roost_context *ctx) {
#ifdef ROOST_WITH_CUDA
  if (ctx->backend == ROOST_BACKEND_CUDA) return &roost_sweeps_cuda;
#endif
  return ROOST_ISA_PICK(ctx, roost_sweeps);
}

static roost_status sweep(roost_context *ctx, roost_run *run, roost_sweep_args args, uint64_t begin,
                          uint64_t end) {
  const uint64_t words = sweeps(ctx)->unit_words;
  if (begin == end && !run->result) return ROOST_OK;
  args.first = begin / 64, args.head = ((uint64_t)1 << begin % 64) - 1;
  args.last = (end - 1) / 64, args.tail = ~(uint64_t)1 << (end - 1) % 64;
  return roost_run_range(ctx, run,
                         begin == end
                             ? roost_line(0, 0)
                             : roost_line((int64_t)(args.first / words), (int64_t)(args.last / words + 1)),
                         &args, true);
}

roost_status roost_sweep_change(roost_context *ctx, const roost_flat *flat, uint64_t begin, uint64_t end,
                                roost_bit_change change) {
  return sweep(ctx, &(roost_run){.kernel = sweeps(ctx)->change},
               (roost_sweep_args){.words = (uint64_t *)flat->memory, .change = change}, begin, end);
}

static roost_status count_ones(roost_context *ctx, const roost_flat *flat, uint64_t begin, uint64_t end,
                               uint64_t *count) {
  roost_run run = {.kernel = sweeps(ctx)->count};
  ROOST_TRY(roost_run_aim(ctx, &run, "count", count));
  return sweep(ctx, &run, (roost_sweep_args){.words = (uint64_t *)flat->memory}, begin, end);
}

static roost_status check_range(const roost_context *ctx, const roost_bitset *bits, uint64_t begin,
                                uint64_t end) {
  ROOST_TRY(roost_flat_check(ctx, &roost_bitset_kind, bits));
  if (begin <= end && end <= roost_bitset_size(bits)) return ROOST_OK;
  return ROOST_FAIL(ROOST_ERROR_RANGE, "%" PRIu64 " to %" PRIu64 " is no range of %" PRIu64 " bits", begin,
                    end, roost_bitset_size(bits));
}

static roost_status change_range(roost_context *ctx, roost_bitset *bits, uint64_t begin, uint64_t end,
                                 roost_bit_change change) {
  ROOST_TRY(check_range(ctx, bits, begin, end));
  return roost_sweep_change(ctx, (const roost_flat *)bits, begin, end, change);
}

roost_status roost_bitset_set_range(roost_context *ctx, roost_bitset *bits, uint64_t begin, uint64_t end) {
  ROOST_CALL(ctx, change_range(ctx, bits, begin, end, ROOST_BIT_SET));
}

roost_status roost_bitset_reset_range(roost_context *ctx, roost_bitset *bits, uint64_t begin, uint64_t end) {
  ROOST_CALL(ctx, change_range(ctx, bits, begin, end, ROOST_BIT_RESET));
}

roost_status roost_bitset_flip_range(roost_context *ctx, roost_bitset *bits, uint64_t begin, uint64_t end) {
  ROOST_CALL(ctx, change_range(ctx, bits, begin, end, ROOST_BIT_FLIP));
}

static roost_status count_range(roost_context *ctx, const roost_bitset *bits, uint64_t begin, uint64_t end,
                                uint64_t *count) {
  ROOST_TRY(check_range(ctx, bits, begin, end));
  return count_ones(ctx, (const roost_flat *)bits, begin, end, count);
}

static roost_status count_all(roost_context *ctx, const roost_bitset *bits, uint64_t *count) {
  ROOST_TRY(roost_flat_check(ctx, &roost_bitset_kind, bits));
  return count_ones(ctx, (const roost_flat *)bits, 0, roost_bitset_size(bits), count);
}

roost_status roost_bitset_count_range(roost_context *ctx, const roost_bitset *bits, uint64_t begin,
                                      uint64_t end, uint64_t *count) {
  ROOST_CALL(ctx, count_range(ctx, bits, begin, end, count));
}

roost_status roost_bitset_count(roost_context *ctx, const roost_bitset *bits, uint64_t *count) {
  ROOST_CALL(ctx, count_all(ctx, bits, count));
}

/* Answers `if_found` if some bit is `sought`. Stretches that grow find an early one at little cost. */
static roost_status seek(roost_context *ctx, const roost_bitset *bits, bool sought, bool if_found,
                         bool *answer) {
  const uint64_t first_stretch = ctx->backend == ROOST_BACKEND_CUDA ? 1 << 28 : 1 << 16, growth = 16;
  ROOST_TRY(roost_flat_check(ctx, &roost_bitset_kind, bits));
  ROOST_REQUIRE(answer, "answer is NULL");
  ROOST_TRY(roost_host_check(ctx, "answer", answer));
  bool found = false;
  for (uint64_t begin = 0, end, ones; !found && begin < roost_bitset_size(bits); begin = end) {
    end = roost_min(roost_bitset_size(bits), first_stretch + begin * growth);
    ROOST_TRY(count_ones(ctx, (const roost_flat *)bits, begin, end, &ones));
    found = ones != (sought ? 0 : end - begin);
  }
  *answer = found == if_found;
  return ROOST_OK;
}

roost_status roost_bitset_any(roost_context *ctx, const roost_bitset *bits, bool *answer) {
  ROOST_CALL(ctx, seek(ctx, bits, true, true, answer));
}

roost_status roost_bitset_all(roost_context *ctx, const roost_bitset *bits, bool *answer) {
  ROOST_CALL(ctx, seek(ctx, bits, false, false, answer));
}

roost_status roost_bitset_none(roost_context *ctx, const roost_bitset *bits, bool *answer) {
  ROOST_CALL(ctx, seek(ctx, bits, true, false, answer));
}

static roost_status combine(roost_context *ctx, roost_bitset *bits, const roost_bitset *other,
                            roost_bit_change change, bool inverts) {
  ROOST_TRY(roost_flat_check(ctx, &roost_bitset_kind, bits));
  ROOST_TRY(roost_flat_check(ctx, &roost_bitset_kind, other));
  const uint64_t size = roost_bitset_size(bits);
  ROOST_REQUIRE(size == roost_bitset_size(other), "the two bitsets have %" PRIu64 " and %" PRIu64 " bits",
                size, roost_bitset_size(other));
  const roost_sweep_args args = {.words = (uint64_t *)((const roost_flat *)bits)->memory,
                                 .others = (const uint64_t *)((const roost_flat *)other)->memory,
                                 .invert = inverts ? ~(uint64_t)0 : 0,
                                 .change = change};
  return sweep(ctx, &(roost_run){.kernel = sweeps(ctx)->combine}, args, 0, size);
}

roost_status roost_bitset_and(roost_context *ctx, roost_bitset *bits, const roost_bitset *other) {
  ROOST_CALL(ctx, combine(ctx, bits, other, ROOST_BIT_RESET, true));
}

roost_status roost_bitset_or(roost_context *ctx, roost_bitset *bits, const roost_bitset *other) {
  ROOST_CALL(ctx, combine(ctx, bits, other, ROOST_BIT_SET, false));
}

roost_status roost_bitset_xor(roost_context *ctx, roost_bitset *bits, const roost_bitset *other) {
  ROOST_CALL(ctx, combine(ctx, bits, other, ROOST_BIT_FLIP, false));
}

roost_status roost_bitset_and_not(roost_context *ctx, roost_bitset *bits, const roost_bitset *other) {
  ROOST_CALL(ctx, combine(ctx, bits, other, ROOST_BIT_RESET, false));
}

typedef struct listing {
  roost_sweep_args args;
  uint64_t words;
} listing;

static roost_status list(roost_context *ctx, void *const *arrays, void *state) {
  listing *work = state;
  work->args.indices = arrays[0];
  return roost_run_own(ctx, sweeps(ctx)->list, work->words, &work->args, NULL);
}

static roost_status export_indices(roost_context *ctx, const roost_bitset *bits, void *indices,
                                   size_t index_size, uint64_t room, uint64_t *count) {
  ROOST_TRY(roost_flat_check(ctx, &roost_bitset_kind, bits));
  ROOST_TRY(roost_index_size_check("index_size", index_size));
  ROOST_TRY(roost_host_check(ctx, "count", count));
  const uint64_t size = roost_bitset_size(bits);
  if (index_size == 4 && size > (uint64_t)UINT32_MAX + 1)
    return ROOST_FAIL(ROOST_ERROR_LIMIT, "the indices of %" PRIu64 " bits do not fit 4 bytes", size);
  ROOST_TRY(count_all(ctx, bits, count));
  if (*count > room)
    return ROOST_FAIL(ROOST_ERROR_SHORT, "%" PRIu64 " bits are set, and there is room for %" PRIu64, *count,
                      room);
  if (*count == 0) return ROOST_OK;
  const roost_whole output = {.array = {"indices", indices, (uint32_t)index_size, ROOST_OUTPUT},
                              .count = *count};
  listing work = {
      {.words = (uint64_t *)((const roost_flat *)bits)->memory, .index_size = (uint32_t)index_size},
      roost_ceil_div(size, sweeps(ctx)->listed_bits)};
  return roost_whole_run(ctx, &output, 1, list, &work);
}

roost_status roost_bitset_export(roost_context *ctx, const roost_bitset *bits, void *indices,
                                 size_t index_size, uint64_t room, uint64_t *count) {
  ROOST_CALL(ctx, export_indices(ctx, bits, indices, index_size, room, count));
}

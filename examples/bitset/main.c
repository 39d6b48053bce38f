/* bitset: a kernel sets bits, and counts those that it has found clear. */
#include "../command.h"
#include "kernels.h"

#include <inttypes.h>
#include <stdio.h>

static roost_status run(roost_context *ctx, int64_t n) {
  uint32_t *numbers = allocate(ctx, (uint64_t)n, sizeof *numbers),
           *odd = allocate(ctx, (uint64_t)n, sizeof *odd);
  bitset_args args = {.numbers = numbers};
  roost_bitset *bits;
  roost_atomic *new_bits;
  uint64_t count, set, fresh;
  must(roost_sequence(ctx, numbers, (uint64_t)n, ROOST_U32, &(uint32_t){1}, NULL));
  must(roost_parallel_select(ctx, &keep_odd, 0, n, &args, odd, &count));
  must(roost_bitset_create(ctx, (uint64_t)n + 1, &bits));
  must(roost_atomic_create(ctx, ROOST_U64, &new_bits));
  must(roost_bitset_view_of(ctx, bits, ROOST_BACKEND_AUTO, &args.bits));
  must(roost_atomic_view_of(ctx, new_bits, ROOST_BACKEND_AUTO, &args.new_bits));
  args.numbers = odd;
  for (int round = 0; round < 2; round++) {
    must(roost_atomic_clear(ctx, new_bits));
    must(roost_parallel_for(ctx, &set_bits, 0, (int64_t)count, &args));
    must(roost_bitset_count(ctx, bits, &set));
    must(roost_atomic_load_value(ctx, new_bits, &fresh));
    printf("%" PRIu64 " set with %" PRIu64 " new\n", set, fresh);
  }
  must(roost_free(ctx, numbers));
  must(roost_free(ctx, odd));
  must(roost_atomic_destroy(ctx, new_bits));
  return roost_bitset_destroy(ctx, bits);
}

int main(int argc, char **argv) {
  const command example = {
      "bitset", "Sets the bits of the odd numbers from 1 to N, twice.", 100, INT32_MAX, &set_bits, run, NULL};
  return command_run(&example, argc, argv);
}

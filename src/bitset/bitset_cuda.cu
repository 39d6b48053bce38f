/* The GPU's kernels for indices. */
#include "bitset/bitset.h"
#include "filter/cuda.cuh"

/* A direct change as split/cost.h counts it, and one that finds its bit as it should be. */
#define CACHED_CHANGE 96.0
#define CACHED_REPEAT 28.0
#define UNCACHED_CHANGE 210.0
/* An owner's change is one operation in shared memory. An old bit that is not the usual one goes far away. */
#define OWNER_EASE 0.8

enum { REGION_BITS = 8 * ROOST_REGION_BYTES };

static __global__ void __launch_bounds__(ROOST_DIRECT_THREADS)
    change_kernel(const __grid_constant__ roost_filter_job job) {
  roost_filter_write(job, roost_bitset_literal(job.filter).coder, [&](uint64_t index, bool due) {
    return due && roost_bitset_view_change(roost_bitset_of_filter(job.filter), index, job.change);
  });
}

template <class Code>
ROOST_DEVICE void change_region(roost_bit_change change, const roost_filter_job &job, roost_owned owned,
                                bool reports) {
  const uint32_t size =
      (uint32_t)roost_min(job.filter.coder.seed - (uint64_t)owned.region * REGION_BITS, REGION_BITS);
  roost_for_codes<Code>(
      job, owned, [] {},
      [&](Code code, uint32_t row) {
        const uint32_t index = (uint32_t)code % REGION_BITS;
        const bool old =
            roost_view_check(job.filter.faults, ROOST_VIEW_RANGE, index < size) &&
            roost_bit_write((uint32_t *)roost_shared() + index / 32, roost_bit_in_word(index), change);
        if (reports && old != job.usual_flag) job.flags[job.ids[row]] = old;
      });
}

static __global__ void __maxnreg__(ROOST_OWNER_REGISTERS)
    own_kernel(const __grid_constant__ roost_filter_job job) {
  roost_filter_own(job, [&](roost_owned owned) {
    if (job.bins.code_size == 4)
      ROOST_WITH_CHANGE(change_region<uint32_t>, job.change, job, owned, false);
    else
      change_region<uint64_t>(job.change, job, owned, job.flags != NULL);
  });
}

/* An index that is out of range reads the spare bit. */
ROOST_DEVICE void ask(const roost_filter &filter, const uint64_t *indices, bool *found) {
#pragma unroll
  for (uint32_t i = 0; i < ROOST_ASKED; i++)
    found[i] = __ldg((const uint32_t *)filter.memory + indices[i] / 32) & roost_bit_in_word(indices[i]);
#pragma unroll
  for (uint32_t i = 0; i < ROOST_ASKED; i++)
    roost_view_check(filter.faults, ROOST_VIEW_RANGE, indices[i] < filter.coder.seed);
}

static __global__ void __launch_bounds__(ROOST_DIRECT_THREADS)
    test_kernel(const __grid_constant__ roost_filter_job job) {
  roost_filter_look_up(job, roost_bitset_literal(job.filter).coder,
                       [&](const uint64_t *indices, bool *found) { ask(job.filter, indices, found); });
}

static __global__ void __launch_bounds__(ROOST_WINDOW_THREADS)
    window_kernel(const __grid_constant__ roost_filter_job job) {
  roost_filter_look_up_window(job,
                              [&](const uint64_t *indices, bool *found) { ask(job.filter, indices, found); });
}

roost_filter_kernels roost_bitset_change_kernels(uint64_t rows, uint64_t bits, bool gives_old) {
  const double rows_per_bit = (double)roost_max(rows, 1) / (double)roost_max(bits, 1),
               firsts = -expm1(-rows_per_bit) / rows_per_bit;
  roost_filter_kernels kernels =
      roost_write_kernels((const void *)change_kernel, (const void *)own_kernel, 0,
                          firsts * CACHED_CHANGE + (1 - firsts) * CACHED_REPEAT, UNCACHED_CHANGE);
  kernels.owner_ease = gives_old ? firsts * OWNER_EASE : OWNER_EASE;
  return kernels;
}

roost_filter_kernels roost_bitset_test_kernels(void) {
  return roost_lookup_kernels((const void *)test_kernel, (const void *)window_kernel, 1);
}

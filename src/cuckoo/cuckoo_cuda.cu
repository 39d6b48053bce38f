/* The GPU's lookups, and the writes that go the way of a view. `Usual` kernels have the usual shape as
 * literals. */
#include "cuckoo/cuckoo.h"
#include "filter/cuda.cuh"

/* A direct write, as split/cost.h counts it. */
#define CACHED_INSERT 150.0
#define CACHED_ERASE 120.0
#define UNCACHED_WRITE 290.0

template <bool Usual> ROOST_DEVICE roost_filter filter_of(const roost_filter_job &job) {
  return Usual ? roost_cuckoo_usual(job.filter) : job.filter;
}

template <bool Usual>
static __global__ void __launch_bounds__(ROOST_DIRECT_THREADS)
    write_kernel(const __grid_constant__ roost_filter_job job) {
  roost_filter_write(job, filter_of<Usual>(job).coder, [&](uint64_t code, bool due) {
    const uint8_t flag = due ? roost_cuckoo_write_code(filter_of<Usual>(job), code, job.erases, true) : 0;
    __syncwarp();
    return flag;
  });
}

/* `tags` have the tag in every lane. */
ROOST_DEVICE void ask_buckets(roost_filter filter, const uint32_t *buckets, const uint32_t *tags,
                              bool *found) {
  if (1U << filter.cell_shift == ROOST_SECTOR_BYTES) {
    roost_sectors_ask(filter.memory, buckets, tags, found,
                      [&](uint32_t word, uint32_t sought, bool, uint32_t) {
                        return roost_match_any_lane(word, sought, filter.coder.low_bits);
                      });
    return;
  }
#pragma unroll
  for (uint32_t i = 0; i < ROOST_ASKED; i++)
    found[i] = roost_nest_find(filter, {roost_filter_cell(filter, buckets[i] & ~1U), buckets[i] & 1, 0},
                               tags[i], false)
                   .any;
}

/* Keys that are found at once then look in bucket 0, which costs less than a branch would. */
ROOST_DEVICE void ask(roost_filter filter, const uint64_t *codes, bool *found) {
  uint32_t buckets[ROOST_ASKED], others[ROOST_ASKED], tags[ROOST_ASKED];
  bool later[ROOST_ASKED];
#pragma unroll
  for (uint32_t i = 0; i < ROOST_ASKED; i++) {
    const roost_nest nest = {NULL, roost_code_cell(filter.coder, codes[i]),
                             roost_nest_in(filter, NULL, codes[i]).tag};
    buckets[i] = nest.bucket, others[i] = roost_nest_other(filter, nest).bucket;
    tags[i] = (uint32_t)roost_replicate(nest.tag, filter.coder.low_bits);
  }
  ask_buckets(filter, buckets, tags, found);
#pragma unroll
  for (uint32_t i = 0; i < ROOST_ASKED; i++)
    others[i] = found[i] ? 0 : others[i];
  ask_buckets(filter, others, tags, later);
#pragma unroll
  for (uint32_t i = 0; i < ROOST_ASKED; i++)
    found[i] |= later[i];
}

template <bool Usual>
static __global__ void __launch_bounds__(ROOST_DIRECT_THREADS)
    find_kernel(const __grid_constant__ roost_filter_job job) {
  const roost_filter filter = filter_of<Usual>(job);
  roost_filter_look_up(job, filter.coder,
                       [&](const uint64_t *codes, bool *found) { ask(filter, codes, found); });
}

template <bool Usual>
static __global__ void __launch_bounds__(ROOST_WINDOW_THREADS)
    window_kernel(const __grid_constant__ roost_filter_job job) {
  roost_filter_look_up_window(
      job, [&](const uint64_t *codes, bool *found) { ask(filter_of<Usual>(job), codes, found); });
}

template <bool Usual> static roost_filter_kernels write_kernels(roost_filter filter, bool erases) {
  uint32_t bytes = 0;
  const void *owner = roost_cuckoo_owner_kernel(filter, erases, &bytes);
  roost_filter_kernels kernels = roost_write_kernels((const void *)write_kernel<Usual>, owner, bytes,
                                                     erases ? CACHED_ERASE : CACHED_INSERT, UNCACHED_WRITE);
  kernels.crowded_rows = erases ? 0 : (uint64_t)filter.coder.cells * roost_bucket_slots(filter) / 4 * 3;
  return kernels;
}

roost_filter_kernels roost_cuckoo_write_kernels(roost_filter filter, bool erases) {
  return roost_cuckoo_is_usual(filter) ? write_kernels<true>(filter, erases)
                                       : write_kernels<false>(filter, erases);
}

/* A hit mostly reads one bucket, and a miss two. */
roost_filter_kernels roost_cuckoo_find_kernels(roost_filter filter) {
  const double sectors = 1.5;
  return roost_cuckoo_is_usual(filter) ? roost_lookup_kernels((const void *)find_kernel<true>,
                                                              (const void *)window_kernel<true>, sectors)
                                       : roost_lookup_kernels((const void *)find_kernel<false>,
                                                              (const void *)window_kernel<false>, sectors);
}

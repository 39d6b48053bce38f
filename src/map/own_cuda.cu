/* The split route: a block owns a region in shared memory, applies its bin, and streams the region out.
 *
 * A region is a transaction. If it fills up, or the map has no room for its new keys, the table stays as it
 * was and the whole bin goes to the list, for the direct pass to sort out. Keys that look like marks always
 * go there. */
#include "map/region_cuda.cuh"

enum {
  THREADS = 512,
  /* Four blocks then share a multiprocessor, and hide each other's loads and barriers. */
  REGISTERS = 32,
  /* A tagged region is up to twice as large, and only three fit. */
  TAGGED_REGISTERS = 40,
  WAVES = 8
};

struct own_job {
  roost_write write;
  roost_bins bins;
};

ROOST_DEVICE void list_rows(roost_shape shape, const roost_write &job, uint32_t begin, uint32_t end,
                            bool all) {
  const roost_rows &rows = job.rows[ROOST_ROUTE_SPLIT];
  for (uint32_t row = begin + threadIdx.x; row - roost_lane() < end; row += blockDim.x) {
    const roost_row held = roost_write_row(shape, job, rows, min(row, end - 1));
    bool listed = row < end && (all || roost_row_is_mark(shape, held));
    uint32_t ballot = __ballot_sync(ROOST_WHOLE_WARP, listed);
    uint32_t at =
        roost_warp_reserve(&job.progress->counters.listed, roost_ones(ballot)) + roost_lanes_before(ballot);
    if (!listed) continue;
    if (rows.values)
      roost_row_set(shape, rows, roost_shape_pairs(shape), at, held);
    else
      roost_row_set({shape.key_size, 0}, rows, false, at, held);
    if (rows.ids) rows.ids[at] = rows.ids[row];
  }
}

/* Counts the region's new keys into the map, unless there is no room for them all. Passes barriers. */
ROOST_DEVICE bool commit(const roost_write &job, uint32_t added, bool ticketed) {
  roost_tally *tally = &job.table.state->tally;
  if (!ticketed || added == 0) {
    if (threadIdx.x == 0) roost_write_settle(&job, 0, added);
    return true;
  }
  bool fits = false;
  if (threadIdx.x == 0 && added <= roost_write_share(&job, 1)) {
    uint64_t tickets = roost_tally_take(tally, job.capacity, added);
    fits = tickets == added;
    roost_tally_settle(tally, tickets, fits ? added : 0);
  }
  return __syncthreads_or(fits);
}

ROOST_DEVICE void own_regions(roost_shape shape, const own_job &own, bool erases) {
  roost_take_turn();
  const roost_write &job = own.write;
  const roost_bins &bins = own.bins;
  if (job.progress->route < ROOST_ROUTE_SPLIT) return;
  bool was_empty = job.progress->size_before == 0,
       ticketed = !erases && job.progress->size_before + job.count > job.capacity;
  for (uint32_t bin = blockIdx.x; bin < bins.count; bin += gridDim.x) {
    uint32_t begin = bins.start + bin * bins.capacity, end = begin + min(bins.lengths[bin], bins.capacity);
    if (begin == end) continue;
    const uint32_t span = roost_region_span(shape, job.table);
    char *region = job.table.slots + (size_t)(bins.first_region + bin) * span;
    if (was_empty)
      roost_block_set(roost_shared(), span, ~0U);
    else
      roost_block_load_start(roost_shared(), region, span);
    roost_owner_report report = roost_is_tagged(shape) && !erases
                                    ? roost_region_put_entries(shape, job, begin, end)
                                    : roost_region_apply(shape, job, erases, begin, end);
    /* A region has fewer than 2^16 slots, so one sum can also count the threads that met trouble. */
    uint32_t sum = roost_block_sum(report.added + ((report.trouble != 0) << 16));
    uint32_t added = sum & 0xffff;
    bool troubled = sum >> 16;
    bool committed =
        !(troubled && __syncthreads_or((report.trouble & ROOST_STUCK) != 0)) && commit(job, added, ticketed);
    if (committed && (added || (!erases && job.update != ROOST_UPDATE_KEEP)))
      roost_block_copy(region, roost_shared(), span);
    if (!committed && threadIdx.x == 0) roost_word_store(&job.progress->lists_bins, 4, 1);
    if (!committed || troubled) list_rows(shape, job, begin, end, !committed);
    __syncthreads();
  }
}

template <uint32_t KEY, uint32_t VALUE>
static __global__ void __maxnreg__(KEY > 8 ? TAGGED_REGISTERS : REGISTERS)
    own_kernel(const __grid_constant__ own_job own) {
  own_regions({KEY, VALUE}, own, false);
}

template <uint32_t KEY, uint32_t VALUE>
static __global__ void __maxnreg__(KEY > 8 ? TAGGED_REGISTERS : REGISTERS)
    disown_kernel(const __grid_constant__ own_job own) {
  own_regions({KEY, VALUE}, own, true);
}

static roost_status own_bins(roost_context *ctx, roost_bins bins, const void *state) {
  const own_job job = {*(const roost_write *)state, bins};
  const roost_shape shape = job.write.shape;
  const void *kernel = job.write.update == ROOST_UPDATE_ERASE ? ROOST_KERNEL_FOR_FAST(disown_kernel, shape)
                                                              : ROOST_KERNEL_FOR_FAST(own_kernel, shape);
  roost_grid grid = roost_grid_of(ctx, bins.count, THREADS, roost_region_span(shape, job.write.table), WAVES);
  return roost_launch_early(ctx, kernel, grid, &job);
}

roost_status roost_map_own_cuda(roost_context *ctx, const roost_write *job, const roost_write_split *plan) {
  /* Owners write only the other outcome, since each is a random access. The direct pass writes all of its
   * own. */
  if (job->outcomes) ROOST_TRY(roost_set_bytes(ctx, job->outcomes, job->count, ROOST_INSERTED));
  return roost_bins_run(ctx, &plan->bins, job->rows[ROOST_ROUTE_DIRECT], &job->progress->counters, own_bins,
                        job);
}

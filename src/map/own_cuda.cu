/* The split route: a block owns a region in shared memory, applies its bin, and streams the region out.
 *
 * A region is a transaction. If it fills up, or the map has no room for its new keys, the table stays as it
 * was and the whole bin goes to the list, for the direct pass to sort out. Keys that look like marks always
 * go there. */
#include "map/shared_cuda.cuh"

enum {
  THREADS = 512,
  /* Four blocks then share a multiprocessor, and hide each other's loads and barriers. */
  REGISTERS = 32,
  /* Of rows in a thread's hand. */
  HAND_BYTES = 16,
  WAVES = 8,
  /* A probe this long means a region that is all but full. */
  REACH_SLOTS = 1024
};

struct own_job {
  roost_write write;
  roost_bins bins;
};

enum { STUCK = 1, SAW_MARK = 2 };

/* What a thread did with its rows of a bin. */
struct owner_report {
  uint32_t added;
  uint32_t trouble;
};

/* Goes slot by slot, which costs shared memory less than reading whole buckets does. Only the widest swap is
 * slow enough to be worth a look first. */
ROOST_DEVICE roost_put try_line(roost_shape shape, roost_table table, roost_probe probe, uint64_t value,
                                char **slot) {
  uint32_t start = (uint32_t)__cvta_generic_to_shared(roost_shared()) + roost_probe_offset(table, probe), at;
  uint64_t held;
#pragma unroll
  for (uint32_t turn = 0; turn < ROOST_LINE_BYTES; turn += roost_slot_size(shape)) {
    at = start ^ turn;
    bool looks = roost_slot_size(shape) == 16;
    if (looks) held = roost_word_load(__cvta_shared_to_generic(at), shape.key_size);
    if (!looks || roost_is_open(shape, held))
      held = roost_slot_claim(shape, __cvta_shared_to_generic(at), probe.key, value);
    if (roost_is_empty(shape, held) || roost_word_equal(held, probe.key, shape.key_size)) break;
  }
  *slot = (char *)__cvta_shared_to_generic(at);
  if (roost_is_empty(shape, held)) return ROOST_PUT_ADDED;
  return roost_word_equal(held, probe.key, shape.key_size) ? ROOST_PUT_UPDATED : ROOST_PUT_ABSENT;
}

ROOST_DEVICE roost_put put_row(roost_shape shape, const roost_write &job, uint64_t key, uint64_t value) {
  const uint32_t reach = min(job.table.region_bytes, REACH_SLOTS * roost_slot_size(shape));
  roost_probe probe = roost_probe_start_plain(shape, job.table, key);
  roost_put put;
  char *slot;
  do {
    put = try_line(shape, job.table, probe, value, &slot);
    probe.step += ROOST_LINE_BYTES;
  } while (put == ROOST_PUT_ABSENT && probe.step < reach);
  if (put == ROOST_PUT_UPDATED)
    roost_shared_update(job.update, shape.value_size, roost_slot_value(shape, slot), value);
  return put;
}

/* The first hand is on its way while the region arrives, and each later one while the last is applied. */
ROOST_DEVICE owner_report apply_bin(roost_shape shape, const roost_write &job, uint32_t begin, uint32_t end) {
  const roost_rows &rows = job.rows[ROOST_ROUTE_SPLIT];
  const uint32_t items = HAND_BYTES / roost_slot_size(shape), stride = blockDim.x * items;
  owner_report report = {};
  uint32_t start = roost_hand_start(items, begin);
  roost_hand next = roost_hand_load(shape, job, rows, roost_shape_pairs(shape), items, start, end);
  roost_block_load_finish();
  for (; start < end && !(report.trouble & STUCK); start += stride) {
    roost_hand hand = next;
    next = roost_hand_load(shape, job, rows, roost_shape_pairs(shape), items, start + stride, end);
#pragma unroll
    for (uint32_t i = 0; i < items; i++) {
      uint32_t row = start + i * ROOST_WARP;
      if (row >= end) continue;
      uint64_t key = roost_held_word(hand.rows[i].key, shape.key_size);
      if (roost_is_mark(shape, key)) {
        report.trouble |= SAW_MARK;
        continue;
      }
      roost_put put = put_row(shape, job, key, roost_held_word(hand.rows[i].value, shape.value_size));
      report.added += put == ROOST_PUT_ADDED;
      if (put == ROOST_PUT_ABSENT) report.trouble |= STUCK;
      if (job.outcomes && put == ROOST_PUT_UPDATED) job.outcomes[rows.ids[row]] = ROOST_PRESENT;
    }
  }
  return report;
}

ROOST_DEVICE void list_rows(roost_shape shape, const roost_write &job, uint32_t begin, uint32_t end,
                            bool all) {
  const roost_rows &rows = job.rows[ROOST_ROUTE_SPLIT];
  for (uint32_t row = begin + threadIdx.x; row - roost_lane() < end; row += blockDim.x) {
    uint64_t key = row < end ? roost_row_key(rows, row, shape.key_size) : 0;
    bool listed = row < end && (all || roost_is_mark(shape, key));
    uint32_t ballot = __ballot_sync(ROOST_WHOLE_WARP, listed);
    uint32_t at = roost_list_reserve(job, roost_ones(ballot)) + roost_lanes_before(ballot);
    if (!listed) continue;
    roost_list_set(shape, rows, at, key, roost_write_value(shape, &job, rows, row));
    if (rows.ids) rows.ids[at] = rows.ids[row];
  }
}

/* Counts the region's new keys into the map, unless there is no room for them all. Passes barriers. */
ROOST_DEVICE bool commit(const roost_write &job, uint32_t added, bool ticketed) {
  roost_tally *tally = &job.state->tally;
  if (!ticketed || added == 0) {
    if (threadIdx.x == 0) roost_tally_settle(tally, 0, added);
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

template <uint32_t KEY, uint32_t VALUE>
static __global__ void __maxnreg__(REGISTERS) own_kernel(const __grid_constant__ own_job own) {
  roost_take_turn();
  const roost_shape shape = {KEY, VALUE};
  const roost_write &job = own.write;
  const roost_bins &bins = own.bins;
  if (job.progress->route != ROOST_ROUTE_SPLIT) return;
  bool was_empty = job.progress->size_before == 0,
       ticketed = job.progress->size_before + job.count > job.capacity;
  for (uint32_t bin = blockIdx.x; bin < bins.count; bin += gridDim.x) {
    uint32_t begin = bins.start + bin * bins.capacity, end = begin + min(bins.lengths[bin], bins.capacity);
    if (begin == end) continue;
    char *region = job.table.slots + (size_t)(bins.first_region + bin) * job.table.region_bytes;
    if (was_empty)
      roost_block_set(roost_shared(), job.table.region_bytes, ~0U);
    else
      roost_block_load_start(roost_shared(), region, job.table.region_bytes);
    owner_report report = apply_bin(shape, job, begin, end);
    /* A region has fewer than 2^16 slots, so one sum can also count the threads that met trouble. */
    uint32_t sum = roost_block_sum(report.added + ((report.trouble != 0) << 16));
    uint32_t added = sum & 0xffff;
    bool troubled = sum >> 16;
    bool committed =
        !(troubled && __syncthreads_or((report.trouble & STUCK) != 0)) && commit(job, added, ticketed);
    if (committed && (added || job.update != ROOST_UPDATE_KEEP))
      roost_block_copy(region, roost_shared(), job.table.region_bytes);
    if (!committed && threadIdx.x == 0) roost_word_store(&job.progress->lists_bins, 4, 1);
    if (!committed || troubled) list_rows(shape, job, begin, end, !committed);
    __syncthreads();
  }
}

static roost_status own_bins(roost_context *ctx, roost_bins bins, const void *state) {
  own_job job = {*(const roost_write *)state, bins};
  roost_grid grid = roost_grid_of(ctx, bins.count, THREADS, job.write.table.region_bytes, WAVES);
  return roost_launch_early(ctx, ROOST_KERNEL_FOR(own_kernel, job.write.shape), grid, &job);
}

roost_status roost_map_own_cuda(roost_context *ctx, const roost_write *job, const roost_write_split *plan) {
  /* Owners write only the other outcome, since each is a random access. The direct pass writes all of its
   * own. */
  if (job->outcomes) ROOST_TRY(roost_set_bytes(ctx, job->outcomes, job->count, ROOST_INSERTED));
  return roost_bins_run(ctx, &plan->bins, job->rows[ROOST_ROUTE_DIRECT], &job->progress->counters, own_bins,
                        job);
}

/* The GPU's loop of each pattern. A block has Threads threads, a power of two, and works on tiles of the
 * range. */
#ifndef ROOST_KERNEL_GPU_LOOPS_CUH
#define ROOST_KERNEL_GPU_LOOPS_CUH

#include <roost/kernel/chain.cuh>
#include <roost/kernel/record.h>
#include <roost/kernel/reducer.h>

/* A block's threads and each one's items of a whole tile. */
struct roost_gpu_shape {
  uint32_t threads, items;
};

/* Scans, selections and merges keep a tile in 32 KiB of shared memory. Larger tiles would wait for their
 * neighbours less often, and leave a multiprocessor fewer blocks to run meanwhile. */
static constexpr __host__ __device__ roost_gpu_shape roost_gpu_shape_of(roost_pattern pattern,
                                                                        uint32_t max_threads,
                                                                        size_t value_size) {
  const uint32_t usual = 256, bound = max_threads ? max_threads : usual, tile_bytes = 32 << 10,
                 loop_items = 16;
  if (pattern == ROOST_PATTERN_TEAM) return {bound < usual ? bound : usual, 1};
  if (pattern == ROOST_PATTERN_FOR || pattern == ROOST_PATTERN_REDUCE)
    return {roost_pow2_within(bound, ROOST_MAX_BLOCK_THREADS), loop_items};
  if (pattern == ROOST_PATTERN_SORT)
    return {roost_pow2_within(tile_bytes / value_size, roost_pow2_within(bound, ROOST_MERGE_THREADS)),
            (roost_pow2_within(tile_bytes / ROOST_MERGE_THREADS / value_size, loop_items) - 1) | 1};
  if (pattern >= ROOST_PATTERN_SEGMENT_FOR) /* half of the tile is for marks */
    return {roost_pow2_within(tile_bytes / 2 / value_size, roost_pow2_within(bound, usual)),
            roost_pow2_within(tile_bytes / 2 / usual / value_size, loop_items)};
  const uint32_t threads = roost_pow2_within(tile_bytes / value_size, roost_pow2_within(bound, usual));
  return {threads, roost_pow2_within(tile_bytes / usual / value_size, 32)};
}

/* The fewest blocks that launch bounds ask for, as far as the architecture being compiled for can hold them.
 */
static constexpr __host__ __device__ uint32_t roost_gpu_blocks_within(uint32_t max_threads, uint32_t wanted) {
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000 || __CUDA_ARCH__ == 1030
  const uint32_t unit_warps = 64, unit_blocks = 32;
#elif __CUDA_ARCH__ > 800
  const uint32_t unit_warps = 48, unit_blocks = 16;
#else
  const uint32_t unit_warps = 32, unit_blocks = 16;
#endif
  const uint32_t fit = max_threads ? unit_warps / ((max_threads - 1) / ROOST_WARP + 1) : 0;
  const uint32_t most = fit < unit_blocks ? fit : unit_blocks;
  return wanted < most ? wanted : most;
}

/* Visits a tile's cells `first`, `first + step` and so on below `end`, as far as they are in the range. */
template <class Visit>
ROOST_DEVICE void roost_visit_cells(const roost_tiling &tiling, uint32_t rank, uint64_t tile, uint32_t first,
                                    uint32_t end, uint32_t step, Visit visit) {
  const roost_box box = roost_tile_box(&tiling, rank, tile);
  const uint32_t planes = (uint32_t)(box.end[0] - box.begin[0]), rows = (uint32_t)(box.end[1] - box.begin[1]),
                 columns = (uint32_t)(box.end[2] - box.begin[2]);
  for (uint32_t cell = first; cell < (rank == 1 ? min(end, columns) : end); cell += step) {
    const uint32_t row = rank > 1 ? cell >> tiling.shift[2] : 0, i = rank > 2 ? row >> tiling.shift[1] : 0;
    const uint32_t k = cell - (row << tiling.shift[2]), j = row - (i << tiling.shift[1]);
    if (rank == 1 || (i < planes && j < rows && k < columns))
      visit(box.begin[0] + i, box.begin[1] + j, box.begin[2] + k);
  }
}

template <uint32_t Threads, class Visit>
ROOST_DEVICE void roost_gpu_for(const roost_tiling &tiling, uint32_t rank, Visit visit) {
  for (uint64_t tile = blockIdx.x; tile < tiling.count; tile += gridDim.x)
    roost_visit_cells(tiling, rank, tile, threadIdx.x, 1U << tiling.cell_shift, Threads, visit);
}

/* Each warp takes a stretch of the range, and each lane a few neighbouring cells at a time. The warp's last
 * lane gets the stretch's value. */
template <uint32_t Threads, class T, class Join, class Value>
ROOST_DEVICE T roost_join_in_order(const roost_tiling &tiling, uint32_t rank, T identity, Join join,
                                   Value value) {
  constexpr uint32_t Lanes = roost_lanes_of(Threads), Warps = Threads / Lanes;
  const uint32_t cells = min((1U << tiling.cell_shift) / Threads, 8U), step = Lanes * cells;
  const uint64_t all = tiling.count << tiling.cell_shift,
                 stretch = roost_ceil_div(all, (uint64_t)gridDim.x * Warps * step) * step;
  const uint64_t begin = (blockIdx.x * Warps + roost_warp()) * stretch;
  T joined = identity;
  for (uint64_t at = begin; at < roost_min(all, begin + stretch); at += step) {
    const uint32_t first = ((uint32_t)at & ((1U << tiling.cell_shift) - 1)) + roost_lane() * cells;
    T mine = identity;
    roost_visit_cells(tiling, rank, at >> tiling.cell_shift, first, first + cells, 1,
                      [&](int64_t i, int64_t j, int64_t k) { mine = join(mine, value(i, j, k)); });
    joined = join(joined, roost_warp_join(Lanes, mine, join));
  }
  return roost_lane() == Lanes - 1 ? joined : identity;
}

/* Several blocks leave their values on the board, for a second launch of one block to join. */
template <uint32_t Threads, class T, class Join, class Value>
ROOST_DEVICE void roost_gpu_reduce(const roost_gpu_job &job, uint32_t rank, bool commutes, T identity,
                                   Join join, Value value) {
  T mine = identity, total;
  if (job.partials) {
    roost_take_turn();
    const uint32_t each = (job.partials - 1) / Threads + 1;
    for (uint32_t i = threadIdx.x * each; i < min(job.partials, (threadIdx.x + 1) * each); i++)
      mine = join(mine, ((const T *)job.board)[i]);
  } else if (commutes) {
    roost_gpu_for<Threads>(job.tiling, rank,
                           [&](int64_t i, int64_t j, int64_t k) { mine = join(mine, value(i, j, k)); });
  } else {
    mine = roost_join_in_order<Threads>(job.tiling, rank, identity, join, value);
  }
  roost_block_join<Threads>(Threads, mine, identity, join, &total);
  if (threadIdx.x != 0) return;
  if (gridDim.x > 1)
    ((T *)job.board)[blockIdx.x] = total;
  else
    *(T *)job.result = job.before ? join(*(const T *)job.before, total) : total;
}

/* A tile in shared memory. Gaps keep threads that walk along their own items off each other's banks. */
template <uint32_t Threads, uint32_t Items, class T> struct roost_scan_tile {
  static constexpr bool gaps = Items >= 8;
  T values[Threads * (Items + gaps)];

  __device__ T &operator[](uint32_t place) {
    return values[place + (gaps ? place / Items : 0)];
  }
};

/* Visits the thread's places below `count`. Groups of them have no test in between, so that their loads
 * overlap. */
template <uint32_t Threads, uint32_t Items, class Visit>
ROOST_DEVICE void roost_visit_places(uint32_t count, Visit visit) {
  constexpr uint32_t Group = roost_pow2_within(Items, ROOST_GROUP_ITEMS);
  uint32_t place = threadIdx.x;
#pragma unroll 1
  for (; Group > 1 && place + (Group - 1) * Threads < count; place += Group * Threads) {
#pragma unroll
    for (uint32_t i = 0; i < Group; i++)
      visit(place + i * Threads);
  }
#pragma unroll 1
  for (; place < count; place += Threads)
    visit(place);
}

/* One pass. Neighbouring threads take and are handed neighbouring indices, and scan in shared memory in
 * between. */
template <uint32_t Threads, uint32_t Items, class T, class Join, class Value, class Emit>
ROOST_DEVICE void roost_gpu_scan(const roost_gpu_job &job, T identity, Join join, Value value, Emit emit) {
  __shared__ roost_scan_tile<Threads, Items, T> tile;
  const roost_box box = roost_tile_box(&job.tiling, 1, blockIdx.x);
  const uint32_t count = (uint32_t)(box.end[2] - box.begin[2]),
                 each = (1U << job.tiling.cell_shift) / Threads;
  roost_visit_places<Threads, Items>(count,
                                     [&](uint32_t place) { tile[place] = value(box.begin[2] + place); });
  __syncthreads();

  const uint32_t first = threadIdx.x * each, owned = first < count ? min(each, count - first) : 0;
  T *const mine = &tile[first], running = identity, total;
  for (uint32_t i = 0; i < owned; i++)
    running = join(running, mine[i]);
  running = roost_block_join<Threads>(Threads, running, identity, join, &total);
  for (uint32_t i = 0; i < owned; i++)
    mine[i] = running = join(running, mine[i]);
  const roost_link<T> link =
      roost_chain_join<roost_lanes_of(Threads)>({job.board, job.before, job.result}, total, identity, join);
  roost_visit_places<Threads, Items>(count, [&](uint32_t place) {
    const T before = join(link.before, tile[max(place, 1U) - 1]), through = join(link.before, tile[place]);
    emit(box.begin[2] + place, place > 0 ? before : link.before, place + 1 < count ? through : link.through);
  });
}

/* Asks about the next Group indices of each lane before it packs any, so that their loads overlap. Returns
 * how many items it kept. */
template <uint32_t Lanes, uint32_t Group, class T, class Keep>
ROOST_DEVICE uint32_t roost_pack(int64_t first, bool due, T *packed, T *spare, Keep keep) {
  T items[Group] = {};
  bool kept[Group];
  uint32_t count = 0;
#pragma unroll
  for (uint32_t i = 0; i < Group; i++)
    kept[i] = due && keep(first + i * Lanes + roost_lane(), &items[i]);
#pragma unroll
  for (uint32_t i = 0; i < Group; i++) {
    const uint32_t ballot = __ballot_sync(roost_first_lanes(Lanes), kept[i]);
    T *const place = kept[i] ? &packed[count + roost_lanes_before(ballot)] : spare;
    if (kept[i] || sizeof(T) <= ROOST_SMALL_BYTES) *place = items[i];
    count += roost_ones(ballot);
  }
  return count;
}

/* Each warp packs a stretch of the tile into shared memory, and copies it out once it knows where. */
template <uint32_t Threads, uint32_t Items, class T, class Keep>
ROOST_DEVICE void roost_gpu_select(const roost_gpu_job &job, Keep keep) {
  constexpr uint32_t Lanes = roost_lanes_of(Threads), Group = roost_pow2_within(Items, ROOST_GROUP_ITEMS);
  /* A small item that is not kept goes to a spare place, or the compiler would put its load behind a branch.
   */
  constexpr uint32_t Spares = sizeof(T) <= ROOST_SMALL_BYTES ? Threads : 0;
  __shared__ T tile[Threads * Items + Spares];
  T *const spare = Spares ? &tile[Threads * Items + threadIdx.x] : NULL;
  const roost_box box = roost_tile_box(&job.tiling, 1, blockIdx.x);
  /* From a shuffle, the compiler knows that the loops' bounds are the same in all lanes. */
  const uint32_t stretch = (1U << job.tiling.cell_shift) / Threads * Lanes,
                 begin = roost_from_lane(Lanes, roost_warp(), 0) * stretch;
  const uint32_t end = min(begin + stretch, (uint32_t)(box.end[2] - box.begin[2]));
  T *const packed = tile + begin;
  uint32_t count = 0, place = begin, total;
#pragma unroll 1
  for (; place + Group * Lanes <= end; place += Group * Lanes)
    count += roost_pack<Lanes, Group>(box.begin[2] + place, true, packed + count, spare, keep);
#pragma unroll 1
  for (; place < end; place += Lanes)
    count +=
        roost_pack<Lanes, 1>(box.begin[2] + place, place + roost_lane() < end, packed + count, spare, keep);

  const uint32_t offset = roost_block_join<Threads>(Threads, roost_lane() == Lanes - 1 ? count : 0, 0U,
                                                    roost_sum_u32_roost_join, &total);
  T *const to = (T *)job.kept + offset +
                roost_chain_join<Lanes, uint64_t>({job.board, job.before, job.result}, total, 0,
                                                  roost_sum_u64_roost_join)
                    .before;
  for (uint32_t i = roost_lane(); i < count; i += Lanes)
    to[i] = packed[i];
}

template <class Work> ROOST_DEVICE void roost_gpu_teams(const roost_gpu_job &job, Work work) {
  const int64_t teams = (int64_t)job.tiling.extent[2];
  for (int64_t index = blockIdx.x; index < teams; index += gridDim.x) {
    const roost_team team = {index, teams, (int32_t)threadIdx.x, (int32_t)blockDim.x, roost_shared()};
    work(&team);
    __syncthreads();
  }
}

#endif

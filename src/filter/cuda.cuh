/* The frames of the filters' kernels, which take a filter's own work as a function. */
#ifndef ROOST_FILTER_CUDA_CUH
#define ROOST_FILTER_CUDA_CUH

#include "filter/filter.h"
#include "split/cost.h"
#include "split/rows.cuh"
#include "split/windows.cuh"

enum {
  ROOST_DIRECT_THREADS = 256,
  ROOST_DIRECT_WAVES = 64,
  /* Four owners of 512 threads then share a multiprocessor, and hide each other's loads and barriers. */
  ROOST_OWNER_REGISTERS = 32,
  /* The lookups that a thread has under way. */
  ROOST_ASKED = 2
};

static inline roost_filter_kernels roost_write_kernels(const void *direct, const void *owner,
                                                       uint32_t owner_bytes, double cached, double uncached) {
  roost_filter_kernels kernels = {direct, ROOST_DIRECT_THREADS, ROOST_DIRECT_THREADS, 0, ROOST_DIRECT_WAVES};
  kernels.split = owner, kernels.owner_bytes = owner_bytes, kernels.cached = cached,
  kernels.uncached = uncached;
  return kernels;
}

/* For a lookup that reads `sectors` for each key. */
static inline roost_filter_kernels roost_lookup_kernels(const void *direct, const void *window,
                                                        double sectors) {
  roost_filter_kernels kernels =
      roost_write_kernels(direct, window, 0, sectors * ROOST_CACHED_READ, sectors * ROOST_UNCACHED_READ);
  kernels.block_rows *= ROOST_ASKED;
  return kernels;
}

ROOST_DEVICE uint64_t roost_code_of_key(roost_coder coder, const void *keys, uint32_t row) {
  return roost_code_of_word(coder, roost_stream_get(keys, row, coder.key_size));
}

/* Whole warps call `write(code, due)`, for the rows of the batch or of the list, and it returns the row's
 * flag. `given` is the job's coder, with what literals the kernel has. */
template <class Write>
ROOST_DEVICE void roost_filter_write(const roost_filter_job &job, roost_coder given, Write write) {
  roost_take_turn();
  const uint32_t count = job.listed ? *job.listed : job.count;
  for (uint32_t row = (uint32_t)roost_grid_thread(); row - roost_lane() < count;
       row += (uint32_t)roost_grid_threads()) {
    const uint32_t read = min(row, count - 1);
    const uint8_t flag = write(job.listed ? roost_word_get(job.keys, read, job.list_code_size)
                                          : ROOST_WITH_CODER(roost_code_of_key, given, job.keys, read),
                               row < count);
    if (job.flags && row < count) job.flags[job.ids ? job.ids[row] : row] = flag;
  }
}

/* For each of a lane's sectors, whether `test(word, low, upper, i)` is other than 0 for any word number i of
 * either half. The whole warp calls it.
 *
 * A multiprocessor sends the L2 cache one request every two cycles, whether for 16 bytes or for 32. So unless
 * one load takes a whole sector, each lane of a pair reads half of the sectors of both. */
template <class Test>
ROOST_DEVICE void roost_sectors_ask(const char *memory, const uint32_t *sectors, const uint32_t *lows,
                                    bool *answers, Test test) {
  const auto test_half = [&](uint4 half, uint32_t low, bool upper) {
    return test(half.x, low, upper, 0) | test(half.y, low, upper, 1) | test(half.z, low, upper, 2) |
           test(half.w, low, upper, 3);
  };
#if __CUDA_ARCH__ >= 1000
#pragma unroll
  for (uint32_t i = 0; i < ROOST_ASKED; i++) {
    const roost_sector sector = roost_sector_load(memory + (size_t)sectors[i] * ROOST_SECTOR_BYTES, false);
    uint4 halves[2];
    memcpy(halves, &sector, sizeof halves);
    answers[i] = test_half(halves[0], lows[i], false) | test_half(halves[1], lows[i], true);
  }
#else
  const bool upper = roost_lane() % 2;
  const char *const start = memory + upper * sizeof(uint4);
  uint4 halves[ROOST_ASKED][2];
#pragma unroll
  for (int i = 0; i < 2 * ROOST_ASKED; i++)
    halves[i / 2][i % 2] =
        __ldg((const uint4 *)(start + (size_t)__shfl_sync(ROOST_WHOLE_WARP, sectors[i / 2], i % 2, 2) *
                                          ROOST_SECTOR_BYTES));
#pragma unroll
  for (uint32_t i = 0; i < ROOST_ASKED; i++) {
    const uint32_t even = test_half(halves[i][0], __shfl_sync(ROOST_WHOLE_WARP, lows[i], 0, 2), upper),
                   odd = test_half(halves[i][1], __shfl_sync(ROOST_WHOLE_WARP, lows[i], 1, 2), upper);
    answers[i] = (upper ? odd : even) | __shfl_xor_sync(ROOST_WHOLE_WARP, upper ? even : odd, 1);
  }
#endif
}

/* Whole warps call `ask(codes, found)`, with ROOST_ASKED of each. Rows past the end repeat the last one. */
template <class Ask>
ROOST_DEVICE void roost_filter_look_up(const roost_filter_job &job, roost_coder given, Ask ask) {
  roost_take_turn();
  const uint32_t stride = (uint32_t)roost_grid_threads() * ROOST_ASKED;
  for (uint32_t row = blockIdx.x * blockDim.x * ROOST_ASKED + threadIdx.x; row - roost_lane() < job.count;
       row += stride) {
    uint64_t codes[ROOST_ASKED];
    bool found[ROOST_ASKED];
    const auto encode = [&](roost_coder coder, const void *keys) {
#pragma unroll
      for (uint32_t i = 0; i < ROOST_ASKED; i++)
        codes[i] = roost_code_of_key(coder, keys, min(row + i * blockDim.x, job.count - 1));
    };
    ROOST_WITH_CODER(encode, given, job.keys);
    ask(codes, found);
#pragma unroll
    for (uint32_t i = 0; i < ROOST_ASKED; i++)
      if (row + i * blockDim.x < job.count) roost_stream_set(job.flags, row + i * blockDim.x, 1, found[i]);
  }
}

/* The same for the runs of a window, whose flags are bits. */
template <class Ask> ROOST_DEVICE void roost_filter_look_up_window(const roost_filter_job &job, Ask ask) {
  roost_take_turn();
  const uint32_t tile = roost_window_tile(), stride = gridDim.y * ROOST_WARP * ROOST_ASKED;
  if (tile >= job.tiles.count) return;
  const uint32_t end = roost_run_start(job.tiles, blockIdx.z + 1, tile), last = min(end, job.count) - 1;
#pragma unroll 1
  for (uint32_t first = roost_run_start(job.tiles, blockIdx.z, tile) + blockIdx.y * ROOST_WARP * ROOST_ASKED;
       first < end; first += stride) {
    uint64_t codes[ROOST_ASKED];
    bool found[ROOST_ASKED];
#pragma unroll
    for (uint32_t i = 0; i < ROOST_ASKED; i++)
      codes[i] = roost_stream_get(job.keys, min(first + i * ROOST_WARP + roost_lane(), last), 8);
    ask(codes, found);
#pragma unroll
    for (uint32_t i = 0; i < ROOST_ASKED; i++) {
      const uint32_t bits = __ballot_sync(ROOST_WHOLE_WARP, found[i]);
      if (roost_lane() == 0 && first + i * ROOST_WARP < end)
        ((uint32_t *)job.flags)[first / ROOST_WARP + i] = bits;
    }
  }
}

/* A region, and its rows in the pool. */
struct roost_owned {
  uint32_t region, begin, end;
};

/* Calls `work(owned)` while each of the block's regions is on its way into shared memory, and then writes it
 * back. */
template <class Work> ROOST_DEVICE void roost_filter_own(const roost_filter_job &job, Work work) {
  roost_take_turn();
  const roost_bins &bins = job.bins;
  for (uint32_t bin = blockIdx.x; bin < bins.count; bin += gridDim.x) {
    const uint32_t begin = bins.start + bin * bins.capacity;
    const roost_owned owned = {bins.first_region + bin, begin, begin + min(bins.lengths[bin], bins.capacity)};
    if (owned.begin == owned.end) continue;
    const uint64_t start = (uint64_t)owned.region * ROOST_REGION_BYTES;
    const uint32_t bytes = (uint32_t)roost_min(ROOST_REGION_BYTES, roost_filter_bytes(job.filter) - start);
    roost_block_load_start(roost_shared(), job.filter.memory + start, bytes);
    work(owned);
    __syncthreads();
    roost_block_copy(job.filter.memory + start, roost_shared(), bytes);
    __syncthreads();
  }
}

/* Calls `prepare()`, and then `visit(code, row)` for each row, with a code that may lack its region. Each
 * thread's next 16 bytes of codes are on their way meanwhile. */
template <class Code, class Prepare, class Visit>
ROOST_DEVICE void roost_for_codes(const roost_filter_job &job, roost_owned owned, Prepare prepare,
                                  Visit visit) {
  constexpr uint32_t items = 16 / sizeof(Code);
  const uint32_t stride = blockDim.x * items;
  const Code *codes = (const Code *)job.keys;
  const uint32_t whole_end = owned.end / items * items;
  uint32_t row = owned.begin + threadIdx.x * items;
  uint4 next = {};
  if (row < whole_end) next = roost_load_through((const uint4 *)(codes + row));
  roost_block_load_finish();
  prepare();
  for (; row < whole_end; row += stride) {
    Code hand[items];
    memcpy(hand, &next, sizeof hand);
    if (row + stride < whole_end) next = roost_load_through((const uint4 *)(codes + row + stride));
#pragma unroll
    for (uint32_t i = 0; i < items; i++)
      visit(hand[i], row + i);
  }
  if (whole_end + threadIdx.x < owned.end) visit(codes[whole_end + threadIdx.x], whole_end + threadIdx.x);
}

#endif

#include "map/turns_cuda.cuh"

/* A survey takes whole samples for each thread. */
enum { THREADS = ROOST_FEW_GPU_SAMPLES, SAMPLES_PER_THREAD = ROOST_MAX_SAMPLES / THREADS, SKETCH_ITEMS = 4 };

ROOST_DEVICE void add_to_block(uint32_t *total, uint32_t count) {
  count = roost_warp_sum(count);
  if (roost_lane() == 0 && count) atomicAdd(total, count);
}

template <uint32_t KEY, uint32_t VALUE>
static __global__ void __launch_bounds__(THREADS, 1)
    survey_kernel(const __grid_constant__ roost_survey survey) {
  roost_take_turn();
  __shared__ __align__(16) uint32_t set[ROOST_SAMPLE_SET_WORDS];
  __shared__ roost_findings total;
  roost_findings mine = {};
  if (threadIdx.x == 0) total = mine, roost_prefetch(&survey.table.state->tally.size);
  for (uint32_t i = threadIdx.x; i < ROOST_MAX_FAN; i += blockDim.x)
    survey.progress->counters.first_lengths[i] = 0;
  const roost_shape shape = roost_shape_or(KEY, VALUE, survey.shape);
  const uint32_t rows = roost_survey_rows(&survey);
  if (survey.routing.samples && rows > survey.routing.samples) {
    roost_sample samples[SAMPLES_PER_THREAD] = {};
#pragma unroll
    for (uint32_t i = 0; i < SAMPLES_PER_THREAD; i++)
      if (i * THREADS < survey.routing.samples)
        samples[i] =
            roost_sample_take(shape, &survey, roost_sample_row(&survey, rows, i * THREADS + threadIdx.x));
    roost_block_set(set, 2 * sizeof *set * survey.routing.samples, 0);
    __syncthreads();
#pragma unroll
    for (uint32_t i = 0; i < SAMPLES_PER_THREAD; i++)
      if (i * THREADS < survey.routing.samples) roost_sample_add(shape, &survey, samples[i], set, &mine);
    add_to_block(&total.repeats, mine.repeats);
    add_to_block(&total.in_runs, mine.in_runs);
    add_to_block(&total.absent, mine.absent);
    add_to_block(&total.absent_again, mine.absent_again);
    __syncthreads();
  }
  if (threadIdx.x == 0) roost_survey_conclude(&survey, total);
}

roost_status roost_map_survey_cuda(roost_context *ctx, const roost_survey *survey) {
  roost_grid grid = {1, survey->routing.samples ? (uint32_t)THREADS : ROOST_WARP, 0};
  return roost_launch_early(ctx, ROOST_KERNEL_FOR_ANY(survey_kernel, survey->shape), grid, survey);
}

struct sketch_job {
  roost_write write;
  uint32_t *registers;
};

template <uint32_t KEY>
static __global__ void __launch_bounds__(THREADS) sketch_kernel(const __grid_constant__ sketch_job job) {
  roost_take_turn();
  __shared__ __align__(16) uint32_t registers[ROOST_SKETCH_REGISTERS];
  roost_block_set(registers, sizeof registers, 0);
  __syncthreads();
  uint32_t route = roost_write_route(&job.write), count = roost_write_count(&job.write, route);
  const roost_rows &rows = job.write.rows[route];
  const uint32_t stride = roost_turn_stride(job.write, count);
  for (uint32_t first = blockIdx.x * THREADS * SKETCH_ITEMS + threadIdx.x; first < count;
       first += gridDim.x * THREADS * SKETCH_ITEMS) {
    uint64_t keys[SKETCH_ITEMS];
#pragma unroll
    for (uint32_t i = 0; i < SKETCH_ITEMS; i++)
      keys[i] = roost_digest_of_row(roost_shape_or(KEY, 0, job.write.shape), job.write.table, rows,
                                    roost_row_of_turn(min(first + i * THREADS, count - 1), stride, count));
#pragma unroll
    for (uint32_t i = 0; i < SKETCH_ITEMS; i++) {
      const uint32_t turn = first + i * THREADS;
      if (turn < count && roost_write_is_due(&job.write, turn))
        roost_registers_add(registers, ROOST_SKETCH_BITS, roost_sketch_hash(keys[i], job.write.table.seed));
    }
  }
  __syncthreads();
  for (uint32_t i = threadIdx.x; i < ROOST_SKETCH_REGISTERS; i += THREADS)
    if (registers[i]) atomicMax(&job.registers[i], registers[i]);
}

roost_status roost_map_sketch_cuda(roost_context *ctx, const roost_write *write, uint32_t *registers) {
  sketch_job job = {*write, registers};
  const void *kernel = roost_is_tagged(write->shape) ? (const void *)sketch_kernel<0>
                       : write->shape.key_size == 4  ? (const void *)sketch_kernel<4>
                                                     : (const void *)sketch_kernel<8>;
  roost_grid grid =
      roost_grid_of(ctx, roost_ceil_div(write->count, (uint64_t)THREADS * SKETCH_ITEMS), THREADS, 0, 1);
  return roost_launch_early(ctx, kernel, grid, &job);
}

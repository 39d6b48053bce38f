/* The cases over segments as one would write them by hand with OpenMP: a loop over each segment's items, with
 * the segments dealt out in chunks as threads come free. */
#include "segments.h"

/* A shorter loop is not worth the threads. */
enum { MIN_PARALLEL_ITEMS = 1 << 15, CHUNKS_PER_THREAD = 32 };

#define FOR_SEGMENTS                                                                                         \
  _Pragma(                                                                                                   \
      "omp parallel for schedule(dynamic, chunk) num_threads(threads) firstprivate(on)") for (int32_t s = 0; \
                                                                                              s < on.count;  \
                                                                                              s++)
#define FOR_ITEMS for (int32_t i = on.offsets[s], end = on.offsets[s + 1]; i < end; i++)

static inline float sum_of(const float *values, int32_t begin, int32_t end) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int32_t i = begin; i < end; i++)
    sum += values[i];
  return sum;
}

static void write_items(const bench_segments on, int threads, int chunk) {
  int32_t *out = on.out;
  if (on.op == BENCH_SEGMENT_IDS) {
    FOR_SEGMENTS
      FOR_ITEMS
        out[i] = s;
  } else if (on.op == BENCH_MOVE) {
    FOR_SEGMENTS
      memcpy(out + on.starts[s], on.numbers + on.offsets[s], 4 * (size_t)(on.offsets[s + 1] - on.offsets[s]));
  } else if (on.op == BENCH_EXPAND) {
    FOR_SEGMENTS {
      const int32_t number = on.numbers[s];
      FOR_ITEMS
        out[i] = number;
    }
  } else {
    FOR_SEGMENTS {
      const int32_t shift = s - on.offsets[s];
      FOR_ITEMS
        out[i] = i + shift;
    }
  }
}

static void combine_items(const bench_segments on, int threads, int chunk) {
  float *out = on.out;
  if (on.op == BENCH_SEGMENT_SUM) {
    FOR_SEGMENTS
      out[s] = sum_of(on.values, on.offsets[s], on.offsets[s + 1]);
  } else if (on.op == BENCH_SEGMENT_SCAN) {
    FOR_SEGMENTS {
      float sum = 0;
      FOR_ITEMS
        out[i] = sum += on.values[i];
    }
  } else {
    FOR_SEGMENTS {
      float sum = 0;
      FOR_ITEMS
        sum += on.values[i] * on.vector[on.numbers[i]];
      out[s] = sum;
    }
  }
}

void bench_segments_openmp(roost_context *ctx, const void *state) {
  (void)ctx;
  const bench_segments *on = state;
  const int threads = on->total < MIN_PARALLEL_ITEMS ? 1 : on->threads;
  (on->op < BENCH_SEGMENT_SUM ? write_items : combine_items)(*on, threads,
                                                             on->count / (threads * CHUNKS_PER_THREAD) + 1);
}

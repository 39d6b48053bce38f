/* The cases over segments that cuSPARSE or CUB has a call for. */
#include "segments.h"

#include <cusparse.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct peer {
  cusparseHandle_t handle;
  cusparseSpMatDescr_t matrix;
  cusparseDnVecDescr_t x, y;
  void *scratch;
  size_t scratch_bytes;
} peer;

static void must(cusparseStatus_t status) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  (void)fprintf(stderr, "roost-bench: cuSPARSE says: %s\n", cusparseGetErrorString(status));
  exit(1);
}

/* The arguments that all of cuSPARSE's calls for a product start with. */
#define PRODUCT(its)                                                                                         \
  (its)->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &(float){1}, (its)->matrix, (its)->x, &(float){0},        \
      (its)->y, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT

static void describe_product(const bench_segments *on, peer *its) {
  must(cusparseCreateCsr(&its->matrix, on->count, BENCH_SPARSE_COLUMNS, on->total, on->offsets, on->numbers,
                         on->values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                         CUDA_R_32F));
  must(cusparseCreateDnVec(&its->x, BENCH_SPARSE_COLUMNS, on->vector, CUDA_R_32F));
  must(cusparseCreateDnVec(&its->y, on->count, on->out, CUDA_R_32F));
  must(cusparseSpMV_bufferSize(PRODUCT(its), &its->scratch_bytes));
}

const char *bench_segments_cuda_open(roost_context *ctx, bench_segments *on) {
  const bool sparse = on->op == BENCH_SEGMENT_IDS || on->op == BENCH_INVERSE || on->op == BENCH_SPMV;
  if (!sparse && (on->op != BENCH_SEGMENT_SUM || on->sizes > BENCH_POWER)) return NULL;
  peer *its = on->peer = calloc(1, sizeof *its);
  if (!its) return NULL;
  if (sparse) must(cusparseCreate(&its->handle));
  if (sparse) must(cusparseSetStream(its->handle, roost_context_stream(ctx)));
  if (on->op == BENCH_SPMV) describe_product(on, its);
  if (!sparse) its->scratch_bytes = bench_cub_segment_sum(on, NULL, 0, NULL);
  its->scratch = bench_allocate(ctx, its->scratch_bytes);
  return sparse ? "cusparse" : "cub";
}

void bench_segments_cuda(roost_context *ctx, const void *state) {
  const bench_segments *on = state;
  const peer *its = on->peer;
  if (on->op == BENCH_SEGMENT_IDS)
    must(cusparseXcsr2coo(its->handle, on->offsets, on->total, on->count, on->out, CUSPARSE_INDEX_BASE_ZERO));
  else if (on->op == BENCH_INVERSE)
    must(cusparseXcoo2csr(its->handle, on->numbers, on->total, on->count, on->out, CUSPARSE_INDEX_BASE_ZERO));
  else if (on->op == BENCH_SPMV)
    must(cusparseSpMV(PRODUCT(its), its->scratch));
  else
    bench_cub_segment_sum(on, its->scratch, its->scratch_bytes, roost_context_stream(ctx));
}

void bench_segments_cuda_close(roost_context *ctx, const bench_segments *on) {
  peer *its = on->peer;
  if (its->matrix) must(cusparseDestroySpMat(its->matrix));
  if (its->x) must(cusparseDestroyDnVec(its->x));
  if (its->y) must(cusparseDestroyDnVec(its->y));
  if (its->handle) must(cusparseDestroy(its->handle));
  bench_must(roost_free(ctx, its->scratch));
  free(its);
}

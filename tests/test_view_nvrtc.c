/* A hand-written CUDA kernel with a view, compiled at run time. Without a GPU it is compiled and no more. */
#include "twin.h"

#include <cuda_runtime_api.h>
#include <nvrtc.h>
#include <stdio.h>

static const char source[] =
    "#include <roost/kernel/bloom_view.h>\n"
    "#include <roost/kernel/cuckoo_view.h>\n"
    "#include <roost/kernel/atomic_view.h>\n"
    "#include <roost/kernel/bitset_view.h>\n"
    "#include <roost/kernel/deque_view.h>\n"
    "#include <roost/kernel/locks_view.h>\n"
    "#include <roost/kernel/vector_view.h>\n"
    "#include <roost/kernel/hyperloglog_view.h>\n"
    "#include <roost/kernel/map_view.h>\n"
    "__global__ void pass(roost_atomic_view sum, roost_bitset_view bits, roost_deque_view from, "
    "roost_locks_view locks, roost_vector_view to) {\n"
    "  uint32_t item;\n"
    "  if (roost_deque_view_pop(from, ROOST_BACK, ROOST_BYTES(item)) && !roost_bitset_view_set(bits, item) "
    "&& roost_locks_view_try(locks, item))\n"
    "    roost_atomic_view_add_u32(sum, roost_vector_view_push(to, ROOST_BYTES(item)));\n"
    "}\n"
    "__global__ void sift(roost_bloom_view bloom, roost_cuckoo_view cuckoo, roost_hyperloglog_view sketch, "
    "int key) {\n"
    "  if (roost_bloom_view_contains(bloom, ROOST_BYTES(key))) roost_cuckoo_view_insert(cuckoo, "
    "ROOST_BYTES(key));\n"
    "  roost_hyperloglog_view_insert(sketch, ROOST_BYTES(key));\n"
    "}\n"
    "extern \"C\" __global__ void fill(roost_map_view map, roost_map_view voxels, uint32_t n) {\n"
    "  uint32_t i = blockIdx.x * blockDim.x + threadIdx.x, value;\n"
    "  if (i >= n) return;\n"
    "  int32_t voxel[3] = {(int32_t)i / 2, (int32_t)i / 2, (int32_t)i / 2};\n"
    "  roost_map_view_insert_u32(map, i, 3 * i);\n"
    "  if (roost_map_view_find_u32(map, i, &value))\n"
    "    roost_map_view_accumulate(voxels, ROOST_BYTES(voxel), ROOST_BYTES(value), ROOST_MAX, ROOST_U32);\n"
    "}\n";

/* The headers are where the build found them, unless ROOST_HEADERS says otherwise. */
static char *compile_to_ptx(const char *architecture) {
  const char *headers = getenv("ROOST_HEADERS");
  const char *options[] = {"-I", headers ? headers : HEADERS, architecture};
  nvrtcProgram program;
  size_t bytes;
  assert_int_equal(nvrtcCreateProgram(&program, source, "fill.cu", 0, NULL, NULL), NVRTC_SUCCESS);
  const nvrtcResult result = nvrtcCompileProgram(program, COUNT_OF(options), options);
  nvrtcGetProgramLogSize(program, &bytes);
  char *log = scratch(bytes, 1);
  nvrtcGetProgramLog(program, log);
  assert_string_equal(log, "");
  assert_int_equal(result, NVRTC_SUCCESS);
  nvrtcGetPTXSize(program, &bytes);
  char *ptx = scratch(bytes, 1);
  nvrtcGetPTX(program, ptx);
  nvrtcDestroyProgram(&program);
  return ptx;
}

static void a_view_works_in_code_from_nvrtc(void **state) {
  (void)state;
  uint32_t rows = 100000;
  const char *ptx = compile_to_ptx("-arch=compute_75");
  assert_non_null(strstr(ptx, ".entry fill"));
  assert_non_null(strstr(compile_to_ptx("-arch=compute_100"), "ld.global.v4.u64"));
  if (!on_gpu()) return;
  roost_map_options wide = fixed_options(0, rows);
  wide.key_size = 12;
  twin map = twin_open(fixed_options(0, rows)), voxels = twin_open(wide);
  roost_map_view views[2];
  assert_ok(roost_map_view_of(ctx, map.map, ROOST_BACKEND_CUDA, &views[0]));
  assert_ok(roost_map_view_of(ctx, voxels.map, ROOST_BACKEND_CUDA, &views[1]));
  cudaLibrary_t library;
  cudaKernel_t kernel;
  void *arguments[] = {&views[0], &views[1], &rows};
  assert_int_equal(cudaLibraryLoadData(&library, ptx, NULL, NULL, 0, NULL, NULL, 0), cudaSuccess);
  assert_int_equal(cudaLibraryGetKernel(&kernel, library, "fill"), cudaSuccess);
  assert_int_equal(cudaLaunchKernel(kernel, (dim3){rows / 100, 1, 1}, (dim3){101, 1, 1}, arguments, 0,
                                    roost_context_stream(ctx)),
                   cudaSuccess);
  for (uint64_t i = 0; i < rows; i++) {
    model_add(&map.expected, i, 3 * i);
    if (i % 2) model_add(&voxels.expected, i / 2, 3 * i);
  }
  twin_close(&map);
  twin_close(&voxels);
  assert_int_equal(cudaLibraryUnload(library), cudaSuccess);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_view_works_in_code_from_nvrtc)};
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_ONE_VARIANT);
}

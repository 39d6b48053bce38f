/* Bad calls of kernels. This file is compiled as C, so its own kernel has no GPU code. */
#include "harness.h"

#include <roost/kernel.h>

#define assert_limit(call, words) assert_status(call, ROOST_ERROR_LIMIT, words)

ROOST_DECLARE_KERNEL(line_kernel);
ROOST_DECLARE_KERNEL(plane_kernel);
ROOST_DECLARE_KERNEL(sum_kernel);
ROOST_DECLARE_KERNEL(select_kernel);
ROOST_DECLARE_KERNEL(team_kernel);

ROOST_INLINE int64_t index_itself(int64_t i, const roost_no_args *args) {
  (void)args;
  return i;
}

ROOST_REDUCE_KERNEL(cpu_kernel, index_itself, roost_no_args, roost_sum_i64);

static void assert_calls(const uint64_t *calls, uint64_t wanted) {
  assert_int_equal(*(uint64_t *)download(calls, sizeof *calls), wanted);
}

static void bad_ranges_run_nothing(void **state) {
  (void)state;
  uint64_t *calls = upload(NULL, sizeof *calls);
  int64_t sum = 7;
  assert_invalid(roost_parallel_for(ctx, &line_kernel, 5, 4, &calls),
                 "reversed: it begins at 5 and ends at 4");
  assert_invalid(roost_parallel_reduce(ctx, &sum_kernel, 0, -1, &calls, &sum), "reversed");
  assert_invalid(roost_parallel_for_box(ctx, &plane_kernel, (roost_box){{0, 3}, {0, 2}}, &calls), "reversed");
  assert_invalid(roost_parallel_for_box(ctx, &plane_kernel, (roost_box){.end = {1, 2, 3}}, &calls),
                 "plane_kernel is a 2-D");
  assert_invalid(roost_parallel_for(ctx, &plane_kernel, 0, 1, &calls), "needs a box");
  assert_limit(roost_parallel_for(ctx, &line_kernel, INT64_MIN, INT64_MAX, &calls), "2^62");
  assert_limit(roost_parallel_for_box(ctx, &plane_kernel, (roost_box){.end = {1LL << 32, 1LL << 32}}, &calls),
               "2^62");
  assert_ok(roost_parallel_for_box(ctx, &plane_kernel, (roost_box){{INT64_MIN, 0}, {INT64_MAX, 0}}, &calls));
  assert_calls(calls, 0);
  assert_int_equal(sum, 7);
}

static void bad_arguments_run_nothing(void **state) {
  (void)state;
  uint64_t *calls = upload(NULL, sizeof *calls), words[2];
  roost_kernel foreign = line_kernel;
  foreign.layout++;
  assert_invalid(roost_parallel_for(NULL, &line_kernel, 0, 1, &calls), "context is NULL");
  assert_invalid(roost_parallel_for(ctx, NULL, 0, 1, &calls), "kernel is NULL");
  assert_invalid(roost_parallel_for(ctx, &foreign, 0, 1, &calls), "not compiled with the headers");
  assert_invalid(roost_parallel_for(ctx, &line_kernel, 0, 1, NULL), "args is NULL");
  assert_invalid(roost_parallel_scan(ctx, &sum_kernel, 0, 1, &calls, NULL),
                 "sum_kernel is a reduce kernel, not a scan");
  assert_invalid(roost_parallel_reduce(ctx, &sum_kernel, 0, 1, &calls, NULL), "result is NULL");
  assert_invalid(roost_parallel_reduce(ctx, &sum_kernel, 0, 1, &calls, (char *)words + 1),
                 "result is not aligned");
  assert_invalid(roost_parallel_select(ctx, &select_kernel, 0, 1, &calls, NULL, words), "kept is NULL");
  if (on_gpu())
    assert_invalid(roost_parallel_select(ctx, &select_kernel, 0, 1, &calls, words, NULL), "on the host");
  assert_invalid(roost_kernel_query(ctx, &line_kernel, NULL), "info is NULL");
  assert_invalid(roost_kernel_query(ctx, &line_kernel, &(roost_kernel_info){0}), "ROOST_KERNEL_INFO_INIT");
  assert_ok(roost_parallel_select(ctx, &select_kernel, 0, 0, &calls, NULL, NULL));
  assert_calls(calls, 0);
}

static void leagues_past_a_limit_run_nothing(void **state) {
  (void)state;
  uint64_t *calls = upload(NULL, sizeof *calls);
  roost_kernel_info info = ROOST_KERNEL_INFO_INIT;
  assert_ok(roost_kernel_query(ctx, &team_kernel, &info));
  assert_invalid(roost_parallel_teams(ctx, &team_kernel, (roost_league){-1, 0, 0}, &calls), "negative");
  assert_invalid(roost_parallel_teams(ctx, &team_kernel, (roost_league){1, -1, 0}, &calls), "negative");
  assert_limit(roost_parallel_teams(ctx, &team_kernel, (roost_league){INT64_MAX, 0, 0}, &calls), "2^62");
  assert_limit(roost_parallel_teams(ctx, &team_kernel, (roost_league){1, 65, 0}, &calls),
               "65 threads per team are too many: team_kernel allows 64");
  assert_limit(
      roost_parallel_teams(ctx, &team_kernel, (roost_league){1, 0, info.max_scratch_bytes + 1}, &calls),
      "scratch per team");
  assert_limit(roost_parallel_teams(ctx, &team_kernel, (roost_league){1, 0, SIZE_MAX}, &calls),
               "scratch per team");
  assert_calls(calls, 0);
  assert_ok(roost_parallel_teams(ctx, &team_kernel, (roost_league){3, 0, 0}, &calls));
  assert_calls(calls, on_gpu() ? 3 * 64 : 3);
}

static void each_index_is_run_once(void **state) {
  (void)state;
  uint64_t *calls = upload(NULL, sizeof *calls);
  int64_t sum;
  assert_ok(roost_parallel_reduce(ctx, &sum_kernel, 0, 50001, &calls, &sum));
  assert_ok(
      roost_parallel_select(ctx, &select_kernel, 0, 50001, &calls, upload(NULL, 50000 * sizeof sum), NULL));
  assert_calls(calls, 100002);
}

static void a_kernel_without_gpu_code_gets_the_cpu(void **state) {
  (void)state;
  roost_context_options options = ROOST_CONTEXT_OPTIONS_INIT;
  roost_context *chosen;
  int64_t sum;
  options.kernel = &cpu_kernel;
  assert_ok(roost_context_create(&options, &chosen));
  assert_int_equal(roost_context_backend(chosen), ROOST_BACKEND_CPU);
  assert_ok(roost_parallel_reduce(chosen, &cpu_kernel, 1, 1001, NULL, &sum));
  assert_int_equal(sum, 500500);
  assert_ok(roost_context_destroy(chosen));
  if (!on_gpu()) return;

  assert_invalid(roost_parallel_reduce(ctx, &cpu_kernel, 0, 0, NULL, &sum), "cpu_kernel has no GPU code");
  options.backend = ROOST_BACKEND_CUDA;
  assert_invalid(roost_context_create(&options, &chosen), "cpu_kernel has no GPU code");
  options.backend = ROOST_BACKEND_AUTO;
  options.kernel = &sum_kernel;
  assert_ok(roost_context_create(&options, &chosen));
  assert_int_equal(roost_context_backend(chosen), ROOST_BACKEND_CUDA);
  assert_ok(roost_context_destroy(chosen));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bad_ranges_run_nothing),
      cmocka_unit_test(bad_arguments_run_nothing),
      cmocka_unit_test(leagues_past_a_limit_run_nothing),
      cmocka_unit_test(each_index_is_run_once),
      cmocka_unit_test(a_kernel_without_gpu_code_gets_the_cpu),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_ONE_VARIANT);
}

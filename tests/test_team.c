/* Team kernels. */
#include "harness.h"
#include "team_kernels.h"

static const int32_t team_sizes[] = {0, 1, 7, 31, 32, 33, 100, 128, 1024};

typedef struct matrix {
  size_t rows, columns;
  const uint32_t *items;
  row_args args;
} matrix;

static matrix random_matrix(size_t rows, size_t columns) {
  uint32_t *items = scratch(rows * columns, sizeof *items);
  for (uint64_t i = 0, random = rows; i < rows * columns; i++)
    items[i] = (uint32_t)random_next(&random);
  return (matrix){
      rows, columns, items, {(int64_t)columns, upload(items, rows * columns * sizeof *items), NULL}};
}

/* Gives the kernel's `outputs` for each row. */
static const uint32_t *run_on(roost_context *on, matrix in, const roost_kernel *kernel, int32_t threads,
                              size_t scratch_bytes, size_t outputs) {
  in.args.out = upload(NULL, in.rows * outputs * sizeof(uint32_t));
  assert_ok(
      roost_parallel_teams(on, kernel, (roost_league){(int64_t)in.rows, threads, scratch_bytes}, &in.args));
  assert_ok(roost_sync(on));
  return download(in.args.out, in.rows * outputs * sizeof(uint32_t));
}

static void check_reversal(roost_context *on, matrix in, int32_t threads) {
  const uint32_t *got = run_on(on, in, &reverse_rows, threads, in.columns * sizeof *got, in.columns);
  for (size_t row = 0; row < in.rows; row++)
    for (size_t i = 0; i < in.columns; i++)
      assert_int_equal(got[row * in.columns + i], in.items[(row + 1) * in.columns - 1 - i]);
}

static void teams_share_scratch_memory(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(team_sizes); i++) {
    matrix in = random_matrix(37, 1001);
    check_reversal(ctx, in, team_sizes[i]);
    const uint32_t *got = run_on(ctx, in, &count_rows, team_sizes[i], sizeof(uint32_t[16]), 16);
    uint32_t *counts = scratch(in.rows * 16, sizeof *counts);
    for (size_t at = 0; at < in.rows * in.columns; at++)
      counts[at / in.columns * 16 + in.items[at] % 16]++;
    assert_memory_equal(got, counts, in.rows * 16 * sizeof *counts);
  }
}

static void leagues_of_any_size(void **state) {
  (void)state;
  check_reversal(ctx, random_matrix(0, 5), 0);
  check_reversal(ctx, random_matrix(1, 5), 0);
  check_reversal(ctx, random_matrix(70001, 5), 0);
}

static void the_most_scratch_fits_the_least_limit(void **state) {
  (void)state;
  roost_context_options options = variant_options();
  options.scratch_limit = ROOST_MIN_SCRATCH_LIMIT;
  roost_context *limited = open_context(options);
  roost_kernel_info info = ROOST_KERNEL_INFO_INIT;
  assert_ok(roost_kernel_query(limited, &reverse_rows, &info));
  assert_true(info.max_scratch_bytes >= 48 << 10);
  check_reversal(limited, random_matrix(5, info.max_scratch_bytes / sizeof(uint32_t)), info.max_threads);
  assert_ok(roost_context_destroy(limited));
}

static void every_thread_gets_the_reduction(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(team_sizes); i++) {
    matrix in = random_matrix(9, 300 * i);
    const uint32_t *got = run_on(ctx, in, &sum_rows, team_sizes[i], 0, 4);
    uint32_t size = !on_gpu() ? 1 : team_sizes[i] ? (uint32_t)team_sizes[i] : 256;
    for (size_t row = 0; row < in.rows; row++) {
      uint32_t sum = 0;
      for (size_t at = 0; at < in.columns; at++)
        sum += in.items[row * in.columns + at];
      assert_memory_equal(got + 4 * row, ((uint32_t[]){sum, size, 9, sum * size}), sizeof(uint32_t[4]));
    }
  }
}

static void scans_keep_the_order_of_ranks(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(team_sizes); i++) {
    matrix in = random_matrix(5, 2500);
    const uint32_t *got = run_on(ctx, in, &hash_rows, team_sizes[i], 0, in.columns);
    for (size_t at = 0, hash = 0; at < in.rows * in.columns; at++) {
      if (at % in.columns == 0) hash = 0;
      assert_int_equal(got[at], (uint32_t)hash);
      hash = 31 * hash + in.items[at];
    }
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(teams_share_scratch_memory),
      cmocka_unit_test(leagues_of_any_size),
      cmocka_unit_test(the_most_scratch_fits_the_least_limit),
      cmocka_unit_test(every_thread_gets_the_reduction),
      cmocka_unit_test(scans_keep_the_order_of_ranks),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_ISA);
}

/* The snippets that define kernels of each pattern. */
#include "manual.h"

#include <math.h>

#include "kernels/intro.1.inc"

/* columns.c calls this kernel. Its function has the name of a type in segments.md. */
#define product dot_product
#include "kernels/intro.2.inc"
#include "kernels/intro.3.inc"
#include "kernels/intro.4.inc"
#undef product

typedef struct matrices {
  float *to;
  const float *from;
  int64_t rows, columns;
} matrices;

#include "kernels/patterns.1.inc"

static void a_box_transposes(void **state) {
  (void)state;

  enum { rows = 2, columns = 3 };

  float from[] = {1, 2, 3, 4, 5, 6}, to[6] = {0};
  const matrices m = {to, from, rows, columns};
#include "kernels/patterns.2.inc"
  assert_items(to, float, 1, 3, 5, 2, 4, 6);
}

#include "kernels/reducers.1.inc"
#include "kernels/reducers.2.inc"
#include "kernels/reducers.3.inc"

typedef struct samples {
  const float *items;
} samples;

ROOST_INLINE bounds bounds_of(int64_t i, const samples *args) {
  return (bounds){args->items[i], args->items[i]};
}

ROOST_REDUCE_KERNEL(find_bounds, bounds_of, samples, bounds_reducer);

static void a_reducer_finds_bounds(void **state) {
  (void)state;
  const samples args = {(float[]){2, -3, 5, 1}};
  bounds found;
  assert_ok(roost_parallel_reduce(ctx, &find_bounds, 0, 4, &args, &found));
  assert_true(found.low == -3 && found.high == 5);
  assert_ok(roost_parallel_reduce(ctx, &find_bounds, 0, 0, &args, &found));
  assert_true(found.low == INFINITY && found.high == -INFINITY);
}

typedef struct matrix {
  float *items;
  int64_t columns;
} matrix;

#include "kernels/teams.1.inc"

static void teams_normalise_rows(void **state) {
  (void)state;

  enum { rows = 2, columns = 3 };

  float items[] = {1, 1, 2, 4, 3, 1};
  const matrix m = {items, columns};
#include "kernels/teams.2.inc"
  assert_items(items, float, 0.25F, 0.25F, 0.5F, 0.5F, 0.375F, 0.125F);
}

static void random_points_fill_a_square(void **state) {
  (void)state;

  const struct {
    uint64_t seed;
  } seeded = {1}, *args = &seeded;

  int in_circle = 0;
  for (int64_t i = 0; i < 4000; i++) {
#include "kernels/what_kernels_can_call.1.inc"
    assert_true(x >= 0 && x < 1 && y >= 0 && y < 1);
    in_circle += x * x + y * y < 1;
  }
  /* 1000 pi, give or take four standard deviations. */
  assert_in_range(in_circle, 3142 - 104, 3142 + 104);
}

typedef struct product {
  const double *entries, *x;
  const int32_t *columns;
  double *y;
} product;

#include "segments/your_own_kernels.1.inc"

static void a_sparse_matrix_multiplies(void **state) {
  (void)state;
  const roost_segments rows = {(int32_t[]){0, 2, 2, 3}, 4, .count = 3, .total = 3};
  const product p = {(double[]){1, 2, 3}, (double[]){1, 10, 100}, (int32_t[]){0, 2, 1},
                     (double[]){-1, -1, -1}};
#include "segments/your_own_kernels.2.inc"
  assert_items(p.y, double, 201, 0, 30);
}

typedef struct graph {
  const int32_t *offsets, *targets;
  int64_t *first_edges, *ends; /* of each path */
} graph;

ROOST_INLINE void note_path(int64_t path, int64_t edge, int64_t rank, const graph *g) {
  g->first_edges[path] = edge;
  g->ends[path] = g->targets[g->offsets[g->targets[edge]] + rank];
}

ROOST_SEGMENT_FOR_KERNEL(visit_path, note_path, graph);

#include "segments/your_own_kernels.3.inc"

static void a_spawn_visits_paths_of_two_edges(void **state) {
  (void)state;
  /* The edges are 0-1, 0-2, 1-0 and 1-2. */
  int64_t path_offsets[5] = {0}, first_edges[4] = {0}, ends[4] = {0};
  const graph g = {(int32_t[]){0, 2, 4, 4}, (int32_t[]){1, 2, 0, 2}, first_edges, ends};
  const roost_segments edges = {g.offsets, 4, .count = 3, .total = 4};
#include "segments/your_own_kernels.4.inc"
  assert_items(path_offsets, int64_t, 0, 2, 2, 4, 4);
  assert_items(first_edges, int64_t, 0, 0, 2, 2);
  assert_items(ends, int64_t, 0, 2, 1, 2);
}

static void a_merge_path_takes_ties_from_a(void **state) {
  (void)state;
  const int a[] = {1, 3, 5}, b[] = {2, 3, 4, 6}, from_a[] = {0, 1, 1, 2, 2, 2, 3, 3};
  const int64_t a_count = COUNT_OF(a), b_count = COUNT_OF(b);
  for (int64_t steps = 0; steps <= a_count + b_count; steps++) {
#include "segments/searching_inside_a_kernel.1.inc"
    assert_int_equal(path.low, from_a[steps]);
  }
}

#include "sorting/your_own_comparison.1.inc"
#include "sorting/your_own_comparison.2.inc"

static void rows_are_sorted_and_merged(void **state) {
  (void)state;
  const table orders = {(int32_t[]){2, 1, 2, 1, 1, 2}, (float[]){5, 3, 9, 4, 3, 7}};
  uint32_t rows[] = {0, 1, 2, 3}, new_rows[] = {4, 5}, all_rows[6] = {0};
  const uint64_t n = COUNT_OF(rows), m = COUNT_OF(new_rows);
#include "sorting/your_own_comparison.3.inc"
  assert_items(rows, uint32_t, 3, 1, 2, 0);
  assert_items(all_rows, uint32_t, 3, 1, 4, 2, 5, 0);
}

int run_patterns(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_box_transposes),
                                     cmocka_unit_test(a_reducer_finds_bounds),
                                     cmocka_unit_test(teams_normalise_rows),
                                     cmocka_unit_test(random_points_fill_a_square),
                                     cmocka_unit_test(a_sparse_matrix_multiplies),
                                     cmocka_unit_test(a_spawn_visits_paths_of_two_edges),
                                     cmocka_unit_test(a_merge_path_takes_ties_from_a),
                                     cmocka_unit_test(rows_are_sorted_and_merged)};
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_ONE_VARIANT);
}

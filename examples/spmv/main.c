/* spmv: a sparse matrix times a vector, as one segmented reduction. Beside it is a loop with a thread per
 * row. */
#include "../command.h"
#include "kernels.h"

#include <inttypes.h>
#include <stdio.h>

static roost_segments draw(roost_context *ctx, product *p) {
  roost_segments rows = {.offset_size = sizeof *p->offsets, .count = (uint64_t)p->rows};
  rows.offsets = p->offsets = allocate(ctx, rows.count + 1, sizeof *p->offsets);
  p->x = allocate(ctx, rows.count, sizeof *p->x);
  p->y = allocate(ctx, rows.count, sizeof *p->y);
  must(roost_parallel_for(ctx, &draw_rows, 0, p->rows, p));
  must(roost_offsets_from_counts(ctx, p->offsets, rows.offset_size, rows.count, p->offsets, rows.offset_size,
                                 &rows.total));
  p->columns = allocate(ctx, rows.total, sizeof *p->columns);
  p->entries = allocate(ctx, rows.total, sizeof *p->entries);
  must(roost_parallel_for_segments(ctx, &draw_entries, rows, p));
  return rows;
}

static roost_status run(roost_context *ctx, int64_t n) {
  product p = {.rows = n};
  const roost_segments rows = draw(ctx, &p);
  double start, middle, end;
  int64_t wrong;
  /* The first round loads the kernels. */
  for (int round = 0; round < 2; round++) {
    start = milliseconds(ctx);
    must(roost_parallel_reduce_segments(ctx, &multiply, rows, &p, p.y));
    middle = milliseconds(ctx);
    must(roost_parallel_reduce(ctx, &count_wrong_rows, 0, n, &p, &wrong));
    end = milliseconds(ctx);
  }
  if (wrong) command_fail("the two products differ");
  printf("%" PRId64 " rows, %" PRIu64 " entries\n", n, rows.total);
  printf("Segmented reduction: %9.3f ms\nA thread per row:    %9.3f ms, with the same result\n",
         middle - start, end - middle);
  void *arrays[] = {p.offsets, p.columns, p.entries, p.x, p.y};
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
    must(roost_free(ctx, arrays[i]));
  return ROOST_OK;
}

int main(int argc, char **argv) {
  const command spmv = {
      "spmv",    "Multiplies a vector by a sparse matrix of N rows, whose sizes follow a power law.",
      1000000,   INT32_MAX,
      &multiply, run,
      NULL};
  return command_run(&spmv, argc, argv);
}

/* A CPU thread's loops over a piece's rows, with code of their own for the usual sizes. */
#ifndef ROOST_SORT_ROWS_CPU_H
#define ROOST_SORT_ROWS_CPU_H

#include "sort/sort.h"

typedef struct roost_sort_rows {
  uint64_t begin, end;
  roost_shelf shelf;
} roost_sort_rows;

typedef struct roost_sort_loops {
  /* Adds to the bins' counts, and gives the images' range. */
  roost_range (*count)(const roost_sort_job *job, roost_sort_rows rows, roost_digit digit, uint64_t *counts);
  /* To the next shelf. Each bin's place goes up to its end. */
  void (*scatter)(const roost_sort_job *job, roost_sort_rows rows, roost_digit digit, uint64_t *places);
  /* Into the output, by insertion. That is fast if no row has far to go. */
  void (*finish)(const roost_sort_job *job, roost_sort_rows rows);
} roost_sort_loops;

roost_sort_loops roost_sort_loops_for(const roost_sort_job *job);

#endif

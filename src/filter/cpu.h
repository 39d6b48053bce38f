/* The filters' inner loops on a CPU, which are compiled once per instruction set. */
#ifndef ROOST_FILTER_CPU_H
#define ROOST_FILTER_CPU_H

#include "core/isa.h"
#include "filter/filter.h"

enum {
  /* The most codes of a visit. Each visit starts with an empty prefetch pipeline. */
  ROOST_VISIT_ROWS = 2048,
  /* Cells are prefetched this many rows ahead, which covers the latency of memory at full speed. */
  ROOST_CELLS_AHEAD = 64
};

/* A HyperLogLog, which has no low bits, gets the hashes. */
typedef void roost_code_maker(const roost_filter_job *job, uint32_t first, uint32_t count, uint64_t *codes);
ROOST_ISA_DECLARE(roost_code_maker, roost_codes_make);

ROOST_INLINE void roost_cell_prefetch(roost_filter filter, uint64_t code) {
  __builtin_prefetch(roost_filter_cell(filter, roost_code_cell(filter.coder, code)));
}

/* A loop over `i` below `count`, with the cells of the codes ahead on their way. */
#define ROOST_FOR_CODES(filter, codes, count, i)                                                             \
  for (uint32_t first_ = 0; first_ < roost_min(count, ROOST_CELLS_AHEAD); first_++)                          \
    roost_cell_prefetch(filter, (codes)[first_]);                                                            \
  for (size_t i = 0;                                                                                         \
       (i) < (count) &&                                                                                      \
       (roost_cell_prefetch(filter, (codes)[roost_min((i) + ROOST_CELLS_AHEAD, (count) - 1)]), true);        \
       (i)++)

#endif

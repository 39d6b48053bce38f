/* The cuckoo filter's shape, and its work on each back end. */
#ifndef ROOST_CUCKOO_INTERNAL_H
#define ROOST_CUCKOO_INTERNAL_H

#include "core/isa.h"
#include "filter/filter.h"

#include <roost/cuckoo.h>
#include <roost/kernel/cuckoo_view.h>

/* Fills in the tags and the buckets that the options leave open, and gives the number of buckets. */
roost_status roost_cuckoo_choose(roost_cuckoo_options *options, uint64_t *buckets);
roost_status roost_cuckoo_measure(roost_flat *flat);

/* With the keys of its capacity. */
double roost_cuckoo_rate(const roost_flat *flat);

/* The same filter with a literal for the tags, and for the buckets unless that is 0. */
ROOST_INLINE roost_filter roost_cuckoo_literal(roost_filter filter, uint32_t tag_bits, uint32_t cell_shift) {
  filter.coder.low_bits = tag_bits;
  if (cell_shift) filter.cell_shift = cell_shift;
  return filter;
}

/* Most filters have this shape, which has code of its own. */
ROOST_INLINE bool roost_cuckoo_is_usual(roost_filter filter) {
  return filter.coder.low_bits == 16 && filter.cell_shift == 5;
}

ROOST_INLINE roost_filter roost_cuckoo_usual(roost_filter filter) {
  return roost_cuckoo_literal(filter, 16, 5);
}

ROOST_ISA_DECLARE(roost_code_visit, roost_cuckoo_write_codes);
ROOST_ISA_DECLARE(roost_code_visit, roost_cuckoo_find_codes);

ROOST_INTERNAL roost_filter_kernels roost_cuckoo_write_kernels(roost_filter filter, bool erases);
ROOST_INTERNAL roost_filter_kernels roost_cuckoo_find_kernels(roost_filter filter);

/* The owner of inserts that count, and its shared memory after the region. */
ROOST_INTERNAL const void *roost_cuckoo_fill_kernel(roost_filter filter, uint32_t *bytes);

#endif

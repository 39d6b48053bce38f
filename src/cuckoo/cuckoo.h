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

ROOST_ISA_DECLARE(roost_code_visit, roost_cuckoo_write_codes);
ROOST_ISA_DECLARE(roost_code_visit, roost_cuckoo_find_codes);

ROOST_INTERNAL roost_filter_kernels roost_cuckoo_write_kernels(roost_filter filter, bool erases);
ROOST_INTERNAL roost_filter_kernels roost_cuckoo_find_kernels(roost_filter filter);

/* Also gives its shared memory after the region. */
ROOST_INTERNAL const void *roost_cuckoo_owner_kernel(roost_filter filter, bool erases, uint32_t *bytes);

#endif

/* The Bloom filter's work on each back end. */
#ifndef ROOST_BLOOM_INTERNAL_H
#define ROOST_BLOOM_INTERNAL_H

#include "core/isa.h"
#include "filter/filter.h"

#include <roost/kernel/bloom_view.h>

ROOST_ISA_DECLARE(roost_code_visit, roost_bloom_insert_codes);
ROOST_ISA_DECLARE(roost_code_visit, roost_bloom_find_codes);

ROOST_INTERNAL roost_filter_kernels roost_bloom_insert_kernels(void);
ROOST_INTERNAL roost_filter_kernels roost_bloom_find_kernels(void);

#endif

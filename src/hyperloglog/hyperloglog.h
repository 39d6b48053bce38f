/* The HyperLogLog's work on each back end. */
#ifndef ROOST_HYPERLOGLOG_INTERNAL_H
#define ROOST_HYPERLOGLOG_INTERNAL_H

#include "core/isa.h"
#include "filter/filter.h"

#include <roost/kernel/hyperloglog_view.h>

ROOST_ISA_DECLARE(roost_code_visit, roost_hyperloglog_insert_hashes);

ROOST_INTERNAL roost_filter_kernels roost_hyperloglog_kernels(const roost_context *ctx, roost_filter filter);

#endif

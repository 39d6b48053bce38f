#ifndef ROOST_CORE_ESTIMATE_H
#define ROOST_CORE_ESTIMATE_H

#include <stdint.h>

/* The distinct 64-bit hashes that have made a HyperLogLog's 2^precision registers, which are on the host. */
double roost_estimate_distinct(const uint32_t *registers, uint32_t precision);

#endif

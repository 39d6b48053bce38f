/* All threads use the sketch's own registers, which soon change too seldom for that to matter. */
#include "hyperloglog/hyperloglog.h"

void ROOST_ISA_NAME(roost_hyperloglog_insert_hashes)(const roost_filter_job *job, const uint64_t *codes,
                                                     uint32_t first, uint32_t count) {
  uint32_t *const registers = (uint32_t *)job->filter.memory;
  const uint32_t precision = job->filter.region_shift;
  (void)first;
  for (size_t i = 0; i < count; i++)
    roost_registers_add(registers, precision, codes[i]);
}

/* A HyperLogLog inside a kernel: one key per thread, wherever a map's view works. Inserts may race. The size
 * is the sketch's own, and should be a literal. With another, an insert does nothing, with the fault
 * ROOST_ERROR_INVALID. */
#ifndef ROOST_KERNEL_HYPERLOGLOG_VIEW_H
#define ROOST_KERNEL_HYPERLOGLOG_VIEW_H

#include <roost/kernel/filter.h>

/* From roost_hyperloglog_view_of. Pass it by value, and leave its fields alone. */
typedef struct roost_hyperloglog_view {
  roost_filter filter;
} roost_hyperloglog_view;

/* The high `precision` bits of a hash pick its register. */
ROOST_INLINE uint32_t roost_register_of(uint64_t hash, uint32_t precision) {
  return (uint32_t)(hash >> 32) >> (32 - precision);
}

/* One more than the zeros that the other bits start with. */
ROOST_INLINE uint32_t roost_rank_of(uint64_t hash, uint32_t precision) {
  return roost_leading_zeros(hash << precision | 1U << (precision - 1)) + 1;
}

/* Few keys raise a register, so most cost one load, which may be from a cache. */
ROOST_INLINE void roost_register_raise(uint32_t *at, uint32_t rank) {
  if (ROOST_UNLIKELY(rank > roost_word_peek(at, 4)))
    roost_update_atomic(ROOST_UPDATE_MAX_UNSIGNED, 4, at, rank);
}

ROOST_INLINE void roost_registers_add(uint32_t *registers, uint32_t precision, uint64_t hash) {
  roost_register_raise(registers + roost_register_of(hash, precision), roost_rank_of(hash, precision));
}

/* All its registers are one region. */
ROOST_INLINE void roost_hyperloglog_view_insert(roost_hyperloglog_view view, const void *key,
                                                size_t key_size) {
  view.filter.coder.as_parquet = false;
  if (roost_filter_takes(view.filter, key_size))
    roost_registers_add((uint32_t *)view.filter.memory, view.filter.region_shift,
                        roost_key_hash(view.filter.coder, key, key_size));
}

#endif

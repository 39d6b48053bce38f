/* A cuckoo filter inside a kernel: one key per thread, wherever a map's view works. No operation takes a
 * lock. Inserts may race with inserts, erases with erases, and lookups with lookups. The size is the filter's
 * own, and should be a literal. An operation that does not suit the filter does nothing, with the fault
 * ROOST_ERROR_INVALID. */
#ifndef ROOST_KERNEL_CUCKOO_VIEW_H
#define ROOST_KERNEL_CUCKOO_VIEW_H

#include <roost/kernel/nest.h>

/* From roost_cuckoo_view_of. Pass it by value, and leave its fields alone. */
typedef struct roost_cuckoo_view {
  roost_filter filter;
} roost_cuckoo_view;

/* An insert, or an erase, of a code in a region or a copy of it. */
ROOST_INLINE uint8_t roost_cuckoo_write(roost_filter filter, roost_nest nest, uint32_t region, bool erases,
                                        bool shared) {
  uint32_t *crowded = roost_region_crowded(filter, region);
  if (erases) return roost_nest_erase(filter, nest, crowded, shared);
  const roost_outcome outcome = roost_nest_insert(filter, nest, crowded, shared);
  if (ROOST_UNLIKELY(outcome == ROOST_REFUSED)) roost_fault_raise(filter.faults + ROOST_VIEW_FILTER_FULL);
  return (uint8_t)outcome;
}

ROOST_INLINE uint8_t roost_cuckoo_write_code(roost_filter filter, uint64_t code, bool erases, bool shared) {
  return roost_cuckoo_write(filter, roost_nest_of(filter, code), roost_code_region(filter, code), erases,
                            shared);
}

/* Gives ROOST_INSERTED, or ROOST_PRESENT if a set seems to have the key, or ROOST_REFUSED with the fault
 * ROOST_ERROR_FULL. */
ROOST_INLINE roost_outcome roost_cuckoo_view_insert(roost_cuckoo_view view, const void *key,
                                                    size_t key_size) {
  if (!roost_filter_takes(view.filter, key_size)) return ROOST_REFUSED;
  return (roost_outcome)roost_cuckoo_write_code(view.filter, roost_filter_code(view.filter, key, key_size),
                                                false, true);
}

ROOST_INLINE bool roost_cuckoo_view_contains(roost_cuckoo_view view, const void *key, size_t key_size) {
  const roost_filter usual = roost_cuckoo_usual(view.filter);
  if (!roost_filter_takes(view.filter, key_size)) return false;
  const uint64_t hash = roost_key_hash(view.filter.coder, key, key_size);
  return roost_cuckoo_is_usual(view.filter)
             ? roost_nest_has(usual, roost_nest_of(usual, roost_code_of(usual.coder, hash)), false)
             : roost_nest_has(view.filter, roost_nest_of(view.filter, roost_code_of(view.filter.coder, hash)),
                              false);
}

/* Only for a key that was inserted, and not in a set. Returns whether its tag was there. */
ROOST_INLINE bool roost_cuckoo_view_erase(roost_cuckoo_view view, const void *key, size_t key_size) {
  if (ROOST_UNLIKELY(view.filter.is_set)) roost_fault_raise(view.filter.faults + ROOST_VIEW_MISUSED);
  return !view.filter.is_set && roost_filter_takes(view.filter, key_size) &&
         roost_cuckoo_write_code(view.filter, roost_filter_code(view.filter, key, key_size), true, true);
}

#endif

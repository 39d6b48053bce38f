/* The layout of a hash table, which is the same on every back end, and the order in which a key probes it.
 *
 * A table is a row of regions, a region a power-of-two number of 64-byte lines. A key's hash picks a home
 * slot. The key tries the slots home ^ 0, home ^ 1, ... of that line, then further lines of the region at a
 * hashed stride, and goes on to the next region only after all of them.
 *
 * A key lies before the first empty slot of its order. That order finishes each aligned piece of a line
 * before it starts another, so a prober may look at one slot, at 32 bytes or at the whole line at a time: a
 * piece with an empty slot and without the key proves the key absent. A table always has an empty slot.
 *
 * A key that looks like a mark lives in a side line of its own after the last region, stored there as 0. */
#ifndef ROOST_KERNEL_TABLE_H
#define ROOST_KERNEL_TABLE_H

#include <roost/kernel/hash.h>
#include <roost/kernel/slot.h>

enum {
  ROOST_LINE_BYTES = 64,
  ROOST_SIDE_BYTES = ROOST_MARKS * ROOST_LINE_BYTES,
  ROOST_MIN_REGION_BYTES = 256, /* a side line's offset must be a valid offset in a region */
  ROOST_REGION_BYTES = 32768    /* of every table with several regions; it fits a GPU's shared memory */
};

typedef struct roost_table {
  char *slots;
  uint64_t seed;
  uint32_t regions;
  uint32_t region_bytes;
} roost_table;

/* A place in a key's order. */
typedef struct roost_probe {
  uint64_t key; /* as it is stored */
  uint32_t region;
  uint32_t home;   /* in bytes */
  uint32_t stride; /* in lines, and odd */
  uint32_t step;   /* the bytes of this region that have been tried */
} roost_probe;

/* Without the side lines. */
ROOST_INLINE uint64_t roost_table_bytes(roost_table table) {
  return (uint64_t)table.regions * table.region_bytes;
}

ROOST_INLINE uint64_t roost_table_slot_count(roost_shape shape, roost_table table) {
  return (roost_table_bytes(table) + ROOST_SIDE_BYTES) / roost_slot_size(shape);
}

/* Reads slot number `index`, while nothing writes. Returns false if it holds no key. */
ROOST_INLINE bool roost_table_entry(roost_shape shape, roost_table table, uint64_t index, uint64_t *key,
                                    uint64_t *value) {
  uint64_t offset = index * roost_slot_size(shape);
  *key = roost_word_get(table.slots + offset, 0, shape.key_size);
  *value = shape.value_size
               ? roost_word_get(roost_slot_value(shape, table.slots + offset), 0, shape.value_size)
               : 0;
  bool held = !roost_is_mark(shape, *key);
  if (offset >= roost_table_bytes(table))
    *key = roost_mark(shape, (uint32_t)((offset - roost_table_bytes(table)) / ROOST_LINE_BYTES));
  return held;
}

/* For a key that does not look like a mark. */
ROOST_INLINE roost_probe roost_probe_start_plain(roost_shape shape, roost_table table, uint64_t key) {
  roost_hash hash = roost_hash_word(key, shape.key_size, table.seed);
  roost_probe probe = {key, roost_hash_scale(hash.coarse, table.regions),
                       (hash.fine >> 17) & ~(roost_slot_size(shape) - 1), (hash.fine >> 8) | 1, 0};
  return probe;
}

ROOST_INLINE roost_probe roost_probe_start(roost_shape shape, roost_table table, uint64_t key) {
  roost_probe probe = roost_probe_start_plain(shape, table, key);
  bool aside = roost_is_mark(shape, key);
  probe.key = aside ? 0 : key;
  probe.region = aside ? table.regions : probe.region;
  probe.home = aside ? ~(uint32_t)key * ROOST_LINE_BYTES : probe.home;
  return probe;
}

/* The probe's slot, in bytes from the start of its region. */
ROOST_INLINE uint32_t roost_probe_offset(roost_table table, roost_probe probe) {
  uint32_t in_line = probe.step % ROOST_LINE_BYTES;
  return ((probe.home + (probe.step - in_line) * probe.stride) ^ in_line) & (table.region_bytes - 1);
}

/* The probe's slot, in bytes from the start of the table. */
ROOST_INLINE uint64_t roost_probe_position(roost_table table, roost_probe probe) {
  return (uint64_t)probe.region * table.region_bytes + roost_probe_offset(table, probe);
}

/* `bytes` is a power of two, from a slot to a line, that divides the probe's step. */
ROOST_INLINE void roost_probe_advance(roost_table table, roost_probe *probe, uint32_t bytes) {
  probe->step += bytes;
  if (ROOST_UNLIKELY(probe->step == table.region_bytes)) {
    probe->step = 0;
    probe->region = probe->region + 1 == table.regions ? 0 : probe->region + 1;
  }
}

#endif

/* The layout of a hash table, which is the same on every back end, and the order in which a key probes it.
 *
 * A table is a row of regions, a region a power-of-two number of 64-byte lines. A key's hash picks a home
 * slot. The key tries the slots home ^ 0, home ^ 1, ... of that line, then further lines of the region at a
 * hashed stride. It goes on to the next region only after all of them, and then flags its region as spilled.
 * Sizes and positions here are those of the head shape, so a tagged slot counts as 16 bytes.
 *
 * A key lies before the first empty slot of its order. That order finishes each aligned piece of a line
 * before it starts another, so a prober may look at one slot, at 32 bytes or at the whole line at a time: a
 * piece with an empty slot and without the key proves the key absent. So does the end of a region that has
 * not spilled.
 *
 * A plain key that looks like a mark lives in a side line of its own after the last region, stored there as
 * 0. Then come the table's state, its shards, and a spilled flag for each region. */
#ifndef ROOST_KERNEL_TABLE_H
#define ROOST_KERNEL_TABLE_H

#include <roost/kernel/hash.h>
#include <roost/kernel/slot.h>
#include <roost/kernel/tally.h>
#include <roost/types.h>

enum {
  ROOST_LINE_BYTES = 64,
  ROOST_SIDE_BYTES = ROOST_MARKS * ROOST_LINE_BYTES,
  ROOST_MIN_REGION_BYTES = 256, /* a side line's offset must be a valid offset in a region */
  ROOST_REGION_BYTES = 32768    /* of every table with several regions; it fits a GPU's shared memory */
};

/* What depends on a table's contents. */
typedef struct roost_table_state {
  roost_tally tally; /* without what the shards have counted */
  uint64_t next_id;  /* no dense id from here on has been given out */
  uint64_t deferred; /* rows of the bulk write in progress that wait for the table to grow */
  uint64_t erased;   /* no fewer than the erased marks, again without the shards' count */
  uint64_t tidy_due;
  uint64_t full; /* no shard has room */
  uint64_t unused[9];
} roost_table_state;

/* Views count in shards, since all threads would queue for one counter. Each count has a GPU's cache line to
 * itself: adding reads `removed`, which would otherwise leave the multiprocessor's cache with every atomic
 * add. */
typedef struct roost_shard {
  roost_tally added;
  uint64_t apart[14];
  uint64_t removed, unused[15];
} roost_shard;

enum { ROOST_MAX_SHARD_BITS = 6 };

typedef struct roost_table {
  char *slots;
  uint64_t seed;
  uint32_t regions;
  uint32_t region_bytes;
  roost_table_state *state;
  uint32_t shard_bits;
  uint32_t key_type;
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
  if (roost_is_tagged(shape)) return roost_table_bytes(table) / 16;
  return (roost_table_bytes(table) + ROOST_SIDE_BYTES) / roost_slot_size(shape);
}

/* The true bytes of a region, and of all the slots. */
ROOST_INLINE uint32_t roost_region_span(roost_shape shape, roost_table table) {
  return roost_is_tagged(shape) ? table.region_bytes / 16 * roost_slot_size(shape) : table.region_bytes;
}

ROOST_INLINE uint64_t roost_table_span(roost_shape shape, roost_table table) {
  return roost_table_slot_count(shape, table) * roost_slot_size(shape);
}

ROOST_INLINE char *roost_table_slot(roost_shape shape, roost_table table, uint64_t position) {
  ROOST_ASSUME(table.slots);
  return table.slots + (roost_is_tagged(shape) ? position / 16 * roost_slot_size(shape) : position);
}

ROOST_INLINE roost_shard *roost_table_shard(roost_table table, uint32_t shard) {
  return (roost_shard *)(table.state + 1) + shard;
}

ROOST_INLINE uint32_t *roost_table_spilled(roost_table table, uint32_t region) {
  return (uint32_t *)roost_table_shard(table, 1U << table.shard_bits) + region;
}

/* The bytes from the state on, which are zeros in an empty table. Those before it are ones. */
ROOST_INLINE uint64_t roost_table_tail_bytes(roost_table table) {
  return sizeof(roost_table_state) + (sizeof(roost_shard) << table.shard_bits) +
         roost_round_up(4 * table.regions, ROOST_LINE_BYTES);
}

ROOST_INLINE uint64_t roost_table_memory(roost_shape shape, roost_table table) {
  return roost_table_span(shape, table) + roost_table_tail_bytes(table);
}

/* Makes the table the smallest that has this many slots. */
ROOST_INLINE void roost_table_fit(roost_shape shape, roost_table *table, uint64_t slots) {
  uint64_t bytes = roost_max(slots * roost_slot_size(roost_head_shape(shape)), ROOST_MIN_REGION_BYTES);
  table->region_bytes = 1U << roost_ceil_log2(roost_min(bytes, ROOST_REGION_BYTES));
  table->regions = (uint32_t)roost_ceil_div(bytes, table->region_bytes);
  table->shard_bits = (uint32_t)roost_min(63 - roost_leading_zeros(table->regions), ROOST_MAX_SHARD_BITS);
}

ROOST_INLINE void roost_table_place(roost_shape shape, roost_table *table, void *memory) {
  table->slots = (char *)memory;
  table->state = (roost_table_state *)(table->slots + roost_table_span(shape, *table));
}

/* Reads plain slot number `index`, while nothing writes. Returns false if it holds no key. */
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

/* For a key that is to be stored further on. */
ROOST_INLINE void roost_table_spill(roost_table table, uint32_t region) {
  if (!roost_word_load_in(roost_table_spilled(table, region), 4, ROOST_ACQUIRE))
    roost_word_exchange_in(roost_table_spilled(table, region), 4, 1, ROOST_SEQ_CST);
}

/* For a key that is sought. Returns false if it cannot lie further on. `*regions` counts those that have been
 * left. An atomic load in a loop costs a GPU's whole kernel registers, so there is one only if others may be
 * `adding`. */
ROOST_INLINE bool roost_probe_advance_to_find(roost_table table, roost_probe *probe, uint32_t bytes,
                                              bool adding, uint32_t *regions) {
  const uint32_t *spilled = roost_table_spilled(table, probe->region);
  if (ROOST_UNLIKELY(probe->step + bytes == table.region_bytes) &&
      (++*regions == table.regions || !(adding ? roost_word_load(spilled, 4) : *spilled)))
    return false;
  roost_probe_advance(table, probe, bytes);
  return true;
}

#endif

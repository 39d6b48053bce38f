/* Operations on a table, one key per thread. They are safe in divergent code and in partial warps. */
#ifndef ROOST_KERNEL_TABLE_OPS_H
#define ROOST_KERNEL_TABLE_OPS_H

#include <roost/kernel/table.h>
#include <roost/kernel/update.h>

/* A bucket is what a thread looks at in one step: a 32-byte memory sector on a GPU, and one slot on a CPU. */
ROOST_INLINE uint32_t roost_bucket_size(roost_shape shape) {
#ifdef __CUDA_ARCH__
  (void)shape;
  return 32;
#else
  return roost_slot_size(shape);
#endif
}

typedef struct roost_bucket {
  uint32_t words[8];
} roost_bucket;

/* What other threads are doing with the table. */
typedef enum roost_traffic {
  ROOST_QUIET,       /* reading at most */
  ROOST_QUIET_DENSE, /* reading, and most lines near this one soon */
  ROOST_RACING
} roost_traffic;

ROOST_INLINE uint64_t roost_bucket_word(const roost_bucket *bucket, uint32_t offset, uint32_t size) {
  uint64_t low = bucket->words[offset / 4];
  return size == 8 ? low | (uint64_t)bucket->words[offset / 4 + 1] << 32 : low;
}

/* Copies the bucket around `position`. While writers race, only its keys can be trusted. */
ROOST_INLINE roost_bucket roost_bucket_load(roost_shape shape, roost_table table, uint64_t position,
                                            roost_traffic traffic) {
  const char *start = table.slots + (position & ~(uint64_t)(roost_bucket_size(shape) - 1));
  roost_bucket bucket;
#ifdef __CUDA_ARCH__
  ROOST_UNROLL
  for (uint32_t half = 0; half < 2; half++) {
    const uint4 *from = (const uint4 *)start + half;
    uint4 part;
    ulonglong2 wide; /* as 8-byte words, which are never torn */
    if (traffic == ROOST_QUIET)
      part = __ldg(from);
    else if (traffic == ROOST_QUIET_DENSE)
      asm("ld.global.nc.L2::128B.v4.u32 {%0, %1, %2, %3}, [%4];"
          : "=r"(part.x), "=r"(part.y), "=r"(part.z), "=r"(part.w)
          : "l"(from));
    else
      asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];"
                   : "=l"(wide.x), "=l"(wide.y)
                   : "l"(from)
                   : "memory");
    memcpy(bucket.words + 4 * half, traffic == ROOST_RACING ? (void *)&wide : (void *)&part, 16);
  }
#else
  uint64_t key = roost_word_load_in(start, shape.key_size, ROOST_ACQUIRE);
  if (traffic != ROOST_RACING) memcpy(bucket.words, start, roost_slot_size(shape));
  memcpy(bucket.words, &key, shape.key_size);
#endif
  return bucket;
}

typedef struct roost_sighting {
  bool found;
  bool final;      /* the key is here or nowhere */
  uint32_t offset; /* in the bucket, if found */
  uint64_t value;  /* 0 unless found */
} roost_sighting;

ROOST_INLINE roost_sighting roost_bucket_search(roost_shape shape, const roost_bucket *bucket, uint64_t key) {
  roost_sighting sighting = {false, false, 0, 0};
  ROOST_UNROLL
  for (uint32_t at = 0; at < roost_bucket_size(shape); at += roost_slot_size(shape)) {
    uint64_t held = roost_bucket_word(bucket, at, shape.key_size);
    bool same = roost_word_equal(held, key, shape.key_size);
    sighting.final |= roost_is_empty(shape, held);
    sighting.found |= same;
    sighting.offset = same ? at : sighting.offset;
    if (shape.value_size && same)
      sighting.value = roost_bucket_word(bucket, at + roost_value_offset(shape), shape.value_size);
  }
  sighting.final |= sighting.found;
  return sighting;
}

/* Nothing may write meanwhile. */
ROOST_INLINE roost_sighting roost_table_find(roost_shape shape, roost_table table, uint64_t key) {
  for (roost_probe probe = roost_probe_start(shape, table, key);;
       roost_probe_advance(table, &probe, roost_bucket_size(shape))) {
    roost_bucket bucket = roost_bucket_load(shape, table, roost_probe_position(table, probe), ROOST_QUIET);
    roost_sighting sighting = roost_bucket_search(shape, &bucket, probe.key);
    if (sighting.final) return sighting;
  }
}

/* A bit for each slot that is empty or busy. */
ROOST_INLINE uint32_t roost_bucket_open_slots(roost_shape shape, const roost_bucket *bucket) {
  const uint32_t slots = roost_bucket_size(shape) / roost_slot_size(shape);
  uint32_t open = 0;
  ROOST_UNROLL
  for (uint32_t i = 0; i < slots; i++)
    open |=
        (uint32_t)roost_is_open(shape, roost_bucket_word(bucket, i * roost_slot_size(shape), shape.key_size))
        << i;
  return open;
}

typedef enum roost_put { ROOST_PUT_UPDATED, ROOST_PUT_ADDED, ROOST_PUT_ABSENT } roost_put;

/* Updates the key's value, or else adds the pair if `may_add`. Writes may race with each other. The caller
 * keeps count of the keys. After ROOST_PUT_ABSENT the probe can be used for another try. */
ROOST_INLINE roost_put roost_table_put(roost_shape shape, roost_table table, roost_probe *probe,
                                       uint64_t value, roost_update update, bool may_add) {
  const uint32_t slot_size = roost_slot_size(shape), in_bucket = roost_bucket_size(shape) - 1;
  for (;; roost_probe_advance(table, probe, roost_bucket_size(shape))) {
    uint64_t position = roost_probe_position(table, *probe);
    roost_bucket bucket = roost_bucket_load(shape, table, position, ROOST_RACING);
    roost_sighting sighting = roost_bucket_search(shape, &bucket, probe->key);
    uint32_t open = roost_bucket_open_slots(shape, &bucket);
    if (!sighting.found && sighting.final && !may_add) return ROOST_PUT_ABSENT;

    /* Every writer of one key tries the open slots in the same order, so they all meet in one. */
    for (uint32_t turn = 0; open && !sighting.found;) {
      do {
        sighting.offset = ((uint32_t)position & in_bucket) ^ turn;
        turn += slot_size;
      } while (!(open >> (sighting.offset / slot_size) & 1));
      open ^= 1U << (sighting.offset / slot_size);
      char *slot = table.slots + (position & ~(uint64_t)in_bucket) + sighting.offset;
      uint64_t held = roost_slot_claim(shape, slot, probe->key, value);
      if (roost_is_empty(shape, held)) return ROOST_PUT_ADDED;
      sighting.found = roost_word_equal(held, probe->key, shape.key_size);
    }
    if (!sighting.found) continue;
    char *slot = table.slots + (position & ~(uint64_t)in_bucket) + sighting.offset;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
    if (slot_size == 16) __threadfence(); /* acquires the value that was written before the key */
#endif
    roost_update_atomic(update, shape.value_size, roost_slot_value(shape, slot), value);
    return ROOST_PUT_UPDATED;
  }
}

#endif

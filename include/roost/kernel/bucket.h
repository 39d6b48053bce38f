/* Looking at several slots of a plain table at once. */
#ifndef ROOST_KERNEL_BUCKET_H
#define ROOST_KERNEL_BUCKET_H

#include <roost/kernel/table.h>

/* What other threads are doing with the table. */
typedef enum roost_traffic {
  ROOST_QUIET,       /* reading at most */
  ROOST_QUIET_DENSE, /* reading, and most lines near this one soon */
  ROOST_ERASING,     /* erasing, so a key that is seen may have gone, but no other is missed */
  ROOST_RACING,
  ROOST_RACING_WIDE /* the same, for a bulk writer, whose crowded probes gain from two loads a step */
} roost_traffic;

/* A bucket is what a thread looks at in one step. That is one slot on a CPU. On a GPU it is a 32-byte memory
 * sector, or half of one if each load has to go past the multiprocessor's cache. */
ROOST_INLINE uint32_t roost_bucket_size(roost_shape shape, roost_traffic traffic) {
#ifdef __CUDA_ARCH__
  (void)shape;
  return traffic == ROOST_RACING ? 16 : 32;
#else
  (void)traffic;
  return roost_slot_size(shape);
#endif
}

typedef struct roost_bucket {
  uint32_t words[8];
} roost_bucket;

ROOST_INLINE uint64_t roost_bucket_word(const roost_bucket *bucket, uint32_t offset, uint32_t size) {
  uint64_t low = bucket->words[offset / 4];
  return size == 8 ? low | (uint64_t)bucket->words[offset / 4 + 1] << 32 : low;
}

/* Copies the bucket around `position`. Each value is one that its key has had. */
ROOST_INLINE roost_bucket roost_bucket_load(roost_shape shape, roost_table table, uint64_t position,
                                            roost_traffic traffic) {
  roost_bucket bucket;

  const char *start = table.slots + (position & ~(uint64_t)(roost_bucket_size(shape, traffic) - 1));
#ifdef __CUDA_ARCH__
  ROOST_UNROLL
  for (uint32_t half = 0; half < roost_bucket_size(shape, traffic) / 16; half++) {
    const uint4 *from = (const uint4 *)start + half;
    uint4 part;
    ulonglong2 wide;
    if (traffic == ROOST_QUIET)
      part = __ldg(from);
    else if (traffic == ROOST_QUIET_DENSE)
      asm("ld.global.nc.L2::128B.v4.u32 {%0, %1, %2, %3}, [%4];"
          : "=r"(part.x), "=r"(part.y), "=r"(part.z), "=r"(part.w)
          : "l"(from));
    else if (traffic == ROOST_ERASING)
      part = *from;
    else
      wide = roost_pair_load(from);
    memcpy(bucket.words + 4 * half, traffic >= ROOST_RACING ? (void *)&wide : (void *)&part, 16);
  }
#else
  uint64_t key = roost_word_load_in(start, shape.key_size, ROOST_ACQUIRE);
  uint64_t value =
      shape.value_size ? roost_word_load(start + roost_value_offset(shape), shape.value_size) : 0;
  memcpy(bucket.words, &key, shape.key_size);
  memcpy(bucket.words + roost_value_offset(shape) / 4, &value, shape.value_size);
#endif
  return bucket;
}

typedef struct roost_sighting {
  bool found;
  bool final;      /* the key is here or nowhere */
  uint32_t offset; /* in the bucket, if found */
  uint64_t value;  /* 0 unless found */
} roost_sighting;

ROOST_INLINE roost_sighting roost_bucket_search(roost_shape shape, roost_traffic traffic,
                                                const roost_bucket *bucket, uint64_t key) {
  roost_sighting sighting = {false, false, 0, 0};
  ROOST_UNROLL
  for (uint32_t at = 0; at < roost_bucket_size(shape, traffic); at += roost_slot_size(shape)) {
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

/* A bit for each slot with this mark. */
ROOST_INLINE uint32_t roost_bucket_marked(roost_shape shape, roost_traffic traffic,
                                          const roost_bucket *bucket, uint32_t mark) {
  const uint32_t slots = roost_bucket_size(shape, traffic) / roost_slot_size(shape);
  uint32_t marked = 0;
  ROOST_UNROLL
  for (uint32_t i = 0; i < slots; i++)
    marked |=
        (uint32_t)roost_word_equal(roost_bucket_word(bucket, i * roost_slot_size(shape), shape.key_size),
                                   roost_mark(shape, mark), shape.key_size)
        << i;
  return marked;
}

/* Of the `slots` of a bucket, at least one, the offset of the first that a probe at `position` comes
 * to. */
ROOST_INLINE uint32_t roost_bucket_first(roost_shape shape, roost_traffic traffic, uint64_t position,
                                         uint32_t slots) {
  uint32_t offset = (uint32_t)position & (roost_bucket_size(shape, traffic) - 1), turn = 0;
  while (!(slots >> (offset ^ turn) / roost_slot_size(shape) & 1))
    turn += roost_slot_size(shape);
  return offset ^ turn;
}

#endif

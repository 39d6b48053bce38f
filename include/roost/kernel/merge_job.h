/* A merge, or a step of a merge sort, as a back end gets it. The merge path cuts its output into equal parts.
 * Whatever a comparison answers, it is asked only about items of the arrays, and no part leaves them. */
#ifndef ROOST_KERNEL_MERGE_JOB_H
#define ROOST_KERNEL_MERGE_JOB_H

#include <roost/kernel/segments.h>

/* Of a block. Each tile costs a search of the whole arrays, so tiles are large. */
enum { ROOST_MERGE_THREADS = 512 };

typedef enum roost_merge_step {
  ROOST_MERGE_WALK,
  ROOST_MERGE_CUT, /* a GPU finds where its tiles start */
  ROOST_MERGE_SORT /* each `width` items of `a`, by themselves */
} roost_merge_step;

/* Items of any size, which move in units of 8, 4 or 1 bytes. */
typedef struct roost_cargo {
  uint32_t size, unit;
} roost_cargo;

/* `addresses` is the bitwise or of all the arrays'. */
ROOST_INLINE roost_cargo roost_cargo_of(size_t size, uint64_t addresses) {
  const roost_cargo cargo = {(uint32_t)size, (size | addresses) % 8 == 0   ? 8U
                                             : (size | addresses) % 4 == 0 ? 4U
                                                                           : 1U};
  return cargo;
}

/* An item may be its own target. */
ROOST_INLINE void roost_cargo_move(roost_cargo cargo, void *to, uint64_t place, const void *from,
                                   uint64_t index) {
  char *const target = (char *)to + place * cargo.size;
  const char *const source = (const char *)from + index * cargo.size;
  for (uint32_t at = 0; at < cargo.size; at += cargo.unit) {
    if (cargo.unit == 4 || cargo.unit == 8)
      roost_word_set(target + at, 0, cargo.unit, roost_word_get(source + at, 0, cargo.unit));
    else
      target[at] = source[at];
  }
}

typedef struct roost_merge_job {
  roost_merge_step step;
  const void *a, *b;
  int64_t a_count, count; /* of a's items, and of all */
  int64_t width;          /* if not 0, `b` is `a`, which has runs of this many items to be merged in pairs */
  void *to;               /* may be NULL */
  int64_t *cuts;

  const void *a_values, *b_values;
  void *to_values; /* may be NULL */
  roost_cargo values;

  void *bounds; /* if not NULL, gets for each item of one side how many of the other's come before it */
  uint32_t bound_size;
  bool bounds_of_b;
  bool marks_misses; /* an item of `a` that equals none of b's gets -1 for its bound */
} roost_merge_job;

/* Two sorted stretches. Their merge starts at item `first` of the output. */
typedef struct roost_merge_pair {
  int64_t first, a, a_count, b, b_count;
} roost_merge_pair;

/* The pair that makes this item of the output. */
ROOST_INLINE roost_merge_pair roost_merge_pair_at(const roost_merge_job *job, int64_t item) {
  roost_merge_pair pair = {0, 0, job->a_count, 0, job->count - job->a_count};
  if (!job->width) return pair;
  pair.first = pair.a = item - item % (2 * job->width);
  pair.a_count = (int64_t)roost_min((uint64_t)job->width, (uint64_t)(job->count - pair.a));
  pair.b = pair.a + pair.a_count;
  pair.b_count = (int64_t)roost_min((uint64_t)job->width, (uint64_t)(job->count - pair.b));
  return pair;
}

/* What `steps` of the path take of a pair, from step `from` on. The cuts are how many of a's items come
 * before and through those steps. */
ROOST_INLINE roost_merge_pair roost_merge_part(roost_merge_pair pair, int64_t from, int64_t steps,
                                               int64_t cut, int64_t next_cut) {
  const int64_t taken = next_cut < cut ? 0 : next_cut - cut < steps ? next_cut - cut : steps;
  const roost_merge_pair part = {pair.first + from, pair.a + cut, taken, pair.b + from - cut, steps - taken};
  return part;
}

typedef bool roost_less(const void *a, const void *b, const void *args);

/* An item's size and its comparison, which are literals where they are used. */
typedef struct roost_comparer {
  size_t size;
  roost_less *less;
  const void *args;
} roost_comparer;

/* Finishes a search of the pair's path for step `steps`, whose probes are every `stride`th item of a. */
ROOST_INLINE int64_t roost_merge_search(roost_comparer items, const roost_merge_job *job,
                                        roost_merge_pair pair, int64_t steps, roost_search path,
                                        int64_t stride) {
  while (path.low < path.high) {
    const int64_t probe = path.probe * stride;
    roost_search_narrow(
        &path, !items.less((const char *)job->b + (size_t)(pair.b + steps - 1 - probe) * items.size,
                           (const char *)job->a + (size_t)(pair.a + probe) * items.size, items.args));
  }
  return path.low;
}

#endif

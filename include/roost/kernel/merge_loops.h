/* A CPU thread's part of a merge job. */
#ifndef ROOST_KERNEL_MERGE_LOOPS_H
#define ROOST_KERNEL_MERGE_LOOPS_H

#include <roost/kernel/record.h>
#include <roost/kernel/reducer.h>

ROOST_INLINE void roost_cpu_insertion_sort(roost_comparer items, char *to, const char *from, size_t count) {
  __attribute__((aligned(64))) char held[ROOST_MAX_VALUE_BYTES];
  for (size_t i = 0; i < count; i++) {
    char *place = to + i * items.size;
    memcpy(held, from + i * items.size, items.size);
    for (; place > to && items.less(held, place - items.size, items.args); place -= items.size)
      memcpy(place, place - items.size, items.size);
    memcpy(place, held, items.size);
  }
}

/* Takes the first item of a part from one side. With `plain` the job has no values and no bounds. */
ROOST_INLINE void roost_cpu_take(roost_comparer items, const roost_merge_job *job, roost_merge_pair *part,
                                 bool from_b, bool plain) {
  /* Compilers would make a choice between the two a branch, which is mispredicted half of the time. */
  const int64_t index = part->a + ((part->b - part->a) & -(int64_t)from_b);
  const void *const keys[] = {job->a, job->b}, *const values[] = {job->a_values, job->b_values};
  if (plain || job->to)
    memcpy((char *)job->to + (size_t)part->first * items.size,
           (const char *)keys[from_b] + (size_t)index * items.size, items.size);
  if (!plain && job->to_values)
    roost_cargo_move(job->values, job->to_values, (uint64_t)part->first, values[from_b], (uint64_t)index);
  part->first++, part->a += !from_b, part->b += from_b;
}

/* A bound is written at each step, and the last one stands. */
ROOST_INLINE void roost_cpu_bound(roost_comparer items, const roost_merge_job *job, roost_merge_pair part) {
  const bool misses =
      job->marks_misses && (part.b == job->count - job->a_count ||
                            items.less((const char *)job->a + (size_t)part.a * items.size,
                                       (const char *)job->b + (size_t)part.b * items.size, items.args));
  roost_index_set(job->bounds, job->bounds_of_b ? part.b : part.a, job->bound_size,
                  (job->bounds_of_b ? part.a : part.b) | -(int64_t)misses);
}

ROOST_INLINE void roost_cpu_walk(roost_comparer items, const roost_merge_job *job, roost_merge_pair part,
                                 bool plain) {
  const int64_t a_end = part.a + part.a_count, b_end = part.b + part.b_count;
  while (part.a < a_end && part.b < b_end) {
    if (!plain && job->bounds) roost_cpu_bound(items, job, part);
    roost_cpu_take(items, job, &part,
                   items.less((const char *)job->b + (size_t)part.b * items.size,
                              (const char *)job->a + (size_t)part.a * items.size, items.args),
                   plain);
  }
  for (const bool from_b = part.a == a_end; part.a < a_end || part.b < b_end;) {
    if (!plain && job->bounds && from_b == job->bounds_of_b) roost_cpu_bound(items, job, part);
    roost_cpu_take(items, job, &part, from_b, plain);
  }
}

ROOST_INLINE int64_t roost_cpu_cut(roost_comparer items, const roost_merge_job *job, roost_merge_pair pair,
                                   int64_t steps) {
  return roost_merge_search(items, job, pair, steps, roost_merge_path(steps, pair.a_count, pair.b_count), 1);
}

/* Makes the items of the output that the piece's box has. */
ROOST_INLINE void roost_cpu_merge(roost_comparer items, const roost_piece *piece, bool sorts) {
  const roost_merge_job job = *piece->merge;
  for (int64_t at = piece->box.begin[2], end = piece->box.end[2], steps; at < end; at += steps) {
    if (sorts && job.step == ROOST_MERGE_SORT) {
      steps = (int64_t)roost_min((uint64_t)job.width, (uint64_t)(end - at));
      roost_cpu_insertion_sort(items, (char *)job.to + (size_t)at * items.size,
                               (const char *)job.a + (size_t)at * items.size, (size_t)steps);
      continue;
    }
    const roost_merge_pair pair = roost_merge_pair_at(&job, at);
    const int64_t from = at - pair.first;
    steps = (int64_t)roost_min((uint64_t)(pair.a_count + pair.b_count - from), (uint64_t)(end - at));
    const roost_merge_pair part = roost_merge_part(pair, from, steps, roost_cpu_cut(items, &job, pair, from),
                                                   roost_cpu_cut(items, &job, pair, from + steps));
    if (sorts || !(job.to_values || job.bounds))
      roost_cpu_walk(items, &job, part, true);
    else
      roost_cpu_walk(items, &job, part, false);
  }
}

#endif

/* The kernels of the tests of bitsets, atomics, locks, vectors and deques. */
#ifndef TESTS_SEQUENCE_KERNELS_H
#define TESTS_SEQUENCE_KERNELS_H

#include <roost/kernel.h>

/* A test is a change too, here. */
enum { BIT_TEST = ROOST_BIT_FLIP + 1 };

typedef struct bit_args {
  roost_bitset_view bits;
  uint32_t change;
  const uint64_t *indices;
  uint8_t *flags;
} bit_args;

ROOST_DECLARE_KERNEL(use_bits);

/* Index i adds `amounts[i]` to atomic number `i % spread` unless that is 0, and keeps what it gets. */
typedef struct add_args {
  roost_atomic_view atomics[3];
  uint32_t spread;
  roost_type type;
  const int64_t *amounts;
  int64_t *olds;
} add_args;

ROOST_DECLARE_KERNEL(add_amounts);
ROOST_DECLARE_KERNEL(subtract_amounts);
ROOST_DECLARE_KERNEL(raise_to_index);

/* Index i moves a unit between two accounts with plain loads and stores, under their locks. */
typedef struct lock_args {
  roost_locks_view locks;
  int64_t *accounts;
  uint64_t count;
} lock_args;

ROOST_INLINE uint64_t account_of(const lock_args *args, int64_t i, bool pays) {
  return (roost_mix((uint64_t)i) >> (pays ? 32 : 48)) % args->count;
}

ROOST_INLINE void transfer(int64_t i, const lock_args *args) {
  const uint64_t from = account_of(args, i, true), to = account_of(args, i, false);
  while (!roost_locks_view_try_both(args->locks, from, to))
    roost_pause();
  args->accounts[from]--, args->accounts[to]++;
  roost_locks_view_unlock(args->locks, from);
  if (to != from) roost_locks_view_unlock(args->locks, to);
}

ROOST_DECLARE_KERNEL(transfer_units);
/* Reductions over the locks of their indices, to the uint64_t count of those taken, and of those still held.
 */
ROOST_DECLARE_KERNEL(take_locks);
ROOST_DECLARE_KERNEL(free_locks);

/* A vector has only a back. */
typedef enum ring_use { PUSH_BACK, POP_BACK, PUSH_FRONT, POP_FRONT, PUSH_OR_FAULT, GET, SET } ring_use;

/* Index i does `uses[i]` with item i, and gets or sets element i. */
typedef struct ring_args {
  bool is_deque;
  roost_vector_view vector;
  roost_deque_view deque;
  const uint8_t *uses;
  char *items;
  size_t size;
  uint8_t *done;
} ring_args;

ROOST_INLINE void use_element(int64_t i, const ring_args *args) {
  const uint8_t use = args->uses[i];
  const roost_end end = use == PUSH_FRONT || use == POP_FRONT ? ROOST_FRONT : ROOST_BACK;
  const size_t size = args->size;
  char *const item = args->items + (size_t)i * size;
  if (args->is_deque)
    args->done[i] = use == GET             ? roost_deque_view_get(args->deque, (uint64_t)i, item, size)
                    : use == SET           ? roost_deque_view_set(args->deque, (uint64_t)i, item, size)
                    : use == PUSH_OR_FAULT ? roost_deque_view_push(args->deque, end, item, size)
                    : use % 2              ? roost_deque_view_pop(args->deque, end, item, size)
                                           : roost_deque_view_try_push(args->deque, end, item, size);
  else
    args->done[i] = use == GET             ? roost_vector_view_get(args->vector, (uint64_t)i, item, size)
                    : use == SET           ? roost_vector_view_set(args->vector, (uint64_t)i, item, size)
                    : use == PUSH_OR_FAULT ? roost_vector_view_push(args->vector, item, size)
                    : use % 2              ? roost_vector_view_pop(args->vector, item, size)
                                           : roost_vector_view_try_push(args->vector, item, size);
}

ROOST_DECLARE_KERNEL(use_ring);
/* A reduction over one index, to the uint64_t size. */
ROOST_DECLARE_KERNEL(ring_size);

#endif

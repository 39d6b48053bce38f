/* Plain threads on a deque, a vector, locks, a bitset and an atomic, under ThreadSanitizer. */
#include "harness.h"
#include "sequence_kernels.h"

#include <pthread.h>

enum { THREADS = 6, ITEMS = 3000, ALL = THREADS * ITEMS, ACCOUNTS = 3 };

/* A push hands over its note too, which is plain memory. */
typedef struct parcel {
  uint64_t number, *note, check;
} parcel;

typedef struct shared {
  roost_deque_view deque;
  roost_vector_view vector;
  roost_bitset_view seen;
  roost_atomic_view next, wrong;
  lock_args locks;
  uint64_t notes[ALL];
} shared;

static void receive(shared *all, uint64_t *seed) {
  parcel got;
  if (!roost_deque_view_pop(all->deque, (roost_end)random_below(seed, 2), ROOST_BYTES(got))) return;
  const bool whole = got.check == roost_mix(got.number) && *got.note == got.number + 1;
  const bool first = !roost_bitset_view_set(all->seen, got.number),
             kept = roost_vector_view_push(all->vector, ROOST_BYTES(got.number));
  roost_atomic_view_add_u64(all->wrong, !whole || !first || !kept);
}

static void *work(void *state) {
  shared *all = state;
  uint64_t seed = (uintptr_t)&seed;
  for (uint64_t number; (number = roost_atomic_view_fetch_add_u64(all->next, 1)) < ALL;) {
    const parcel sent = {number, &all->notes[number], roost_mix(number)};
    *sent.note = number + 1;
    while (!roost_deque_view_try_push(all->deque, (roost_end)random_below(&seed, 2), ROOST_BYTES(sent)))
      receive(all, &seed), roost_pause();
    if (random_below(&seed, 3)) receive(all, &seed);
    transfer((int64_t)number, &all->locks);
  }
  while (roost_deque_view_size(all->deque))
    receive(all, &seed);
  return NULL;
}

static void *drain(void *state) {
  shared *all = state;
  for (uint64_t number; roost_vector_view_pop(all->vector, ROOST_BYTES(number));)
    roost_atomic_view_add_u64(all->wrong, !roost_bitset_view_reset(all->seen, number));
  return NULL;
}

static void run_threads(void *(*function)(void *), shared *all) {
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++)
    assert_int_equal(pthread_create(&threads[i], NULL, function, all), 0);
  for (size_t i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
}

static void pass_parcels(roost_context *lone, shared *all, uint64_t capacity, const roost_bitset *seen) {
  roost_deque *deque;
  bool every, none;
  assert_ok(roost_deque_create(lone, sizeof(parcel), capacity, &deque));
  assert_ok(roost_deque_view_of(lone, deque, ROOST_BACKEND_CPU, &all->deque));
  *roost_atomic_view_u64(all->next) = 0;
  run_threads(work, all);
  assert_ok(roost_bitset_all(lone, seen, &every));
  run_threads(drain, all);
  assert_ok(roost_bitset_none(lone, seen, &none));
  assert_true(every && none && *roost_atomic_view_u64(all->wrong) == 0);
  assert_int_equal(all->locks.accounts[0] + all->locks.accounts[1] + all->locks.accounts[2], 0);
  assert_ok(roost_deque_destroy(lone, deque));
}

/* The context has one thread, since ThreadSanitizer misreads OpenMP. */
static void every_parcel_arrives_once_and_whole(void **state) {
  (void)state;
  roost_context_options options = variant_options();
  options.threads = 1;
  roost_context *lone = open_context(options);
  shared *all = scratch(1, sizeof *all);
  roost_vector *vector;
  roost_bitset *seen;
  roost_atomic *counters[2];
  roost_locks *locks;
  assert_ok(roost_vector_create(lone, sizeof(uint64_t), ALL, &vector));
  assert_ok(roost_vector_view_of(lone, vector, ROOST_BACKEND_CPU, &all->vector));
  assert_ok(roost_bitset_create(lone, ALL, &seen));
  assert_ok(roost_bitset_view_of(lone, seen, ROOST_BACKEND_CPU, &all->seen));
  assert_ok(roost_locks_create(lone, ACCOUNTS, &locks));
  assert_ok(roost_locks_view_of(lone, locks, ROOST_BACKEND_CPU, &all->locks.locks));
  all->locks.accounts = scratch(ACCOUNTS, 8), all->locks.count = ACCOUNTS;
  for (int i = 0; i < 2; i++) {
    assert_ok(roost_atomic_create(lone, ROOST_U64, &counters[i]));
    assert_ok(roost_atomic_view_of(lone, counters[i], ROOST_BACKEND_CPU, i ? &all->wrong : &all->next));
  }
  for (uint64_t capacity = 1; capacity < 100; capacity *= 4)
    pass_parcels(lone, all, capacity, seen);
  assert_ok(roost_vector_destroy(lone, vector));
  assert_ok(roost_bitset_destroy(lone, seen));
  assert_ok(roost_locks_destroy(lone, locks));
  assert_ok(roost_atomic_destroy(lone, counters[0]));
  assert_ok(roost_atomic_destroy(lone, counters[1]));
  assert_ok(roost_context_destroy(lone));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_parcel_arrives_once_and_whole)};
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_ONE_VARIANT);
}

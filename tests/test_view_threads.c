/* Plain threads on one view, under ThreadSanitizer. The context has one thread, since that tool misreads
 * OpenMP. */
#include "twin.h"

#include <pthread.h>
#include <roost/kernel/cuckoo_view.h>

enum { THREADS = 8, KEYS = 5000, ROUNDS = 6 };

typedef struct worker {
  roost_map_view view;
  pthread_barrier_t *barrier;
  uint64_t rank, inserted, erased, wrong;
} worker;

/* Each thread takes all of the round's keys, in an order of its own. A few of the first round's look like
 * marks. */
static void key_of(const worker *self, uint64_t round, uint64_t turn, uint64_t *key) {
  const uint64_t id = round * KEYS + (turn + self->rank / 2 * 1237) % KEYS;
  key[0] = key[1] = ~id;
}

/* Every element of a value counts the threads that have come, so it is never 0 once its key can be seen. */
static void add_and_read(worker *self, const uint64_t *key) {
  const size_t key_size = self->view.key_size, value_size = self->view.value_size;
  uint32_t ones[6] = {1, 1, 1, 1, 1, 1}, seen[6];
  if (roost_map_view_find(self->view, key, key_size, seen, value_size))
    for (size_t i = 0; i < value_size / 4; i++)
      self->wrong += seen[i] == 0 || seen[i] >= THREADS;
  const roost_outcome outcome = value_size ? roost_map_view_accumulate(self->view, key, key_size, ones,
                                                                       value_size, ROOST_SUM, ROOST_U32)
                                           : roost_map_view_insert(self->view, key, key_size, NULL, 0);
  self->inserted += outcome == ROOST_INSERTED;
  self->wrong += outcome == ROOST_REFUSED;
}

static void check_and_erase(worker *self, const uint64_t *key) {
  const size_t key_size = self->view.key_size, value_size = self->view.value_size;
  uint32_t seen[6];
  if (roost_map_view_find(self->view, key, key_size, seen, value_size))
    for (size_t i = 0; i < value_size / 4; i++)
      self->wrong += seen[i] != THREADS;
  self->erased += roost_map_view_erase(self->view, key, key_size);
  self->wrong += roost_map_view_contains(self->view, key, key_size);
}

static void *work(void *state) {
  worker *self = state;
  uint64_t key[2];
  for (uint64_t phase = 0; phase < 2 * (uint64_t)ROUNDS; phase++) {
    for (uint64_t turn = 0; turn < KEYS; turn++) {
      key_of(self, phase / 2, turn, key);
      (phase % 2 ? check_and_erase : add_and_read)(self, key);
    }
    pthread_barrier_wait(self->barrier);
  }
  return NULL;
}

static void threads_race_on_a_full_map(void **state) {
  (void)state;
  static const size_t sizes[][2] = {{4, 4}, {8, 0}, {8, 8}, {12, 4}, {16, 24}};
  roost_context_options options = variant_options();
  options.threads = 1;
  roost_context *lone = open_context(options);
  for (size_t shape = 0; shape < COUNT_OF(sizes); shape++) {
    roost_map_options wanted = fixed_options(0, KEYS);
    wanted.key_size = sizes[shape][0], wanted.value_size = sizes[shape][1], wanted.max_load = 0.5;
    twin both = twin_open_on(lone, wanted);
    pthread_barrier_t barrier;
    pthread_t threads[THREADS];
    worker workers[THREADS], total = {0};
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++) {
      workers[i] = (worker){.barrier = &barrier, .rank = i};
      assert_ok(roost_map_view_of(lone, both.map, ROOST_BACKEND_CPU, &workers[i].view));
    }
    for (size_t i = 0; i < THREADS; i++)
      assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    for (size_t i = 0; i < THREADS; i++) {
      pthread_join(threads[i], NULL);
      total.inserted += workers[i].inserted, total.erased += workers[i].erased,
          total.wrong += workers[i].wrong;
    }
    pthread_barrier_destroy(&barrier);
    assert_int_equal(total.wrong, 0);
    assert_int_equal(total.inserted, ROUNDS * KEYS);
    assert_int_equal(total.erased, ROUNDS * KEYS);
    twin_close(&both);
  }
  assert_ok(roost_context_destroy(lone));
}

typedef struct nester {
  roost_cuckoo_view view;
  pthread_barrier_t *barrier;
  uint64_t rank, keys, wrong;
} nester;

static void *fill_and_empty(void *state) {
  nester *self = state;
  for (uint64_t phase = 0; phase < 3 * (uint64_t)ROUNDS; phase++) {
    for (uint64_t i = self->rank; i < self->keys; i += THREADS) {
      const uint64_t key = phase / 3 * self->keys + i;
      self->wrong += phase % 3 == 0 ? roost_cuckoo_view_insert(self->view, ROOST_BYTES(key)) != ROOST_INSERTED
                     : phase % 3 == 1 ? !roost_cuckoo_view_contains(self->view, ROOST_BYTES(key))
                                      : !roost_cuckoo_view_erase(self->view, ROOST_BYTES(key));
    }
    pthread_barrier_wait(self->barrier);
  }
  return NULL;
}

static void threads_race_on_a_full_cuckoo_filter(void **state) {
  (void)state;
  roost_context_options where = variant_options();
  where.threads = 1;
  roost_context *lone = open_context(where);
  for (uint32_t slots = 4; slots <= 16; slots *= 4) {
    roost_cuckoo_options options = ROOST_CUCKOO_OPTIONS_INIT;
    options.key_size = 8, options.capacity = 7600, options.bucket_slots = slots;
    roost_cuckoo *filter;
    pthread_barrier_t barrier;
    pthread_t threads[THREADS];
    nester nesters[THREADS];
    uint64_t wrong = 0, size;
    assert_ok(roost_cuckoo_create(lone, &options, &filter));
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++) {
      nesters[i] = (nester){.barrier = &barrier, .rank = i, .keys = options.capacity};
      assert_ok(roost_cuckoo_view_of(lone, filter, ROOST_BACKEND_CPU, &nesters[i].view));
      assert_int_equal(pthread_create(&threads[i], NULL, fill_and_empty, &nesters[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
      pthread_join(threads[i], NULL), wrong += nesters[i].wrong;
    pthread_barrier_destroy(&barrier);
    assert_ok(roost_cuckoo_size(lone, filter, &size));
    assert_int_equal(wrong + size, 0);
    assert_ok(roost_cuckoo_destroy(lone, filter));
  }
  assert_ok(roost_context_destroy(lone));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(threads_race_on_a_full_map),
                                     cmocka_unit_test(threads_race_on_a_full_cuckoo_filter)};
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_ONE_VARIANT);
}

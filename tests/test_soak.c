/* Threads with a stream each take turns on shared containers. Only events order the turns, and a thread
 * checks its answers once it has queued several. TEST_SECONDS sets how long each variant goes on. */
#include "harness.h"

#include <pthread.h>
#include <roost/kernel/base.h>
#include <stdio.h>
#include <time.h>

enum {
  THREADS = 4,
  FAMILIES = 3,
  KEYS = 1 << 16,
  POOL_ROWS = 1 << 19,
  ROW_BITS = 18,
  QUEUED = 6,

  MOST_PAIRS = 1 << 21
};

#define ANY_ANSWER UINT32_MAX

/* Containers whose keys are below KEYS, and their models by key. */
typedef struct family {
  pthread_mutex_t lock;
  roost_event *latest;
  roost_map *sums;
  roost_multimap *pairs;
  roost_cuckoo *cuckoo;
  roost_bloom *bloom;
  roost_bitset *bits;
  uint32_t pair_count, sum_of[KEYS], pairs_of[KEYS];
  bool is_marked[KEYS], was_marked[KEYS];
} family;

/* One call's rows, which are a stretch of the pool. A row's value is the key after it. */
typedef struct step {
  const uint32_t *keys, *on_device;
  uint32_t rows, answer_size;
  void *answers;
  uint32_t *wanted;
} step;

typedef struct worker {
  pthread_t thread;
  roost_context *ctx;
  uint64_t random, bursts;
  step steps[QUEUED];
  uint32_t *spare;
  char failure[500];
} worker;

static family *families;
static uint32_t *pool, *device_pool;
static time_t deadline;

/* cmocka's assertions belong on the main thread. */
static void note(worker *self, roost_status status) {
  if (status != ROOST_OK && !*self->failure)
    (void)snprintf(self->failure, sizeof self->failure, "%s", roost_last_error());
}

static void add_sums(worker *self, family *of, step *at) {
  note(self, roost_map_accumulate(self->ctx, of->sums, at->on_device, at->on_device + 1, at->rows, ROOST_SUM,
                                  ROOST_U32));
  for (uint32_t i = 0; i < at->rows; i++)
    of->sum_of[at->keys[i]] += at->keys[i + 1];
}

static void add_pairs(worker *self, family *of, step *at) {
  of->pair_count += at->rows;
  if (of->pair_count > MOST_PAIRS) {
    note(self, roost_multimap_clear(self->ctx, of->pairs));
    memset(of->pairs_of, 0, sizeof of->pairs_of), of->pair_count = at->rows;
  }
  note(self, roost_multimap_insert(self->ctx, of->pairs, at->on_device, at->on_device + 1, at->rows));
  for (uint32_t i = 0; i < at->rows; i++)
    of->pairs_of[at->keys[i]]++;
}

static void mark(worker *self, family *of, step *at) {
  note(self, roost_bitset_set(self->ctx, of->bits, at->on_device, at->rows, 4, NULL));
  note(self, roost_cuckoo_insert(self->ctx, of->cuckoo, at->on_device, at->rows, NULL));
  note(self, roost_bloom_insert(self->ctx, of->bloom, at->on_device, at->rows));
  for (uint32_t i = 0; i < at->rows; i++)
    of->is_marked[at->keys[i]] = of->was_marked[at->keys[i]] = true;
}

static void erase(worker *self, family *of, step *at) {
  note(self, roost_map_erase(self->ctx, of->sums, at->on_device, at->rows, NULL));
  note(self, roost_bitset_reset(self->ctx, of->bits, at->on_device, at->rows, 4, NULL));
  note(self, at->rows % 2 ? roost_multimap_erase(self->ctx, of->pairs, at->on_device, at->rows) : ROOST_OK);
  for (uint32_t i = 0; i < at->rows; i++) {
    of->sum_of[at->keys[i]] = 0, of->is_marked[at->keys[i]] = false;
    if (at->rows % 2) of->pairs_of[at->keys[i]] = 0;
  }
}

/* So that the next writes must grow the map and fill the filters again. */
static void start_over(worker *self, family *of, step *at) {
  note(self, roost_map_shrink(self->ctx, of->sums));
  if (at->rows % 4) return;
  note(self, roost_cuckoo_clear(self->ctx, of->cuckoo)), note(self, roost_bloom_clear(self->ctx, of->bloom));
  memset(of->was_marked, 0, sizeof of->was_marked);
}

static void find_numbers(worker *self, family *of, step *at) {
  const bool sums = at->rows % 2;
  note(self, sums
                 ? roost_map_find(self->ctx, of->sums, at->on_device, at->rows, at->answers, NULL)
                 : roost_multimap_count(self->ctx, of->pairs, at->on_device, at->rows, at->answers, 4, NULL));
  at->answer_size = 4;
  for (uint32_t i = 0; i < at->rows; i++)
    at->wanted[i] = (sums ? of->sum_of : of->pairs_of)[at->keys[i]];
}

static void find_marks(worker *self, family *of, step *at) {
  const uint32_t kind = at->rows % 3;
  note(self, kind == 0   ? roost_bitset_test(self->ctx, of->bits, at->on_device, at->rows, 4, at->answers)
             : kind == 1 ? roost_cuckoo_contains(self->ctx, of->cuckoo, at->on_device, at->rows, at->answers)
                         : roost_bloom_contains(self->ctx, of->bloom, at->on_device, at->rows, at->answers));
  at->answer_size = 1;
  for (uint32_t i = 0; i < at->rows; i++)
    at->wanted[i] = kind == 0 ? of->is_marked[at->keys[i]] : of->was_marked[at->keys[i]] ? 1 : ANY_ANSWER;
}

/* A sort's blocks wait for each other, here among other streams' kernels. The model sorts by counting. */
static void sort(worker *self, family *of, step *at) {
  uint32_t *const places = memset(self->spare, 0, (KEYS + 1) * sizeof *places);
  (void)of;
  note(self, roost_argsort(self->ctx, NULL, at->on_device, at->rows, (roost_ordering){ROOST_U32, false},
                           at->answers, 4));
  at->answer_size = 4;
  for (uint32_t i = 0; i < at->rows; i++)
    places[at->keys[i] + 1]++;
  for (uint32_t key = 0; key < KEYS; key++)
    places[key + 1] += places[key];
  for (uint32_t i = 0; i < at->rows; i++)
    at->wanted[places[at->keys[i]]++] = i;
}

static void take_turn(worker *self, step *at) {
  static void (*const calls[])(worker *, family *, step *) = {
      add_sums, add_sums, add_pairs, mark, erase, start_over, find_numbers, find_numbers, find_marks, sort};
  family *of = &families[random_below(&self->random, FAMILIES)];
  const uint32_t rows = (uint32_t)random_below(&self->random,
                                               2U << (ROW_BITS - 1 - random_below(&self->random, 12))),
                 first = (uint32_t)random_below(&self->random, POOL_ROWS - rows);
  *at = (step){pool + first, device_pool + first, rows, 0, at->answers, at->wanted};
  pthread_mutex_lock(&of->lock);
  note(self, roost_event_follow(self->ctx, of->latest));
  calls[random_below(&self->random, COUNT_OF(calls))](self, of, at);
  note(self, roost_event_record(self->ctx, of->latest));
  pthread_mutex_unlock(&of->lock);
}

static void check_answers(worker *self, const step *at) {
  note(self, roost_copy(self->ctx, self->spare, at->answers, (size_t)at->rows * at->answer_size));
  for (uint32_t i = 0; at->answer_size && i < at->rows && !*self->failure; i++) {
    const uint32_t got = at->answer_size == 4 ? self->spare[i] : ((const uint8_t *)self->spare)[i];
    if (got != at->wanted[i] && at->wanted[i] != ANY_ANSWER)
      (void)snprintf(self->failure, sizeof self->failure, "row %u of %u gave %u, not %u", i, at->rows, got,
                     at->wanted[i]);
  }
}

static void *work(void *state) {
  worker *self = state;
  const uint64_t least_bursts = is_brief() ? 3 : 12;
  for (; !*self->failure && (self->bursts < least_bursts || time(NULL) < deadline); self->bursts++) {
    for (int i = 0; i < QUEUED; i++)
      take_turn(self, &self->steps[i]);
    for (int i = 0; i < QUEUED; i++)
      check_answers(self, &self->steps[i]);
  }
  note(self, roost_sync(self->ctx));
  return NULL;
}

static void open_family(family *of) {
  assert_int_equal(pthread_mutex_init(&of->lock, NULL), 0);
  assert_ok(
      roost_map_create(ctx, &(roost_map_options){sizeof(roost_map_options), 4, .value_size = 4}, &of->sums));
  assert_ok(roost_multimap_create(
      ctx, &(roost_multimap_options){sizeof(roost_multimap_options), 4, .value_size = 4}, &of->pairs));
  assert_ok(roost_cuckoo_create(
      ctx, &(roost_cuckoo_options){sizeof(roost_cuckoo_options), 4, .capacity = KEYS, .is_set = true},
      &of->cuckoo));
  assert_ok(roost_bloom_create(ctx, &(roost_bloom_options){sizeof(roost_bloom_options), 4, .capacity = KEYS},
                               &of->bloom));
  assert_ok(roost_bitset_create(ctx, KEYS, &of->bits));
  assert_ok(roost_event_create(ctx, &of->latest)), assert_ok(roost_event_record(ctx, of->latest));
}

static void close_family(family *of) {
  assert_ok(roost_map_validate(ctx, of->sums));
  assert_ok(roost_map_destroy(ctx, of->sums)), assert_ok(roost_multimap_destroy(ctx, of->pairs));
  assert_ok(roost_cuckoo_destroy(ctx, of->cuckoo)), assert_ok(roost_bloom_destroy(ctx, of->bloom));
  assert_ok(roost_bitset_destroy(ctx, of->bits)), assert_ok(roost_event_destroy(ctx, of->latest));
}

static void prepare(worker *one, uint64_t seed) {
  *one = (worker){.ctx = open_context(variant_options()), .random = seed, .spare = scratch(1 << ROW_BITS, 4)};
  for (int i = 0; i < QUEUED; i++)
    one->steps[i] = (step){.answers = upload(NULL, 4 << ROW_BITS), .wanted = scratch(1 << ROW_BITS, 4)};
}

/* Each stretch of the pool has keys of another range, down to a single one. */
static void streams_take_turns_on_shared_containers(void **state) {
  (void)state;
  const char *seconds = getenv("TEST_SECONDS");
  worker workers[THREADS];
  uint64_t random = 1, bursts = 0;
  pool = scratch(POOL_ROWS, sizeof *pool), families = scratch(FAMILIES, sizeof *families);
  for (uint32_t i = 0; i < POOL_ROWS; i++)
    pool[i] = (uint32_t)random_below(&random, i / 15000 % 2 ? KEYS : (uint32_t)KEYS >> i / 30000 % 17);
  device_pool = upload(pool, POOL_ROWS * sizeof *pool);
  for (int i = 0; i < FAMILIES; i++)
    open_family(&families[i]);
  for (int i = 0; i < THREADS; i++)
    prepare(&workers[i], random_next(&random));
  assert_ok(roost_sync(ctx));
  deadline = time(NULL) + (seconds ? strtol(seconds, NULL, 10) : 0);
  for (int i = 0; i < THREADS; i++)
    assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
  for (int i = 0; i < THREADS; i++)
    assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
  for (int i = 0; i < THREADS; bursts += workers[i++].bursts) {
    assert_string_equal(workers[i].failure, "");
    assert_ok(roost_context_destroy(workers[i].ctx));
  }
  for (int i = 0; i < FAMILIES; i++)
    close_family(&families[i]);
  print_message("%llu turns\n", (unsigned long long)bursts * QUEUED);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(streams_take_turns_on_shared_containers)};
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_VARIANT);
}

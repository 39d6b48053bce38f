/* Seeded random sequences of calls on random maps, against the model. TEST_SEEDS sets how many. */
#include "twin.h"

#include <math.h>
#include <roost/kernel/hash.h>

enum { DEFAULT_SEEDS = 36, STEPS = 6, MAX_ROW_BITS = 18 };

typedef enum spread { DISTINCT, UNIFORM, ZIPF, ONE_KEY, SORTED, HALF_MARKS, SPREADS } spread;

/* Small and large numbers are equally likely. */
static size_t any_scale(uint64_t *state, unsigned bits) {
  return random_below(state, ((uint64_t)2 << random_below(state, bits)) + 1);
}

static uint64_t *random_keys(uint64_t *state, size_t rows, size_t key_size) {
  uint64_t *keys = scratch(rows, sizeof *keys), population = 1 + any_scale(state, MAX_ROW_BITS);
  uint64_t first = random_below(state, 2) * any_scale(state, MAX_ROW_BITS),
           ones = roost_word_ones((uint32_t)key_size);
  spread kind = (spread)random_below(state, SPREADS);
  for (size_t i = 0; i < rows; i++) {
    uint64_t member = random_below(state, population);
    if (kind == DISTINCT) member = i;
    if (kind == ZIPF) member = (uint64_t)pow((double)population, (double)random_below(state, 1000000) / 1e6);
    if (kind == ONE_KEY) member = 0;
    if (kind == SORTED) member = i * population / rows;
    keys[i] = roost_mix(first + member) & ones;
    if (random_below(state, kind == HALF_MARKS ? 2 : 5000) == 0) keys[i] = ones - random_below(state, 4);
  }
  return keys;
}

/* Floats are small whole numbers, whose sums are exact in any order. */
static batch random_batch(uint64_t *state, const twin *both, roost_type type) {
  batch rows = {.kind = (write_kind)random_below(state, both->options.value_size ? 5 : 3), .type = type};
  rows.rows =
      random_below(state, 2) ? any_scale(state, MAX_ROW_BITS) : random_below(state, 1 << MAX_ROW_BITS);
  if (rows.kind >= ACCUMULATE)
    rows.kind = ACCUMULATE, rows.op = (roost_op)(ROOST_SUM + random_below(state, 4));
  rows.keys = random_keys(state, rows.rows, both->options.key_size);
  uint64_t *values = scratch(rows.rows, sizeof *values);
  for (size_t i = 0; i < rows.rows; i++)
    values[i] = type >= ROOST_F32 ? word_of(type, (double)random_below(state, 17) - 8) : random_next(state);
  rows.values = values;
  return rows;
}

static void run_sequence(uint64_t seed, roost_context *limited) {
  uint64_t state = seed;
  roost_map_options options = shape_options(seed);
  options.fixed = random_below(&state, 3) == 0;
  options.capacity = options.fixed + any_scale(&state, MAX_ROW_BITS + 2);
  options.max_load = (double[]){0, 0.05, 0.5, 0.9}[random_below(&state, 4)];
  options.seed = random_next(&state);
  roost_type narrow[] = {ROOST_I32, ROOST_U32, ROOST_F32}, wide[] = {ROOST_I64, ROOST_U64, ROOST_F64};
  roost_type type = (options.value_size == 4 ? narrow : wide)[random_below(&state, 3)];
  twin both = twin_open_on(random_below(&state, 5) ? ctx : limited, options);
  for (int step = 0; step < STEPS; step++) {
    both.host_arrays = random_below(&state, 4) == 0;
    twin_write(&both, random_batch(&state, &both, type));
    size_t rows = any_scale(&state, MAX_ROW_BITS);
    switch (random_below(&state, 8)) {
    case 0: twin_clear(&both); break;
    case 1: assert_ok(roost_map_reserve(both.ctx, both.map, options.fixed ? 1 : 2 * rows)); break;
    case 2: twin_check_contents(&both); break;
    default: twin_check_lookups(&both, random_keys(&state, rows, options.key_size), rows);
    }
  }
  twin_close(&both);
}

static void random_sequences_agree_with_the_model(void **state) {
  (void)state;
  const char *wanted = getenv("TEST_SEEDS");
  uint64_t seeds = wanted ? strtoull(wanted, NULL, 10) : DEFAULT_SEEDS;
  roost_context_options options = variant_options();
  options.scratch_limit = ROOST_MIN_SCRATCH_LIMIT;
  roost_context *limited = open_context(options);
  for (uint64_t seed = 0; seed < seeds; seed++)
    run_sequence(seed, limited);
  assert_ok(roost_context_destroy(limited));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_sequences_agree_with_the_model)};
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_EVERY_VARIANT);
}

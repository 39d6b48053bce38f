/* Keys with a pattern must probe no further than random ones. Steps are counted, so nothing here is timed. */
#include "harness.h"

#include <roost/kernel/table.h>

enum { KEYS = 1 << 18, SIDE = 64 };

typedef enum pattern { RANDOM, SHIFTED, STRIDED, GRID, BOTH_HALVES } pattern;

static uint64_t key_of(pattern kind, uint64_t parameter, uint64_t i) {
  switch (kind) {
  case SHIFTED: return i << parameter;
  case STRIDED: return i * parameter;
  case GRID: return i % SIDE | (i / SIDE % SIDE) << parameter | (i / SIDE / SIDE) << 2 * parameter;
  case BOTH_HALVES: return i << 32 | i;
  default: return roost_mix(i);
  }
}

/* The mean steps of an insert up to load 0.89. */
static double mean_steps(roost_shape shape, uint64_t seed, pattern kind, uint64_t parameter) {
  roost_table table = {.seed = roost_mix(seed),
                       KEYS * 9 / 8 * roost_slot_size(shape) / ROOST_REGION_BYTES,
                       ROOST_REGION_BYTES};
  bool *taken = calloc(2 * (size_t)KEYS, sizeof *taken);
  if (!taken) abort();
  uint64_t steps = 0;
  for (uint64_t i = 0; i < KEYS; i++) {
    roost_probe probe =
        roost_probe_start(shape, table, key_of(kind, parameter, i) & roost_word_ones(shape.key_size));
    uint32_t home = probe.region;
    while (taken[roost_probe_position(table, probe) / roost_slot_size(shape)])
      roost_probe_advance(table, &probe, roost_slot_size(shape));
    taken[roost_probe_position(table, probe) / roost_slot_size(shape)] = true;
    steps += 1 + (probe.step + (probe.region != home) * table.region_bytes) / roost_slot_size(shape);
  }
  free(taken);
  return (double)steps / (double)KEYS;
}

static void patterns_probe_like_random_keys(void **state) {
  (void)state;

  static const struct {
    uint32_t key_size;
    pattern kind;
    uint64_t parameter;
  } cases[] = {{4, SHIFTED, 0},     {4, SHIFTED, 8},    {4, SHIFTED, 14}, {4, STRIDED, 1000},
               {4, STRIDED, 65537}, {4, GRID, 10},      {8, SHIFTED, 0},  {8, SHIFTED, 8},
               {8, SHIFTED, 16},    {8, SHIFTED, 32},   {8, SHIFTED, 44}, {8, STRIDED, 1000},
               {8, GRID, 21},       {8, BOTH_HALVES, 0}};

  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    roost_shape shape = {cases[i].key_size, cases[i].key_size};
    double usual = mean_steps(shape, 1, RANDOM, 0);
    for (uint64_t seed = 1; seed <= 8; seed++) {
      double steps = mean_steps(shape, seed, cases[i].kind, cases[i].parameter);
      if (steps > 1.1 * usual)
        fail_msg("case %zu, seed %d: %.2f steps, against %.2f", i, (int)seed, steps, usual);
    }
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(patterns_probe_like_random_keys)};
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_ONE_VARIANT);
}

/* What kernels call: atomics, bit helpers and random numbers. */
#include "harness.h"
#include "helpers_kernels.h"

#include <math.h>

#define INDICES 4003

enum { WORDS = 20000 };

#define CHECK_NUMBER(got, first)                                                                             \
  assert_true((got).sum == 2 * INDICES && (got).sum_returns == (double)INDICES * (INDICES - 1));             \
  assert_true((got).least == (first) && (got).greatest == (first) + INDICES - 1);                            \
  assert_true((got).counted == (INDICES + 15) >> 4 && (got).stored == 5);                                    \
  assert_true((got).exchange_returns + (double)(got).exchanged == INDICES * ((first) + (INDICES - 1) / 2.0))

#define CHECK_INTEGER(got, first)                                                                            \
  CHECK_NUMBER(got, first);                                                                                  \
  assert_true((got).cleared == 0x100000 && (got).set == 0xfffff && (got).flipped == INDICES)

static void atomics_lose_no_update_in_any_order(void **state) {
  (void)state;
  const roost_order orders[] = {ROOST_RELAXED, ROOST_ACQUIRE, ROOST_RELEASE, ROOST_ACQ_REL, ROOST_SEQ_CST};
  const atomic_targets start = {.i32.cleared = 0x1fffff,
                                .u32 = {.least = UINT32_MAX, .cleared = 0x1fffff},
                                .i64.cleared = 0x1fffff,
                                .u64 = {.least = UINT64_MAX, .cleared = 0x1fffff}};
  for (size_t i = 0; i < COUNT_OF(orders); i++) {
    atomic_args args = {upload(&start, sizeof start), orders[i]};
    assert_ok(roost_parallel_for(ctx, &use_atomics, 0, INDICES, &args));
    const atomic_targets *got = download(args.at, sizeof *got);
    CHECK_INTEGER(got->i32, -1000);
    CHECK_INTEGER(got->u32, 0);
    CHECK_INTEGER(got->i64, -1000);
    CHECK_INTEGER(got->u64, 0);
    CHECK_NUMBER(got->f32, -1000);
    CHECK_NUMBER(got->f64, -1000);
  }
}

static void acquire_and_release_make_a_lock(void **state) {
  (void)state;
  atomic_args args = {.at = upload(NULL, sizeof *args.at)};
  assert_ok(roost_parallel_for(ctx, &use_lock, 0, 64 * 3000, &args));
  assert_int_equal(((atomic_targets *)download(args.at, sizeof *args.at))->guarded_count, 3000);
}

static void check_bits(uint64_t word, uint64_t tag, uint32_t lane_bits, const helper_results *got) {
  uint64_t ones = 0, power = 1, replicated = 0, matches = 0, lane = ((uint64_t)1 << lane_bits) - 1;
  for (int bit = 0; bit < 64; bit++)
    ones += word >> bit & 1;
  while (power && power < word)
    power *= 2;
  for (uint32_t at = 0; at < 64; at += lane_bits) {
    replicated |= (tag & lane) << at;
    matches |= (uint64_t)(((word >> at ^ tag) & lane) == 0) << (at + lane_bits - 1);
  }
  uint64_t zeros = 0;
  while (zeros < 64 && !(word >> zeros & 1))
    zeros++;
  assert_memory_equal(got, ((uint64_t[]){ones, power, replicated, matches, zeros, (uint32_t)matches != 0}),
                      sizeof(uint64_t[6]));
}

static void helpers_agree_with_loops_and_with_the_host(void **state) {
  (void)state;
  uint64_t *words = scratch(WORDS, sizeof *words), random = 1;
  for (uint32_t lane_bits = 1; lane_bits <= 32; lane_bits *= 2) {
    for (uint64_t i = 0; i < WORDS; i++) {
      uint64_t sparse = random_next(&random);
      sparse &= random_next(&random) >> random_below(&random, 64);
      words[i] = i < 192 ? ((uint64_t)1 << i / 3) + i % 3 - 1
                 : i % 2 ? sparse
                         : sparse ^ roost_replicate(i, lane_bits);
    }
    words[256] = 0x5555555555550100;
    helper_args args = {upload(words, WORDS * sizeof *words), upload(NULL, WORDS * sizeof *args.results),
                        lane_bits};
    helper_args on_host = {words, scratch(WORDS, sizeof *args.results), lane_bits};
    assert_ok(roost_parallel_for(ctx, &use_helpers, 0, WORDS, &args));
    const helper_results *got = download(args.results, WORDS * sizeof *got);
    for (int64_t i = 0; i < WORDS; i++) {
      check_bits(words[i], (uint64_t)i, lane_bits, &got[i]);
      apply_helpers(i, &on_host);
      assert_true(got[i].below < roost_max(words[i], 1));
    }
    assert_memory_equal(got, on_host.results, WORDS * sizeof *got);
    if (lane_bits == 8) assert_int_equal(got[256].matches, 0x80);
  }
}

/* The known answers that come with Random123, the generator's reference code. */
static void random_words_are_philox(void **state) {
  (void)state;

  static const struct {
    uint64_t seed, stream, block;
    uint32_t words[4];
  } answers[] = {{0, 0, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
                 {UINT64_MAX, UINT64_MAX, UINT64_MAX, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
                 {0x299f31d0a4093822,
                  0x0370734413198a2e,
                  0x85a308d3243f6a88,
                  {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}};

  for (size_t i = 0; i < COUNT_OF(answers); i++) {
    roost_random random = roost_random_start(answers[i].seed, answers[i].stream);
    random.block = answers[i].block;
    for (int word = 0; word < 4; word++)
      assert_int_equal(roost_random_u32(&random), answers[i].words[word]);
  }
}

static void random_numbers_are_uniform(void **state) {
  (void)state;
  roost_random random = roost_random_start(3, 4);
  uint32_t counts[3][5] = {{0}};
  for (int draw = 0; draw < 50000; draw++) {
    counts[0][roost_random_below(&random, 5)]++;
    counts[1][(int)(5.0 * roost_random_f32(&random))]++;
    counts[2][(int)(5 * roost_random_f64(&random))]++;
  }
  for (int i = 0; i < 15; i++)
    assert_in_range(counts[i / 5][i % 5], 9600, 10400);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(atomics_lose_no_update_in_any_order),
      cmocka_unit_test(acquire_and_release_make_a_lock),
      cmocka_unit_test(helpers_agree_with_loops_and_with_the_host),
      cmocka_unit_test(random_words_are_philox),
      cmocka_unit_test(random_numbers_are_uniform),
  };
  return run_suite(argc, argv, tests, COUNT_OF(tests), ON_ONE_VARIANT);
}

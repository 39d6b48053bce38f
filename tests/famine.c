#include "famine.h"

#include <roost/kernel/hash.h>

/* During a call on the CPU. CUDA's runtime would take it badly. */
static ledger *host_book;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker chooses these names. */
void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t size);

void *__wrap_malloc(size_t bytes) {
  return host_book && ledger_refuses(host_book, bytes) ? NULL : __real_malloc(bytes);
}

void *__wrap_calloc(size_t count, size_t size) {
  return host_book && ledger_refuses(host_book, count * size) ? NULL : __real_calloc(count, size);
}

/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static supplies lay_in(void) {
  uint64_t *keys = scratch(2 * (size_t)ROWS, sizeof *keys);
  uint8_t *flags = scratch(ROWS, 1);
  for (uint64_t i = 0; i < ROWS; i++) {
    keys[i] = i * 7919 % (ROWS / 2) * 4, keys[ROWS + i] = keys[i] + 1;
    flags[i] = roost_mix(i) & 1;
  }
  supplies with = {.old = keys, .fresh = keys + ROWS, .rising = sequence(0, ROWS + 1), .flags = flags};
  for (int i = 0; i < OUTPUTS; i++)
    with.out[i] = scratch(OUTPUT_WORDS, sizeof(uint64_t));
  return with;
}

/* Sums the outputs up, and zeroes them. */
static uint64_t take_digest(supplies *with) {
  enum { BLOCK_WORDS = 4096 };

  static const uint64_t zeros[BLOCK_WORDS];
  uint64_t digest = with->count;
  with->count = 0;
  for (int i = 0; i < OUTPUTS; i++) {
    uint64_t *const words = with->out[i];
    for (size_t at = 0; at < OUTPUT_WORDS; at += BLOCK_WORDS) {
      if (memcmp(words + at, zeros, sizeof zeros) == 0) continue;
      for (size_t j = at; j < at + BLOCK_WORDS; j++)
        digest += roost_mix(words[j] * (uint64_t)(2 * i + 1));
      memset(words + at, 0, sizeof zeros);
    }
  }
  return digest;
}

static uint64_t look(const container_kind *kind, supplies *with, void *container, const uint64_t *keys) {
  if (!kind || !container) return 0;
  supplies own = *with;
  own.container = container;
  assert_ok(kind->look(&own, keys));
  return take_digest(&own);
}

static void stock(const container_kind *kind, supplies *with) {
  assert_ok(kind->create(with));
  with->container = with->made, with->made = NULL;
  assert_ok(kind->add(with, with->old));
  if (with->saved || !kind->save) return;
  assert_ok(kind->save(with, 0));
  with->saved = scratch(with->saved_bytes, 1);
  assert_ok(kind->save(with, with->saved_bytes));
}

typedef struct outcome {
  uint64_t allocations;
  uint64_t before[2], after; /* digests: of the old keys and the fresh, and of everything */
} outcome;

/* With no `reference`, nothing fails. */
static outcome attempt(famine_trial trial, supplies *with, roost_path path, const outcome *reference,
                       uint64_t failing, bool lasts) {
  ledger book = {0};
  outcome got = {0};
  with->ctx = open_with(&book, 0), with->container = with->made = NULL;
  assert_ok(roost_context_set_path(with->ctx, path));
  if (trial.kind) stock(trial.kind, with);
  for (int i = 0; !reference && i < 2; i++)
    got.before[i] = look(trial.kind, with, with->container, i ? with->fresh : with->old);
  assert_ok(roost_context_trim(with->ctx));

  book.calls = 0, *(lasts ? &book.first_failing_call : &book.failing_call) = failing;
  host_book = on_gpu() ? NULL : &book;
  const roost_status status = trial.call(with);
  host_book = NULL, got.allocations = book.calls, book.failing_call = book.first_failing_call = 0;

  if (status == ROOST_ERROR_NO_MEMORY && reference) {
    assert_status(status, ROOST_ERROR_NO_MEMORY, "memory");
    /* That is the ledger's own call. */
    assert_null(strstr(roost_last_error(), "roost_sync"));
    assert_null(with->made);
    take_digest(with);
    for (int i = 0; i < 2 - trial.in_part; i++)
      assert_int_equal(look(trial.kind, with, with->container, i ? with->fresh : with->old),
                       reference->before[i]);
    assert_ok(trial.call(with));
  } else {
    assert_ok(status);
  }
  got.after = take_digest(with);
  for (int i = 0; i < 2; i++) {
    void *container = i ? with->made : with->container;
    got.after = roost_mix(got.after + look(trial.kind, with, container, with->old)) +
                look(trial.kind, with, container, with->fresh);
    if (trial.kind && container) assert_ok(trial.kind->destroy(with->ctx, container));
  }
  close_with(&book);
  return got;
}

void run_famine(famine_trial trial) {
  supplies with = lay_in();
  for (roost_path path = ROOST_PATH_AUTO; path <= ROOST_PATH_SPLIT; path += ROOST_PATH_SPLIT) {
    const outcome reference = attempt(trial, &with, path, NULL, 0, false);
    for (uint64_t failing = 1; failing <= reference.allocations; failing++)
      for (int lasts = 0; lasts < 2; lasts++) {
        const outcome got = attempt(trial, &with, path, &reference, failing, lasts);
        assert_int_equal(got.after, reference.after);
        /* Then a lasting failure is the same. */
        if (got.allocations == failing) break;
      }
  }
}

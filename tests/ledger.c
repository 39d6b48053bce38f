#include "ledger.h"

bool ledger_refuses(ledger *book, size_t bytes) {
  const uint64_t call = ++book->calls;
  return call == book->failing_call || (book->first_failing_call && call >= book->first_failing_call) ||
         (book->only_call && call != book->only_call) || (book->largest && bytes > book->largest);
}

static void *allocate(void *state, size_t bytes, void *stream) {
  ledger *book = state;
  book->wrong_streams += stream != roost_context_stream(book->user);
  if (ledger_refuses(book, bytes)) return NULL;
  size_t at = 0;
  while (book->blocks[at])
    at++;
  assert_ok(roost_alloc(ctx, bytes, &book->blocks[at]));
  assert_ok(roost_sync(ctx));
  book->sizes[at] = bytes;
  book->held += bytes;
  if (book->held > book->peak) book->peak = book->held;
  return book->blocks[at];
}

static void release(void *state, void *memory, void *stream) {
  ledger *book = state;
  book->wrong_streams += stream != roost_context_stream(book->user);
  size_t at = 0;
  while (book->blocks[at] != memory)
    at++;
  assert_ok(roost_context_set_stream(ctx, stream));
  assert_ok(roost_free(ctx, memory));
  assert_ok(roost_context_set_stream(ctx, NULL));
  book->blocks[at] = NULL;
  book->held -= book->sizes[at];
}

roost_context *open_with(ledger *book, size_t scratch_limit) {
  roost_context_options options = variant_options();
  options.allocator = (roost_allocator){allocate, release, book};
  options.scratch_limit = scratch_limit;
  return book->user = open_context(options);
}

void close_with(ledger *book) {
  assert_ok(roost_context_destroy(book->user));
  assert_int_equal(book->held, 0);
  assert_int_equal(book->wrong_streams, 0);
}

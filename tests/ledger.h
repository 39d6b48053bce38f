/* An allocator that keeps books, and fails on request. It takes its memory from the variant's context. */
#ifndef TESTS_LEDGER_H
#define TESTS_LEDGER_H

#include "harness.h"

enum { MAX_BLOCKS = 32 };

typedef struct ledger {
  roost_context *user; /* whose stream every call must name */
  void *blocks[MAX_BLOCKS];
  size_t sizes[MAX_BLOCKS];
  size_t held, peak;
  uint64_t calls, wrong_streams;
  /* It refuses more bytes than this, that call, every call from that one on, or every call but that one. */
  size_t largest;
  uint64_t failing_call, first_failing_call, only_call;
} ledger;

/* Counts a call. */
bool ledger_refuses(ledger *book, size_t bytes);

roost_context *open_with(ledger *book, size_t scratch_limit);
/* Fails the test if any memory is still held. */
void close_with(ledger *book);

#endif

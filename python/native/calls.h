/* A call takes a queue and then words, and runs without the GIL. A word is an int, None for 0, a resource for
 * its pointer, bytes for their address, a float for its bits, or a second queue for its context. */
#ifndef ROOST_NATIVE_CALLS_H
#define ROOST_NATIVE_CALLS_H

#include "native.h"

enum { MAX_WORDS = 12 };

typedef struct call_frame {
  roost_context *ctx;

  union {
    uint64_t number;
    void *pointer;
    double real;
  } words[MAX_WORDS];

  /* The result is what is made if there is a destroyer, and otherwise the number. */
  uint64_t number;
  void *made;
  destroyer *destroy;
} call_frame;

typedef struct call_spec {
  PyMethodDef method;
  int words;
  roost_status (*run)(call_frame *call);
} call_spec;

/* These end with an entry of zeros. */
extern call_spec array_calls[], container_calls[];

/* A table of calls is a macro that applies its argument to each name, number of words and expression. */
#define DEFINE_CALL(name, count, ...)                                                                        \
  static roost_status run_##name(call_frame *call) {                                                         \
    roost_context *const ctx = call->ctx;                                                                    \
    (void)ctx;                                                                                               \
    return __VA_ARGS__;                                                                                      \
  }
#define LIST_CALL(name, count, ...) {{.ml_name = #name}, count, run_##name},

#define P(index) call->words[index].pointer
#define N(index) call->words[index].number
#define REAL(index) call->words[index].real
#define AS(type, index) ((type)N(index))

/* The caller compares the size with its room. */
static inline roost_status even_if_short(roost_status status) {
  return status == ROOST_ERROR_SHORT ? ROOST_OK : status;
}

static inline roost_status give(call_frame *call, uint64_t number) {
  call->number = number;
  return ROOST_OK;
}

#endif

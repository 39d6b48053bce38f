/* Failing with a message. */
#ifndef ROOST_CORE_ERROR_H
#define ROOST_CORE_ERROR_H

#include <roost/status.h>

#define ROOST_INTERNAL ROOST_EXTERN

#define ROOST_TRY(call)                                                                                      \
  do {                                                                                                       \
    roost_status tried = (call);                                                                             \
    if (tried != ROOST_OK) return tried;                                                                     \
  } while (0)

/* Sets this thread's message, and is `status`. A macro lets static analysis see that it is not ROOST_OK. */
#define ROOST_FAIL(status, ...) (roost_error_set(__VA_ARGS__), (status))

#define ROOST_REQUIRE(condition, ...)                                                                        \
  do {                                                                                                       \
    if (!(condition)) return ROOST_FAIL(ROOST_ERROR_INVALID, __VA_ARGS__);                                   \
  } while (0)

/* Names the public call that this thread's next messages start with. Returns the name before. */
ROOST_INTERNAL const char *roost_error_scope(const char *call);

ROOST_INTERNAL void roost_error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Copies a caller's options struct over `options`, which holds the defaults and is `size` bytes long. The
 * caller's may be shorter, down to `oldest_size`, or longer if the fields that we do not know are zero. */
ROOST_INTERNAL roost_status roost_options_read(void *options, size_t size, size_t oldest_size,
                                               const void *given);

#endif

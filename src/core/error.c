#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* No options struct will reach this size, so a larger one was never initialised. */
enum { MAX_OPTIONS_SIZE = 1024 };

static _Thread_local const char *current_call = "roost";
static _Thread_local char message[512];

const char *roost_error_scope(const char *call) {
  const char *before = current_call;
  current_call = call;
  return before;
}

void roost_error_set(const char *format, ...) {
  int used = snprintf(message, sizeof message, "%s: ", current_call);
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message + used, sizeof message - (size_t)used, format, arguments);
  va_end(arguments);
}

roost_status roost_options_read(void *options, size_t size, size_t oldest_size, const void *given) {
  size_t given_size = *(const size_t *)given;
  ROOST_REQUIRE(given_size >= oldest_size && given_size <= MAX_OPTIONS_SIZE,
                "options.struct_size is %zu, not %zu; start from the struct's _INIT macro", given_size, size);
  for (size_t i = size; i < given_size; i++)
    ROOST_REQUIRE(((const char *)given)[i] == 0, "an option is set that Roost %s does not know (at byte %zu)",
                  ROOST_VERSION, i);
  memcpy(options, given, given_size < size ? given_size : size);
  return ROOST_OK;
}

const char *roost_last_error(void) {
  return message;
}

void roost_set_last_error(const char *text) {
  const size_t length = strnlen(text, sizeof message - 1);
  memmove(message, text, length);
  message[length] = 0;
}

const char *roost_status_name(roost_status status) {
  switch (status) {
  case ROOST_OK: return "ROOST_OK";
  case ROOST_ERROR_INVALID: return "ROOST_ERROR_INVALID";
  case ROOST_ERROR_LIMIT: return "ROOST_ERROR_LIMIT";
  case ROOST_ERROR_NO_MEMORY: return "ROOST_ERROR_NO_MEMORY";
  case ROOST_ERROR_FULL: return "ROOST_ERROR_FULL";
  case ROOST_ERROR_RANGE: return "ROOST_ERROR_RANGE";
  case ROOST_ERROR_SHORT: return "ROOST_ERROR_SHORT";
  case ROOST_ERROR_NO_DEVICE: return "ROOST_ERROR_NO_DEVICE";
  case ROOST_ERROR_CAPTURE: return "ROOST_ERROR_CAPTURE";
  case ROOST_ERROR_DEVICE: return "ROOST_ERROR_DEVICE";
  case ROOST_ERROR_IO: return "ROOST_ERROR_IO";
  case ROOST_ERROR_DATA: return "ROOST_ERROR_DATA";
  case ROOST_ERROR_SEGMENTS: return "ROOST_ERROR_SEGMENTS";
  }
  return "an unknown status";
}

const char *roost_version(void) {
  return ROOST_VERSION;
}

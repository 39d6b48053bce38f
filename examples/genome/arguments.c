#include "arguments.h"

#include "bases.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void explain(int option) {
  (void)fputs(program_usage, option == 'h' ? stdout : stderr);
  exit(option == 'h' ? 0 : 2);
}

void refuse(const char *what, const char *text) {
  (void)fprintf(stderr, "%s: %s '%s'\n", program_name, what, text);
  explain(0);
}

roost_backend backend_named(const char *text) {
  if (strcasecmp(text, "cpu") == 0) return ROOST_BACKEND_CPU;
  if (strcasecmp(text, "cuda") == 0) return ROOST_BACKEND_CUDA;
  refuse("the back end is cpu or cuda, not", text);
}

unsigned length_named(const char *text) {
  char *end;
  long k = strtol(text, &end, 10);
  if (*end || k < 1 || k > MAX_K) refuse("K is a number from 1 to 32, not", text);
  return (unsigned)k;
}

bool finish_output(void) {
  if (fflush(stdout) == 0) return true;
  (void)fprintf(stderr, "%s: standard output: %s\n", program_name, strerror(errno));
  return false;
}

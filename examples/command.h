/* The command line of an example that takes a back end and one number or file, and its errors. */
#ifndef EXAMPLES_COMMAND_H
#define EXAMPLES_COMMAND_H

#include <roost/roost.h>

typedef struct command {
  const char *name, *purpose;
  int64_t usual, most;        /* of the number */
  const roost_kernel *kernel; /* that the device must be able to run */
  roost_status (*run)(roost_context *ctx, int64_t n);
  roost_status (*run_on_file)(roost_context *ctx, const char *path); /* in place of `run` */
} command;

/* Returns the exit status. */
int command_run(const command *example, int argc, char **argv);

/* Prints the message, and ends the program with a failure. */
_Noreturn void command_fail(const char *message);

/* Does so unless the status is ROOST_OK. */
void must(roost_status status);

/* On the device. */
void *allocate(roost_context *ctx, uint64_t count, size_t size);

/* The clock, once the queued work is done. */
double milliseconds(roost_context *ctx);

#endif

/* The command line of an example that takes a back end and one number. */
#ifndef EXAMPLES_COMMAND_H
#define EXAMPLES_COMMAND_H

#include <roost/roost.h>

typedef struct command {
  const char *name, *purpose;
  int64_t usual, most;        /* of the number */
  const roost_kernel *kernel; /* that the device must be able to run */
  roost_status (*run)(roost_context *ctx, int64_t n);
} command;

/* Returns the exit status. */
int command_run(const command *example, int argc, char **argv);

/* Prints the message, and ends the program with a failure. */
_Noreturn void command_fail(const char *message);

#endif

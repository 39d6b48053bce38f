/* What the command lines of the genome examples share. */
#ifndef GENOME_ARGUMENTS_H
#define GENOME_ARGUMENTS_H

#include <roost/roost.h>

enum { USUAL_K = 31 };

/* Each program defines these. */
extern const char program_name[], program_usage[];

/* These print the usage, and exit: with 0 for `-h`, and otherwise with 2. */
_Noreturn void explain(int option);
_Noreturn void refuse(const char *what, const char *text);

roost_backend backend_named(const char *text);
unsigned length_named(const char *text);

/* Returns whether all that was printed has been written, and otherwise says why not. */
bool finish_output(void);

#endif

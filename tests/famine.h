/* Fails each allocation of a call in turn. The call must then either do its work, or give
 * ROOST_ERROR_NO_MEMORY and leave its container with what it held. It must work afterwards, and leak nothing.
 */
#ifndef TESTS_FAMINE_H
#define TESTS_FAMINE_H

#include "ledger.h"

/* Enough for every call's paths for large batches. */
enum { ROWS = 1 << 16, OUTPUTS = 3, OUTPUT_WORDS = 4 * ROWS };

/* What a call is given. Its arrays are on the host, so a GPU allocates for them too. */
typedef struct supplies {
  roost_context *ctx;
  void *container;
  void *made; /* another, if the call makes one */
  /* Each row of `old` is in the container and none of `fresh` is. Each key has two rows, and is below 2 *
   * ROWS. */
  const uint64_t *old, *fresh;
  const uint64_t *rising; /* 0 to ROWS */
  const uint8_t *flags;
  uint64_t *out[OUTPUTS]; /* zeros; in the end their words count, in any order */
  uint64_t count;
  void *saved;
  size_t saved_bytes;
} supplies;

typedef roost_status famine_call(supplies *with);

typedef struct container_kind {
  famine_call *create;                                        /* sets `made` */
  roost_status (*add)(supplies *with, const uint64_t *keys);  /* to `container` */
  roost_status (*look)(supplies *with, const uint64_t *keys); /* writes what `container` has of them */
  roost_status (*save)(supplies *with, size_t room);
  roost_status (*destroy)(roost_context *ctx, void *container);
} container_kind;

typedef struct famine_trial {
  famine_call *call;
  const container_kind *kind; /* or NULL */
  bool in_part;               /* if it fails, it may have added some fresh keys */
} famine_trial;

void run_famine(famine_trial trial);

#endif

/* What the calls on rows share. */
#ifndef ROOST_MPI_CALLS_H
#define ROOST_MPI_CALLS_H

#include "route.h"

/* Fails the call if there are rows and no array, or more than any array could hold. */
void roost_check_array(roost_call *call, const char *name, const void *array, uint64_t n);
void roost_check_kind(roost_call *call, const roost_sharded *sharded, roost_sharded_kind kind);

/* With its keys checked. */
roost_errand roost_errand_for(roost_call *call, roost_sharded *sharded, const void *keys, uint64_t n);

/* Checks the values too, and has them sent. */
void roost_errand_carry(roost_errand *errand, const void *values);

/* Collective. With no rows, a shard still checks that it suits the call and the context. */
void roost_errand_run(roost_errand *errand, roost_server *serve);

/* The same for a multimap's inserts, which `insert` then gets in large batches. */
void roost_errand_collect(roost_errand errand, roost_server *insert);

#endif

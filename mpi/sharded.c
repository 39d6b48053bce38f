/* A sharded container's life. */
#include "sharded.h"

#include <math.h>
#include <roost/kernel/base.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

/* Of a shard's number of keys, that its capacity allows for. */
enum { DEVIATIONS = 6 };

uint64_t roost_sharded_draw(void) {
  uint64_t word = 0;
  (void)!getrandom(&word, sizeof word, 0);
  return word ^ (uint64_t)time(NULL);
}

static uint64_t share_of(const roost_sharding *plan) {
  const double mean = (double)plan->capacity / (double)plan->shards,
               most = mean + (double)DEVIATIONS * (sqrt(mean) + (double)DEVIATIONS);
  return most < (double)plan->capacity ? (uint64_t)most : plan->capacity;
}

static void destroy(roost_call *call, roost_sharded *sharded) {
  if (!sharded) return;
  for (uint32_t i = 0; call->ctx && sharded->locals && i < sharded->held; i++)
    roost_call_note(call, ROOST_ON_LOCAL(sharded->plan.kind, destroy, call->ctx, sharded->locals[i]));
  if (call->ctx && sharded->pinned) roost_call_note(call, roost_free_pinned(call->ctx, sharded->pinned));
  if (sharded->comm != MPI_COMM_NULL) roost_call_note_mpi(call, MPI_Comm_free(&sharded->comm));
  free(sharded->locals);
  free(sharded);
}

roost_sharded *roost_sharded_open(roost_call *call, roost_sharding plan) {
  roost_sharded *sharded = roost_call_calloc(call, 1, sizeof *sharded);
  if (call->ranks > ROOST_MAX_OWNERS)
    roost_call_fail(call, ROOST_ERROR_LIMIT, "%d ranks are past the limit of %d", call->ranks,
                    ROOST_MAX_OWNERS);
  if (sharded) {
    const uint32_t per_rank = (uint32_t)roost_ceil_div(plan.shards, (uint64_t)call->ranks),
                   first = per_rank * (uint32_t)call->rank;
    *sharded = (roost_sharded){MPI_COMM_NULL,
                               plan,
                               per_rank,
                               first,
                               (uint32_t)roost_min(per_rank, plan.shards - roost_min(first, plan.shards)),
                               .locals = roost_call_calloc(call, per_rank, sizeof(roost_local))};
  }
  if (roost_call_agree(call, NULL, 0) && sharded &&
      roost_call_note_mpi(call, MPI_Comm_dup(call->comm, &sharded->comm)))
    return sharded;
  destroy(call, sharded);
  return NULL;
}

roost_status roost_sharded_finish(roost_call *call, roost_sharded *sharded, roost_sharded **out) {
  const roost_status status = roost_call_end(call);
  if (out) *out = status == ROOST_OK ? sharded : NULL;
  if (status != ROOST_OK) destroy(call, sharded);
  return status;
}

roost_sharded *roost_sharded_make(roost_call *call, roost_sharding plan, uint64_t table_seed) {
  roost_sharded *sharded = roost_sharded_open(call, plan);
  if (!sharded) return NULL;
  const roost_map_options map = {
      sizeof map,    plan.key_size, plan.value_size, share_of(&plan),
      plan.max_load, table_seed,    plan.fixed,      (roost_key_type)plan.key_type};
  const roost_multimap_options multimap = {sizeof multimap, map.key_size, map.value_size, map.capacity,
                                           map.max_load,    map.seed,     map.key_type};
  roost_call_note(call, plan.kind == ROOST_SHARDED_MAP
                            ? roost_map_create(call->ctx, &map, &sharded->locals->map)
                            : roost_multimap_create(call->ctx, &multimap, &sharded->locals->multimap));
  return sharded;
}

/* Copies a caller's options, which start with their size, over zeros. */
static void read_options(roost_call *call, void *options, size_t size, const void *given, const void *out) {
  (void)ROOST_CALL_REQUIRE(call, out, "out is NULL");
  if (!given)
    roost_call_fail(call, ROOST_ERROR_INVALID, "options is NULL");
  else if (ROOST_CALL_REQUIRE(call, *(const size_t *)given == size,
                              "options.struct_size is not %zu; start from the struct's _INIT macro", size))
    memcpy(options, given, size);
}

/* Gives the plan its shards and its seed. A filter's `max_load` is its rate, and `shape` the rest of its
 * options. */
static void agree_on(roost_call *call, roost_sharding *plan, uint64_t seed, uint64_t shape) {
  roost_term terms[] = {{seed         ? seed
                         : call->rank ? 0
                                      : roost_sharded_draw(),
                         NULL},
                        {seed, "seed"},
                        {plan->key_size, "key_size"},
                        {plan->key_type, "key_type"},
                        {plan->value_size, "value_size"},
                        {plan->capacity, "capacity"},
                        {plan->fixed, "fixed"},
                        {roost_bits_of_f64(plan->max_load),
                         plan->kind == ROOST_SHARDED_CUCKOO ? "false_positive_rate" : "max_load"},
                        {shape, "tag_bits, bucket_slots or is_set"}};
  (void)ROOST_CALL_REQUIRE(call, plan->key_type != ROOST_KEY_ROW, "row ids mean nothing on another rank");
  roost_call_agree(call, terms, sizeof terms / sizeof *terms);
  plan->shards = (uint64_t)call->ranks, plan->seed = terms[0].value;
}

roost_status roost_sharded_map_create(roost_context *ctx, MPI_Comm comm, const roost_map_options *options,
                                      roost_sharded **out) {
  roost_call call = roost_call_start(__func__, ctx, comm);
  roost_map_options own = {0};
  read_options(&call, &own, sizeof own, options, out);
  roost_sharding plan = {
      ROOST_SHARDED_MAP, 0,         0,           own.key_size, own.key_type, own.value_size,
      own.capacity,      own.fixed, own.max_load};
  agree_on(&call, &plan, own.seed, 0);
  return roost_sharded_finish(&call, roost_sharded_make(&call, plan, own.seed), out);
}

roost_status roost_sharded_multimap_create(roost_context *ctx, MPI_Comm comm,
                                           const roost_multimap_options *options, roost_sharded **out) {
  roost_call call = roost_call_start(__func__, ctx, comm);
  roost_multimap_options own = {0};
  read_options(&call, &own, sizeof own, options, out);
  roost_sharding plan = {
      ROOST_SHARDED_MULTIMAP, 0,     0,           own.key_size, own.key_type, own.value_size,
      own.capacity,           false, own.max_load};
  agree_on(&call, &plan, own.seed, 0);
  return roost_sharded_finish(&call, roost_sharded_make(&call, plan, own.seed), out);
}

roost_status roost_sharded_cuckoo_create(roost_context *ctx, MPI_Comm comm,
                                         const roost_cuckoo_options *options, roost_sharded **out) {
  roost_call call = roost_call_start(__func__, ctx, comm);
  roost_cuckoo_options own = {0};
  read_options(&call, &own, sizeof own, options, out);
  roost_sharding plan = {ROOST_SHARDED_CUCKOO,   0, 0, own.key_size, own.key_type, 0, own.capacity, true,
                         own.false_positive_rate};
  agree_on(&call, &plan, own.seed, (uint64_t)own.tag_bits << 32 | own.bucket_slots << 1 | own.is_set);
  roost_sharded *sharded = roost_sharded_open(&call, plan);
  own.capacity = share_of(&plan);
  if (sharded) roost_call_note(&call, roost_cuckoo_create(ctx, &own, &sharded->locals->cuckoo));
  return roost_sharded_finish(&call, sharded, out);
}

roost_status roost_sharded_destroy(roost_context *ctx, roost_sharded *sharded) {
  if (!sharded) return ROOST_OK;
  roost_call call = roost_call_start(__func__, ctx, sharded->comm);
  if (!roost_call_agree(&call, NULL, 0)) return roost_call_end(&call);
  sharded->comm = MPI_COMM_NULL;
  destroy(&call, sharded);
  const roost_status status = roost_call_end(&call);
  (void)MPI_Comm_free(&call.comm);
  return status;
}

roost_status roost_sharded_clear(roost_context *ctx, roost_sharded *sharded) {
  ROOST_SHARDED_CALL(call, ctx, sharded);
  const bool agreed = roost_call_agree(&call, NULL, 0);
  for (uint32_t i = 0; agreed && i < sharded->held; i++)
    roost_call_note(&call, ROOST_ON_LOCAL(sharded->plan.kind, clear, ctx, sharded->locals[i]));
  return roost_call_end(&call);
}

uint64_t roost_sharded_total(roost_call *call, const roost_sharded *sharded) {
  const uint64_t kind = sharded->plan.kind;
  uint64_t total = 0;
  for (uint32_t i = 0; i < sharded->held; i++) {
    const roost_local local = sharded->locals[i];
    uint64_t size = 0;
    (void)ROOST_CALL_STEP(call, kind == ROOST_SHARDED_MAP ? roost_map_size(call->ctx, local.map, &size)
                                : kind == ROOST_SHARDED_MULTIMAP
                                    ? roost_multimap_size(call->ctx, local.multimap, NULL, &size)
                                    : roost_cuckoo_size(call->ctx, local.cuckoo, &size));
    total += size;
  }
  if (roost_call_agree(call, NULL, 0))
    roost_call_note_mpi(call, MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_UINT64_T, MPI_SUM, call->comm));
  return total;
}

roost_status roost_sharded_size(roost_context *ctx, roost_sharded *sharded, uint64_t *size) {
  ROOST_SHARDED_CALL(call, ctx, sharded);
  (void)ROOST_CALL_REQUIRE(&call, size, "size is NULL");
  const uint64_t total = roost_sharded_total(&call, sharded);
  if (size && call.status == ROOST_OK) *size = total;
  return roost_call_end(&call);
}

void roost_sharded_set_exchange(roost_sharded *sharded, roost_exchange exchange) {
  sharded->exchange = exchange;
}

const roost_map *roost_sharded_local_map(const roost_sharded *sharded) {
  return sharded->plan.kind == ROOST_SHARDED_MAP ? sharded->locals->map : NULL;
}

const roost_multimap *roost_sharded_local_multimap(const roost_sharded *sharded) {
  return sharded->plan.kind == ROOST_SHARDED_MULTIMAP ? sharded->locals->multimap : NULL;
}

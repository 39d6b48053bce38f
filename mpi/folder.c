/* A save is a folder with a plain container's file for each shard, and a manifest. The shards' names have a
 * number that is new in each save, so they replace nothing. The manifest, which has that number, is then
 * replaced in one step. */
#include "sharded.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <roost/kernel/base.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FORMAT = 1, NUMBER_DIGITS = 16 };

/* It is saved as a vector of one element, which gives it a checksum and a safe write. */
typedef struct manifest {
  uint64_t format, number, size;
  roost_sharding plan;
} manifest;

typedef struct file_name {
  char text[PATH_MAX + 64];
} file_name;

static file_name file_in(const char *path, const char *own) {
  file_name name;
  (void)snprintf(name.text, sizeof name.text, "%s/%s", path, own);
  return name;
}

static file_name manifest_in(const char *path) {
  return file_in(path, "manifest.roost");
}

static file_name shard_in(const char *path, uint64_t number, uint64_t shard) {
  file_name name;
  (void)snprintf(name.text, sizeof name.text, "%s/shard-%0*" PRIx64 "-%" PRIu64 ".roost", path, NUMBER_DIGITS,
                 number, shard);
  return name;
}

/* Removes the shards of one save, or else of all others, with any drafts of them. */
static void remove_shards(const char *path, uint64_t number, bool of_that) {
  const file_name own = shard_in("", number, 0);
  const size_t start = strlen("shard-");
  DIR *folder = opendir(path);
  for (const struct dirent *entry; folder && (entry = readdir(folder));) {
    const char *name = entry->d_name;
    if (strncmp(name, own.text + 1, start) == 0 &&
        strspn(name + start, "0123456789abcdef") == NUMBER_DIGITS && strstr(name, ".roost") &&
        (strncmp(name, own.text + 1, start + NUMBER_DIGITS) == 0) == of_that)
      (void)unlink(file_in(path, name).text);
  }
  if (folder) (void)closedir(folder);
}

static void write_manifest(roost_call *call, const char *path, const manifest *contents) {
  roost_vector *vector = NULL;
  if (ROOST_CALL_STEP(call, roost_vector_create(call->ctx, sizeof *contents, 1, &vector)) &&
      ROOST_CALL_STEP(call, roost_vector_append(call->ctx, vector, contents, 1)))
    roost_call_note(call, roost_vector_save(call->ctx, vector, manifest_in(path).text));
  roost_call_note(call, roost_vector_destroy(call->ctx, vector));
}

static void read_manifest(roost_call *call, const char *path, manifest *contents) {
  const roost_sharding *plan = &contents->plan;
  roost_vector *vector = NULL;
  if (!ROOST_CALL_STEP(call, roost_vector_load(call->ctx, manifest_in(path).text, &vector))) return;
  if (roost_vector_item_size(vector) != sizeof *contents ||
      roost_vector_pop(call->ctx, vector, contents, 1) != ROOST_OK || contents->format != FORMAT ||
      plan->kind - ROOST_SHARDED_MAP > ROOST_SHARDED_CUCKOO - ROOST_SHARDED_MAP ||
      plan->shards - 1 >= ROOST_MAX_OWNERS)
    roost_call_fail(call, ROOST_ERROR_DATA, "%s is no manifest of a format that Roost %s reads",
                    manifest_in(path).text, ROOST_VERSION);
  roost_call_note(call, roost_vector_destroy(call->ctx, vector));
}

/* The shards go to the folder that rank 0 sees, or else it would lack some when it looks for them. */
roost_status roost_sharded_save(roost_context *ctx, roost_sharded *sharded, const char *path) {
  ROOST_SHARDED_CALL(call, ctx, sharded);
  roost_term number = {call.rank ? 0 : roost_sharded_draw(), NULL};
  if (!path)
    roost_call_fail(&call, ROOST_ERROR_INVALID, "path is NULL");
  else if (!call.rank && mkdir(path, 0777) && errno != EEXIST)
    roost_call_fail(&call, ROOST_ERROR_IO, "cannot make the folder %s: %s", path, strerror(errno));
  if (!roost_call_agree(&call, &number, 1) || !path) return roost_call_end(&call);
  const manifest contents = {FORMAT, number.value, roost_sharded_total(&call, sharded), sharded->plan};
  for (uint32_t i = 0; i < sharded->held; i++)
    (void)ROOST_CALL_STEP(&call, ROOST_ON_LOCAL(contents.plan.kind, save, ctx, sharded->locals[i],
                                                shard_in(path, contents.number, sharded->first + i).text));
  const bool written = roost_call_agree(&call, NULL, 0);
  for (uint64_t shard = 0; written && !call.rank && shard < contents.plan.shards; shard++)
    if (access(shard_in(path, contents.number, shard).text, F_OK))
      roost_call_fail(&call, ROOST_ERROR_IO,
                      "%s lacks shard %" PRIu64 ", so the ranks do not see one folder there", path, shard);
  if (!call.rank) {
    write_manifest(&call, path, &contents);
    remove_shards(path, contents.number, call.status != ROOST_OK);
  }
  return roost_call_end(&call);
}

static roost_local load_shard(roost_call *call, const char *path, const manifest *contents, uint64_t shard) {
  const roost_sharding *plan = &contents->plan;
  const file_name name = shard_in(path, contents->number, shard);
  roost_local local = {NULL};
  if (!ROOST_CALL_STEP(call, plan->kind == ROOST_SHARDED_MAP
                                 ? roost_map_load(call->ctx, name.text, &local.map)
                             : plan->kind == ROOST_SHARDED_MULTIMAP
                                 ? roost_multimap_load(call->ctx, name.text, &local.multimap)
                                 : roost_cuckoo_load(call->ctx, name.text, &local.cuckoo)))
    return local;
  const roost_multimap_options multimap = plan->kind == ROOST_SHARDED_MULTIMAP
                                              ? roost_multimap_options_of(local.multimap)
                                              : (roost_multimap_options){0};
  const roost_map_options map =
      plan->kind == ROOST_SHARDED_MAP ? roost_map_options_of(local.map) : (roost_map_options){0};
  const size_t key_size = plan->kind == ROOST_SHARDED_CUCKOO ? roost_cuckoo_options_of(local.cuckoo).key_size
                                                             : map.key_size + multimap.key_size;
  if (key_size != plan->key_size || map.value_size + multimap.value_size != plan->value_size)
    roost_call_fail(call, ROOST_ERROR_DATA, "%s is not the shard that the manifest describes", name.text);
  return local;
}

typedef struct entries {
  void *keys, *values;
  uint64_t count;
} entries;

static entries entries_of(roost_call *call, const roost_sharding *plan, roost_local local) {
  roost_context *ctx = call->ctx;
  const bool is_map = plan->kind == ROOST_SHARDED_MAP;
  uint64_t distinct = 0, count = 0;
  if (!ROOST_CALL_STEP(call, is_map ? roost_map_size(ctx, local.map, &count)
                                    : roost_multimap_size(ctx, local.multimap, &distinct, &count)))
    return (entries){0};
  const entries all = {roost_call_alloc(call, count * plan->key_size),
                       plan->value_size ? roost_call_alloc(call, count * plan->value_size) : NULL, count};
  if (is_map) {
    (void)ROOST_CALL_STEP(call, roost_map_export(ctx, local.map, all.keys, all.values, count, NULL));
    return all;
  }
  void *keys = roost_call_alloc(call, distinct * plan->key_size),
       *offsets = roost_call_alloc(call, (distinct + 1) * sizeof(int64_t));
  if (ROOST_CALL_STEP(call,
                      roost_multimap_export(ctx, local.multimap, keys, distinct,
                                            (roost_values){offsets, sizeof(int64_t), all.values, count})))
    roost_call_note(
        call, roost_segment_expand(ctx, (roost_segments){offsets, sizeof(int64_t), distinct, count, false},
                                   all.keys, keys, plan->key_size));
  roost_call_free(call, keys), roost_call_free(call, offsets);
  return all;
}

/* Each rank reads one old shard at a time. A fixed map may have held more than its capacity. */
static roost_sharded *deal_out(roost_call *call, const char *path, const manifest *contents) {
  roost_sharding plan = contents->plan;
  plan.shards = (uint64_t)call->ranks, plan.seed++;
  if (plan.kind == ROOST_SHARDED_MAP)
    plan.capacity = roost_max(plan.fixed ? plan.capacity : 0, contents->size);
  roost_sharded *sharded = roost_sharded_make(call, plan, 0);
  for (uint64_t first = 0; sharded && first < contents->plan.shards; first += plan.shards) {
    entries all = {0};
    if (first + (uint64_t)call->rank < contents->plan.shards) {
      const roost_local old = load_shard(call, path, contents, first + (uint64_t)call->rank);
      all = entries_of(call, &plan, old);
      roost_call_note(call, ROOST_ON_LOCAL(plan.kind, destroy, call->ctx, old));
    }
    roost_sharded_put(call, sharded, all.keys, all.values, all.count, NULL);
    roost_call_free(call, all.keys), roost_call_free(call, all.values);
  }
  return sharded;
}

roost_status roost_sharded_load(roost_context *ctx, MPI_Comm comm, const char *path, roost_sharded **out) {
  roost_call call = roost_call_start(__func__, ctx, comm);
  manifest contents = {0};
  roost_sharded *sharded = NULL;
  if (ROOST_CALL_REQUIRE(&call, path && out, "path or out is NULL")) read_manifest(&call, path, &contents);
  if (!roost_call_agree(&call, &(roost_term){contents.number, "the save at the path"}, 1))
    return roost_sharded_finish(&call, NULL, out);
  if (contents.plan.kind != ROOST_SHARDED_CUCKOO && contents.plan.shards != (uint64_t)call.ranks) {
    sharded = deal_out(&call, path, &contents);
  } else {
    sharded = roost_sharded_open(&call, contents.plan);
    for (uint32_t i = 0; sharded && i < sharded->held; i++)
      sharded->locals[i] = load_shard(&call, path, &contents, sharded->first + i);
  }
  if (sharded && roost_sharded_total(&call, sharded) != contents.size)
    roost_call_fail(&call, ROOST_ERROR_DATA, "the shards in %s do not hold what its manifest says", path);
  return roost_sharded_finish(&call, sharded, out);
}

/* What the filters and the HyperLogLog share inside: their parameters, and bulk calls on the codes of keys. A
 * bitset's bulk calls go the same way.
 */
#ifndef ROOST_FILTER_INTERNAL_H
#define ROOST_FILTER_INTERNAL_H

#include "core/flat.h"
#include "split/bins.h"
#include "split/tiles.h"

#include <roost/parallel.h>

/* A file's parameters. Those that a kind does not use are 0. */
enum {
  ROOST_FILTER_KEY_SIZE,
  ROOST_FILTER_KEY_TYPE,
  ROOST_FILTER_SEED,
  ROOST_FILTER_CELLS,
  ROOST_FILTER_TAG_BITS,
  ROOST_FILTER_BUCKET_SLOTS,
  ROOST_FILTER_IS_SET,
  ROOST_FILTER_CAPACITY
};

/* Checks those of the keys, and that any from number `used` on are 0. */
roost_status roost_filter_check_parameters(const roost_flat *flat, int used);

/* With regions of ROOST_REGION_BYTES, or one if there are fewer cells.  */
roost_filter roost_filter_of(const roost_context *ctx, const roost_flat *flat, uint32_t cell_shift,
                             uint32_t low_bits);

/* 0 is allowed, for the default. */
roost_status roost_filter_check_rate(double rate);

/* The body of a call for a view, whose only field is the roost_filter that `describe` gives. */
typedef roost_filter roost_filter_describer(const roost_context *ctx, const void *handle);
roost_status roost_filter_view(roost_context *ctx, const roost_flat_kind *kind, const void *handle,
                               roost_filter_describer *describe, roost_backend where, uint32_t layout,
                               void *view);

/* Combines each 32-bit word with the other's, by ROOST_OR, ROOST_AND or ROOST_MAX, if their parameters agree.
 */
roost_status roost_filter_merge(roost_context *ctx, const roost_flat_kind *kind, void *into,
                                const void *other, roost_op op);

ROOST_INLINE uint32_t roost_filter_regions(roost_filter filter) {
  return ((filter.coder.cells - 1) >> filter.region_shift) + 1;
}

ROOST_INLINE uint64_t roost_filter_bytes(roost_filter filter) {
  return (uint64_t)filter.coder.cells << filter.cell_shift;
}

/* Rows for an operation. Its keys suit roost_hash_of_word, unless they are codes. */
typedef struct roost_filter_job {
  roost_filter filter;
  const void *keys;
  const uint32_t *ids; /* NULL if the flags are in the rows' order */
  uint32_t count;
  uint8_t *flags;          /* may be NULL for a write */
  uint8_t usual_flag;      /* of a write */
  bool erases;             /* for a cuckoo filter */
  roost_bit_change change; /* for a bitset */
  bool shared;             /* on a CPU: other threads write to these rows' regions too */
  uint32_t *listed; /* on a GPU: NULL, or the keys are a split's pool, with this many codes in its list */
  uint32_t list_code_size;
  roost_bins bins;
  roost_tiles tiles;
} roost_filter_job;

/* A CPU's work on `count` codes, which are those of the rows from `first` on. */
typedef void roost_code_visit(const roost_filter_job *job, const uint64_t *codes, uint32_t first,
                              uint32_t count);

/* A GPU's. Each kernel takes a roost_filter_job. */
typedef struct roost_filter_kernels {
  const void *direct;
  uint32_t threads, block_rows, shared_bytes, waves; /* of its grid */
  const void *split;       /* an owner for a write, and a window's for a lookup; NULL if there is none */
  uint32_t owner_bytes;    /* of shared memory after the region */
  double cached, uncached; /* the cost of a direct row, as split/cost.h counts it */
  /* A batch of this many leaves so little room that its last rows search for it; or 0. */
  uint64_t crowded_rows;
  double owner_ease; /* the share of the usual work for a row that its owner is spared */
} roost_filter_kernels;

typedef struct roost_filter_op {
  bool reads;
  bool splits;            /* writes gain from owning regions */
  const char *flags_name; /* NULL if it has none */
  roost_code_visit *visit;
  roost_filter_kernels kernels;
} roost_filter_op;

#ifdef ROOST_WITH_CUDA
#define ROOST_FILTER_KERNELS(kernels) (kernels)
#else
#define ROOST_FILTER_KERNELS(kernels) ((roost_filter_kernels){0})
#endif

/* A bulk call, after the checks of the container. The job has the caller's arrays.
 */
roost_status roost_filter_run(roost_context *ctx, const roost_filter_op *op, roost_filter_job job,
                              uint64_t n);

ROOST_INLINE roost_split roost_filter_split(const roost_filter_job *job, bool with_ids) {
  roost_split split = roost_split_of(roost_shape_of(8, 0), job->count, roost_filter_regions(job->filter), 0);
  split.with_ids = with_ids, split.coder = job->filter.coder;
  split.code_bits = job->filter.coder.low_bits + job->filter.region_shift;
  return split;
}

/* A back end's ways to run a job. */
typedef struct roost_filter_backend {
  /* The cost model. */
  bool (*wants_split)(const roost_context *ctx, const roost_filter_op *op, const roost_filter_job *job);
  roost_status (*direct)(roost_context *ctx, const roost_filter_op *op, const roost_filter_job *job);
  /* Only measures its scratch memory if the arena has none. */
  roost_status (*split)(roost_context *ctx, const roost_filter_op *op, const roost_filter_job *job,
                        roost_arena *arena);
} roost_filter_backend;

ROOST_INTERNAL const roost_filter_backend roost_filter_cpu, roost_filter_cuda;

typedef struct roost_hash_args {
  roost_coder coder;
  const char *keys;
  uint64_t *hashes;
} roost_hash_args;

ROOST_DECLARE_KERNEL(roost_hash_keys);

/* Over 8-byte words. */
typedef struct roost_words_args {
  uint64_t *words;
  const uint64_t *others;
  roost_op op;
} roost_words_args;

ROOST_DECLARE_KERNEL(roost_merge_words);

#endif

/* The one layer between callers' arrays and the back ends. It checks them, cuts a call into chunks that fit
 * the scratch limit, and stages host arrays on a GPU. */
#ifndef ROOST_CORE_ARRAYS_H
#define ROOST_CORE_ARRAYS_H

#include "core/context.h"

enum {
  ROOST_MAX_ARRAYS = 4,
  /* A position among three times this many rows fits 32 bits. */
  ROOST_MAX_CHUNK_ROWS = 1 << 30,
  /* The scratch that a chunk may use however few its rows are. */
  ROOST_BASE_SCRATCH = 1 << 18
};

typedef enum roost_direction { ROOST_INPUT, ROOST_OUTPUT } roost_direction;

/* An `item_size` of 0 leaves the array out of the call. */
typedef struct roost_array {
  const char *name;
  void *data;
  uint32_t item_size;
  roost_direction direction;
} roost_array;

/* Rows `first` to `first + rows - 1` of a call. */
typedef struct roost_chunk {
  void *arrays[ROOST_MAX_ARRAYS]; /* on the device; NULL for those left out */
  void *whole;
  roost_mask mask; /* on the device, from the chunk's first row on */
  uint64_t first;
  uint32_t rows;
  uint32_t output_rows;  /* `rows` at first; the work lowers it if it makes fewer, and later ones follow on */
  size_t scratch_budget; /* in bytes */
} roost_chunk;

typedef struct roost_bulk_call {
  roost_array arrays[ROOST_MAX_ARRAYS];
  roost_array whole; /* any row may use any of its items, and an output keeps those that none writes */
  uint64_t whole_items;
  roost_mask mask;
  bool unaligned; /* the work takes arrays at any address */
  uint64_t rows;
  uint32_t
      scratch_factor; /* the most scratch, in multiples of the arrays' bytes; 0 if it is within any limit */
  roost_status (*work)(roost_context *ctx, roost_chunk *chunk, void *state);
  void *state;
} roost_bulk_call;

ROOST_INTERNAL roost_status roost_item_size_check(size_t item_size);
/* From 1 to ROOST_MAX_ITEM_BYTES. */
ROOST_INTERNAL roost_status roost_wide_size_check(const char *name, size_t size);
/* For an output whose indices go up to `most`. */
ROOST_INTERNAL roost_status roost_indices_check(size_t index_size, uint64_t most);
ROOST_INTERNAL roost_status roost_index_size_check(const char *name, size_t size);
ROOST_INTERNAL roost_status roost_array_check(const roost_array *array, uint64_t count);
ROOST_INTERNAL roost_status roost_array_check_unaligned(const roost_array *array, uint64_t count);

ROOST_INTERNAL roost_status roost_mask_check(roost_mask mask);

/* Fails unless the host can use the address, which may be NULL. */
ROOST_INTERNAL roost_status roost_host_check(const roost_context *ctx, const char *name, const void *address);

/* Says whether the context's device needs the array staged. Fails if it is on another GPU. */
ROOST_INTERNAL roost_status roost_array_locate(const roost_context *ctx, const roost_array *array,
                                               bool *on_host);

/* Does the work on each chunk in turn. Waits if any array is on the host. */
ROOST_INTERNAL roost_status roost_bulk_run(roost_context *ctx, const roost_bulk_call *call);

#endif

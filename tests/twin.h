/* A real map and its model, kept in step. Every call checks the real one's answers. Keys and values are given
 * as 64-bit words, of which keys must fit word_ones_of(key_size). */
#ifndef TESTS_TWIN_H
#define TESTS_TWIN_H

#include "harness.h"
#include "model.h"

#include <roost/kernel/map_view.h>

typedef struct twin {
  roost_context *ctx;
  roost_map *map;
  roost_map_options options;
  model expected;
  bool host_arrays;
  bool may_starve; /* the allocator may fail, so the map may refuse keys although it is not fixed */
  const roost_kernel
      *through_view; /* if not NULL, this kernel of view_kernels.h does the writes and the lookups */
  uint64_t next_id;
} twin;

typedef enum write_kind { INSERT, INSERT_WITH_OUTCOMES, ASSIGN, ACCUMULATE } write_kind;

typedef struct batch {
  write_kind kind;
  const uint64_t *keys, *values;
  size_t rows;
  roost_op op;
  roost_type type;
  const bool *picked; /* makes the call a masked one */
} batch;

/* The plain shapes come first. */
enum { SHAPES = 6, ALL_SHAPES = 18 };

/* Options for each plain pair of widths in turn, and for those and others. */
roost_map_options shape_options(size_t shape);
roost_map_options any_shape_options(size_t shape);
roost_map_options fixed_options(size_t shape, uint64_t capacity);

twin twin_open(roost_map_options options);
twin twin_open_on(roost_context *on, roost_map_options options);
/* Checks the contents one last time. */
void twin_close(twin *both);

/* Returns the status of the call or of the sync after it, which says whether keys were refused. */
roost_status twin_write(twin *both, batch rows);
/* Inserts keys with themselves as values. */
roost_status twin_insert(twin *both, const uint64_t *keys, size_t rows);

/* `picked` may be NULL. */
void twin_erase(twin *both, const uint64_t *keys, size_t rows, const bool *picked, bool with_flags);
roost_status twin_give_ids(twin *both, const uint64_t *keys, size_t rows, const bool *picked);
void twin_check_masked_lookups(const twin *both, const uint64_t *keys, size_t rows, const bool *picked);

/* Through find with each choice of outputs, and contains. */
void twin_check_lookups(const twin *both, const uint64_t *keys, size_t rows);
/* Through size, export and the invariant checker. */
void twin_check_contents(twin *both);
void twin_clear(twin *both);

/* The table of a map, which is then one that has had a view. */
roost_table table_of(const twin *both);
roost_shape stored_shape(const twin *both);
uint64_t count_marks(const twin *both, uint32_t mark);
/* The least keys from `first` on whose home is the table's last region. They have 16 bytes at most. */
uint64_t *keys_of_last_region(const twin *both, uint64_t first, size_t count);

#endif

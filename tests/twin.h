/* A real map and its model, kept in step. Every call checks the real one's answers. Keys and values are given
 * as 64-bit words, which must fit the map's widths. */
#ifndef TESTS_TWIN_H
#define TESTS_TWIN_H

#include "harness.h"
#include "model.h"

typedef struct twin {
  roost_context *ctx;
  roost_map *map;
  roost_map_options options;
  model expected;
  bool host_arrays;
  bool may_starve; /* the allocator may fail, so the map may refuse keys although it is not fixed */
} twin;

typedef enum write_kind { INSERT, INSERT_WITH_OUTCOMES, ASSIGN, ACCUMULATE } write_kind;

typedef struct batch {
  write_kind kind;
  const uint64_t *keys, *values;
  size_t rows;
  roost_op op;
  roost_type type;
} batch;

enum { SHAPES = 6 };

/* Options for each pair of widths in turn. */
roost_map_options shape_options(size_t shape);
roost_map_options fixed_options(size_t shape, uint64_t capacity);

twin twin_open(roost_map_options options);
twin twin_open_on(roost_context *on, roost_map_options options);
/* Checks the contents one last time. */
void twin_close(twin *both);

/* Returns the status of the call or of the sync after it, which says whether keys were refused. */
roost_status twin_write(twin *both, batch rows);
/* Inserts keys with themselves as values. */
roost_status twin_insert(twin *both, const uint64_t *keys, size_t rows);

/* Through find with each choice of outputs, and contains. */
void twin_check_lookups(const twin *both, const uint64_t *keys, size_t rows);
/* Through size and export. */
void twin_check_contents(twin *both);
void twin_clear(twin *both);

#endif

/* The little that the binding does to each element. With these it needs no operation of the caller's library.
 */
#ifndef ROOST_NATIVE_ARRAY_KERNELS_H
#define ROOST_NATIVE_ARRAY_KERNELS_H

#include <roost/parallel.h>

/* roost/_convert.py packs these structs, and has these numbers too. */
enum { MAX_AXES = 16 };

typedef enum element_kind { WORD, BOOLEAN, SIGNED, UNSIGNED, FLOAT, BRAIN_FLOAT, COMPLEX } element_kind;

typedef struct element_type {
  uint32_t kind, size;
} element_type;

enum convert_rule {
  MAY_ROUND = 1, /* to the nearest float */
  AS_KEY = 2,    /* the two zeros become one, and so do all NaNs */
  NAN_MISFITS = 4,
  NAN_IS_UNIQUE = 8 /* a NaN, as a double, has its element's number among its bits */
};

/* From a strided array to a dense one. An element misfits if it does not keep its value. */
typedef struct convert_args {
  void *to;
  const char *from;
  const int64_t *picks; /* NULL, or the indices to take along the first axis */
  uint32_t *valid;      /* NULL, or a bit for each row, which a misfit clears */
  uint64_t row_elements;
  element_type to_type, from_type;
  uint32_t rules, axes;
  int64_t shape[MAX_AXES], strides[MAX_AXES]; /* the latter in bytes */
} convert_args;

/* The second counts the misfits. */
ROOST_DECLARE_KERNEL(convert_elements);
ROOST_DECLARE_KERNEL(convert_and_count);

/* Replaces each byte by whether it is below the bound. */
typedef struct below_args {
  uint8_t *bytes;
  uint64_t bound;
} below_args;

ROOST_DECLARE_KERNEL(flag_bytes_below);

/* Flags the first row of each of the `added` highest ids, which appear in order. */
typedef struct firsts_args {
  uint8_t *flags;
  const int64_t *ids, *highest;
  int64_t added;
} firsts_args;

ROOST_DECLARE_KERNEL(flag_new_ids);

#endif

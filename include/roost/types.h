/* What all headers share: linkage, the version, element types, operators and outcomes. */
#ifndef ROOST_TYPES_H
#define ROOST_TYPES_H

#ifndef __CUDACC_RTC__
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

#define ROOST_VERSION "0.1.0"

/* Of a container's key, and of its value. */
#define ROOST_MAX_ITEM_BYTES 256

#ifdef __cplusplus
#define ROOST_EXTERN extern "C"
#else
#define ROOST_EXTERN extern
#endif
#define ROOST_API ROOST_EXTERN __attribute__((visibility("default")))

/* How a call that does arithmetic reads its values. */
typedef enum roost_type {
  ROOST_I8 = 1,
  ROOST_U8,
  ROOST_I16,
  ROOST_U16,
  ROOST_I32,
  ROOST_U32,
  ROOST_I64,
  ROOST_U64,
  ROOST_F32,
  ROOST_F64
} roost_type;

/* Integer sums and products wrap. A float minimum or maximum is NaN if any operand is, and takes -0 as less
 * than +0. ROOST_AND and ROOST_OR are bitwise. Each call says which of these it takes. */
typedef enum roost_op {
  ROOST_SUM = 1,
  ROOST_MIN,
  ROOST_MAX,
  ROOST_COUNT,
  ROOST_PRODUCT,
  ROOST_AND,
  ROOST_OR,
  ROOST_MEAN
} roost_op;

/* How numbers are sorted. The two zeros of a float are equal. So are all NaNs, which come last in both
 * directions. */
typedef struct roost_ordering {
  roost_type type;
  bool descending;
} roost_ordering;

/* When two keys are the same key. */
typedef enum roost_key_type {
  ROOST_KEY_BYTES = 0,
  ROOST_KEY_FLOAT, /* a float or a double: the two zeros are one key, and so are all NaNs */
  ROOST_KEY_ROW, /* a map's: a row id of 4 or 8 bytes, which views hash and compare with your own functions */
  ROOST_KEY_HASH,  /* a filter's: a good 64-bit hash of your key, which is taken as it is */
  ROOST_KEY_SIGNED /* a filter's: a signed integer, whose sign matters to Parquet if it has 1 or 2 bytes */
} roost_key_type;

/* What became of a key that was to be inserted. Arrays of outcomes are uint8_t. */
typedef enum roost_outcome {
  ROOST_PRESENT = 0,  /* the key was there already, or another row or thread brought it */
  ROOST_INSERTED = 1, /* this row's key and value were stored */
  ROOST_REFUSED = 2,  /* the key is not in the container, for lack of room */
  ROOST_SKIPPED = 3   /* the row was masked out */
} roost_outcome;

typedef enum roost_bit_change { ROOST_BIT_SET, ROOST_BIT_RESET, ROOST_BIT_FLIP } roost_bit_change;

/* Of a deque. */
typedef enum roost_end { ROOST_FRONT, ROOST_BACK } roost_end;

/* Picks rows, as an Arrow validity bitmap does: row i counts if bit (offset + i) % 8 of byte (offset + i) / 8
 * is 1. NULL `bits` pick every row. */
typedef struct roost_mask {
  const uint8_t *bits;
  uint64_t offset;
} roost_mask;

/* A column of keys, at any address. */
typedef struct roost_keys {
  const void *data;
  size_t size; /* of each, from 1 to ROOST_MAX_ITEM_BYTES */
  uint64_t count;
  roost_key_type type; /* bytes or floats */
  roost_mask valid;    /* picks the rows that are not null */
} roost_keys;

/* Items in segments, as the rows of a CSR matrix are: segment s has the items offsets[s] to offsets[s + 1]
 * - 1. An item's rank is its place in its segment. */
typedef struct roost_segments {
  const void
      *offsets;       /* `count + 1` of them, which start at 0 and never decrease; not read if `count` is 0 */
  size_t offset_size; /* 4 for int32_t, or 8 for int64_t */
  uint64_t count;
  uint64_t total; /* of the items, which is the last offset */
  bool
      at_most; /* the host does not know the last offset, and `total` is only the room of the items' arrays */
} roost_segments;

/* As a total with `at_most`, for a call that has no array of items. */
#define ROOST_ANY_TOTAL ((uint64_t)1 << 62)

#ifndef __CUDACC_RTC__
/* The ROOST_VERSION of the library that is loaded. */
ROOST_API const char *roost_version(void);
#endif

#endif

/* What every host header shares: linkage, the version, element types and operators. */
#ifndef ROOST_TYPES_H
#define ROOST_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ROOST_VERSION "0.1.0"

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
  ROOST_OR
} roost_op;

/* The ROOST_VERSION of the library that is loaded. */
ROOST_API const char *roost_version(void);

#endif

/* What every host header shares: linkage, the version, element types and operators. */
#ifndef ROOST_TYPES_H
#define ROOST_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ROOST_VERSION "0.1.0"

#ifdef __cplusplus
#define ROOST_API extern "C" __attribute__((visibility("default")))
#else
#define ROOST_API __attribute__((visibility("default")))
#endif

/* How a call that does arithmetic reads its values. */
typedef enum roost_type { ROOST_I32 = 1, ROOST_U32, ROOST_I64, ROOST_U64, ROOST_F32, ROOST_F64 } roost_type;

/* Integer sums wrap. A float minimum or maximum is NaN if any operand is, and takes -0 as less than +0. */
typedef enum roost_op { ROOST_SUM = 1, ROOST_MIN, ROOST_MAX, ROOST_COUNT } roost_op;

/* The ROOST_VERSION of the library that is loaded. */
ROOST_API const char *roost_version(void);

#endif

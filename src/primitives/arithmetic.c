#include "primitives/arithmetic.h"

#include <roost/kernel/update.h>

#define OP(op, S) ROOST_ARITHMETIC_##op##S
#define NONE ROOST_ARITHMETICS
#define INTEGER_OPS(S, U)                                                                                    \
  {OP(sum_, U), OP(min_, S), OP(max_, S), NONE, OP(product_, U), OP(and_, U), OP(or_, U)}
#define FLOAT_OPS(S) {OP(sum_, S), OP(min_, S), OP(max_, S), NONE, OP(product_, S), NONE, NONE}

roost_status roost_type_check(roost_type type, uint32_t *size) {
  ROOST_REQUIRE(type >= ROOST_I8 && type <= ROOST_F64, "unknown type %d", (int)type);
  *size = roost_type_size(type);
  return ROOST_OK;
}

roost_status roost_arithmetic_pick(roost_op op, roost_type type, roost_arithmetic *arithmetic,
                                   uint32_t *size) {
  static const roost_arithmetic by_type_and_op[ROOST_F64][ROOST_OR] = {
      INTEGER_OPS(i8, u8),   INTEGER_OPS(u8, u8),   INTEGER_OPS(i16, u16), INTEGER_OPS(u16, u16),
      INTEGER_OPS(i32, u32), INTEGER_OPS(u32, u32), INTEGER_OPS(i64, u64), INTEGER_OPS(u64, u64),
      FLOAT_OPS(f32),        FLOAT_OPS(f64)};
  ROOST_TRY(roost_type_check(type, size));
  ROOST_REQUIRE(op != ROOST_MEAN, "ROOST_MEAN is for roost_group_by");
  ROOST_REQUIRE(op >= ROOST_SUM && op <= ROOST_OR, "unknown op %d", (int)op);
  *arithmetic = by_type_and_op[type - 1][op - 1];
  ROOST_REQUIRE(*arithmetic != NONE,
                op == ROOST_COUNT ? "ROOST_COUNT does not combine items" : "floats have no bitwise op");
  return ROOST_OK;
}

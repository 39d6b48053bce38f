/* Merges of numbers. */
#include "sort/order.h"

#include <roost/kernel.h>

#define MERGE(S, Key, floats)                                                                                \
  ROOST_INLINE bool less_##S(const Key *a, const Key *b, const roost_key_order *given) {                     \
    const roost_key_order order = {sizeof(Key), floats, given->flip};                                        \
    return (Key)roost_image_of(order, *a) < (Key)roost_image_of(order, *b);                                  \
  }                                                                                                          \
  ROOST_DEFINE_MERGE(roost_merge_##S, false, less_##S, roost_key_order, Key, ROOST_MERGE_THREADS, 3, )

MERGE(u8, uint8_t, false);
MERGE(u16, uint16_t, false);
MERGE(u32, uint32_t, false);
MERGE(u64, uint64_t, false);
MERGE(f32, uint32_t, true);
MERGE(f64, uint64_t, true);

ROOST_INTERNAL const roost_kernel *roost_merge_kernel_for(roost_key_order order) {
  if (order.is_float) return order.size == 4 ? &roost_merge_f32 : &roost_merge_f64;
  return order.size == 1   ? &roost_merge_u8
         : order.size == 2 ? &roost_merge_u16
         : order.size == 4 ? &roost_merge_u32
                           : &roost_merge_u64;
}

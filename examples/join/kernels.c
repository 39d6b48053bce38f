#include "kernels.h"

#include <math.h>
#include <roost/kernel.h>

ROOST_INLINE int64_t id_of(int64_t customer) {
  return 1000003 + 7 * customer;
}

ROOST_INLINE void draw_customer(int64_t i, const shop *data) {
  roost_random random = roost_random_start(1, (uint64_t)i);
  data->customer_ids[i] = id_of(i);
  data->regions[i] = (uint8_t)(roost_random_u32(&random) % REGIONS);
}

ROOST_FOR_KERNEL(draw_customers, draw_customer, shop);

/* Customer k orders with a chance of about 1 / k. A few orders are from customers who have left. */
ROOST_INLINE void draw_order(int64_t i, const shop *data) {
  roost_random random = roost_random_start(2, (uint64_t)i);
  data->buyers[i] = id_of((int64_t)pow(1.25 * (double)data->customers, roost_random_f64(&random)) - 1);
  data->cents[i] = (int32_t)(100 + roost_random_u32(&random) % 50000);
}

ROOST_FOR_KERNEL(draw_orders, draw_order, shop);

ROOST_INLINE int64_t sale(int64_t i, const shop *data) {
  return data->buyers[i] < id_of(data->customers) ? data->cents[i] : 0;
}

ROOST_REDUCE_KERNEL(add_up_sales, sale, shop, roost_sum_i64);

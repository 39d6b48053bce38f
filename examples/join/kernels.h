#ifndef JOIN_KERNELS_H
#define JOIN_KERNELS_H

#include <roost/roost.h>

enum { REGIONS = 8, ORDERS_PER_CUSTOMER = 16 };

/* Two tables, as columns. */
typedef struct shop {
  int64_t customers, orders;
  int64_t *customer_ids;
  uint8_t *regions;
  int64_t *buyers; /* each order's customer id */
  int32_t *cents;
} shop;

ROOST_DECLARE_KERNEL(draw_customers);
ROOST_DECLARE_KERNEL(draw_orders);

/* The cents of all the orders whose customer exists, without a join. */
ROOST_DECLARE_KERNEL(add_up_sales);

#endif

/* join: SELECT region, count(*), sum(cents), avg(cents), max(cents) FROM orders JOIN customers GROUP BY
 * region. */
#include "../command.h"
#include "kernels.h"

#include <inttypes.h>
#include <stdio.h>

/* The columns that the query needs of each joined row. */
typedef struct sales {
  uint64_t count;
  uint8_t *regions;
  int32_t *cents;
} sales;

typedef struct report {
  uint64_t groups, orders[REGIONS];
  uint8_t regions[REGIONS];
  int64_t sums[REGIONS];
  double means[REGIONS];
  int32_t largest[REGIONS];
} report;

static shop draw(roost_context *ctx, int64_t orders) {
  shop data = {.customers = orders / ORDERS_PER_CUSTOMER + 1, .orders = orders};
  data.customer_ids = allocate(ctx, (uint64_t)data.customers, sizeof *data.customer_ids);
  data.regions = allocate(ctx, (uint64_t)data.customers, sizeof *data.regions);
  data.buyers = allocate(ctx, (uint64_t)orders, sizeof *data.buyers);
  data.cents = allocate(ctx, (uint64_t)orders, sizeof *data.cents);
  must(roost_parallel_for(ctx, &draw_customers, 0, data.customers, &data));
  must(roost_parallel_for(ctx, &draw_orders, 0, orders, &data));
  return data;
}

static sales join(roost_context *ctx, const shop *data) {
  const roost_keys customers = {.data = data->customer_ids, .size = 8, .count = (uint64_t)data->customers},
                   orders = {.data = data->buyers, .size = 8, .count = (uint64_t)data->orders};
  roost_join *table;
  roost_join_rows rows = {.index_size = sizeof(int32_t)};
  must(roost_join_create(ctx, customers, false, &table));
  must(roost_join_probe(ctx, table, ROOST_JOIN_INNER, orders, rows, &rows.room));
  rows.left = allocate(ctx, rows.room, rows.index_size);
  rows.right = allocate(ctx, rows.room, rows.index_size);
  must(roost_join_probe(ctx, table, ROOST_JOIN_INNER, orders, rows, NULL));

  const sales joined = {rows.room, allocate(ctx, rows.room, 1),
                        allocate(ctx, rows.room, sizeof *data->cents)};
  must(roost_gather(ctx, joined.regions, data->regions, customers.count, 1, rows.right, rows.room,
                    rows.index_size));
  must(roost_gather(ctx, joined.cents, data->cents, orders.count, sizeof *data->cents, rows.left, rows.room,
                    rows.index_size));
  must(roost_free(ctx, rows.left));
  must(roost_free(ctx, rows.right));
  must(roost_join_destroy(ctx, table));
  return joined;
}

static void group(roost_context *ctx, sales joined, report *out) {
  const roost_aggregate aggregates[] = {
      {.op = ROOST_COUNT, .results = out->orders},
      {.op = ROOST_SUM, .values = joined.cents, .type = ROOST_I32, .results = out->sums},
      {.op = ROOST_MEAN, .values = joined.cents, .type = ROOST_I32, .results = out->means},
      {.op = ROOST_MAX, .values = joined.cents, .type = ROOST_I32, .results = out->largest}};
  must(roost_group_by(ctx, (roost_keys){.data = joined.regions, .size = 1, .count = joined.count},
                      (roost_groups){.room = REGIONS, .keys = out->regions}, aggregates, 4, &out->groups));
}

static roost_status run(roost_context *ctx, int64_t orders) {
  const shop data = draw(ctx, orders);
  report out;
  int64_t unreported;
  const double start = milliseconds(ctx);
  const sales joined = join(ctx, &data);
  group(ctx, joined, &out);
  printf("%" PRIu64 " of %" PRId64 " orders have one of %" PRId64 " customers (%.1f ms)\n", joined.count,
         orders, data.customers, milliseconds(ctx) - start);
  must(roost_parallel_reduce(ctx, &add_up_sales, 0, orders, &data, &unreported));
  puts("region     orders           cents      mean largest");
  for (uint64_t i = 0; i < out.groups; unreported -= out.sums[i++])
    printf("%6d %10" PRIu64 " %15" PRId64 " %9.2f %7d\n", out.regions[i], out.orders[i], out.sums[i],
           out.means[i], out.largest[i]);
  if (unreported) command_fail("the regions do not add up to all the sales");
  void *arrays[] = {data.customer_ids, data.regions, data.buyers, data.cents, joined.regions, joined.cents};
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
    must(roost_free(ctx, arrays[i]));
  return ROOST_OK;
}

int main(int argc, char **argv) {
  const command example = {
      "join",       "Joins N generated orders with their customers, and sums them up by region.",
      10000000,     INT32_MAX,
      &draw_orders, run,
      NULL};
  return command_run(&example, argc, argv);
}

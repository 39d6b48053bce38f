/* The calls that check, merge and search sorted numbers. */
#include "primitives/run.h"
#include "segments/walk.h"
#include "sorted/merge.h"
#include "sorted/passes.h"

typedef struct order_check {
  roost_run run;
  roost_search_args args;
} order_check;

static roost_status check_keys(roost_context *ctx, void *const *arrays, void *state) {
  order_check *call = state;
  call->args.haystack.keys = arrays[0];
  return roost_run_range(ctx, &call->run, roost_line(0, (int64_t)roost_max(call->args.haystack.count, 1)),
                         &call->args, true);
}

static roost_status count_sorted(roost_context *ctx, const void *keys, uint64_t n, roost_ordering order,
                                 uint64_t *count) {
  order_check call = {.run.kernel = &roost_find_disorder, .args.haystack.count = n};
  ROOST_TRY(roost_key_order_of(order, &call.args.order));
  ROOST_TRY(roost_run_aim(ctx, &call.run, "count", count));
  const roost_whole array = roost_whole_input("keys", keys, call.args.order.size, n);
  return roost_whole_run(ctx, &array, 1, check_keys, &call);
}

roost_status roost_count_sorted(roost_context *ctx, const void *keys, uint64_t n, roost_ordering order,
                                uint64_t *count) {
  ROOST_CALL(ctx, count_sorted(ctx, keys, n, order, count));
}

enum { TO, A, B, VALUES_TO, A_VALUES, B_VALUES, MERGE_ARRAYS };

typedef struct merge_call {
  roost_key_order order;
  roost_merge_job job;
} merge_call;

static roost_status merge_arrays(roost_context *ctx, void *const *arrays, void *state) {
  const merge_call *call = state;
  roost_merge_job job = call->job;
  job.to = arrays[TO], job.a = arrays[A], job.b = arrays[B];
  job.to_values = arrays[VALUES_TO], job.a_values = arrays[A_VALUES], job.b_values = arrays[B_VALUES];
  job.values = roost_cargo_of(job.values.size,
                              (uintptr_t)job.to_values | (uintptr_t)job.a_values | (uintptr_t)job.b_values);
  return roost_merge_once(ctx, roost_merge_kernel_for(call->order), &call->order, job);
}

/* `values` is NULL, or the output and the two inputs. */
static roost_status merge(roost_context *ctx, void *to, roost_sorted a, roost_sorted b, roost_ordering order,
                          const void *const *values, size_t value_size) {
  const uint64_t count = a.count + b.count;
  merge_call call = {
      .job = {.a_count = (int64_t)a.count, .count = (int64_t)count, .values.size = (uint32_t)value_size}};
  ROOST_TRY(roost_key_order_of(order, &call.order));
  const uint32_t size = call.order.size;
  roost_whole arrays[MERGE_ARRAYS] = {roost_whole_output("to", to, size, count),
                                      roost_whole_input("a.keys", a.keys, size, a.count),
                                      roost_whole_input("b.keys", b.keys, size, b.count)};
  if (values) {
    ROOST_TRY(roost_wide_size_check("value_size", value_size));
    arrays[VALUES_TO] =
        roost_whole_unaligned(roost_whole_output("values_to", (void *)values[0], value_size, count));
    arrays[A_VALUES] = roost_whole_unaligned(roost_whole_input("a_values", values[1], value_size, a.count));
    arrays[B_VALUES] = roost_whole_unaligned(roost_whole_input("b_values", values[2], value_size, b.count));
  }
  ROOST_TRY(roost_whole_check_apart(arrays, MERGE_ARRAYS, false));
  return roost_whole_run(ctx, arrays, MERGE_ARRAYS, merge_arrays, &call);
}

roost_status roost_merge(roost_context *ctx, void *to, roost_sorted a, roost_sorted b, roost_ordering order) {
  ROOST_CALL(ctx, merge(ctx, to, a, b, order, NULL, 0));
}

roost_status roost_merge_pairs(roost_context *ctx, void *to, roost_sorted a, roost_sorted b,
                               roost_ordering order, void *values_to, const void *a_values,
                               const void *b_values, size_t value_size) {
  ROOST_CALL(ctx, merge(ctx, to, a, b, order, (const void *[]){values_to, a_values, b_values}, value_size));
}

enum { HAYSTACK, NEEDLES, INDICES, SEARCH_ARRAYS };

static roost_status search_for_each(roost_context *ctx, const roost_search_args *args) {
  return roost_run_own(
      ctx, &roost_search_needles,
      roost_ceil_div(args->needle_count, ctx->backend == ROOST_BACKEND_CPU ? ROOST_CPU_NEEDLES : 1), args,
      NULL);
}

/* A merge takes equal keys from side a first. */
roost_merge_job roost_bounds_job(roost_sorted haystack, roost_sorted needles, roost_bound bound,
                                 void *indices, size_t index_size) {
  const bool upper = bound == ROOST_UPPER_BOUND;
  const roost_sorted a = upper ? haystack : needles, b = upper ? needles : haystack;
  return (roost_merge_job){.a = a.keys,
                           .b = b.keys,
                           .a_count = (int64_t)a.count,
                           .count = (int64_t)(a.count + b.count),
                           .bounds = indices,
                           .bound_size = (uint32_t)index_size,
                           .bounds_of_b = upper};
}

roost_status roost_bounds_of_sorted(roost_context *ctx, roost_key_order order, roost_sorted haystack,
                                    roost_sorted needles, roost_bound bound, void *indices,
                                    size_t index_size) {
  if (roost_needles_are_few(haystack, needles))
    return search_for_each(ctx, &(roost_search_args){order, haystack, needles.keys, needles.count, bound,
                                                     indices, (uint32_t)index_size});
  return roost_merge_once(ctx, roost_merge_kernel_for(order), &order,
                          roost_bounds_job(haystack, needles, bound, indices, index_size));
}

static roost_status search_each(roost_context *ctx, void *const *arrays, void *state) {
  roost_search_args *args = state;
  args->haystack.keys = arrays[HAYSTACK], args->needles = arrays[NEEDLES], args->indices = arrays[INDICES];
  return search_for_each(ctx, args);
}

static roost_status search_sorted(roost_context *ctx, void *const *arrays, void *state) {
  const roost_search_args *args = state;
  return roost_bounds_of_sorted(ctx, args->order, (roost_sorted){arrays[HAYSTACK], args->haystack.count},
                                (roost_sorted){arrays[NEEDLES], args->needle_count}, args->bound,
                                arrays[INDICES], args->index_size);
}

static roost_status search(roost_context *ctx, roost_whole_work *work, roost_sorted haystack,
                           roost_sorted needles, roost_ordering order, roost_bound bound, void *indices,
                           size_t index_size) {
  roost_search_args args = {.haystack = haystack,
                            .needle_count = needles.count,
                            .bound = bound,
                            .index_size = (uint32_t)index_size};
  ROOST_TRY(roost_key_order_of(order, &args.order));
  ROOST_REQUIRE((unsigned)bound <= ROOST_UPPER_BOUND, "unknown bound %d", (int)bound);
  ROOST_TRY(roost_indices_check(index_size, haystack.count));
  const roost_whole arrays[SEARCH_ARRAYS] = {
      roost_whole_input("haystack.keys", haystack.keys, args.order.size, haystack.count),
      roost_whole_input("the needles", needles.keys, args.order.size, needles.count),
      roost_whole_output("indices", indices, index_size, needles.count)};
  ROOST_TRY(roost_whole_check_apart(arrays, SEARCH_ARRAYS, false));
  return roost_whole_run(ctx, arrays, SEARCH_ARRAYS, work, &args);
}

roost_status roost_search_each(roost_context *ctx, roost_sorted haystack, const void *needles, uint64_t n,
                               roost_ordering order, roost_bound bound, void *indices, size_t index_size) {
  ROOST_CALL(
      ctx, search(ctx, search_each, haystack, (roost_sorted){needles, n}, order, bound, indices, index_size));
}

roost_status roost_search_sorted(roost_context *ctx, roost_sorted haystack, roost_sorted needles,
                                 roost_ordering order, roost_bound bound, void *indices, size_t index_size) {
  ROOST_CALL(ctx, search(ctx, search_sorted, haystack, needles, order, bound, indices, index_size));
}

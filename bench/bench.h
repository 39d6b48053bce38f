/* A benchmark case, and the libraries that run it. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "column.h"

typedef enum bench_op {
  BENCH_INSERT,
  BENCH_ACCUMULATE,
  BENCH_HIT,
  BENCH_MISS,
  BENCH_ERASE,
  BENCH_CHURN, /* erase the rows' keys, and insert as many others */
  BENCH_IDS,
  BENCH_SAVE,
  BENCH_LOAD,
  /* These are loops over arrays, and use a case's name, rows and wall alone. */
  BENCH_COLLISIONS,
  BENCH_DOT,
  BENCH_USER_SCAN,
  BENCH_AXPY,
  BENCH_TRANSPOSE,
  BENCH_ROW_SUMS,
  BENCH_REDUCE,
  BENCH_SCAN,
  BENCH_SELECT,
  /* These run over segments, and use a case's sizes too. */
  BENCH_SEGMENT_IDS,
  BENCH_EXPAND,
  BENCH_MOVE,
  BENCH_INVERSE, /* offsets from ids */
  BENCH_OFFSETS, /* from counts */
  BENCH_SEGMENT_KERNEL,
  BENCH_SEGMENT_SUM, /* from here on they take floats */
  BENCH_SEGMENT_SCAN,
  BENCH_SPMV,
  /* These are on multimaps, and then on columns of keys. */
  BENCH_PAIRS,
  BENCH_ROUND_TRIP, /* an insert and the first retrieval */
  BENCH_BATCHED,    /* the same with many inserts */
  BENCH_COUNT,
  BENCH_RETRIEVE,
  BENCH_UNIQUE,
  BENCH_ISIN,
  BENCH_JOIN,
  BENCH_ONE_AGGREGATE,
  BENCH_FOUR_AGGREGATES,
  /* These are on bitsets, and then on vectors and deques. */
  BENCH_BITS_SET,
  BENCH_BITS_TEST,
  BENCH_BITS_COUNT, /* from here on a row is a bit */
  BENCH_BITS_OR,
  BENCH_BITS_EXPORT,
  BENCH_VECTOR_PUSH,
  BENCH_VECTOR_POP,
  BENCH_DEQUE_PUSH,
  BENCH_DEQUE_POP,
  /* These sort, and then work on two sorted arrays that have half of the rows each. */
  BENCH_SORT,
  BENCH_USER_SORT,
  BENCH_SEGMENT_SORT,
  BENCH_MERGE,
  BENCH_SEARCH,
  BENCH_SEARCH_EACH, /* the second array is not sorted */
  BENCH_SORTED_JOIN
} bench_op;

/* Of segments. */
typedef enum bench_sizes {
  BENCH_TINY,         /* 0 to 12 */
  BENCH_LONG,         /* 0 to 2,000 */
  BENCH_POWER,        /* at least k with a chance of k^-1.1, up to 2^22 */
  BENCH_MOSTLY_EMPTY, /* every 16th has 16 */
  BENCH_SINGLE,
  BENCH_GAP,  /* the first and the last have all the items */
  BENCH_WHOLE /* there is one */
} bench_sizes;

/* What the first few operations are on, if not on a map. */
typedef enum bench_filter {
  BENCH_NO_FILTER,
  BENCH_CUCKOO,
  BENCH_CUCKOO_SET,
  BENCH_BLOOM,
  BENCH_SKETCH
} bench_filter;

/* The map before a write. Lookups and erases have all the keys in it. */
typedef enum bench_start { BENCH_EMPTY, BENCH_HALF_FULL, BENCH_UNSIZED } bench_start;

typedef struct bench_case {
  char name[64];
  bench_op op;
  uint32_t key_size, value_size;
  uint64_t keys; /* that rows are drawn from, and that the map has room for */
  uint64_t rows;
  double load;
  bench_order order;
  bench_start start;
  bench_sizes sizes;
  bench_filter filter; /* which has room for the rows, or for `keys` if that is more */
  uint32_t tag_bits;
  roost_type type; /* of a sort's keys */
  int presorted;   /* 1 for keys that rise, and -1 for keys that fall */
  bool narrow;     /* the keys are the members' numbers */
  bool wall;       /* time on the host, with the wait for the result */
  bool with_outcomes;
  bool with_mask; /* that picks every row */
  bool through_view;
  bool with_boost;  /* on the CPU */
  bool with_direct; /* Roost's direct path as well */
} bench_case;

/* On the device. `stored` rows are in the map beforehand. */
typedef struct bench_data {
  uint64_t stored;
  void *stored_keys, *stored_values;
  void *keys, *values;
  uint8_t *flags;
  bench_column key_column, value_column;
} bench_data;

enum { BENCH_RUNS = 5, BENCH_WALL_RUNS = 200, BENCH_MAX_CASES = 500, BENCH_MAX_SCORES = 2 };

#ifdef __cplusplus
extern "C" {
#endif

/* Returns how many cases it has written. */
int bench_list_cases(bench_case *cases);

/* On the device. Zero bytes give NULL. */
void *bench_allocate(roost_context *ctx, size_t bytes);

bench_data bench_data_make(roost_context *ctx, const bench_case *task, uint64_t seed);
void bench_data_free(roost_context *ctx, const bench_data *data);

/* Exits unless a lookup's outputs are right, and then spoils them for the next. */
void bench_check_lookup(roost_context *ctx, const bench_case *task, const bench_data *data);

void bench_expect(bool right, const bench_case *task, const char *what);
double bench_median(double *seconds, int count);

/* In a case with `wall`, it waits for its result. */
typedef void bench_call(roost_context *ctx, const void *state);

/* Only timed calls take it, so that each path starts from the same state of the caches. */
extern roost_path bench_path;

/* The seconds that one call takes, by the case's clock. */
double bench_time(roost_context *ctx, const bench_case *task, bench_call *call, const void *state);

typedef struct bench_contender {
  const char *library;
  bench_call *call;
} bench_contender;

typedef struct bench_score {
  const char *library;
  double seconds;
} bench_score;

/* Gives each one's median time. They take turns, so that a change in the machine's load falls on all. */
void bench_race(roost_context *ctx, const bench_case *task, const bench_contender *contenders, int count,
                const void *state, bench_score *scores);

roost_map *bench_make_map(roost_context *ctx, const bench_case *task, const bench_data *data);

/* Each gives the median time in seconds. */
double bench_file(roost_context *ctx, const bench_case *task, const bench_data *data, bool plainly);
double bench_roost(roost_context *ctx, const bench_case *task, const bench_data *data);
double bench_boost(roost_context *ctx, const bench_case *task, const bench_data *data, int threads);

#ifdef __cplusplus
}
#endif

#endif

/* The multimap's passes, written once for both back ends. */
#ifndef ROOST_MULTIMAP_PASSES_H
#define ROOST_MULTIMAP_PASSES_H

#include "map/passes.h"
#include "multimap/multimap.h"

/* For a first build. Once the table has counted its keys, each word gets the end of its run, and each row
 * then takes the place before that. */
typedef struct roost_build_args {
  roost_table table;
  roost_shape shape;
  uint64_t first_slot; /* of those that get their runs */
  uint64_t *used;      /* NULL, or the places that other runs have */
  roost_rows rows;     /* with keys in their stored form */
  uint32_t count;
  const uint32_t *live; /* NULL, or how many of the rows there are */
  roost_mask valid;
  char *pool;
  uint32_t value_size;
  bool shared; /* there are several teams */
} roost_build_args;

/* A scan over slots, to a uint64_t, and teams over the rows. */
ROOST_DECLARE_KERNEL(roost_deal_runs);
ROOST_DECLARE_KERNEL(roost_place_rows);
/* Deals the runs of the rows' keys alone, and counts their places in `used`. The rows are unpaired, and none
 * is null. */
ROOST_DECLARE_KERNEL(roost_deal_runs_of_rows);

/* The first leaves the number of pairs in the mailbox. */
ROOST_INTERNAL roost_status roost_place_deal(roost_context *ctx, const roost_build_args *args);
ROOST_INTERNAL roost_status roost_place_direct(roost_context *ctx, roost_build_args args);

/* For keys whose runs move or grow. Each has its old word, and that of the values that are added to it. */
typedef struct roost_merge_args {
  uint64_t *words; /* which become the new ones */
  uint64_t *added; /* NULL if there are none */
  bool moves_all, roomy;
  uint64_t used; /* of the pool that they go to */
  int64_t count;
  /* For moving the old values, and then the added ones. */
  int64_t *offsets[2], *from[2], *to[2];
} roost_merge_args;

typedef struct roost_merge_sums {
  uint64_t places, new_keys;
  uint64_t moved[2];
} roost_merge_sums;

/* A scan over the keys, to a roost_merge_sums. It changes only the arrays above. */
ROOST_DECLARE_KERNEL(roost_plan_merge);

/* For keys whose words have been looked up. */
typedef struct roost_read_args {
  uint64_t *words;
  const uint64_t *chains; /* NULL if views have added nothing */
  uint8_t *flags;
  void *counts; /* or offsets */
  uint32_t count_size;
  int64_t count;
  void *starts; /* of the same size as the offsets */
  /* For values. */
  const char *pool;
  roost_nodes nodes;
  char *values;
  uint32_t value_size;
  bool has_singles; /* the word of a key with one value has that value for a place */
  int64_t first, end;
} roost_read_args;

/* Reductions to a uint64_t. The first also writes the counts or the flags. The second adds up the flagged
 * keys' counts, and above that their number. The third counts the keys that have only a chain. */
ROOST_DECLARE_KERNEL(roost_write_counts);
ROOST_DECLARE_KERNEL(roost_sum_erased);
ROOST_DECLARE_KERNEL(roost_count_chained_keys);

ROOST_DECLARE_KERNEL(roost_write_counts_alone);

/* A reduction that makes words from 8-byte offsets, and counts those that do not increase from 0. */
ROOST_DECLARE_KERNEL(roost_words_of_offsets);

/* The first and the last key with a value in a window, and the values of all. */
typedef struct roost_window_keys {
  int64_t first, last, total;
} roost_window_keys;

/* A reduction over one index. */
ROOST_DECLARE_KERNEL(roost_find_window_keys);

/* A scan that gives the offsets, and a pass that gives only the starts. */
ROOST_DECLARE_KERNEL(roost_write_offsets);
ROOST_DECLARE_KERNEL(roost_write_starts);

/* Over segments, for the values from `first` to `end - 1`, and over keys, for all. */
ROOST_DECLARE_KERNEL(roost_copy_runs);
ROOST_DECLARE_KERNEL(roost_copy_chains);

#endif

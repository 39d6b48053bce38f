/* A GPU's sort. One kernel splits the long pieces, round after round, and lists the short ones, or leaves. A
 * second sorts each leaf in shared memory. The device makes every decision, so the host never waits. */
#ifndef ROOST_SORT_CUDA_H
#define ROOST_SORT_CUDA_H

#include "core/cuda.h"
#include "sort/sort.h"

enum {
  ROOST_SPLIT_THREADS = 512,
  ROOST_LEAF_THREADS = 256,
  /* A thread's rows of a leaf. It scans as many counters, 16 bytes at a time, and an odd number of those
     keeps the threads off each other's banks. */
  ROOST_LEAF_ITEMS = 20,
  ROOST_FEW_LEAF_ITEMS = 12, /* on a GPU with little shared memory */
  ROOST_MIN_DIGIT_BITS = 8,
  ROOST_MAX_DIGIT_BITS = 9,
  /* A round takes 8 bits off a piece's range, or else the next one does. */
  ROOST_MAX_ROUNDS = 2 * 8 + 2,
  /* As a leaf's number of cuts: there may be more. */
  ROOST_MANY_CUTS = 0xffff
};

typedef enum roost_sort_mode {
  ROOST_SORT_LOOSE,  /* integers of 4 or 8 bytes without values, whose order among equals nobody can see */
  ROOST_SORT_STABLE, /* the same with values */
  ROOST_SORT_FLOATS, /* floats without values; their leaves go as any */
  ROOST_SORT_ANY
} roost_sort_mode;

/* A long piece. It is moved tile by tile, and counted in groups of tiles. One of several groups has a row of
 * counts for each group and for each tile. */
typedef struct roost_long_piece {
  roost_digit digit;
  unsigned long long least, most; /* of the images that have been counted */
  uint32_t begin, count;
  uint32_t first_task, group_row, tile_row;
  uint32_t counted; /* groups */
  uint32_t shelf;
  uint32_t moves;
} roost_long_piece;

/* Whole pieces that lie together. In a leaf of segments, each is sorted by itself. */
typedef struct __attribute__((aligned(16))) roost_leaf {
  uint32_t begin;
  uint32_t count : 14, shelf : 2, cuts : 16; /* the last are those between its segments */
  uint64_t segment;
} roost_leaf;

typedef struct roost_phase {
  uint32_t taken, done; /* tasks */
} roost_phase;

/* The first two are pairs of counts, so that one atomic add takes room for both. */
typedef struct roost_round {
  unsigned long long pieces_and_groups, group_and_tile_rows;
  roost_phase phases[2];
} roost_round;

/* On the device. They start as zeros. */
typedef struct roost_sort_counters {
  roost_round rounds[ROOST_MAX_ROUNDS];
  uint32_t leaves;
} roost_sort_counters;

typedef struct roost_sort_plan {
  roost_sort_job job;
  uint32_t bits; /* of a digit */
  uint32_t tile_rows, group_tiles, leaf_rows;
  uint32_t buffer_bytes; /* of the shared memory that rows pass through, in the kernel at hand */
  uint32_t ahead;        /* how many tiles ahead a block asks for keys */
  roost_sort_counters *counters;
  roost_long_piece *pieces[2];   /* of even and of odd rounds */
  roost_leaf *leaves, only_leaf; /* a short array has no list */
  uint32_t *group_counts, *tile_counts, *tile_pieces;
} roost_sort_plan;

/* A thread's rows of a tile. */
#define ROOST_SPLIT_ITEMS(mode, key_size)                                                                    \
  ((mode) == ROOST_SORT_LOOSE || (mode) == ROOST_SORT_FLOATS ? 128 / (uint32_t)(key_size)                    \
   : (key_size) == 8                                         ? 12U                                           \
                                                             : 16U)

/* The leaves are filled with the pieces that start in one window of this many rows. */
ROOST_INLINE uint32_t roost_window_rows(const roost_sort_plan *plan) {
  return plan->leaf_rows / 4 * 3;
}

enum { ROOST_SEED_THREADS = 128, ROOST_SEED_WAYS = 4 };

ROOST_INTERNAL const void *roost_seed_kernel(void);
ROOST_INTERNAL const void *roost_split_kernel(roost_sort_mode mode, uint32_t key_size);
ROOST_INTERNAL const void *roost_short_kernel(roost_sort_mode mode, uint32_t key_size);
ROOST_INTERNAL const void *roost_leaf_kernel(roost_sort_mode mode, uint32_t key_size);

/* These set the plan's `buffer_bytes` for a kernel, and give all the shared memory of its blocks. */
ROOST_INTERNAL uint32_t roost_split_shared_bytes(roost_sort_plan *plan, roost_sort_mode mode,
                                                 uint32_t threads);
ROOST_INTERNAL uint32_t roost_leaf_shared_bytes(roost_sort_plan *plan);

#endif

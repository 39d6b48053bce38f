/* What the kernel macros put in a user's object file for the library, and what the library hands to that
 * code. Programs need none of it by name. */
#ifndef ROOST_KERNEL_RECORD_H
#define ROOST_KERNEL_RECORD_H

#include <roost/kernel/merge_job.h>
#include <roost/kernel/segment_job.h>
#include <roost/parallel.h>

/* Changes with anything in this file, or with the way that a launch is read. */
#define ROOST_KERNEL_LAYOUT 3
/* A GPU takes 4 KiB of parameters. */
#define ROOST_MAX_ARGS_BYTES 3840

typedef enum roost_pattern {
  ROOST_PATTERN_FOR,
  ROOST_PATTERN_REDUCE,
  ROOST_PATTERN_SCAN,
  ROOST_PATTERN_SELECT,
  ROOST_PATTERN_TEAM,
  ROOST_PATTERN_SORT,
  ROOST_PATTERN_SEGMENT_FOR, /* from here on they run over segments */
  ROOST_PATTERN_SEGMENT_REDUCE,
  ROOST_PATTERN_SEGMENT_SCAN,
  ROOST_PATTERN_SPAWN
} roost_pattern;

/* A box cut into tiles whose sides are powers of two. A kernel of lower rank has the last dimensions. */
typedef struct roost_tiling {
  int64_t begin[3];
  uint64_t extent[3];
  uint64_t along[3]; /* tiles in each dimension */
  uint64_t count;
  uint32_t shift[3];
  uint32_t cell_shift; /* the sum of the three */
} roost_tiling;

/* A tile's cells. Tiles are numbered with the last dimension running fastest. */
ROOST_INLINE roost_box roost_tile_box(const roost_tiling *tiling, uint32_t rank, uint64_t tile) {
  roost_box box = {{0, 0, 0}, {1, 1, 1}};
  ROOST_UNROLL
  for (uint32_t back = 0; back < 3 && back < rank; back++) {
    const uint32_t d = 2 - back;
    const uint64_t offset = (back + 1 < rank ? tile % tiling->along[d] : tile) << tiling->shift[d];
    if (back + 1 < rank) tile /= tiling->along[d];
    box.begin[d] = tiling->begin[d] + (int64_t)offset;
    box.end[d] =
        box.begin[d] + (int64_t)roost_min(tiling->extent[d] - offset, (uint64_t)1 << tiling->shift[d]);
  }
  return box;
}

/* One CPU thread's work. */
typedef struct roost_piece {
  const void *args;
  roost_box box;
  const void *before; /* a scan's join of the earlier pieces, if it is known */
  void *buffer;       /* a scan's values, a selection's items or a team's scratch memory */
  bool *flags;        /* which of a selection's items are kept */
  void *result;       /* the join of this piece's values */
  int64_t teams;
  const roost_stretch *stretch; /* instead of the box; the result is then what is open at its end */
  const roost_merge_job *merge;
} roost_piece;

typedef struct roost_cpu_code {
  void (*run)(const roost_piece *piece);
  /* For a scan that has run without `before`. A segmented scan's only joins the values. */
  void (*finish)(const roost_piece *piece);
  void (*identity)(void *value);
  void (*join)(void *left, const void *right);
} roost_cpu_code;

/* A GPU kernel's first parameter. The second is the argument struct. */
typedef struct roost_gpu_job {
  union {
    roost_tiling tiling;
    roost_segment_job segments;
    roost_merge_job merge;
  };

  void *board; /* what blocks leave for each other */
  const void *before;
  void *result;
  void *kept;
  uint32_t partials; /* if not 0, the launch only joins this many values on the board */
} roost_gpu_job;

typedef struct roost_gpu_code {
  void *handle; /* a cudaKernel_t, which passes from the user's CUDA runtime to the library's */
  uint32_t threads, items;
} roost_gpu_code;

struct roost_kernel {
  uint32_t layout;
  roost_pattern pattern;
  const char *name, *args_name;
  uint32_t rank;
  uint32_t value_size, value_alignment;
  uint32_t max_threads; /* 0 without launch bounds */
  bool commutes;
  roost_cpu_code cpu;
  int (*gpu)(roost_gpu_code *code); /* gives a cudaError_t; NULL without GPU code */
};

#endif

/* Running your own kernels, which the macros of <roost/kernel.h> define.
 *
 * `args` is the kernel's argument struct on the host, and is copied by the call. Pointers in it must be on
 * the context's device, as those from roost_alloc are. A kernel's function runs once for each index, in any
 * order and on many threads at once, and may not call the host API.
 *
 * A `result`, `total` or `count` may be on the device, or on the host, in which case the call waits. A
 * reduction or a scan groups its values alike on every run on one device, whatever the number of CPU threads,
 * so floats get the same bits. On a GPU those two and a selection need up to 513 KiB of scratch memory. */
#ifndef ROOST_PARALLEL_H
#define ROOST_PARALLEL_H

#include <roost/context.h>

#define ROOST_MAX_INDICES ((uint64_t)1 << 62)
#define ROOST_MAX_TEAM_THREADS 1024
#define ROOST_MAX_CPU_TEAM_SCRATCH ((size_t)1 << 20)

/* Declares a kernel that another file defines. */
#define ROOST_DECLARE_KERNEL(name) ROOST_EXTERN const roost_kernel name

/* The indices `begin[d]` to `end[d] - 1` in each dimension d of a kernel. Leave the others at 0. */
typedef struct roost_box {
  int64_t begin[3], end[3];
} roost_box;

/* For the indices `begin` to `end - 1`, or those of a box. */
ROOST_API roost_status roost_parallel_for(roost_context *ctx, const roost_kernel *kernel, int64_t begin,
                                          int64_t end, const void *args);
ROOST_API roost_status roost_parallel_for_box(roost_context *ctx, const roost_kernel *kernel, roost_box box,
                                              const void *args);

/* Joins the values of the indices, or gives the reducer's identity if there are none. For an ordered reducer
 * a box's last index runs fastest. */
ROOST_API roost_status roost_parallel_reduce(roost_context *ctx, const roost_kernel *kernel, int64_t begin,
                                             int64_t end, const void *args, void *result);
ROOST_API roost_status roost_parallel_reduce_box(roost_context *ctx, const roost_kernel *kernel,
                                                 roost_box box, const void *args, void *result);

/* Hands each index the join of the values before it. An index's value is taken before it is handed anything,
 * so a scan may work in place. `total` may be NULL. */
ROOST_API roost_status roost_parallel_scan(roost_context *ctx, const roost_kernel *kernel, int64_t begin,
                                           int64_t end, const void *args, void *total);

/* Writes the items that the kernel keeps to `kept`, in the order of their indices. `kept` is on the device,
 * has room for those items, is NULL only for an empty range, and is not read by the kernel. `count` may be
 * NULL. */
ROOST_API roost_status roost_parallel_select(roost_context *ctx, const roost_kernel *kernel, int64_t begin,
                                             int64_t end, const void *args, void *kept, uint64_t *count);

/* The next four run a kernel on each item of the segments, in a time that ignores their shape. They take
 * offsets and outputs as the calls of <roost/segments.h> do. Even if the offsets are unsound, a function is
 * called only with an index that is below the total and between its segment's two offsets. */
ROOST_API roost_status roost_parallel_for_segments(roost_context *ctx, const roost_kernel *kernel,
                                                   roost_segments segments, const void *args);

/* Joins each segment's values. An empty one's result is the reducer's identity. */
ROOST_API roost_status roost_parallel_reduce_segments(roost_context *ctx, const roost_kernel *kernel,
                                                      roost_segments segments, const void *args,
                                                      void *results);

/* Hands each item the join of the values before it in its segment. An item's value may be taken twice, though
 * not after the item has been handed anything, so a scan may work in place. */
ROOST_API roost_status roost_parallel_scan_segments(roost_context *ctx, const roost_kernel *kernel,
                                                    roost_segments segments, const void *args);

/* Makes the next round's segments: one for each item, with as many items as the kernel says. `offsets` has
 * room for `segments.total + 1` of `offset_size` bytes, and gets them all. With `at_most`, the segments after
 * the true total are empty, and all are if that is past the room. `total` and bad counts are as in
 * roost_offsets_from_counts. */
ROOST_API roost_status roost_parallel_spawn(roost_context *ctx, const roost_kernel *kernel,
                                            roost_segments segments, const void *args, void *offsets,
                                            size_t offset_size, uint64_t *total);

/* A stable merge sort and a stable merge of the kernel's items, by its comparison. Arrays and memory are as
 * in <roost/sort.h> and <roost/sorted.h>. A comparison that is not a strict weak order gives junk, but is
 * still asked only about the arrays' items, or copies of them. */
ROOST_API roost_status roost_parallel_sort(roost_context *ctx, const roost_kernel *kernel, void *to,
                                           const void *from, uint64_t n, const void *args);
ROOST_API roost_status roost_parallel_merge(roost_context *ctx, const roost_kernel *kernel, void *to,
                                            const void *a, uint64_t a_count, const void *b, uint64_t b_count,
                                            const void *args);

typedef struct roost_league {
  int64_t teams;
  int32_t threads; /* of a team on a GPU, or 0 for the kernel's own choice; on the CPU a team is one thread */
  size_t scratch_bytes; /* of each team */
} roost_league;

/* Runs the kernel on every thread of every team. Teams run in any order, and must not wait for each other. */
ROOST_API roost_status roost_parallel_teams(roost_context *ctx, const roost_kernel *kernel,
                                            roost_league league, const void *args);

/* Start from ROOST_KERNEL_INFO_INIT. What only a GPU has is 0 on the CPU. */
typedef struct roost_kernel_info {
  size_t struct_size;
  int32_t registers;        /* per thread */
  int32_t local_bytes;      /* per thread: spilled registers and stack */
  int32_t shared_bytes;     /* per block, without a team's scratch memory */
  int32_t threads;          /* per block, unless a league says otherwise */
  int32_t blocks;           /* that a multiprocessor runs at once */
  int32_t max_threads;      /* that a league may ask for */
  size_t max_scratch_bytes; /* likewise */
  double occupancy;         /* the share of a multiprocessor's threads that those blocks use */
} roost_kernel_info;

#define ROOST_KERNEL_INFO_INIT {sizeof(roost_kernel_info), 0, 0, 0, 0, 0, 0, 0, 0}

/* How the kernel runs on the context's device. */
ROOST_API roost_status roost_kernel_query(roost_context *ctx, const roost_kernel *kernel,
                                          roost_kernel_info *info);

#endif

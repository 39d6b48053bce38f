/* Everything for a file of kernels. Compiled as C or C++, they run on the CPU; compiled as CUDA, on a GPU as
 * well.
 *
 * Each macro turns functions that start with ROOST_INLINE into a `const roost_kernel` called `name`, for the
 * calls of <roost/parallel.h>. Other files declare it with ROOST_DECLARE_KERNEL(name). A is the type of the
 * argument struct, and R a reducer. Any macro may end with ROOST_BOUNDS.
 *
 *   ROOST_FOR_KERNEL(name, f, A)                 void f(int64_t i, const A *args)
 *   ROOST_REDUCE_KERNEL(name, f, A, R)           R f(int64_t i, const A *args)
 *   ROOST_SCAN_KERNEL(name, f, emit, A, R)       void emit(int64_t i, R before, R through, const A *args)
 *   ROOST_SELECT_KERNEL(name, keep, A, T)        bool keep(int64_t i, T *item, const A *args)
 *   ROOST_TEAM_KERNEL(name, work, A)             void work(const roost_team *team, const A *args)
 *   ROOST_SORT_KERNEL(name, less, A, T)          bool less(const T *a, const T *b, const A *args)
 *
 * The _2D and _3D forms of the first two give their function two and three indices. In those below, ITEM
 * stands for `int64_t index, int64_t segment, int64_t rank`.
 *
 *   ROOST_SEGMENT_FOR_KERNEL(name, f, A)             void f(ITEM, const A *args)
 *   ROOST_SEGMENT_REDUCE_KERNEL(name, f, A, R)       R f(ITEM, const A *args)
 *   ROOST_SEGMENT_SCAN_KERNEL(name, f, emit, A, R)   void emit(ITEM, R before, R through, const A *args)
 *   ROOST_SPAWN_KERNEL(name, count, A)               int64_t count(ITEM, const A *args) */
#ifndef ROOST_KERNEL_H
#define ROOST_KERNEL_H

#include <roost/kernel/atomic_view.h>
#include <roost/kernel/bits.h>
#include <roost/kernel/bitset_view.h>
#include <roost/kernel/bloom_view.h>
#include <roost/kernel/cuckoo_view.h>
#include <roost/kernel/define.h>
#include <roost/kernel/deque_view.h>
#include <roost/kernel/hyperloglog_view.h>
#include <roost/kernel/locks_view.h>
#include <roost/kernel/map_view.h>
#include <roost/kernel/merge_define.h>
#include <roost/kernel/multimap_view.h>
#include <roost/kernel/random.h>
#include <roost/kernel/segment_define.h>
#include <roost/kernel/vector_view.h>
#include <roost/roost.h>

#define ROOST_FOR_KERNEL(name, ...) ROOST_DEFINE_FOR(name, 1, __VA_ARGS__, 0, 0, )
#define ROOST_FOR_KERNEL_2D(name, ...) ROOST_DEFINE_FOR(name, 2, __VA_ARGS__, 0, 0, )
#define ROOST_FOR_KERNEL_3D(name, ...) ROOST_DEFINE_FOR(name, 3, __VA_ARGS__, 0, 0, )
#define ROOST_REDUCE_KERNEL(name, ...) ROOST_DEFINE_REDUCE(name, 1, __VA_ARGS__, 0, 0, )
#define ROOST_REDUCE_KERNEL_2D(name, ...) ROOST_DEFINE_REDUCE(name, 2, __VA_ARGS__, 0, 0, )
#define ROOST_REDUCE_KERNEL_3D(name, ...) ROOST_DEFINE_REDUCE(name, 3, __VA_ARGS__, 0, 0, )
#define ROOST_SCAN_KERNEL(name, ...) ROOST_DEFINE_SCAN(name, __VA_ARGS__, 0, 0, )
#define ROOST_SELECT_KERNEL(name, ...) ROOST_DEFINE_SELECT(name, __VA_ARGS__, 0, 0, )
#define ROOST_TEAM_KERNEL(name, ...) ROOST_DEFINE_TEAM(name, __VA_ARGS__, 0, 0, )
#define ROOST_SORT_KERNEL(name, ...) ROOST_DEFINE_MERGE(name, true, __VA_ARGS__, 0, 0, )
#define ROOST_SEGMENT_FOR_KERNEL(name, ...) ROOST_DEFINE_SEGMENT_FOR(name, __VA_ARGS__, 0, 0, )
#define ROOST_SEGMENT_REDUCE_KERNEL(name, ...) ROOST_DEFINE_SEGMENT_REDUCE(name, __VA_ARGS__, 0, 0, )
#define ROOST_SEGMENT_SCAN_KERNEL(name, ...) ROOST_DEFINE_SEGMENT_SCAN(name, __VA_ARGS__, 0, 0, )
#define ROOST_SPAWN_KERNEL(name, ...) ROOST_DEFINE_SPAWN(name, __VA_ARGS__, 0, 0, )

/* Launch bounds: a block has at most `threads` threads, and the compiler uses few enough registers for a
 * multiprocessor to hold `blocks` such blocks, or as many as its architecture allows. 0 leaves that open. */
#define ROOST_BOUNDS(threads, blocks) threads, blocks

/* The argument struct of a kernel that needs none. Its calls may pass NULL. */
typedef struct roost_no_args {
  char unused;
} roost_no_args;

#endif

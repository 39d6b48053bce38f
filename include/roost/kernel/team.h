/* Teams: threads that share scratch memory and a barrier. A team is a thread block on a GPU, and one thread
 * on the CPU. Every thread of a team must make the same calls from this file, in the same order. */
#ifndef ROOST_KERNEL_TEAM_H
#define ROOST_KERNEL_TEAM_H

#include <roost/kernel/base.h>

#ifdef __CUDACC__
#include <roost/kernel/collective.cuh>
#endif

typedef struct roost_team {
  int64_t index, count; /* this team, and the teams of the league */
  int32_t rank, size;   /* this thread, and the threads of the team */
  void *scratch;        /* aligned to 64 bytes, and holding junk at first */
} roost_team;

/* Waits for the team's threads, whose writes all of them then see. */
ROOST_INLINE void roost_team_barrier(const roost_team *team) {
  (void)team;
#ifdef __CUDA_ARCH__
  __syncthreads();
#endif
}

/* A loop that shares out the indices `begin` to `end - 1` among the team, as an int64_t `i`. It has no
 * barrier. */
#define ROOST_TEAM_FOR(team, i, begin, end)                                                                  \
  for (int64_t i = (int64_t)(begin) + ROOST_TEAM_RANK(team), i##_end_ = (int64_t)(end); i < i##_end_;        \
       i += ROOST_TEAM_SIZE(team))

/* Joins the threads' values in the order of their ranks, and gives the result to all. It is also a barrier.
 */
#define ROOST_TEAM_REDUCE(team, reducer, value) reducer##_roost_reduce(team, value)

/* Gives each thread `*carry` joined with the values of the lower ranks. Then joins all the values to
 * `*carry`, which is each thread's own copy, so that a loop can scan a long range. It is also a barrier. */
#define ROOST_TEAM_SCAN(team, reducer, value, carry) reducer##_roost_scan(team, value, carry)

/* Literals let a CPU's compiler vectorise a team's loops. */
#ifdef __CUDA_ARCH__
#define ROOST_TEAM_RANK(team) ((team)->rank)
#define ROOST_TEAM_SIZE(team) ((team)->size)
#define ROOST_TEAM_JOIN(reducer, team, value, total)                                                         \
  roost_block_join<ROOST_MAX_BLOCK_THREADS>((uint32_t)(team)->size, value, reducer##_roost_identity(),       \
                                            reducer##_roost_join, total)
#else
#define ROOST_TEAM_RANK(team) ((void)(team), 0)
#define ROOST_TEAM_SIZE(team) 1
#define ROOST_TEAM_JOIN(reducer, team, value, total)                                                         \
  ((void)(team), *(total) = (value), reducer##_roost_identity())
#endif

#define ROOST_TEAM_FUNCTIONS(reducer)                                                                        \
  ROOST_INLINE reducer reducer##_roost_scan(const roost_team *team_, reducer value_, reducer *carry_) {      \
    reducer total_, below_ = ROOST_TEAM_JOIN(reducer, team_, value_, &total_);                               \
    below_ = reducer##_roost_join(*carry_, below_);                                                          \
    *carry_ = reducer##_roost_join(*carry_, total_);                                                         \
    return below_;                                                                                           \
  }                                                                                                          \
  ROOST_INLINE reducer reducer##_roost_reduce(const roost_team *team_, reducer value_) {                     \
    reducer total_;                                                                                          \
    (void)ROOST_TEAM_JOIN(reducer, team_, value_, &total_);                                                  \
    return total_;                                                                                           \
  }

#endif

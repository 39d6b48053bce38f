#include "view_kernels.h"

#include <roost/kernel.h>

#define VIEW_KERNELS(S, T)                                                                                   \
  ROOST_INLINE void insert_##S(int64_t i, const view_args *args) {                                           \
    roost_map_view_insert_##S(args->view, ((const T *)args->keys)[i], ((const T *)args->values)[i]);         \
  }                                                                                                          \
  ROOST_INLINE void find_##S(int64_t i, const view_args *args) {                                             \
    args->found[i] = roost_map_view_find_##S(args->view, ((const T *)args->keys)[i], (T *)args->values + i); \
  }                                                                                                          \
  ROOST_INLINE void erase_##S(int64_t i, const view_args *args) {                                            \
    roost_map_view_erase_##S(args->view, ((const T *)args->keys)[i]);                                        \
  }                                                                                                          \
  ROOST_FOR_KERNEL(view_insert_##S, insert_##S, view_args);                                                  \
  ROOST_FOR_KERNEL(view_find_##S, find_##S, view_args);                                                      \
  ROOST_FOR_KERNEL(view_erase_##S, erase_##S, view_args)

VIEW_KERNELS(u32, uint32_t);
VIEW_KERNELS(u64, uint64_t);

/* <roost/kernel.h> for a file whose kernels are static, and have code for one back end: that of an
 * instruction set, or the GPU's. One source serves both if a CUDA file includes it. */
#ifndef ROOST_PRIMITIVES_OWN_KERNELS_H
#define ROOST_PRIMITIVES_OWN_KERNELS_H

#define ROOST_KERNEL_LINKAGE(name) static
#ifdef __CUDACC__
#define ROOST_ISA cuda
#define ROOST_CPU_CODE(...)                                                                                  \
  {                                                                                                          \
  }
#endif

#include <roost/kernel.h>

#endif

/* A context is a device, a stream, an allocator and scratch memory. One thread uses it at a time.
 *
 * On the CPU every call has finished when it returns. On a GPU a call queues its work and returns, unless its
 * comment says that it waits. A call waits for the context's own stream only.
 *
 * What only the device can notice, such as a full fixed map, is a fault. A fault stays set on the context
 * until roost_sync, roost_poll or any call that waits returns it as its status. Such a call has still done
 * its own work. On the CPU the call that meets a fault may itself return it, so check every status. */
#ifndef ROOST_CONTEXT_H
#define ROOST_CONTEXT_H

#include <roost/status.h>

typedef struct roost_context roost_context;
typedef struct roost_kernel roost_kernel;

typedef enum roost_backend {
  ROOST_BACKEND_AUTO = 0, /* CUDA if it can be used, else the CPU */
  ROOST_BACKEND_CPU,
  ROOST_BACKEND_CUDA
} roost_backend;

/* The CPU's vector instructions. Results are the same with each. */
typedef enum roost_isa { ROOST_ISA_BEST = 0, ROOST_ISA_PORTABLE, ROOST_ISA_AVX2, ROOST_ISA_AVX512 } roost_isa;

/* How bulk calls reach a table. Results are the same with each. */
typedef enum roost_path {
  ROOST_PATH_AUTO = 0, /* whichever a cost model expects to be faster */
  ROOST_PATH_DIRECT,   /* one random access per key */
  ROOST_PATH_SPLIT     /* work on the table region by region first, if scratch memory allows */
} roost_path;

/* The source of all the device memory of a context and of the containers that it creates. `stream` is the
 * calling context's cudaStream_t, or NULL on the CPU. Both functions are ordered on it, as cudaMallocAsync
 * and cudaFreeAsync are. `allocate` returns memory aligned to 256 bytes, or NULL. */
typedef struct roost_allocator {
  void *(*allocate)(void *user, size_t bytes, void *stream);
  void (*release)(void *user, void *memory, void *stream);
  void *user;
} roost_allocator;

/* CUDA's legacy default stream, since a NULL stream asks for the context's own. */
#define ROOST_STREAM_LEGACY ((void *)1)

#define ROOST_MAX_THREADS 1024
#define ROOST_MIN_SCRATCH_LIMIT ((size_t)1 << 20)

/* Start from ROOST_CONTEXT_OPTIONS_INIT. Zero means the default. */
typedef struct roost_context_options {
  size_t struct_size;
  roost_backend backend;
  int device;                 /* the CUDA device's number */
  int threads;                /* CPU threads; by default OpenMP's count, which OMP_NUM_THREADS sets */
  roost_isa isa;              /* the widest vector instructions to use, if the CPU has them */
  void *stream;               /* a cudaStream_t that outlives its use here; by default the context's own */
  roost_allocator allocator;  /* needs a backend other than ROOST_BACKEND_AUTO, as does `stream` */
  size_t scratch_limit;       /* the most bytes of scratch memory; calls work in chunks to stay below it */
  const roost_kernel *kernel; /* that the context must be able to run; one without GPU code picks the CPU */
} roost_context_options;

#define ROOST_CONTEXT_OPTIONS_INIT                                                                           \
  {sizeof(roost_context_options), ROOST_BACKEND_AUTO, 0, 0, ROOST_ISA_BEST, NULL, {NULL, NULL, NULL}, 0, NULL}

/* `options` may be NULL. Sets *out to NULL on failure. No call changes the caller's current CUDA device. */
ROOST_API roost_status roost_context_create(const roost_context_options *options, roost_context **out);

/* Waits for the whole device, frees the context, and returns any fault that nobody has seen. Containers
 * outlive it. NULL is allowed. */
ROOST_API roost_status roost_context_destroy(roost_context *ctx);

/* What the context runs on. `ctx` must not be NULL. The context owns the name, such as "NVIDIA H100". The
 * threads are those that a call on the CPU may use. */
ROOST_API roost_backend roost_context_backend(const roost_context *ctx);
ROOST_API const char *roost_context_name(const roost_context *ctx);
ROOST_API int roost_context_threads(const roost_context *ctx);
ROOST_API void *roost_context_stream(const roost_context *ctx);

/* Queues later work on `stream`, or on the context's own if that is NULL. It runs after the work queued so
 * far, unless one of the two streams is being captured. */
ROOST_API roost_status roost_context_set_stream(roost_context *ctx, void *stream);

/* Forces a path on later bulk calls, for tests and measurements. */
ROOST_API roost_status roost_context_set_path(roost_context *ctx, roost_path path);

/* Gives back the scratch memory that the context keeps between calls, and the freed memory that the built-in
 * allocator keeps. Waits. */
ROOST_API roost_status roost_context_trim(roost_context *ctx);

/* Waits for all queued work, and returns any fault. */
ROOST_API roost_status roost_sync(roost_context *ctx);

/* Likewise, but also waits for every other stream of the device, as is needed to free memory whose users are
 * unknown. */
ROOST_API roost_status roost_sync_device(roost_context *ctx);

/* Returns any fault so far, without waiting. `idle`, which may be NULL, says whether all work has finished.
 */
ROOST_API roost_status roost_poll(roost_context *ctx, bool *idle);

#endif

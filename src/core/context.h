/* The inside of a context, and what a back end provides to it. */
#ifndef ROOST_CORE_CONTEXT_H
#define ROOST_CORE_CONTEXT_H

#include "core/error.h"

#include <roost/context.h>
#include <roost/kernel/atomic_word.h>
#include <roost/kernel/hash.h>

/* What only the device can notice. */
typedef enum roost_fault {
  ROOST_FAULT_FULL,
  ROOST_FAULT_NO_GROWTH,
  ROOST_FAULT_SHORT,
  ROOST_FAULT_INDEX,
  ROOST_FAULT_NO_IDS,
  ROOST_FAULT_GROUP,
  ROOST_FAULT_VIEW_MISUSED, /* a view has these four as an array, in the order of roost_view_fault */
  ROOST_FAULT_VIEW_FULL,
  ROOST_FAULT_FILTER_FULL,
  ROOST_FAULT_VIEW_RANGE,
  ROOST_FAULTS
} roost_fault;

enum { ROOST_REPLY_BYTES = 16384, ROOST_KNOWN_KERNELS = 64 };

/* Host memory that the device can write. */
typedef struct roost_mailbox {
  uint64_t reply[ROOST_REPLY_BYTES / 8];
  uint32_t faults[ROOST_FAULTS];
  uint64_t defect; /* a fault with a number, as roost_defect_raise leaves it */
} roost_mailbox;

/* Where an address is, as seen from a context. The CPU is its own device. */
typedef enum roost_place {
  ROOST_ON_DEVICE,
  ROOST_ON_PINNED,
  ROOST_ON_HOST,
  ROOST_ON_OTHER_DEVICE
} roost_place;

/* What the cost models and the launches know of a device. */
typedef struct roost_hardware {
  uint32_t units;        /* CPU threads, or multiprocessors */
  uint32_t unit_threads; /* that a multiprocessor runs at once */
  uint32_t shared_bytes; /* the most shared memory of one thread block */
  uint64_t cache_bytes;  /* a core's L2 cache, or the GPU's */
  bool starts_early;     /* a kernel can be set up while the one before it runs */
} roost_hardware;

/* How a kernel from <roost/kernel.h> runs on a device. The CPU has only `threads` and the limits. */
typedef struct roost_loaded {
  const roost_kernel *kernel;
  void *handle;
  uint32_t threads, items; /* of a block, and of each thread in a whole tile */
  uint32_t blocks;         /* that a multiprocessor runs at once */
  uint32_t registers, local_bytes, shared_bytes;
  uint32_t max_threads, max_scratch_bytes; /* of a team */
  bool starts_early;
} roost_loaded;

/* A back end's part of an event. */
typedef struct roost_marker {
  void *handle;   /* a cudaEvent_t */
  double seconds; /* the CPU's clock */
} roost_marker;

typedef struct roost_event_ops {
  roost_status (*create)(roost_marker *marker);
  void (*destroy)(roost_marker *marker);
  roost_status (*record)(roost_context *ctx, roost_marker *marker);
  roost_status (*follow)(roost_context *ctx, const roost_marker *marker);
  /* With `wait` it returns once the marker is reached. */
  roost_status (*reach)(const roost_marker *marker, bool wait, bool *reached);
  roost_status (*elapsed)(const roost_marker *start, const roost_marker *stop, double *seconds);
} roost_event_ops;

typedef struct roost_backend_ops {
  roost_status (*open)(roost_context *ctx);
  void (*close)(roost_context *ctx);
  /* Around every public call. `enter` sets ctx->capturing. */
  roost_status (*enter)(roost_context *ctx);
  void (*leave)(roost_context *ctx);
  roost_status (*wait)(roost_context *ctx);
  roost_status (*wait_for_device)(roost_context *ctx);
  roost_status (*trim)(roost_context *ctx); /* gives back what the built-in allocator keeps */
  roost_status (*is_idle)(roost_context *ctx, bool *idle);
  roost_status (*set_stream)(roost_context *ctx, void *stream);
  roost_place (*place)(const roost_context *ctx, const void *address);
  roost_status (*copy)(roost_context *ctx, void *to, const void *from, size_t bytes);
  roost_status (*fill)(roost_context *ctx, void *array, uint64_t count, uint64_t item, uint32_t item_size);
  roost_status (*load)(roost_context *ctx, const roost_kernel *kernel, roost_loaded *loaded);
  void *(*alloc_pinned)(size_t bytes);
  void (*free_pinned)(void *memory);
  const roost_event_ops *events;
} roost_backend_ops;

enum { ROOST_WIDENED_KERNELS = 31 };

struct roost_context {
  const roost_backend_ops *ops;
  roost_backend backend;
  int device;
  int callers_device;
  int threads;
  roost_isa isa;
  roost_path path;
  bool capturing; /* the stream is being captured in a CUDA graph */
  bool waited;    /* this call has waited, so it reports faults */
  void *stream, *own_stream;
  roost_allocator allocator, builtin_allocator;
  void *scratch;
  size_t scratch_bytes, scratch_limit;
  char *lent; /* while scratch is held: the rest of it, for the steps of the call */
  size_t lent_bytes;
  bool keeps_scratch;  /* this call counts on what it has, even if it asks for more in vain */
  void *graph_scratch; /* lives until the end of a captured call */
  roost_mailbox *mailbox;
  roost_hardware hardware;
  char name[288];
  roost_loaded kernels[ROOST_KNOWN_KERNELS];  /* some that a GPU has run, by a hash of their address */
  const void *widened[ROOST_WIDENED_KERNELS]; /* some of its own that may take all the shared memory */
};

ROOST_INTERNAL const roost_backend_ops roost_cpu_ops, roost_cuda_ops;
ROOST_INTERNAL const roost_event_ops roost_cpu_event_ops, roost_cuda_event_ops;

/* The body of a public call that takes a context. */
#define ROOST_CALL(ctx, call)                                                                                \
  do {                                                                                                       \
    ROOST_TRY(roost_enter((ctx), __func__));                                                                 \
    return roost_leave((ctx), (call));                                                                       \
  } while (0)

/* One step of a public call that works on several contexts, which may be on different devices. Sets `status`.
 */
#define ROOST_STEP(status, ctx, step) ROOST_STEP_OF(__func__, status, ctx, step)
#define ROOST_STEP_OF(call, status, ctx, step)                                                               \
  (status = roost_enter((ctx), call), status = status ? status : roost_leave((ctx), (step)))

ROOST_INTERNAL roost_status roost_enter(roost_context *ctx, const char *call);
ROOST_INTERNAL roost_status roost_leave(roost_context *ctx, roost_status status);

/* A number that no other call, in any process, is likely to get. */
ROOST_INTERNAL uint64_t roost_draw_seed(void);

/* A container's seed from its option. Two containers must never share one by chance: one's export order would
 * pile up in the other's regions. */
static inline uint64_t roost_seed_of(uint64_t option) {
  return roost_mix(option ? option : roost_draw_seed());
}

/* Fails unless an object, which `what` names, lives on the context's device. */
ROOST_INTERNAL roost_status roost_check_device(const roost_context *ctx, roost_backend backend, int device,
                                               const char *what);

/* The checks of a request for a view of such an object, which lives on `backend`. */
ROOST_INTERNAL roost_status roost_view_request_check(roost_backend backend, const char *what,
                                                     roost_backend where, uint32_t layout, const void *view);

/* The words that a view, or a kernel that works like one, raises its faults in. */
static inline uint32_t *roost_view_faults(const roost_context *ctx) {
  return &ctx->mailbox->faults[ROOST_FAULT_VIEW_MISUSED];
}

/* Fails if the kernel is NULL, or is from other headers than this library's. */
ROOST_INTERNAL roost_status roost_kernel_check(const roost_kernel *kernel);

/* Fails during capture, with `reason` as what the call would have done. */
ROOST_INTERNAL roost_status roost_refuse_capture(const roost_context *ctx, const char *reason);

/* Waits for the context's stream. The public call then returns any fault. */
ROOST_INTERNAL roost_status roost_wait(roost_context *ctx);

/* Leaves any fault for a later call to return. It is for calls whose failure says that they did nothing, and
 * for a kernel without a result, which then acts on the CPU as it does on a GPU. */
static inline void roost_keep_faults(roost_context *ctx) {
  ctx->waited = false;
}

/* Waits, and copies at most ROOST_REPLY_BYTES from the device. */
ROOST_INTERNAL roost_status roost_fetch(roost_context *ctx, void *to, const void *from, size_t bytes);

#endif

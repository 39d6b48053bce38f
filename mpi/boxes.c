#include "boxes.h"

#include <roost/kernel/base.h>
#include <stdlib.h>

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

enum {
  ALIGNMENT = 256,
  /* An inbox has this share more than a chunk, so that even keys fill one in each round. */
  SPARE_SHARE = 4
};

static bool mpi_reads_device_memory(void) {
#if defined(OMPI_HAVE_MPI_EXT_CUDA) && OMPI_HAVE_MPI_EXT_CUDA
  return MPIX_Query_cuda_support();
#else
  return false;
#endif
}

/* Memory is laid out twice: with no base to learn its size, and again. */
typedef struct arena {
  char *base;
  size_t used;
} arena;

typedef struct arenas {
  arena device, pinned, host;
} arenas;

static void *take(arena *from, size_t bytes) {
  char *array = from->base && bytes ? from->base + from->used : NULL;
  from->used += roost_ceil_div(bytes, ALIGNMENT) * ALIGNMENT;
  return array;
}

static roost_mailbag take_bag(const roost_errand *errand, arenas *from, bool staged, uint64_t rows,
                              uint64_t peers) {
  roost_mailbag bag = {.requests = take(&from->host, peers * ROOST_COLUMNS * sizeof(MPI_Request))};
  for (int i = 0; i < ROOST_COLUMNS; i++) {
    bag.rows.columns[i] = take(&from->device, rows * errand->sizes[i]);
    bag.wire[i] = staged ? take(&from->pinned, rows * errand->sizes[i]) : bag.rows.columns[i];
  }
  return bag;
}

static void lay_out(const roost_errand *errand, roost_boxes *boxes, arenas *from) {
  const uint64_t ranks = (uint64_t)errand->call->ranks, shards = ranks * errand->sharded->per_rank,
                 rows = roost_min(errand->chunk_rows, errand->rows.count);
  for (int i = 0; i < 2; i++) {
    roost_outbox *out = &boxes->out[i];
    out->bag = take_bag(errand, from, boxes->staged, rows, shards);
    out->places = take(&from->device, rows * sizeof *out->places);
    out->offsets = take(&from->host, (shards + 1) * sizeof *out->offsets);
    out->sent = take(&from->host, shards * sizeof(int)),
    out->received = take(&from->host, shards * sizeof(int));
    boxes->in[i].bag = take_bag(errand, from, boxes->staged, boxes->inbox_rows, ranks);
  }
}

static char *pinned_of(const roost_errand *errand, size_t bytes) {
  roost_sharded *sharded = errand->sharded;
  roost_call *call = errand->call;
  if (bytes > sharded->pinned_bytes && ROOST_CALL_STEP(call, roost_free_pinned(call->ctx, sharded->pinned)))
    sharded->pinned_bytes =
        roost_call_note(call, roost_alloc_pinned(call->ctx, bytes, (void **)&sharded->pinned)) ? bytes : 0;
  return sharded->pinned;
}

void roost_boxes_open(const roost_errand *errand, roost_boxes *boxes) {
  roost_call *call = errand->call;
  const uint64_t others = (uint64_t)call->ranks - 1;
  *boxes = (roost_boxes){
      .inbox_rows =
          roost_min(errand->chunk_rows * others, errand->chunk_rows + errand->chunk_rows / SPARE_SHARE),
      .staged = errand->sharded->exchange.staged ||
                (roost_context_backend(call->ctx) == ROOST_BACKEND_CUDA && !mpi_reads_device_memory())};
  arenas sizes = {0};
  lay_out(errand, boxes, &sizes);
  boxes->on_device = roost_call_alloc(call, sizes.device.used);
  boxes->on_host = roost_call_calloc(call, sizes.host.used, 1);
  lay_out(errand, boxes,
          &(arenas){{boxes->on_device, 0}, {pinned_of(errand, sizes.pinned.used), 0}, {boxes->on_host, 0}});
  /* MPI knows nothing of the stream that the memory is ready on. */
  roost_call_note(call, roost_sync(call->ctx));
}

void roost_boxes_close(const roost_errand *errand, roost_boxes *boxes) {
  roost_call_free(errand->call, boxes->on_device);
  free(boxes->on_host);
}

/* The memory of an exchange. A bag is rows on the device. If MPI cannot read those, each column has a twin in
 * pinned memory. */
#ifndef ROOST_MPI_BOXES_H
#define ROOST_MPI_BOXES_H

#include "route.h"

typedef struct roost_mailbag {
  roost_table_rows rows;
  char *wire[ROOST_COLUMNS]; /* what MPI gets: the twin, or the column itself */
  MPI_Request *requests;
  int pending;
} roost_mailbag;

/* A chunk of this rank's rows, by shard. */
typedef struct roost_outbox {
  roost_mailbag bag;
  uint64_t first;
  uint32_t *places;
  int64_t *offsets;
  int *sent, *received; /* the counts by shard, and by rank and then by this rank's shards */
} roost_outbox;

/* The rows that some consecutive ranks have for one shard. */
typedef struct roost_inbox {
  roost_mailbag bag;
  const int *counts; /* of rank 0, and of each other one at a stride of the shards per rank */
  uint32_t shard;
  int begin, end;
} roost_inbox;

/* While one of each pair is on its way, the other is worked on. */
typedef struct roost_boxes {
  roost_outbox out[2];
  roost_inbox in[2];
  uint64_t inbox_rows;
  bool staged;
  void *on_device, *on_host;
} roost_boxes;

/* Close them even if the call has failed. */
void roost_boxes_open(const roost_errand *errand, roost_boxes *boxes);
void roost_boxes_close(const roost_errand *errand, roost_boxes *boxes);

#endif

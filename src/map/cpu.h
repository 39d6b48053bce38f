/* The map's inner loops on a CPU, compiled once per instruction set, and the jobs built from them. */
#ifndef ROOST_MAP_CPU_H
#define ROOST_MAP_CPU_H

#include "core/isa.h"
#include "map/map.h"

enum {
  /* Rows that are hashed together, with vector instructions. */
  ROOST_BLOCK_ROWS = 256,
  ROOST_BACKLOG_ROWS = 2 * ROOST_BLOCK_ROWS,
  /* The most rows that a thread takes at a time. Each piece starts with an empty prefetch pipeline. */
  ROOST_MAX_GRAIN = 1 << 16,
  /* Fewer rows than this do not pay for waking a thread. */
  ROOST_ROWS_PER_THREAD = 1 << 12
};

/* One thread's part of a lookup. Its backlog is the rows that their home line did not settle. Each gets one
 * more line per round, prefetched a round before. */
typedef struct roost_reader {
  roost_lookup job;
  uint32_t backlog_count;
  uint32_t rows[ROOST_BACKLOG_ROWS], steps[ROOST_BACKLOG_ROWS];
  uint64_t keys[ROOST_BACKLOG_ROWS], positions[ROOST_BACKLOG_ROWS];
} roost_reader;

/* A writer's backlog, likewise. */
typedef struct roost_backlog {
  uint32_t count;
  uint32_t rows[ROOST_BACKLOG_ROWS];
  roost_probe probes[ROOST_BACKLOG_ROWS];
} roost_backlog;

typedef enum roost_access {
  ROOST_SHARED,    /* other threads write to the table too */
  ROOST_EXCLUSIVE, /* none does */
  ROOST_OWNER      /* none writes to these rows' home regions, which the rows must not leave */
} roost_access;

typedef struct roost_writer roost_writer;

/* One thread's part of a write. */
struct roost_writer {
  const roost_write *job;
  roost_rows rows;
  roost_access access;
  /* Takes a row that found no room. */
  void (*reject)(roost_writer *writer, uint32_t row);
  uint64_t rejected;
  uint64_t tickets, unused_tickets;
  uint64_t allowance; /* the keys that it may still add, if the batch may not all fit */
  roost_backlog backlog;
};

/* The first two take rows `begin` to `end - 1` for a reader or a writer, and may leave some in its backlog.
 * An empty range finishes those. */
ROOST_ISA_DECLARE(roost_run_visit, roost_map_read);
ROOST_ISA_DECLARE(roost_run_visit, roost_map_write);

/* The same for a tagged table, and for any table a row at a time, in the way of a view. These keep no
 * backlog. */
ROOST_ISA_DECLARE(roost_run_visit, roost_map_read_tagged);
ROOST_ISA_DECLARE(roost_run_visit, roost_map_write_tagged);
roost_run_visit roost_map_write_entries;

/* Does rows `begin` to `end - 1` of a lookup on this thread, straight in the table. */
void roost_map_read_rows(const roost_context *ctx, const roost_lookup *job, uint32_t begin, uint32_t end);

/* Counts the keys that the writer has added or erased, and hands back its other tickets. */
void roost_writer_settle(roost_writer *writer);
/* Before a block: stocks up if keys are being added, and hands back tickets that others may be waiting for.
 */
void roost_writer_review(roost_writer *writer);
/* Waits for tickets. Returns false once the map is full, or the writer has had its share. */
bool roost_writer_wait(roost_writer *writer);

roost_status roost_map_survey_cpu(roost_context *ctx, const roost_survey *survey);
roost_status roost_map_sketch_cpu(roost_context *ctx, const roost_write *job, uint32_t *registers);
roost_status roost_map_combine_cpu(roost_context *ctx, const roost_write *job, const roost_write_split *plan);
roost_status roost_map_own_cpu(roost_context *ctx, const roost_write *job, const roost_write_split *plan);
roost_status roost_map_write_cpu(roost_context *ctx, const roost_write *given);
roost_status roost_map_lookup_cpu(roost_context *ctx, const roost_lookup *job, size_t scratch_budget);
roost_status roost_map_rehash_cpu(roost_context *ctx, roost_shape shape, roost_table from, roost_table to);
roost_status roost_map_export_cpu(roost_context *ctx, const roost_export *job);

ROOST_INLINE const void *roost_writer_value(roost_shape shape, const roost_writer *writer, uint32_t row) {
  ROOST_ASSUME(writer->rows.values || shape.value_size <= 8);
  return writer->rows.values ? (const char *)writer->rows.values + (size_t)row * shape.value_size
                             : (const void *)&writer->job->constant;
}

ROOST_INLINE void roost_writer_report(roost_writer *writer, uint32_t row, roost_put put) {
  writer->unused_tickets -= put == ROOST_PUT_ADDED;
  if (writer->job->outcomes) writer->job->outcomes[roost_row_id(writer->rows, row)] = (uint8_t)put;
  if (ROOST_UNLIKELY(put == ROOST_PUT_ABSENT)) writer->reject(writer, row);
}

/* The values of consecutive rows. A constant is a column that never advances. */
typedef struct roost_value_feed {
  const char *next;
  size_t step;
} roost_value_feed;

ROOST_INLINE roost_value_feed roost_feed_from(roost_shape shape, const roost_write *job, roost_rows rows,
                                              size_t first) {
  if (!rows.values) return (roost_value_feed){(const char *)&job->constant, 0};
  return (roost_value_feed){(const char *)rows.values + first * shape.value_size, shape.value_size};
}

ROOST_INLINE uint64_t roost_feed_next(roost_shape shape, roost_value_feed *values) {
  uint64_t value = shape.value_size ? roost_word_get(values->next, 0, shape.value_size) : 0;
  values->next += values->step;
  return value;
}

/* Pieces small enough to even out, and a whole number of blocks, and so of pending words. */
static inline uint64_t roost_cpu_grain(uint64_t rows, int threads) {
  return roost_min(ROOST_MAX_GRAIN,
                   (rows / (4 * (uint64_t)threads * ROOST_BLOCK_ROWS) + 1) * ROOST_BLOCK_ROWS);
}

/* Leaves the backlog's large arrays untouched. */
static inline void roost_writer_init(roost_writer *writer, const roost_write *job, roost_rows rows,
                                     roost_access access,
                                     void (*reject)(roost_writer *writer, uint32_t row)) {
  memset(writer, 0, offsetof(roost_writer, backlog.rows));
  writer->job = job;
  writer->rows = rows;
  writer->access = access;
  writer->reject = reject;
  writer->allowance = UINT64_MAX;
}

#endif

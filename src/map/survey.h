/* Learning about a batch before it is applied. A survey samples its rows and picks a route on the device, so
 * that the host need not wait. A sketch estimates its distinct keys, so that a map grows once and no further
 * than it must. */
#ifndef ROOST_MAP_SURVEY_H
#define ROOST_MAP_SURVEY_H

#include "split/bins.h"

#include <roost/kernel/hyperloglog_view.h>
#include <roost/kernel/seek.h>

enum {
  /* Enough to see a key that has a thousandth of the rows, in a few microseconds on a GPU. */
  ROOST_MAX_SAMPLES = 4096,
  ROOST_SAMPLE_SET_WORDS = 2 * ROOST_MAX_SAMPLES,
  /* In runs of four, three rows share the memory access of the first. */
  ROOST_USUAL_RUN_PERCENT = 75,
  /* A HyperLogLog with a standard error of 1.6%. */
  ROOST_SKETCH_BITS = 12,
  ROOST_SKETCH_REGISTERS = 1 << ROOST_SKETCH_BITS
};

/* Those that split come last, so that one gate is open to them. */
typedef enum roost_route {
  ROOST_ROUTE_DIRECT,
  ROOST_ROUTE_COMBINE, /* merge the rows of hot keys in small private tables first */
  ROOST_ROUTE_RUNS,    /* on a GPU: merge neighbours with equal keys first */
  ROOST_ROUTE_SPLIT,
  ROOST_ROUTE_BOTH, /* on a GPU: combine, and split what that leaves */
  ROOST_ROUTES
} roost_route;

/* The route for each kind of batch. */
typedef struct roost_routing {
  roost_route even;
  roost_route runs;                     /* equal keys follow each other */
  roost_route skewed;                   /* a few keys have many of the rows */
  roost_route hot;                      /* they have more of them still */
  uint32_t run_percent;                 /* of the samples have the key of the next row, at least */
  uint32_t skewed_percent, hot_percent; /* of the samples repeat an earlier one, at least; 100 for never */
  uint32_t samples;
} roost_routing;

/* Counts of samples. */
typedef struct roost_findings {
  uint32_t repeats;      /* with the key of another sample, not counting the first */
  uint32_t in_runs;      /* with the key of the next row */
  uint32_t absent;       /* distinct keys that are not in the table */
  uint32_t absent_again; /* those of them that were sampled more than once */
} roost_findings;

/* What the kernels of one bulk call share, on the device. The survey starts it. */
typedef struct roost_progress {
  roost_findings findings;
  uint32_t route;
  uint32_t lists_bins; /* an owner has listed its whole bin */
  uint64_t size_before;
  roost_bins_counters counters; /* every route uses `listed` */
} roost_progress;

typedef struct roost_survey {
  roost_table table;
  roost_shape shape;
  const void *keys;
  uint32_t count;       /* more than routing.samples */
  const uint32_t *live; /* as in roost_write */
  roost_routing routing;
  bool look_up; /* count the absent keys */
  roost_progress *progress;
} roost_survey;

ROOST_INLINE roost_routing roost_routing_only(roost_route route) {
  roost_routing routing = {route, route, route, route, ROOST_USUAL_RUN_PERCENT, 100, 0, 0};
  return routing;
}

ROOST_INLINE roost_route roost_route_without_split(roost_route route) {
  return route == ROOST_ROUTE_BOTH    ? ROOST_ROUTE_COMBINE
         : route == ROOST_ROUTE_SPLIT ? ROOST_ROUTE_DIRECT
                                      : route;
}

ROOST_INLINE roost_routing roost_routing_without_split(roost_routing routing) {
  routing.even = roost_route_without_split(routing.even);
  routing.runs = roost_route_without_split(routing.runs);
  routing.skewed = roost_route_without_split(routing.skewed);
  routing.hot = roost_route_without_split(routing.hot);
  return routing;
}

ROOST_INLINE bool roost_routing_has(roost_routing routing, roost_route route) {
  return routing.even == route || routing.runs == route || routing.hot == route ||
         (routing.skewed_percent < 100 && routing.skewed == route);
}

ROOST_INLINE bool roost_routing_combines(roost_routing routing) {
  return roost_routing_has(routing, ROOST_ROUTE_COMBINE) || roost_routing_has(routing, ROOST_ROUTE_RUNS) ||
         roost_routing_has(routing, ROOST_ROUTE_BOTH);
}

ROOST_INLINE bool roost_routing_splits(roost_routing routing) {
  return roost_routing_has(routing, ROOST_ROUTE_SPLIT) || roost_routing_has(routing, ROOST_ROUTE_BOTH);
}

ROOST_INLINE bool roost_routing_is_settled(roost_routing routing) {
  return routing.even == routing.runs && routing.even == routing.hot &&
         (routing.skewed_percent == 100 || routing.even == routing.skewed);
}

ROOST_INLINE roost_route roost_routing_pick(roost_routing routing, roost_findings findings) {
  if (findings.repeats * 100 > routing.samples * routing.hot_percent) return routing.hot;
  if (findings.in_runs * 100 > routing.samples * routing.run_percent) return routing.runs;
  return findings.repeats * 100 > routing.samples * routing.skewed_percent ? routing.skewed : routing.even;
}

ROOST_INLINE uint32_t roost_survey_rows(const roost_survey *survey) {
  return survey->live ? *survey->live : survey->count;
}

/* One row, but not the last, at a random place in each stretch of the batch's `rows`. */
ROOST_INLINE uint32_t roost_sample_row(const roost_survey *survey, uint32_t rows, uint32_t sample) {
  uint32_t stretch = (rows - 1) / survey->routing.samples;
  return sample * stretch + roost_hash_scale(roost_hash_word(sample, 4, survey->table.seed).fine, stretch);
}

ROOST_INLINE uint64_t roost_digest_of_row(roost_shape shape, roost_table table, roost_rows rows,
                                          uint32_t row) {
  if (!roost_is_tagged(shape)) return roost_row_key(rows, row, shape.key_size);
  return roost_key_digest(shape, table.key_type, table.seed, roost_row_key_at(shape, rows, row));
}

/* The digests of a row's key and of the next row's. */
typedef struct roost_sample {
  uint32_t row;
  uint64_t key, next_key;
} roost_sample;

ROOST_INLINE roost_sample roost_sample_take(roost_shape shape, const roost_survey *survey, uint32_t row) {
  const roost_rows rows = {(void *)survey->keys, NULL, NULL, false};
  roost_sample sample = {row, roost_digest_of_row(shape, survey->table, rows, row),
                         roost_digest_of_row(shape, survey->table, rows, row + 1)};
  return sample;
}

ROOST_INLINE bool roost_sample_is_absent(roost_shape shape, const roost_survey *survey, uint32_t row) {
  const roost_quest quest =
      roost_quest_for(shape, survey->table, (const char *)survey->keys + (size_t)row * shape.key_size);
  return !roost_table_seek(shape, survey->table, &quest, ROOST_QUIET).found;
}

/* `set` has 2 zeroed words per sample, which threads may share. Each is a key's fingerprint, with bit 1 set
 * to tell it from zero and bit 0 set once it has come again. */
ROOST_INLINE void roost_sample_add(roost_shape shape, const roost_survey *survey, roost_sample sample,
                                   uint32_t *set, roost_findings *findings) {
  bool absent = survey->look_up && roost_sample_is_absent(shape, survey, sample.row);
  roost_hash hash = roost_hash_word(sample.key, roost_digest_size(shape), survey->table.seed);
  uint32_t words = 2 * survey->routing.samples, print = (hash.coarse & ~1U) | 2;
  findings->in_runs += sample.key == sample.next_key;
  for (uint32_t at = roost_hash_scale(hash.fine, words);; at = at + 1 == words ? 0 : at + 1) {
    uint64_t held = roost_word_swap_if(set + at, 4, 0, print);
    if (held == 0) {
      findings->absent += absent;
      return;
    }
    if ((held & ~1U) != print) continue;
    findings->repeats++;
    findings->absent_again +=
        absent && held == print && roost_word_swap_if(set + at, 4, print, print | 1) == print;
    return;
  }
}

ROOST_INLINE void roost_survey_conclude(const roost_survey *survey, roost_findings findings) {
  roost_progress *progress = survey->progress;
  progress->findings = findings;
  progress->route = (uint32_t)roost_routing_pick(survey->routing, findings);
  progress->size_before = survey->table.state->tally.size;
  progress->lists_bins = progress->counters.listed = progress->counters.fed = 0;
}

ROOST_INLINE uint64_t roost_sketch_hash(uint64_t digest, uint64_t seed) {
  return roost_mix(digest ^ seed);
}

#endif

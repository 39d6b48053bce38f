/* A reducer that sees any join out of order, and one of the largest size. */
#ifndef TESTS_REDUCERS_H
#define TESTS_REDUCERS_H

#include <roost/kernel.h>

enum { HISTOGRAM_BINS = 128 };

/* The cells `first` to `first + count - 1`, unless any were joined out of order. */
typedef struct span {
  int64_t first, count, faults;
} span;

typedef struct histogram {
  uint32_t bins[HISTOGRAM_BINS];
} histogram;

ROOST_INLINE span no_span(void) {
  span none = {0, 0, 0};
  return none;
}

ROOST_INLINE span join_spans(span a, span b) {
  bool apart = a.count && b.count && a.first + a.count != b.first;
  span both = {a.count ? a.first : b.first, a.count + b.count, a.faults + b.faults + apart};
  return both;
}

ROOST_REDUCER(span, span, no_span, join_spans, ROOST_ORDERED);

ROOST_INLINE span span_of(int64_t cell) {
  span one = {cell, 1, 0};
  return one;
}

ROOST_INLINE histogram no_counts(void) {
  histogram none = {{0}};
  return none;
}

ROOST_INLINE histogram add_counts(histogram a, histogram b) {
  for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
    a.bins[bin] += b.bins[bin];
  return a;
}

ROOST_REDUCER(histogram, histogram, no_counts, add_counts, ROOST_COMMUTATIVE);

#endif

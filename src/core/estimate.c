/* The improved estimator of Otmar Ertl, "New cardinality estimation algorithms for HyperLogLog sketches"
 * (2017). Two series stand in for the registers that are still 0 and for those that can go no higher, so that
 * it needs no table of biases and no change of method. */
#include "core/estimate.h"

#include <math.h>

/* The terms are then below a double's precision. */
enum { TERMS = 64 };

static double sigma(double share) {
  double sum = share;
  for (int k = 0; k < TERMS; k++) {
    share *= share;
    sum += ldexp(share, k);
  }
  return sum;
}

static double tau(double share) {
  double sum = 1 - share;
  for (int k = 1; k <= TERMS; k++) {
    share = sqrt(share);
    sum -= ldexp((1 - share) * (1 - share), -k);
  }
  return sum / 3;
}

double roost_estimate_distinct(const uint32_t *registers, uint32_t precision) {
  const uint32_t count = 1U << precision, highest = 65 - precision;
  const double m = count;
  uint32_t having[66] = {0};
  for (uint32_t i = 0; i < count; i++)
    having[registers[i] < highest ? registers[i] : highest]++;
  if (having[0] == count) return 0;
  double sum = m * tau(1 - having[highest] / m);
  for (uint32_t rank = highest - 1; rank > 0; rank--)
    sum = (sum + having[rank]) / 2;
  return m * m / (2 * log(2)) / (sum + m * sigma(having[0] / m));
}

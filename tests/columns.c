#include "columns.h"

#include <math.h>
#include <roost/kernel/base.h>

roost_mask random_mask(uint64_t *random, size_t rows, bool **picked) {
  const uint64_t rate = (uint64_t[]){1000, 1000, 1000, 990, 500, 0}[random_below(random, 6)],
                 offset = random_below(random, 20);
  const size_t bytes = (offset + rows + 7) / 8;
  uint8_t *bits = scratch(bytes, 1);
  *picked = scratch(rows, sizeof **picked);
  for (size_t i = 0; i < rows; i++)
    bits[(offset + i) / 8] |=
        (uint8_t)(((*picked)[i] = random_below(random, 1000) < rate) << (offset + i) % 8);
  return (roost_mask){rate == 1000                       ? NULL
                      : random_below(random, 2) && bytes ? upload(bits, bytes)
                                                         : bits,
                      offset};
}

uint64_t key_of(uint64_t member, size_t size) {
  return (member * 0x9e3779b97f4a7c15U - 1) & word_ones_of(size);
}

column random_column(uint64_t *random, size_t size, unsigned bits) {
  const size_t rows = random_below(random, 2) ? random_below(random, 1U << bits)
                                              : random_below(random, 2U << random_below(random, bits));
  const uint64_t population = 1 + random_below(random, roost_min(word_ones_of(size) / 2,
                                                                 2U << random_below(random, bits + 1))),
                 skewed = random_below(random, 2);
  column made = {.keys = {.size = size, .count = rows}};
  uint64_t **arrays[] = {&made.words, &made.distinct, &made.first, &made.counts, &made.inverse},
           *numbers = scratch(population, 8);
  bool *picked;
  for (size_t i = 0; i < COUNT_OF(arrays); i++)
    *arrays[i] = scratch(rows, 8);
  made.keys.valid = random_mask(random, rows, &picked);
  for (size_t i = 0; i < rows; i++) {
    const uint64_t member =
        skewed ? (uint64_t)pow((double)population, (double)random_below(random, 100000) / 1e5) - 1
               : random_below(random, population);
    made.words[i] = key_of(member, size);
    if (picked[i] && !numbers[member])
      made.distinct[made.groups] = made.words[i], made.first[made.groups] = i,
      numbers[member] = ++made.groups;
    made.inverse[i] = picked[i] ? numbers[member] - 1 : UINT64_MAX;
    if (picked[i]) made.counts[made.inverse[i]]++;
  }
  made.array = guarded_make(made.words, rows, size, random_below(random, 4) == 0);
  made.keys.data = made.array.data;
  return made;
}

const size_t key_sizes[KEY_SIZES] = {8, 4, 12, 1, 8, 16, 2, 4, 3, 40};

int compare_words(const void *a, const void *b) {
  return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Moving items of any size and alignment, in a kernel. */
#ifndef ROOST_CORE_COLUMN_H
#define ROOST_CORE_COLUMN_H

#include <roost/kernel/base.h>

/* Items on their way from one array to another, where they are cut short or padded with zeros. A NULL `to`
 * leaves the column out. */
typedef struct roost_column {
  const void *from;
  void *to;
  uint32_t from_size, to_size;
} roost_column;

ROOST_INLINE void roost_item_move(char *to, uint32_t to_size, const char *from, uint32_t from_size) {
  const uint64_t odd = (uintptr_t)to | (uintptr_t)from | to_size | from_size;
  if (odd % 8 == 0)
    for (uint32_t i = 0; i < to_size / 8; i++)
      roost_word_set(to, i, 8, i < from_size / 8 ? roost_word_get(from, i, 8) : 0);
  else if (odd % 4 == 0)
    for (uint32_t i = 0; i < to_size / 4; i++)
      roost_word_set(to, i, 4, i < from_size / 4 ? roost_word_get(from, i, 4) : 0);
  else if (((uintptr_t)to | to_size) % 4 == 0)
    for (uint32_t i = 0; i < to_size / 4; i++) {
      uint32_t word = 0;
      for (uint32_t byte = 0; byte < 4; byte++)
        if (4 * i + byte < from_size) word |= (uint32_t)(uint8_t)from[4 * i + byte] << 8 * byte;
      roost_word_set(to, i, 4, word);
    }
  else
    for (uint32_t i = 0; i < to_size; i++)
      to[i] = i < from_size ? from[i] : (char)0;
}

ROOST_INLINE void roost_column_move(roost_column column, uint64_t to, uint64_t from) {
  if (column.to)
    roost_item_move((char *)column.to + to * column.to_size, column.to_size,
                    (const char *)column.from + from * column.from_size, column.from_size);
}

#endif

/* A cuckoo filter's buckets, and the protocol by which threads race for them.
 *
 * A bucket is a row of tags, of which 0 is an empty slot. A key's tag is in one of two buckets of one region,
 * and either of them and the tag give the other. A tag moves by being copied to its other bucket before one
 * copy is removed, so it is never only in a register, and an insert that fails loses nothing.
 *
 * `shared` says that other threads write too: inserts with inserts, or erases with erases. */
#ifndef ROOST_KERNEL_NEST_H
#define ROOST_KERNEL_NEST_H

#include <roost/kernel/bits.h>
#include <roost/kernel/filter.h>

enum {
  /* The buckets that a search for room looks at before it gives up, and those once one has failed in its
     region, so that an overfull filter stays quick. */
  ROOST_ROOM_LOOKS = 2048,
  ROOST_CROWDED_LOOKS = 64,
  /* Other threads may take the room that an insert has made, or move the copy that it is to remove. */
  ROOST_NEST_TRIES = 1024
};

/* A tag, and one of its buckets. A region may be a copy in a GPU's shared memory. */
typedef struct roost_nest {
  char *region;
  uint32_t bucket, tag;
} roost_nest;

/* A word of a bucket, and its lanes that have what was sought. There are none if `lanes` is 0. */
typedef struct roost_lanes {
  char *word;
  uint64_t held, lanes;
  uint64_t any; /* is 0 just if `lanes` is, and takes no branch to find */
} roost_lanes;

/* The same filter with a literal for the tags, and for the buckets unless that is 0. */
ROOST_INLINE roost_filter roost_cuckoo_literal(roost_filter filter, uint32_t tag_bits, uint32_t cell_shift) {
  filter.coder.low_bits = tag_bits, filter.coder.as_parquet = filter.coder.by_index = false;
  if (cell_shift) filter.cell_shift = cell_shift;
  return filter;
}

/* Most filters have this shape, which has code of its own. */
ROOST_INLINE bool roost_cuckoo_is_usual(roost_filter filter) {
  return filter.coder.low_bits == 16 && filter.cell_shift == 5;
}

ROOST_INLINE roost_filter roost_cuckoo_usual(roost_filter filter) {
  return roost_cuckoo_literal(filter, 16, 5);
}

ROOST_INLINE uint32_t roost_bucket_slots(roost_filter filter) {
  return (8U << filter.cell_shift) >> (filter.coder.low_bits / 16 + 3);
}

/* The code may lack its region. */
ROOST_INLINE roost_nest roost_nest_in(roost_filter filter, char *region, uint64_t code) {
  const uint32_t low = roost_code_low(filter.coder, code);
  const roost_nest nest = {region, roost_code_cell(filter.coder, code) & ((1U << filter.region_shift) - 1),
                           low ? low : 1};
  return nest;
}

ROOST_INLINE uint32_t roost_code_region(roost_filter filter, uint64_t code) {
  return roost_code_cell(filter.coder, code) >> filter.region_shift;
}

ROOST_INLINE roost_nest roost_nest_of(roost_filter filter, uint64_t code) {
  return roost_nest_in(
      filter, roost_filter_cell(filter, roost_code_region(filter, code) << filter.region_shift), code);
}

ROOST_INLINE roost_nest roost_nest_other(roost_filter filter, roost_nest nest) {
  nest.bucket ^= 1 + roost_hash_scale(nest.tag * 0x9e3779b1U, (1U << filter.region_shift) - 1);
  return nest;
}

ROOST_INLINE char *roost_nest_bucket(roost_filter filter, roost_nest nest) {
  return nest.region + (nest.bucket << filter.cell_shift);
}

/* After the buckets, a word for each region says that a search for room has failed there. */
ROOST_INLINE uint32_t *roost_region_crowded(roost_filter filter, uint32_t region) {
  return (uint32_t *)roost_filter_cell(filter, filter.coder.cells) + region;
}

/* The first word of the nest's bucket that has `sought`. */
ROOST_INLINE roost_lanes roost_nest_find(roost_filter filter, roost_nest nest, uint32_t sought, bool shared) {
  const uint32_t bytes = 1U << filter.cell_shift, start = nest.bucket << filter.cell_shift,
                 bits = filter.coder.low_bits;
  roost_lanes found = {NULL, 0, 0, 0};
  for (uint32_t at = 0; at < bytes && bytes < ROOST_SECTOR_BYTES && !found.any; at += 8) {
    found.word = nest.region + (start & ~7U) + at;
    found.held = shared ? roost_word_load(found.word, 8) : roost_word_get(found.word, 0, 8);
    found.lanes = roost_match_lanes(found.held, sought, bits);
    if (bytes == 4) found.lanes &= (uint64_t)0xffffffffU << start % 8 * 8;
    found.any = found.lanes;
  }
  for (uint32_t at = 0; at < bytes && bytes >= ROOST_SECTOR_BYTES && !found.any; at += ROOST_SECTOR_BYTES) {
    const roost_sector sector = roost_sector_load(nest.region + start + at, shared);
    ROOST_UNROLL
    for (uint32_t i = ROOST_SECTOR_WORDS; i-- > 0;) {
      const uint64_t lanes = roost_match_lanes(sector.words[i], sought, bits);
      found.any |= lanes;
      if (lanes)
        found.word = nest.region + start + at + (size_t)8 * i, found.held = sector.words[i],
        found.lanes = lanes;
    }
  }
  return found;
}

ROOST_INLINE bool roost_nest_has(roost_filter filter, roost_nest nest, bool shared) {
  return roost_nest_find(filter, nest, nest.tag, shared).any ||
         roost_nest_find(filter, roost_nest_other(filter, nest), nest.tag, shared).any;
}

/* Turns the first of the lanes from empty to the tag, or back. Returns false if the word has changed. */
ROOST_INLINE bool roost_lanes_flip(roost_filter filter, roost_lanes at, uint32_t tag, bool shared) {
  const uint64_t flipped = at.held ^ ((at.lanes & (0 - at.lanes)) >> (filter.coder.low_bits - 1)) * tag;
  if (shared) return roost_word_swap_if(at.word, 8, at.held, flipped) == at.held;
  roost_word_set(at.word, 0, 8, flipped);
  return true;
}

/* Puts the tag in its bucket if `sought` is 0, or else takes it out. Returns false if there is no such slot.
 */
ROOST_INLINE bool roost_nest_flip(roost_filter filter, roost_nest nest, uint32_t sought, bool shared) {
  for (;;) {
    const roost_lanes at = roost_nest_find(filter, nest, sought, shared);
    if (!at.lanes || roost_lanes_flip(filter, at, nest.tag, shared)) return at.lanes != 0;
  }
}

/* Moves a tag to its other bucket, if that has room. Every move that is under way has made a spare copy, so
 * there is one to remove even if the original has gone. */
ROOST_INLINE bool roost_nest_move(roost_filter filter, roost_nest nest, bool shared) {
  if (!nest.tag) return true;
  if (!roost_nest_flip(filter, roost_nest_other(filter, nest), 0, shared)) return false;
  for (uint32_t tries = 0; tries < ROOST_NEST_TRIES && !roost_nest_flip(filter, nest, nest.tag, shared);
       tries++)
    nest = roost_nest_other(filter, nest);
  return true;
}

/* The tag in a slot of the nest's bucket. The number of the slot wraps around. */
ROOST_INLINE roost_nest roost_nest_at(roost_filter filter, roost_nest nest, uint32_t slot, bool shared) {
  const uint32_t bit = (slot & (roost_bucket_slots(filter) - 1)) * filter.coder.low_bits;
  const char *word = roost_nest_bucket(filter, nest) + (size_t)(bit / 32) * 4;
  nest.tag = roost_code_low(filter.coder,
                            (shared ? roost_word_load(word, 4) : roost_word_get(word, 0, 4)) >> bit % 32);
  return nest;
}

ROOST_INLINE uint32_t roost_walk_slot(uint32_t seed, uint32_t step) {
  return roost_hash_word(step, 4, seed).fine >> 27;
}

/* Makes room in the nest's bucket, though another thread may take it. A random walk, which changes nothing,
 * finds a bucket with a tag that can move. The tags along the walk then follow, from its end. Each is found
 * by walking again, which takes no memory. Returns false if the walk ends first. */
ROOST_INLINE bool roost_nest_make_room(roost_filter filter, roost_nest start, uint32_t seed, uint32_t looks,
                                       bool shared) {
  const uint32_t slots = roost_bucket_slots(filter);
  roost_nest nest = start;
  uint32_t steps = 0;
  for (uint32_t look = 0;; look++) {
    if (look == looks) return false;
    nest = roost_nest_at(filter, nest, roost_walk_slot(seed, steps) + 1 + look, shared);
    if (roost_nest_move(filter, nest, shared)) break;
    if ((look + 1) & (slots - 1)) continue;
    nest = roost_nest_other(filter, nest), steps++;
  }
  for (bool moved = true; moved && steps-- > 0;) {
    nest = roost_nest_at(filter, start, roost_walk_slot(seed, 0), shared);
    for (uint32_t step = 1; step <= steps; step++)
      nest = roost_nest_at(filter, roost_nest_other(filter, nest), roost_walk_slot(seed, step), shared);
    moved = roost_nest_move(filter, nest, shared);
  }
  return true;
}

/* Whether the bucket has this tag in every slot, as it will if a key keeps coming. */
ROOST_INLINE bool roost_nest_is_taken_over(roost_filter filter, roost_nest nest) {
  const uint32_t tags = (uint32_t)roost_replicate(nest.tag, filter.coder.low_bits);
  uint32_t at = 0;
  while (at < 1U << filter.cell_shift && roost_word_peek(roost_nest_bucket(filter, nest) + at, 4) == tags)
    at += 4;
  return at == 1U << filter.cell_shift;
}

/* A set looks for its tag after it has picked a slot, so threads that bring one key meet at that slot. */
ROOST_INLINE roost_outcome roost_nest_insert(roost_filter filter, roost_nest nest, uint32_t *crowded,
                                             bool shared) {
  const roost_nest other = roost_nest_other(filter, nest);
  uint32_t failures = 0;
  for (uint32_t tries = 0; tries < ROOST_NEST_TRIES;) {
    roost_lanes empty = roost_nest_find(filter, nest, 0, shared);
    if (!empty.lanes) empty = roost_nest_find(filter, other, 0, shared);
    if (filter.is_set && roost_nest_has(filter, nest, shared)) return ROOST_PRESENT;
    if (empty.lanes && roost_lanes_flip(filter, empty, nest.tag, shared)) return ROOST_INSERTED;
    if (empty.lanes) continue;
    if (roost_nest_is_taken_over(filter, nest) && roost_nest_is_taken_over(filter, other))
      return ROOST_REFUSED;
    if (failures == 2) break;
    const uint32_t looks = roost_word_load(crowded, 4) ? ROOST_CROWDED_LOOKS : ROOST_ROOM_LOOKS;
    tries++;
    failures +=
        !roost_nest_make_room(filter, tries % 2 ? nest : other, nest.tag + (tries << 20), looks / 2, shared);
  }
  if (!roost_word_load(crowded, 4)) roost_word_store(crowded, 4, 1);
  return ROOST_REFUSED;
}

ROOST_INLINE bool roost_nest_erase(roost_filter filter, roost_nest nest, uint32_t *crowded, bool shared) {
  const bool erased = roost_nest_flip(filter, nest, nest.tag, shared) ||
                      roost_nest_flip(filter, roost_nest_other(filter, nest), nest.tag, shared);
  if (erased && ROOST_UNLIKELY(roost_word_peek(crowded, 4))) roost_word_store(crowded, 4, 0);
  return erased;
}

#endif

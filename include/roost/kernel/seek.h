/* Finding a key's slot in a table of any shape. It is safe in divergent code and in partial warps. */
#ifndef ROOST_KERNEL_SEEK_H
#define ROOST_KERNEL_SEEK_H

#include <roost/kernel/bucket.h>

enum {
  /* A stored key of ROOST_KEY_ROW is the row id in 8 bytes, and then 4 of the user's hash. */
  ROOST_ROW_KEY_SIZE = 12,
  /* In a tag: the value is being replaced. */
  ROOST_TAG_LOCK = 1
};

/* Whether the key that is sought is that of a stored row. */
typedef bool roost_same_key(uint64_t row, const void *context);

/* A key that is sought. */
typedef struct roost_quest {
  const void *key;
  roost_probe probe;    /* past none but other keys; its `key` is the head that the key has in a slot */
  roost_same_key *same; /* NULL to compare bytes */
  const void *context;
} roost_quest;

/* Up to 8 of the `size` bytes of a tagged key, which is aligned to 4. */
ROOST_INLINE uint64_t roost_key_piece(const void *key, uint32_t size, uint32_t at) {
  return roost_word_get(key, at / 4, 4) | (at + 4 < size ? roost_word_get(key, at / 4 + 1, 4) << 32 : 0);
}

/* The word that stands for a key in its hash. A plain key is its own. */
ROOST_INLINE uint64_t roost_key_digest(roost_shape shape, uint32_t key_type, uint64_t seed, const void *key) {
  if (!roost_is_tagged(shape)) return roost_word_get(key, 0, shape.key_size);
  /* Of a row id only the hash counts, which is its last piece. */
  const bool is_row = shape.key_size == ROOST_ROW_KEY_SIZE && key_type == ROOST_KEY_ROW;
  uint64_t digest = roost_key_piece(key, shape.key_size, 0) & (is_row ? 0 : ~(uint64_t)0);
  for (uint32_t at = 8; at < shape.key_size; at += 8) {
    digest = (digest ^ digest >> 32 ^ seed) * 0x94d049bb133111ebU;
    digest ^= digest >> 32 ^ roost_key_piece(key, shape.key_size, at);
  }
  return digest;
}

ROOST_INLINE uint32_t roost_digest_size(roost_shape shape) {
  return roost_is_tagged(shape) ? 8 : shape.key_size;
}

ROOST_INLINE roost_probe roost_probe_start_tagged(roost_table table, uint64_t digest) {
  const uint32_t last_tag = 0xfffffffaU; /* even locked, it is no mark */
  const roost_hash hash = roost_hash_word(digest, 8, table.seed);
  const uint32_t tag = (hash.coarse ^ hash.fine) & ~(uint32_t)ROOST_TAG_LOCK;
  roost_probe probe = roost_probe_start_plain(roost_shape_of(8, 8), table, digest);
  probe.key = tag < last_tag ? tag : last_tag;
  return probe;
}

ROOST_INLINE roost_quest roost_quest_for(roost_shape shape, roost_table table, const void *key) {
  const uint64_t digest = roost_key_digest(shape, table.key_type, table.seed, key);
  const roost_quest quest = {key,
                             roost_is_tagged(shape) ? roost_probe_start_tagged(table, digest)
                                                    : roost_probe_start(shape, table, digest),
                             NULL, NULL};
  return quest;
}

ROOST_INLINE bool roost_keys_equal(roost_shape shape, const void *a, const void *b) {
  uint64_t difference = 0;
  for (uint32_t at = 0; at < shape.key_size; at += 8)
    difference |= roost_key_piece(a, shape.key_size, at) ^ roost_key_piece(b, shape.key_size, at);
  return difference == 0;
}

/* For a tagged slot whose head is the quest's. */
ROOST_INLINE bool roost_slot_has_key(roost_shape shape, const char *slot, const roost_quest *quest) {
  const char *stored = slot + roost_key_offset(shape);
  return quest->same ? quest->same(roost_key_piece(stored, 8, 0), quest->context)
                     : roost_keys_equal(shape, stored, quest->key);
}

/* What one step of a probe sees: a plain bucket, or a tagged slot. The last three have a bit per slot. */
typedef struct roost_glance {
  roost_sighting sighting;
  uint32_t empty, busy, erased;
} roost_glance;

ROOST_INLINE roost_glance roost_table_glance(roost_shape shape, roost_table table, uint64_t position,
                                             const roost_quest *quest, roost_traffic traffic) {
  if (!roost_is_tagged(shape)) {
    roost_bucket bucket = roost_bucket_load(shape, table, position, traffic);
    roost_glance glance = {roost_bucket_search(shape, traffic, &bucket, quest->probe.key),
                           roost_bucket_marked(shape, traffic, &bucket, ROOST_MARK_EMPTY),
                           roost_bucket_marked(shape, traffic, &bucket, ROOST_MARK_BUSY),
                           roost_bucket_marked(shape, traffic, &bucket, ROOST_MARK_ERASED)};
    return glance;
  }
  const char *slot = roost_table_slot(shape, table, position);
  const uint32_t head = (uint32_t)(traffic == ROOST_RACING    ? roost_word_load_in(slot, 4, ROOST_ACQUIRE)
                                   : traffic == ROOST_ERASING ? roost_word_peek(slot, 4)
                                                              : roost_word_get(slot, 0, 4));
  const bool found = (head & ~(uint32_t)ROOST_TAG_LOCK) == (uint32_t)quest->probe.key &&
                     roost_slot_has_key(shape, slot, quest);
  roost_glance glance = {{found, found || ~head == ROOST_MARK_EMPTY, 0, 0},
                         ~head == ROOST_MARK_EMPTY,
                         ~head == ROOST_MARK_BUSY,
                         ~head == ROOST_MARK_ERASED};
  return glance;
}

typedef struct roost_seat {
  char *slot; /* the key's, or else the first that it could take, or NULL */
  bool found;
  bool unsure;           /* a busy slot may be about to hold the key */
  uint32_t mark;         /* of a slot that it could take */
  uint64_t value;        /* of a plain key that was found, or else 0 */
  uint32_t region, step; /* for a key that is to be added: its probe passes only other keys before this */
} roost_seat;

/* With `to_add`, which is for racing traffic, it also looks for a free slot, and stops at a busy one. */
ROOST_INLINE roost_seat roost_table_walk(roost_shape shape, roost_table table, const roost_quest *quest,
                                         roost_traffic traffic, bool to_add) {
  const uint32_t step = roost_is_tagged(shape) ? 16 : roost_bucket_size(shape, traffic);
  roost_seat seat = {NULL, false, false, 0, 0, 0, 0};
  roost_probe probe = quest->probe;
  for (uint32_t regions = 0;;) {
    const uint64_t position = roost_probe_position(table, probe);
    const roost_glance glance = roost_table_glance(shape, table, position, quest, traffic);
    char *start = roost_table_slot(shape, table, position & ~(uint64_t)(step - 1));
    if (glance.sighting.found) {
      roost_seat found = {start + glance.sighting.offset, true, false, 0, glance.sighting.value, 0, 0};
      return found;
    }
    if (to_add && !seat.slot) seat.region = probe.region, seat.step = probe.step;
    if (to_add && !seat.slot && (glance.empty | glance.erased)) {
      uint32_t offset = roost_is_tagged(shape)
                            ? 0
                            : roost_bucket_first(shape, traffic, position, glance.empty | glance.erased);
      seat.slot = start + offset;
      seat.mark = glance.empty >> offset / roost_slot_size(roost_head_shape(shape)) & 1 ? ROOST_MARK_EMPTY
                                                                                        : ROOST_MARK_ERASED;
    }
    seat.unsure = to_add && glance.busy;
    if (glance.sighting.final || seat.unsure) return seat;
    if (to_add && ROOST_UNLIKELY(probe.step + step == table.region_bytes) && !seat.slot)
      roost_table_spill(table, probe.region);
    if (!roost_probe_advance_to_find(table, &probe, step, traffic == ROOST_RACING, &regions)) return seat;
  }
}

/* A warp's lanes take different numbers of steps, and would each go on alone to whatever follows. */
ROOST_INLINE roost_seat roost_table_seek(roost_shape shape, roost_table table, const roost_quest *quest,
                                         roost_traffic traffic) {
  const uint32_t lanes = roost_lanes_here();
  const roost_seat seat = roost_table_walk(shape, table, quest, traffic, false);
  (void)roost_lanes_agree(lanes, true);
  return seat;
}

/* In a plain table, while nothing writes. It is for rare keys, and goes slot by slot. */
ROOST_INLINE roost_sighting roost_table_find(roost_shape shape, roost_table table, uint64_t key) {
  roost_probe probe = roost_probe_start(shape, table, key);
  roost_sighting sighting = {false, true, 0, 0};
  for (uint32_t regions = 0;;) {
    char *slot = table.slots + roost_probe_position(table, probe);
    const uint64_t head = roost_word_get(slot, 0, shape.key_size);
    sighting.found = roost_word_equal(head, probe.key, shape.key_size);
    if (sighting.found && shape.value_size)
      sighting.value = roost_word_get(roost_slot_value(shape, slot), 0, shape.value_size);
    if (sighting.found || roost_is_empty(shape, head) ||
        !roost_probe_advance_to_find(table, &probe, roost_slot_size(shape), false, &regions))
      return sighting;
  }
}

#endif
